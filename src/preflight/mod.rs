//! The gate before a run. It only reads, and it alone can construct the value that a run needs.

use std::ops::Deref;

use crate::config::preset::Preset;
use crate::config::preset_file::PresetFile;
use crate::config::{Config, LandMode};
use crate::model::read::Reading;
use crate::model::{Plan, Schedule};
use crate::source::{Finding, Problem};
use crate::sys::git::{Oid, Repository};

/// Proof that nothing blocks a run. It cannot be made or changed outside this module.
pub struct Cleared(Judged);

/// What preflight judged.
pub struct Judged {
    pub plan: Plan,
    /// With the answers of the run that is resumed, if one is.
    pub config: Config,
    pub schedule: Schedule,
    pub preset: Preset,
    pub land_mode: LandMode,
    pub repository: Repository,
    pub base_branch: String,
    /// The base branch's head just now.
    pub base_head: Oid,
    /// Blockers that an inline allow lifted.
    pub lifted: Vec<Lifted>,
}

pub struct Lifted {
    pub finding: Finding,
    pub reason: String,
}

impl Deref for Cleared {
    type Target = Judged;

    fn deref(&self) -> &Judged {
        &self.0
    }
}

pub enum Verdict {
    Cleared(Box<Cleared>),
    /// Every blocker, sorted, each as an error.
    Blocked(Vec<Finding>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// Go on from the journal, if there is one.
    Resume,
    Fresh,
}

pub fn check(reading: Reading, config: Config, _start: Start) -> Result<Verdict, Problem> {
    let Reading { plan, findings } = reading;
    let ready = || {
        let preset = Preset::resolve(&PresetFile::find(&config.preset, &config.project).ok()??)?;
        let repository = Repository::discover(&config.project.root).ok()??;
        let base_branch =
            config.base_branch.clone().or(repository.git().current_branch().ok()?)?;
        let base_head = repository.git().branch_head(&base_branch).ok()??;
        Some((preset, config.land_mode?, repository, base_branch, base_head))
    };
    let Some((preset, land_mode, repository, base_branch, base_head)) =
        ready().filter(|_| findings.is_empty())
    else {
        return Ok(Verdict::Blocked(findings));
    };
    let schedule = Schedule::of(&plan, &config, false);
    let judged = Judged {
        plan,
        config,
        schedule,
        preset,
        land_mode,
        repository,
        base_branch,
        base_head,
        lifted: Vec::new(),
    };
    Ok(Verdict::Cleared(Box::new(Cleared(judged))))
}
