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

use clap::Parser;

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
}

pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Linting(command) => command.run(),
        Command::Plans(command) => command.run(),
        Command::Running(command) => command.run(),
        Command::Evidence(command) => command.run(),
        Command::Agents(command) => command.run(),
    };
    result.unwrap_or_else(Fatal::report).into()
}
