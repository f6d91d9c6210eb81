//! One entry of a list in help text: `-o, --output <FILE>  Where to write`.

use std::sync::Arc;

use crate::rules::flags::interface::{Arity, Flag, flag_name};
use crate::source::SourceFile;

fn columns(line: &str) -> impl Iterator<Item = &str> {
    line.split('\t')
        .flat_map(|part| part.split("  "))
        .map(str::trim)
        .filter(|column| !column.is_empty())
}

pub fn has_description(line: &str) -> bool {
    line.trim_start().starts_with('-') && columns(line).count() > 1
}

/// Whether an entry at the left margin is laid out as one, and is not a line of a paragraph.
pub fn is_tabular(line: &str) -> bool {
    columns(line)
        .next()
        .is_some_and(|first| first.split(' ').filter(|word| !word.starts_with('-')).count() < 2)
}

/// The names that a word declares: two for `--[no-]colour`.
pub fn spellings(word: &str) -> Vec<String> {
    match word.strip_prefix("--[no-]").or(word.strip_prefix("--[no]")) {
        Some(stem) => ["--", "--no-"]
            .iter()
            .filter_map(|start| flag_name(&format!("{start}{stem}")).map(String::from))
            .collect(),
        None => flag_name(word).map(String::from).into_iter().collect(),
    }
}

pub fn flag(file: &Arc<SourceFile>, line: &str) -> Option<Flag> {
    let line = line.trim_start_matches(['│', '*', ' ', '\t']);
    let mut flag = Flag::new(Vec::new(), Arity::Zero, None);
    // Some layouts give each spelling a column; a description does not count for being first.
    let is_spelling = |column: &&str| column.starts_with('-') && !column.contains(' ');
    let declared = columns(line).take(1).chain(columns(line).skip(1).take_while(is_spelling));
    let mut plain_words = 0;
    for word in declared
        .flat_map(|column| column.split([' ', ',', '/', '|']))
        .filter(|word| !word.is_empty())
    {
        let names = spellings(word);
        if word.contains(['[', '.']) && !word.starts_with("--[") {
            flag.arity = Arity::Unknown;
        } else if flag.arity == Arity::Zero && (names.is_empty() || word.contains(['=', '<'])) {
            flag.arity = Arity::One;
        }
        plain_words +=
            usize::from(word.chars().all(char::is_alphabetic) && word.contains(char::is_lowercase));
        if plain_words == 2 || names.is_empty() && flag.names.is_empty() {
            flag.arity = Arity::Unknown;
            break;
        }
        if !names.is_empty()
            && (flag.place.is_none() || flag.names.iter().all(|name| !name.starts_with("--")))
        {
            flag.place = Some(file.span_of(word));
        }
        flag.names.extend(names);
    }
    // typer puts the type of the value in a column of its own.
    let is_type = |column: &str| column.starts_with('<') || column.chars().all(char::is_uppercase);
    if columns(line).skip(1).any(|column| is_type(column) && !column.starts_with("<bool>")) {
        flag.arity = Arity::Unknown;
    }
    flag.names.extend(aliases(line).filter_map(flag_name).map(String::from));
    flag.place.is_some().then_some(flag)
}

/// clap's `[aliases: a, b]`.
fn aliases(line: &str) -> impl Iterator<Item = &str> {
    let listed =
        line.split_once("[alias").and_then(|(_, rest)| rest.split_once(':')?.1.split(']').next());
    listed.into_iter().flat_map(|list| list.split(',')).map(str::trim)
}

/// The names of a subcommand, from `sort, s`, `sort|s [options]` or `sort (s)`.
pub fn names(line: &str) -> Vec<&str> {
    let first = columns(line).next().unwrap_or_default();
    let mut names = Vec::new();
    let mut goes_on = true;
    for word in first.split(' ') {
        if !goes_on && !word.starts_with('(') {
            break;
        }
        goes_on = word.ends_with(',');
        names
            .extend(word.split(['|', ',', '(', ')']).map(|name| name.trim_end_matches([':', '*'])));
    }
    names.extend(aliases(line));
    names.retain(|name| name.starts_with(|c: char| c.is_ascii_alphanumeric()));
    names
}
