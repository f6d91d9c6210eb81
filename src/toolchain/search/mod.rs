//! Calls of grep and ripgrep: what they look for, and where.

mod pattern;

use regex::Regex;

use super::lookup::{Arg, Explanation, FaultKind, Invocation, Lookup, TargetKind};
use super::tree::file_name;
use crate::model::shell::Call;
use crate::source::text::{is_listed, quoted};
use pattern::Syntax;

/// Short options that change neither what matches nor whether the search succeeds.
const HARMLESS: &str = "cnqsHhlorRaI";
const LONG_OPTIONS: [(&str, char); 10] = [
    ("--count", 'c'),
    ("--quiet", 'q'),
    ("--silent", 'q'),
    ("--line-number", 'n'),
    ("--ignore-case", 'i'),
    ("--fixed-strings", 'F'),
    ("--extended-regexp", 'E'),
    ("--word-regexp", 'w'),
    ("--line-regexp", 'x'),
    ("--recursive", 'r'),
];

pub struct Search {
    pub patterns: Vec<Arg>,
    pub files: Vec<Arg>,
    /// Its short options, and the long ones by their letter.
    letters: String,
    is_ripgrep: bool,
}

impl Search {
    /// `text` is the command that holds the call. `None` for another program or an unknown option.
    pub fn of(call: &Call, text: &str) -> Option<Self> {
        let words: Vec<Arg> = call.words.iter().map(|word| Arg::of(word, text, true)).collect();
        let (program, args) = words.split_first()?;
        Self::read(file_name(&program.text), args).ok().flatten()
    }

    /// The error is a word that is meant as the pattern, and that the program takes for options.
    fn read(program: &str, args: &[Arg]) -> Result<Option<Self>, Arg> {
        let letters = match program {
            "egrep" => "E",
            "fgrep" => "F",
            "grep" | "rg" => "",
            _ => return Ok(None),
        };
        let is_ripgrep = program == "rg";
        let mut search =
            Self { patterns: vec![], files: vec![], letters: letters.into(), is_ripgrep };
        let mut words = args.iter();
        while let Some(word) = words.next() {
            let long = LONG_OPTIONS.iter().find(|(name, _)| *name == word.text);
            match (word.text.strip_prefix('-'), long) {
                (Some("-"), _) => search.files.extend(words.by_ref().cloned()),
                (None | Some(""), _) => search.files.push(word.clone()),
                (_, Some((_, letter))) => search.letters.push(*letter),
                _ if search.is_misread_pattern(word) => return Err(word.clone()),
                (Some(short), _) => {
                    let (flags, has_pattern) =
                        short.strip_suffix('e').map_or((short, false), |it| (it, true));
                    if !flags.chars().all(|it| HARMLESS.contains(it) || "EFiwx".contains(it)) {
                        return Ok(None);
                    }
                    search.letters.push_str(flags);
                    search.patterns.extend(has_pattern.then(|| words.next().cloned()).flatten());
                }
            }
        }
        if search.patterns.is_empty() && !search.files.is_empty() {
            search.patterns.push(search.files.remove(0));
        }
        // To ripgrep these two letters are options with a value.
        let is_misread = is_ripgrep && search.letters.contains(['E', 'r']);
        Ok(Some(search).filter(|search| !search.patterns.is_empty() && !is_misread))
    }

    fn is_misread_pattern(&self, word: &Arg) -> bool {
        // People quote these for the sake of a glob.
        const QUOTED_OPTIONS: &str =
            "--include --exclude --exclude-dir --glob --iglob --regexp --type";
        let name = word.text.split('=').next().unwrap_or_default();
        let is_short_option = word.text.chars().nth(1).is_some_and(char::is_alphanumeric);
        word.is_quoted
            && self.patterns.is_empty()
            && self.files.is_empty()
            && !is_short_option
            && !is_listed(QUOTED_OPTIONS, name)
    }

    /// It prints how many lines match.
    pub fn counts(&self) -> bool {
        self.letters.contains('c')
    }

    pub fn is_quiet(&self) -> bool {
        self.letters.contains('q')
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let texts = |args: &[Arg]| args.iter().map(|arg| arg.text.clone()).collect::<Vec<_>>();
        texts(&self.patterns) == texts(&other.patterns) && texts(&self.files) == texts(&other.files)
    }

    fn syntax(&self) -> Syntax {
        match () {
            _ if self.letters.contains('F') => Syntax::Fixed,
            _ if self.is_ripgrep => Syntax::Rust,
            _ if self.letters.contains('E') => Syntax::Extended,
            _ => Syntax::Basic,
        }
    }

    /// The parts of its patterns of which any one is a match. Only a group around the whole is opened.
    pub fn alternatives(&self) -> Vec<&str> {
        let bar = match self.syntax() {
            Syntax::Fixed => "\n",
            Syntax::Basic => "\\|",
            Syntax::Extended | Syntax::Rust => "|",
        };
        let opened = self.patterns.iter().map(|Arg { text, .. }| {
            text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(text)
        });
        opened.filter(|it| !it.contains('(')).flat_map(|it| it.split(bar)).collect()
    }

    /// What a line must match. `None` for a pattern that cannot be followed exactly.
    pub fn matcher(&self) -> Option<Regex> {
        let syntax = self.syntax();
        let patterns: Option<Vec<String>> =
            self.patterns.iter().map(|each| pattern::translate(&each.text, syntax)).collect();
        let (before, after) = match () {
            _ if self.letters.contains('x') => ("^", "$"),
            _ if self.letters.contains('w') => (r"\b{start-half}", r"\b{end-half}"),
            _ => ("", ""),
        };
        let case = if self.letters.contains('i') { "(?i)" } else { "" };
        Regex::new(&format!("{case}{before}(?:{}){after}", patterns?.join("|"))).ok()
    }
}

pub fn look_up(lookup: &mut Lookup, call: Invocation) {
    let program = file_name(&call.program.text);
    match Search::read(program, call.args) {
        Ok(search) => {
            for file in search.iter().flat_map(|search| &search.files) {
                lookup.path(file, call.folder, TargetKind::Operand);
            }
        }
        Err(pattern) => {
            let explanation = Explanation::new(
                format!("`{program}` takes the pattern {} for an option", quoted(&pattern.text)),
                "put `-e` before the pattern",
            );
            lookup.report(&pattern, FaultKind::Rejected(explanation), &[] as &[&str]);
        }
    }
}
