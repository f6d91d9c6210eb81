//! Commands that judge work without calling an agent.

mod audit;
mod progress;
mod rehearse;
mod verify;
mod worker;

use super::{Exit, Fatal};
use crate::checks::{CheckError, Runner};
use crate::config::Config;
use crate::journal::Redacted;
use crate::source::{Problem, text};
use crate::sys::git::{HookGuard, Oid, Repository};
use crate::sys::process::{self, Interrupt};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Run set-up and every acceptance command on the base, with no agent call
    ///
    /// In a scratch worktree it runs `setup`, a trial commit with your hooks and signing, the
    /// gates, the suite and each command of the open tasks. These run on your machine, so read a
    /// plan from someone else first.
    ///
    /// It exits 1 if set-up, the trial commit or a gate fails, or if the suite fails without naming
    /// a test. The results of tasks' commands only warn. If a task creates the project, set-up,
    /// gates and suite are not tried.
    Rehearse(rehearse::Args),
    /// Grade the working tree against one task's criteria
    Verify(verify::Args),
    /// Prove that a run's branch, or a commit made from it, was checked and reviewed
    Audit(audit::Args),
    /// Run checks for a run on another machine, which starts this through its `runners`
    Worker,
}

impl Command {
    pub fn run(self) -> Result<Exit, Fatal> {
        match self {
            Self::Rehearse(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Audit(args) => args.run(),
            Self::Worker => worker::run(),
        }
    }
}

fn repository(config: &Config) -> Result<Repository, Fatal> {
    let found = Repository::discover(&config.project.root).map_err(Problem::from)?;
    found.ok_or_else(|| Fatal::usage("this is no git repository", "run the command inside one"))
}

fn commit(repository: &Repository, revision: &str, help: &str) -> Result<Oid, Fatal> {
    let found = repository.git().resolve(revision).map_err(Problem::from)?;
    found.ok_or_else(|| Fatal::usage(format!("{} names no commit", text::quoted(revision)), help))
}

/// From here on a signal ends the running command, so that the scratch worktree is still removed.
fn runner(config: &Config, repository: &Repository) -> Result<Runner, Fatal> {
    process::handle_signals(|_| {}).map_err(|error| {
        Problem::new("environment", format!("cannot handle signals: {error}"), "try again")
    })?;
    let hooks =
        HookGuard::new(repository, &config.project.worktrees(), None).map_err(Problem::from)?;
    Ok(Runner::of(config, repository, hooks)?)
}

fn stopped(error: CheckError) -> Fatal {
    let problem = Problem::from(error);
    let exit = match process::interrupted() {
        Some(Interrupt::Interrupt) => Exit::Interrupted,
        Some(Interrupt::Terminate) => Exit::Terminated,
        None if problem.code == "usage" => Exit::Usage,
        None => Exit::Failure,
    };
    Fatal::new(exit, Problem { cause: Redacted::from(problem.cause).to_string(), ..problem })
}
