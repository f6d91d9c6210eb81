//! The command line: arguments in, an exit code out.

mod agents;
mod evidence;
mod exit;
mod linting;
mod output;
mod plans;
mod running;
mod shared;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::sys::process::{self, Unsupported};
use exit::{Exit, Fatal};

/// Lints plans for coding agents, then runs them so that nothing unchecked can land
#[derive(Parser)]
#[command(name = "harness", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Linting(linting::Command),
    #[command(flatten)]
    Plans(plans::Command),
    #[command(flatten)]
    Running(running::Command),
    #[command(flatten)]
    Evidence(evidence::Command),
    #[command(flatten)]
    Agents(agents::Command),
    /// Print a script that completes this program's commands in a shell
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

pub fn main() -> ExitCode {
    run(Cli::parse().command).unwrap_or_else(Fatal::report).into()
}

fn run(command: Command) -> Result<Exit, Fatal> {
    match command {
        Command::Linting(command) => command.run(),
        Command::Plans(command) => command.run(),
        Command::Running(command) => require_processes().and_then(|()| command.run()),
        Command::Evidence(command) => require_processes().and_then(|()| command.run()),
        Command::Agents(command) => require_processes().and_then(|()| command.run()),
        Command::Completions { shell } => completions(shell),
    }
}

/// Fails on a system where this program starts no other.
fn require_processes() -> Result<(), Fatal> {
    process::support().map_err(|Unsupported { cause, help }| Fatal::usage(cause, help))
}

/// A command's options are built only when it is used, to shorten the start. This has them all.
fn own_parser() -> clap::Command {
    let mut parser = Cli::command();
    parser.build();
    parser
}

fn completions(shell: clap_complete::Shell) -> Result<Exit, Fatal> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut own_parser(), "harness", &mut script);
    output::print(String::from_utf8_lossy(&script))?;
    Ok(Exit::Success)
}
