//! Commands that read one plan.

mod config;
mod graph;
mod preflight;

use super::{Exit, Fatal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show a plan's schedule: waves, dependencies and the critical path
    Graph(graph::Args),
    /// List everything that would stop a run, changing nothing
    Preflight(preflight::Args),
    /// Print each setting, and the layer that it came from
    Config(config::Args),
}

impl Command {
    pub fn run(self) -> Result<Exit, Fatal> {
        match self {
            Self::Graph(args) => graph::run(&args),
            Self::Preflight(args) => preflight::run(&args),
            Self::Config(args) => config::run(args),
        }
    }
}
