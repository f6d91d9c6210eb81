//! `flag-undocumented`: the flags that none of a tool's documents mention.

use std::collections::HashSet;
use std::sync::Arc;

use super::interface::{Flag, Interface, flag_name};
use super::{Program, UNDOCUMENTED, command_line};
use crate::source::text::{list, quoted};
use crate::source::{Finding, SourceFile, Span};

/// `declared` is where the documents are said to be complete.
pub fn undocumented(tool: Program, documents: &[Arc<SourceFile>], declared: &Span) -> Vec<Finding> {
    let in_word = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    let words = documents.iter().flat_map(|document| document.text().split(|c| !in_word(c)));
    let mut seen: HashSet<&str> =
        words.filter_map(flag_name).chain(["--help", "--version"]).collect();
    let pages = list(documents.iter().map(|document| document.path().display()), "or");
    let mut findings = Vec::new();
    for (path, flag) in all_flags(&[], tool.interface) {
        // Where there are subcommands, a letter alone may be another one's.
        let is_telling = |name: &&String| name.len() > 2 || tool.interface.commands.is_empty();
        let is_mentioned =
            flag.names.iter().filter(is_telling).any(|name| seen.contains(name.as_str()));
        if flag.hidden || is_mentioned || !seen.insert(flag.name()) {
            continue;
        }
        let message = format!(
            "{} accepts {}, which its documents do not mention",
            command_line(tool, &path),
            quoted(flag.name())
        );
        let finding = match &flag.place {
            Some(place) => Finding::new(&UNDOCUMENTED, place, message)
                .related(declared, "the documents are declared complete here"),
            None => Finding::new(&UNDOCUMENTED, declared, message),
        };
        findings.push(finding.help(format!("describe it in {pages}")));
    }
    findings
}

/// Each flag of a command and of those below it, with the way to its command.
fn all_flags<'i>(
    above: &[&'i Interface],
    command: &'i Interface,
) -> Vec<(Vec<&'i Interface>, &'i Flag)> {
    let path = [above, &[command]].concat();
    let own = command.flags.iter().map(|flag| (path.clone(), flag));
    own.chain(command.commands.iter().flat_map(|below| all_flags(&path, below))).collect()
}
