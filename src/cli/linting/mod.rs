//! Commands that check files.

mod explain;
mod lint;

use super::{Exit, Fatal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check plans, skills, presets, journals, manifests and .harness.json
    Lint(lint::Args),
    /// Print a rule's page, or list the rules
    Explain(explain::Args),
}

impl Command {
    pub fn run(self) -> Result<Exit, Fatal> {
        match self {
            Self::Lint(args) => lint::run(args),
            Self::Explain(args) => explain::run(&args),
        }
    }
}
