//! The agent CLIs that need no wrapper. Each module builds an argument list and reads a stream.

mod claude;
mod codex;
mod cursor;
mod gemini;
mod north;
mod opencode;
mod pi;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::availability::Login;
use super::launch::Launch;
use super::report::Reader;
use crate::config::BuiltIn;
use crate::config::preset::Binding;

pub struct Cli {
    pub program: &'static str,
    /// The command that installs or updates it.
    pub install: &'static str,
    pub effort: Effort,
    pub launch: fn(&Request<'_>) -> Launch,
    pub reader: fn(&Model) -> Box<dyn Reader>,
    /// Asks whether it holds a credential, without ever starting a login.
    pub login: fn(&Path, &Model) -> Login,
    /// What a person does to log in.
    pub login_help: fn(&Model) -> String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// A model's name may end in one, as `gpt-5.5-high` does.
    InAnyName,
    /// The CLI serves many makers, and `mistral-medium` is a model, not an effort.
    InGptAndClaudeNames,
    Unsupported,
}

pub struct Request<'a> {
    pub model: &'a Model,
    pub may_write: bool,
    pub workspace: &'a Path,
    pub prompt: &'a str,
    pub prompt_path: &'a Path,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model {
    pub name: Option<String>,
    pub effort: Option<String>,
}

impl Cli {
    pub fn of(adapter: BuiltIn) -> &'static Self {
        match adapter {
            BuiltIn::Codex => &codex::CLI,
            BuiltIn::Claude => &claude::CLI,
            BuiltIn::Pi => &pi::CLI,
            BuiltIn::Cursor => &cursor::CLI,
            BuiltIn::North => &north::CLI,
            BuiltIn::Gemini => &gemini::CLI,
            BuiltIn::OpenCode => &opencode::CLI,
        }
    }

    /// A binding that states its effort keeps its model's name whole.
    pub fn model(&self, binding: &Binding) -> Model {
        let bound = Model { name: binding.model.clone(), effort: binding.effort.clone() };
        let split = bound.name.as_deref().and_then(|name| name.rsplit_once('-'));
        match split {
            Some((name, effort @ ("minimal" | "low" | "medium" | "high" | "xhigh")))
                if bound.effort.is_none() && self.effort.can_follow(name) =>
            {
                Model { name: Some(name.into()), effort: Some(effort.into()) }
            }
            _ => bound,
        }
    }
}

impl Effort {
    fn can_follow(self, model: &str) -> bool {
        match self {
            Self::InAnyName => true,
            Self::InGptAndClaudeNames => {
                model.split('/').any(|part| part.starts_with("gpt-") || part.starts_with("claude-"))
            }
            Self::Unsupported => false,
        }
    }
}

/// A variable that is set and not empty.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The digits that follow the first `label` in `text`.
fn number_after<T: std::str::FromStr>(text: &str, label: &str) -> Option<T> {
    text.split_once(label)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn mentions(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// How these CLIs' argument parsers begin a complaint.
pub fn refuses_arguments(stderr: &str) -> bool {
    const PHRASES: &[&str] = &[
        "error: unexpected argument",
        "error: unrecognized subcommand",
        "error: invalid value",
        "error: unknown option",
        "error: option '",
        "unknown argument",
        "invalid values:",
    ];
    mentions(stderr, PHRASES)
}
