//! Commands that read one plan.

mod config;
mod convert;
mod graph;
mod preflight;
mod tick;

use super::{Exit, Fatal, output, require_processes};
use crate::config::Config;
use crate::lint;
use crate::model::read::Reading;
use crate::source::text::{count, printable};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show a plan's schedule: waves, dependencies and the critical path
    ///
    /// If the plan has errors, it draws what it could read and still exits 0.
    Graph(graph::Args),
    /// Print any plan as a native plan
    ///
    /// The tasks, order, units, slug and digests stay the same, so a run can continue from the
    /// converted file. The slug then names two plans, so give the path or remove the original.
    ///
    /// Titles of groups and dependencies of subtasks are lost, and a command whose output only the
    /// reviewer reads keeps just its text. Cancelled and deferred tasks become done. Warnings about
    /// weak checks are errors in a native plan. If the plan has errors, it prints what it could
    /// read and exits 1.
    Convert(convert::Args),
    /// List everything that would stop a run, changing nothing
    ///
    /// It checks the plan, git, the preset, the journal, the sandbox, and whether each agent CLI is
    /// installed and logged in. It prints findings and exits 1 exactly when `run` would refuse to
    /// start. Commands of done tasks block nothing.
    Preflight(preflight::Args),
    /// Mark a run's done tasks as done in the plan itself
    ///
    /// A task is marked once it is on the run branch, even if that is not merged yet. No other byte
    /// changes, nothing is committed, and the marks reopen no task. A task is left unmarked, and
    /// named, if it has no box or if its text or inputs have changed since the run.
    Tick(tick::Args),
    /// Print each setting, and the layer that it came from
    Config(config::Args),
}

impl Command {
    pub fn run(self) -> Result<Exit, Fatal> {
        match self {
            Self::Graph(args) => graph::run(&args),
            Self::Convert(args) => convert::run(&args),
            Self::Tick(args) => require_processes().and_then(|()| tick::run(&args)),
            Self::Preflight(args) => require_processes().and_then(|()| preflight::run(&args)),
            Self::Config(args) => config::run(args),
        }
    }
}

/// Says so if the plan has errors, and returns whether it has.
fn note_errors(reading: &Reading, config: &Config) -> bool {
    let found = lint::plan::examine(reading, config, &lint::Memo::default()).findings;
    let shown = lint::policy::for_lint(found, &reading.plan.allows, config);
    let errors = shown.iter().filter(|finding| finding.is_error()).count();
    if errors > 0 {
        let (path, errors) = (reading.plan.path.display(), count(errors, "error"));
        let is_begun = !reading.plan.tasks.iter().all(|task| task.is_open());
        let flag = if is_begun { " --include-done" } else { "" };
        output::note(printable(&format!("{path} has {errors}; `harness lint{flag}` shows them.")));
    }
    errors > 0
}
