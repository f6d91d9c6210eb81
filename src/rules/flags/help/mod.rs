//! Reads what a program accepts from its help text.
//!
//! Only usage lines and the entries of a list declare anything: a flag that a description mentions
//! may be one that is gone. The help of subcommands may follow the program's own in one text.

mod entry;
mod usage;

use std::sync::Arc;

use super::interface::Interface;
use crate::source::SourceFile;
use crate::source::text::strip_prefix_ignoring_case;
use usage::Form;

const NO_HELP: &str = "the help text does not describe the subcommand";

#[derive(Clone, Copy, PartialEq)]
enum Section {
    /// Before the first heading.
    Preamble,
    Usage,
    Options,
    Commands,
    /// argparse lists subcommands here, one level deeper than operands.
    Positionals,
    Aliases,
    Examples,
    Other,
}

impl Section {
    fn headed(line: &str) -> Option<Self> {
        let title = match line.strip_prefix("╭─") {
            Some(boxed) => boxed,
            None if indent(line) > 1 || line.trim_start().starts_with('-') => return None,
            None => line.strip_suffix(':').or((!line.contains(char::is_lowercase)
                && line.starts_with(char::is_alphabetic))
            .then_some(line))?,
        };
        let title = title.to_lowercase();
        let sections = [
            ("example", Self::Examples),
            ("option", Self::Options),
            ("flag", Self::Options),
            ("command", Self::Commands),
            ("argument", Self::Positionals),
            ("aliases", Self::Aliases),
        ];
        Some(
            sections
                .iter()
                .find(|(word, _)| title.contains(word))
                .map_or(Self::Other, |found| found.1),
        )
    }
}

/// The help of one command.
#[derive(Default)]
struct Page<'a> {
    forms: Vec<Form<'a>>,
    lines: Vec<(Section, &'a str)>,
}

fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 8 } else { 1 }).sum()
}

pub fn read(file: &Arc<SourceFile>) -> Interface {
    let pages = pages(file.text());
    let program = pages.first().map(|page| usage::shared_path(&page.forms)).unwrap_or_default();
    let mut root = Interface { place: Some(file.head()), ..Interface::default() };
    pages.iter().for_each(|page| add_page(file, page, &mut root, program.len()));
    if root.flags.is_empty()
        && root.commands.is_empty()
        && pages.iter().all(|page| page.forms.is_empty())
    {
        root.open = Some("the help text has no usage line and lists no flag");
    }
    root
}

fn add_page(file: &Arc<SourceFile>, page: &Page, root: &mut Interface, program_words: usize) {
    let path = usage::shared_path(&page.forms);
    add_entries(file, page, descend(root, &path, program_words));
    for form in &page.forms {
        form.declare(file, descend(root, &form.path, program_words));
    }
    let command = descend(root, &path, program_words);
    let takes_operands = page.forms.iter().any(|form| form.path == path && form.takes_operands());
    command.only_commands = !command.commands.is_empty() && !takes_operands;
    let lists_options = page.lines.iter().any(|(_, line)| entry::flag(file, line).is_some());
    if !lists_options && page.forms.iter().any(Form::hides_options) {
        command.open = Some("the help text does not list the options");
    }
}

/// The command that a usage line names, which is thereby described.
fn descend<'i>(root: &'i mut Interface, path: &[&str], program_words: usize) -> &'i mut Interface {
    let command = path.iter().skip(program_words).fold(root, |above, word| {
        let command = above.command_mut(word);
        // Help does not say which flags are global.
        command.inherits = true;
        command
    });
    command.open = command.open.filter(|why| *why != NO_HELP);
    command
}

fn pages(text: &str) -> Vec<Page<'_>> {
    let mut pages = Vec::new();
    let (mut page, mut section) = (Page::default(), Section::Preamble);
    for line in text.lines().map(str::trim_end) {
        let usage = strip_prefix_ignoring_case(line.trim_start(), "usage:")
            .or((line == "USAGE").then_some(""));
        if let Some(rest) = usage {
            if !page.forms.is_empty() && section != Section::Usage
                || page.forms.first().is_some_and(|first| first.is_above(rest))
            {
                pages.push(std::mem::take(&mut page));
            }
            section = Section::Usage;
            usage::add_line(&mut page.forms, rest);
        } else if section == Section::Usage && indent(line) > 0 && !entry::has_description(line) {
            usage::add_line(&mut page.forms, line);
        } else if let Some(next) = Section::headed(line) {
            section = next;
        } else if !line.is_empty() || !page.forms.is_empty() {
            if section == Section::Usage {
                section = Section::Preamble;
            }
            page.lines.push((section, line));
        }
    }
    pages.push(page);
    pages
}

fn add_entries(file: &Arc<SourceFile>, page: &Page, command: &mut Interface) {
    let has_options = page.lines.iter().any(|(section, _)| *section == Section::Options);
    let lists_commands = page.forms.iter().any(Form::has_subparsers);
    // A line that is indented further than this goes on with the description above it.
    let mut margin = usize::MAX;
    let mut current = Section::Preamble;
    for &(section, line) in &page.lines {
        let line = line.trim_matches('│');
        if std::mem::replace(&mut current, section) != section {
            margin = usize::MAX;
        }
        let text = line.trim_start().trim_start_matches("* ").trim_start();
        let depth = line.len() - text.len();
        let is_prose = section == Section::Examples || section == Section::Preamble && has_options;
        if text.is_empty() || is_prose || depth > margin {
            continue;
        }
        if let Some(flag) = entry::flag(file, text).filter(|_| depth > 0 || entry::is_tabular(text))
        {
            margin = depth + if text.starts_with("--") { 0 } else { 4 };
            command.flags.push(flag);
        } else if section == Section::Aliases {
            command.names.extend(entry::names(text).into_iter().map(String::from));
        } else if depth == 0 {
            margin = usize::MAX;
        } else if section == Section::Commands && !text.starts_with(['{', '<'])
            || lists_commands && depth == 4
        {
            margin = depth;
            add_command(file, text, command);
        } else if section == Section::Other {
            // cobra lets a program title its groups of commands freely.
            command.tolerate(entry::names(text));
        }
    }
    command.abbreviates |=
        page.lines.iter().any(|(_, line)| line.ends_with("show this help message and exit"));
}

fn add_command(file: &Arc<SourceFile>, line: &str, above: &mut Interface) {
    let names = entry::names(line);
    let Some((first, aliases)) = names.split_first() else { return };
    let command = above.command_mut(first);
    command.names.extend(aliases.iter().map(|alias| (*alias).to_owned()));
    command.place = Some(file.span_of(first));
    command.inherits = true;
    command.open = Some(NO_HELP);
}
