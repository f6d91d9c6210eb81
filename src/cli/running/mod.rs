//! Commands that run a plan and report on the run.

mod clean;
mod follow;
mod notify;
mod progress;
mod run;
mod runs;
mod status;
mod task_flags;
mod tell;

use super::{Exit, Fatal};
use crate::engine::RunError;
use crate::source::Problem;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Preflight a plan, then run or resume it in the foreground
    Run(run::Args),
    /// Answer, redirect or stop a run that is going on
    ///
    /// The flags of one call are applied together or not at all. During the checks on the base and
    /// the final check, everything but `--stop` waits until they end, and is still applied before
    /// landing. Interrupting a `tell` that waits withdraws it.
    ///
    /// After `--reload`, new tasks can start at once, and a changed task is reopened when its
    /// current step ends. Changed settings wait for all running steps, and flags that the run was
    /// started with still win. A reload cannot change the slug or the land mode, or drop a task
    /// that is on the run branch.
    Tell(tell::Args),
    /// Show task states, calls, tokens, cost and what to do next
    Status(status::Args),
    /// Remove a run's worktrees, after saving unfinished work to a ref
    ///
    /// Unfinished work is saved under refs/harness/saved/SLUG/, and a resumed run continues from
    /// it. A worktree with uncommitted changes in a submodule is kept, and the exit code is then 1.
    /// Prompts and transcripts stay.
    Clean(clean::Args),
}

impl Command {
    pub fn run(self) -> Result<Exit, Fatal> {
        match self {
            Self::Run(args) => run::run(args),
            Self::Tell(args) => tell::run(args),
            Self::Status(args) => status::run(&args),
            Self::Clean(args) => clean::run(&args),
        }
    }
}

impl From<RunError> for Fatal {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Usage(problem) => Self::new(Exit::Usage, problem),
            RunError::Refused(problem) => Self::new(Exit::Refused, problem),
            RunError::Environment(problem) => {
                Self::new(Exit::Failure, Problem { code: "environment", ..problem })
            }
        }
    }
}
