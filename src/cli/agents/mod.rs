//! Commands that set up and try agents.

mod init;
mod probe;
mod scout;

use super::{Exit, Fatal};
use crate::source::Problem;
use crate::sys::process::{self, Interrupt};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a .harness.json from the project's manifests and the agents that are installed
    Init,
    /// Try an adapter against the wrapper contract, with three small calls
    Probe(probe::Args),
    /// Ask an agent about the repository, read-only
    Scout(scout::Args),
}

impl Command {
    pub fn run(self) -> Result<Exit, Fatal> {
        match self {
            Self::Init => init::run(),
            Self::Probe(args) => interruptible(|| probe::run(args)),
            Self::Scout(args) => interruptible(|| scout::run(args)),
        }
    }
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
