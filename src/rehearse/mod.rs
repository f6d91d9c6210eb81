//! Runs set-up, a trial commit and every check on the base, before any agent is paid.

mod missing;
mod row;

use std::collections::HashMap;
use std::path::PathBuf;

pub use row::{Kind, Row, Tally};

use crate::checks::{self, Baseline, CheckError, Outcome, Recipe, Runner, Scratch, Status};
use crate::config::Config;
use crate::model::{Plan, Schedule, Unit, UnitKind};
use crate::source::text;
use crate::sys::git::{CommitOutcome, Committer, Git, GitError, Limits, Oid, Repository};
use missing::Missing;

pub struct Request<'a> {
    pub plan: &'a Plan,
    pub config: &'a Config,
    pub repository: &'a Repository,
    pub runner: &'a Runner,
    pub base: &'a Oid,
}

/// Told of a rehearsal as it goes.
pub trait Audience {
    fn starting(&mut self, what: &str);
    fn finished(&mut self, row: &Row);
}

pub fn rehearse(request: &Request, audience: &mut dyn Audience) -> Result<Tally, CheckError> {
    let Request { plan, config, repository, base, .. } = *request;
    let tracked = repository.git().tracked_paths(base)?;
    let schedule = Schedule::of(plan, config, checks::is_new_project(&tracked));
    let units: Vec<&Unit> = schedule.units.iter().filter(|u| u.kind == UnitKind::Agent).collect();
    let bootstrap = units.iter().find(|unit| unit.bootstrap).map(|unit| unit.id.clone());
    let setup = if bootstrap.is_some() { Vec::new() } else { config.setup.clone() };
    let mut rehearsal = Rehearsal {
        request,
        audience,
        scratch: Scratch::new(repository, &config.project.home, base)?,
        recipe: Recipe { source: repository.root.clone(), copy: config.copy.clone(), setup },
        tracked,
        outcomes: HashMap::new(),
        suite_holds: false,
        tally: Tally { bootstrap, ..Tally::default() },
    };
    if rehearsal.set_up()? {
        rehearsal.try_commit(units.first().copied())?;
        if rehearsal.tally.bootstrap.is_none() {
            rehearsal.run_gates()?;
            rehearsal.run_suite()?;
        }
        units.iter().try_for_each(|unit| rehearsal.run_unit(unit, &units))?;
    }
    Ok(rehearsal.tally)
}

struct Rehearsal<'a> {
    request: &'a Request<'a>,
    audience: &'a mut dyn Audience,
    scratch: Scratch,
    recipe: Recipe,
    /// The files of the base.
    tracked: Vec<PathBuf>,
    outcomes: HashMap<String, Outcome>,
    /// Whether the suite passes when it is judged against itself, old failures and all.
    suite_holds: bool,
    tally: Tally,
}

impl Rehearsal<'_> {
    fn report(&mut self, row: &Row) {
        self.tally.count(row);
        self.audience.finished(row);
    }

    fn reset(&self) -> Result<(), CheckError> {
        self.recipe.switch(self.scratch.path(), self.request.base, self.request.runner)
    }

    /// Whether it worked.
    fn set_up(&mut self) -> Result<bool, CheckError> {
        self.audience.starting("preparing a scratch worktree");
        let started = std::time::Instant::now();
        match self.reset() {
            Ok(()) if self.recipe.setup.is_empty() => Ok(true),
            Ok(()) => {
                let row = Row::new(Kind::Setup, &self.recipe.setup.join(" && "), Status::Green);
                self.report(&row.lasting(started.elapsed()));
                Ok(true)
            }
            Err(CheckError::Setup(outcome)) => {
                self.report(&Row::of(Kind::Setup, &outcome));
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }

    /// With the message that the first task's commit will have, since a hook may judge that too.
    fn try_commit(&mut self, first: Option<&Unit>) -> Result<(), CheckError> {
        self.audience.starting("trying a commit");
        let Request { plan, repository, runner, .. } = *self.request;
        let limits = Limits { timeout: runner.timeout, cancel: runner.cancel.clone() };
        let (title, id) = first.map_or(("Rehearse", "none"), |unit| (&unit.title, &unit.id));
        let (title, id) = (text::clip(title.trim(), 100), text::printable(id));
        let message = format!("{title}\n\nPlan: {}\nTask: {id}\nRun: rehearsal\n", plan.slug);
        let started = std::time::Instant::now();
        let made =
            Committer::new(repository, limits)?.commit(&Git::at(self.scratch.path()), &message);
        let row = |status| Row::new(Kind::Commit, "git commit", status).lasting(started.elapsed());
        self.report(&match made {
            Ok(CommitOutcome::Made(_)) => row(Status::Green),
            Ok(CommitOutcome::Refused(said)) => {
                row(Status::Red).noting("a hook refused it").showing(&said)
            }
            Err(GitError::Failed { message, .. }) => row(Status::Red).showing(&message),
            Err(error) => return Err(error.into()),
        });
        self.reset()
    }

    /// Runs a command, unless it has run already.
    fn run(&mut self, kind: Kind, command: &str) -> Result<(Row, Outcome), CheckError> {
        if let Some(outcome) = self.outcomes.get(command) {
            return Ok((Row { is_repeat: true, ..Row::of(kind, outcome) }, outcome.clone()));
        }
        self.audience.starting(&format!("running {}", text::quoted(command)));
        let mut outcome = self.request.runner.run(self.scratch.path(), command)?;
        let altered = checks::altered(self.scratch.path())?;
        let mut note = None;
        if !altered.is_empty() {
            self.reset()?;
            let files = text::list(altered.iter().map(|path| path.display()), "and");
            note = Some(format!("a check may not change tracked files, and it changed {files}"));
            outcome.status = if outcome.passed() { Status::Red } else { outcome.status };
        }
        self.outcomes.insert(command.into(), outcome.clone());
        let row = Row::of(kind, &outcome);
        Ok((note.iter().fold(row, |row, note| row.noting(note)), outcome))
    }

    /// A row for a command that must work on the base, whatever the plan will add.
    fn run_required(&mut self, kind: Kind, command: &str) -> Result<(Row, Outcome), CheckError> {
        let (row, outcome) = self.run(kind, command)?;
        Ok(match Missing::of(&outcome, self.scratch.path()) {
            Some(missing) => (row.became(Status::CannotRun).noting(&missing.to_string()), outcome),
            None => (row, outcome),
        })
    }

    fn run_gates(&mut self) -> Result<(), CheckError> {
        for gate in &self.request.config.gates {
            let (row, _) = self.run_required(Kind::Gate, gate)?;
            self.report(&row);
        }
        Ok(())
    }

    fn run_suite(&mut self) -> Result<(), CheckError> {
        let Some(suite) = &self.request.config.suite else { return Ok(()) };
        let (row, outcome) = self.run_required(Kind::Suite, suite)?;
        let row = match Baseline::of(&outcome) {
            Err(_) if row.result == Status::CannotRun => row,
            Err(why) => row.noting(&format!("it gives no baseline: it {why}")),
            Ok(baseline) => {
                self.suite_holds = baseline.judge(&outcome).passed();
                let old = text::count(baseline.known_failures(), "failing test");
                let old = format!("{old} will not count against any task");
                let row = Row { blocks: false, ..row };
                let row = if baseline.known_failures() > 0 { row.noting(&old) } else { row };
                baseline.caveat().into_iter().fold(row, Row::noting)
            }
        };
        self.report(&row);
        Ok(())
    }

    fn run_unit(&mut self, unit: &Unit, units: &[&Unit]) -> Result<(), CheckError> {
        if unit.commands().any(|command| !self.outcomes.contains_key(command)) {
            self.reset()?;
        }
        let mut results = Vec::new();
        for command in unit.commands() {
            let (mut row, outcome) = self.run(Kind::Task, command)?;
            row.task = Some(unit.id.clone());
            if let Some(missing) = Missing::of(&outcome, self.scratch.path()) {
                let mut candidates = [unit].into_iter().chain(units.iter().copied());
                let provider =
                    candidates.find_map(|u| Some((u, missing.claimed_by(u, &self.tracked)?)));
                row = match provider {
                    Some((provider, claim)) => {
                        let note = format!("{missing} yet; task {} claims {claim}", provider.id);
                        row.became(Status::Red).noting(&note)
                    }
                    None => {
                        let note =
                            format!("{missing}, and no task claims a file that would add it");
                        row.became(Status::CannotRun).noting(&note)
                    }
                };
            }
            if self.suite_holds && self.request.config.is_suite(command) {
                row = row.became(Status::Green);
            }
            results.push(row.result);
            self.report(&row);
        }
        if results.is_empty() {
            self.tally.unchecked.push(unit.id.clone());
        } else if results.iter().all(|result| *result == Status::Green) {
            self.tally.green_already.push(unit.id.clone());
        }
        Ok(())
    }
}
