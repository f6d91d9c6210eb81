//! Commands that check files.

mod explain;
mod hook;
mod lint;
mod lsp;

use super::{Exit, Fatal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check plans, skills, presets, journals, manifests and .harness.json
    Lint(lint::Args),
    /// Print a rule's page, or list the rules
    Explain(explain::Args),
    /// Serve an editor as a language server, on stdin and stdout
    Lsp(lsp::Args),
    /// Lint the file that a coding agent's hook event names, and answer the agent
    Hook,
}

impl Command {
    pub fn run(self) -> Result<Exit, Fatal> {
        match self {
            Self::Lint(args) => lint::run(args),
            Self::Explain(args) => explain::run(&args),
            Self::Lsp(_) => lsp::run(),
            Self::Hook => hook::run(),
        }
    }
}
