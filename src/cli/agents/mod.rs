//! Commands that set up and try agents.

mod init;
mod probe;
mod review;
mod scout;

use super::{Exit, Fatal};
use crate::agents::{self, Unavailable};
use crate::config::binding::Binding;
use crate::config::{Config, Overrides, Project};
use crate::journal::FailureClass;
use crate::source::Problem;
use crate::sys::git::Repository;
use crate::sys::process::{self, Interrupt};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Write a .harness.json from the project's manifests and the agents that are installed
    ///
    /// It prints each choice with its reason, and runs no agent and none of the project's commands.
    /// If the file exists, it changes nothing and exits 2. The file goes into the working directory
    /// if that has a manifest or a folder above it has a .harness.json, and otherwise to the top of
    /// the repository.
    ///
    /// The preset is the first that is installed and logged in: the one in your own settings, then
    /// presets that have a file, then codex, claude, pi, cursor, north, gemini, opencode and
    /// copilot. The sandbox is switched on if it works here, unless other settings already decide
    /// it. Existing lint findings, except credentials, are written to .harness/baseline.json so
    /// that only new ones show.
    Init,
    /// Try an adapter against the wrapper contract, with three small calls
    ///
    /// The calls run in a scratch repository, and your provider may charge for them. The probe
    /// fails if the adapter is unavailable, a reply is invalid, the coder cannot write, the
    /// reviewer can write, or a command escapes the sandbox. It warns if the scout's reply is
    /// invalid, a read-only call cannot read, or no usage is reported. After a failure or a warning
    /// it keeps the transcripts and says where.
    Probe(probe::Args),
    /// Have the reviewer read a plan against the repository, read-only
    ///
    /// The reviewer reads the open tasks against your checkout, including uncommitted work. Each
    /// finding must quote the repository or the plan, and is dropped if the quote is not really
    /// there. The rest are warnings of the rule `plan-review`.
    ///
    /// This costs one call, or several if the open tasks exceed 150 KB. Replies are cached in
    /// $HARNESS_HOME/reviews/, which you can delete to ask again. It exits 1 for findings, and 2 if
    /// no task is open, the call failed, or the checkout changed during it.
    Review(review::Args),
    /// Ask an agent about the repository, read-only
    ///
    /// It makes one call in your own checkout and prints the answer. It needs a git repository but
    /// no configuration: if no preset is named, it takes the first that is ready. `timeout` and
    /// `idleTimeout` apply, and a failed call is not repeated.
    ///
    /// If any file (even an ignored one), the index, a ref, the stash, a hook or git's
    /// configuration changes during the call, it names the change, prints the answer on stderr and
    /// exits 1 with `scope-violation`. It undoes nothing. It cannot tell who made the change, so
    /// saving a file meanwhile has the same effect.
    ///
    /// It leaves a journal in .harness/runs/scout-ID/, and the prompt and transcript under
    /// $HARNESS_HOME/runs/. You can delete both.
    Scout(scout::Args),
}

impl Command {
    pub fn run(self) -> Result<Exit, Fatal> {
        match self {
            Self::Init => init::run(),
            Self::Probe(args) => interruptible(|| probe::run(args)),
            Self::Review(args) => interruptible(|| review::run(args)),
            Self::Scout(args) => interruptible(|| scout::run(args)),
        }
    }
}

fn repository(project: &Project, command: &str) -> Result<Repository, Fatal> {
    let found = Repository::discover(&project.root).map_err(Problem::from)?;
    found.ok_or_else(|| {
        Fatal::usage("this is not a git repository", format!("run `harness {command}` in one"))
    })
}

/// Where nobody has named a preset, any agent that is ready will do.
fn with_preset(config: Config, flag: Option<String>) -> Config {
    let is_stated = config.written("/preset").is_some();
    let preset =
        flag.or_else(|| (!is_stated).then(|| crate::init::ready_preset(&config)).flatten());
    config.with_flags(&Overrides { preset, ..Overrides::default() })
}

fn require_adapter(binding: &Binding, command: &'static str) -> Result<(), Problem> {
    agents::availability(binding).map(drop).map_err(|Unavailable { cause, help }| {
        Problem::new(command, format!("{}: {cause}", FailureClass::AdapterUnavailable), help)
    })
}

/// After a signal, whatever the command made of being cut short gives way to the signal's code.
fn interruptible(command: impl FnOnce() -> Result<Exit, Fatal>) -> Result<Exit, Fatal> {
    process::handle_signals(|_| ()).map_err(|error| {
        Problem::new("io", format!("cannot listen for signals: {error}"), "check `ulimit -a`")
    })?;
    let result = command();
    match process::interrupted() {
        Some(Interrupt::Interrupt) => Ok(Exit::Interrupted),
        Some(Interrupt::Terminate) => Ok(Exit::Terminated),
        None => result,
    }
}
