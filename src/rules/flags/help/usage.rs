//! The usage lines of help text: `notes sort [-o FILE] <folder>`.

use std::sync::Arc;

use super::entry::spellings;
use crate::rules::flags::calls::is_command_name;
use crate::rules::flags::interface::{Arity, Flag, Interface};
use crate::source::SourceFile;

/// More words than this before the first flag are no chain of subcommands.
const MAX_PATH: usize = 8;

/// One way to call the program.
pub struct Form<'a> {
    /// The program and the subcommands that follow it directly.
    pub path: Vec<&'a str>,
    words: Vec<&'a str>,
}

/// Adds a line, which starts a form or goes on with a long one.
pub fn add_line<'a>(forms: &mut Vec<Form<'a>>, line: &'a str) {
    let line = line.trim().trim_start_matches("or:").trim_start_matches("$ ").trim_start();
    // The program of `python -m notes` is `notes`.
    let line = line
        .split_once(" -m ")
        .filter(|(python, _)| python.starts_with("python") && !python.contains(' '))
        .map_or(line, |split| split.1);
    let mut words = line.split("   ").next().unwrap_or_default().split_whitespace().peekable();
    let Some(&first) = words.peek() else { return };
    match forms.last_mut() {
        Some(last) if last.path.first() != Some(&first) => last.words.extend(words),
        _ => {
            let mut path: Vec<&str> = words.next().into_iter().collect();
            while let Some(word) =
                words.next_if(|word| path.len() < MAX_PATH && is_command_name(name_of(word)))
            {
                path.push(name_of(word));
            }
            forms.push(Form { path, words: words.collect() });
        }
    }
}

/// commander writes a subcommand with its alias, as `sort|s`.
fn name_of(word: &str) -> &str {
    word.split('|').next().unwrap_or(word)
}

/// The command that all these forms call.
pub fn shared_path<'a>(forms: &[Form<'a>]) -> Vec<&'a str> {
    let shared = |path: Vec<&'a str>, other: Vec<&'a str>| {
        path.into_iter().zip(other).take_while(|(a, b)| a == b).map(|pair| pair.0).collect()
    };
    forms.iter().map(|form| form.path.clone()).reduce(shared).unwrap_or_default()
}

fn bare(word: &str) -> String {
    word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()
}

impl Form<'_> {
    /// Whether a new usage line names a subcommand of this form, and so starts its help.
    pub fn is_above(&self, line: &str) -> bool {
        let mut next = Vec::new();
        add_line(&mut next, line);
        next.first().is_some_and(|next| {
            next.path.len() > self.path.len() && next.path.starts_with(&self.path)
        })
    }

    pub fn hides_options(&self) -> bool {
        self.words.iter().any(|word| matches!(bare(word).as_str(), "options" | "option" | "flags"))
    }

    /// argparse ends the usage of a parser that has subcommands with `...`.
    pub fn has_subparsers(&self) -> bool {
        self.words.last() == Some(&"...")
    }

    /// Whether something other than a subcommand may be its first operand.
    pub fn takes_operands(&self) -> bool {
        let mut after_flag = false;
        for (at, word) in self.words.iter().enumerate() {
            let is_flag = word.trim_start_matches(['[', '(']).starts_with('-');
            let is_value =
                std::mem::replace(&mut after_flag, is_flag && !word.ends_with([']', ')']));
            if !is_flag && !is_value && !matches!(bare(word).as_str(), "" | "options" | "flags") {
                let is_subparsers = self.has_subparsers() && at + 2 == self.words.len();
                return !bare(word).contains("command") && !is_subparsers;
            }
        }
        false
    }

    /// Adds the flags and subcommands that only the usage line shows.
    pub fn declare(&self, file: &Arc<SourceFile>, command: &mut Interface) {
        for word in self.words.iter().flat_map(|word| word.split(['|', ','])) {
            let word = word.trim_start_matches(['[', '(', '<', '{']);
            let names = spellings(word);
            if !names.is_empty()
                && !command
                    .flags
                    .iter()
                    .any(|flag| names.iter().all(|name| flag.names.contains(name)))
            {
                let arity = if word.ends_with(']') && !word.contains('=') {
                    Arity::Zero
                } else {
                    Arity::Unknown
                };
                command.flags.push(Flag::new(
                    names,
                    arity,
                    Some(file.span_of(word.trim_end_matches([']', ')']))),
                ));
                // `[-abc]` may be three flags.
                let letters = word
                    .strip_prefix('-')
                    .filter(|rest| !rest.starts_with('-'))
                    .unwrap_or_default();
                command.tolerate(
                    letters
                        .chars()
                        .take_while(char::is_ascii_alphanumeric)
                        .map(|letter| format!("-{letter}")),
                );
            }
        }
        if let [.., choices, "..."] = self.words.as_slice()
            && let Some(choices) = choices.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'))
        {
            for name in choices.split(',') {
                if command.command(name).is_none() {
                    command.command_mut(name).open = Some(super::NO_HELP);
                }
            }
        }
    }
}
