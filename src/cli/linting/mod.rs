//! Commands that check files.

mod explain;
mod hook;
mod lint;
mod lsp;

use super::{Exit, Fatal};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Check plans, skills, presets, journals, manifests and .harness.json
    Lint(lint::Args),
    /// Print a rule's page, or list the rules
    Explain(explain::Args),
    /// Serve an editor as a language server, on stdin and stdout
    ///
    /// Each file is checked with the settings of the project that holds it, and unsaved changes
    /// count at once. The server starts no process and uses no network. It writes only the pages of
    /// the rules that it links to, in $HARNESS_HOME/rules/.
    Lsp(lsp::Args),
    /// Lint the file that a coding agent's hook event names, and answer the agent
    ///
    /// It reads a Claude Code hook event on stdin. For `PostToolUse` it lints
    /// `tool_input.file_path`. Errors are answered with `"decision": "block"` and the findings as
    /// `reason`, and warnings alone with `additionalContext`. For the `PreToolUse` event of
    /// `ExitPlanMode` it lints `tool_input.plan`, and any finding denies the call.
    ///
    /// At most 20 findings are shown, errors first. Broken configuration is reported as a
    /// `systemMessage`. It exits 0, or 2 if stdin is not an event.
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
