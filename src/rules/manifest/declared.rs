//! A declared manifest, against the files that its glob covers.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use globset::GlobMatcher;

use super::entries::{Entry, Form, entries};
use super::{Presence, UNLISTED, missing};
use crate::source::text::quoted;
use crate::source::{Finding, PathPattern, SourceFile};

/// A file with one of these names is listed by the name of its folder.
const FOLDER_FILES: [&str; 4] = ["mod", "index", "__init__", "SKILL"];

/// With one of these, an entry names a file that exists but need not be covered.
const OTHER_ENDINGS: [&str; 7] = ["", "/mod.rs", ".json", ".js", ".cjs", ".mjs", ".ts"];

/// What stands for a folder at the start of `$HERE/a.sh`. Of `${HERE}/a.sh`, an entry has only the slash.
fn variable(entry: &str) -> Option<&str> {
    entry
        .split_once('/')
        .map(|(first, _)| first)
        .filter(|first| first.is_empty() || first.starts_with('$'))
}

/// A manifest, or a Rust module that one includes.
pub struct List {
    pub file: Arc<SourceFile>,
    /// From the project's root, as all paths here are.
    pub path: String,
}

/// The files that a manifest must list.
pub struct Coverage<'a> {
    glob: &'a GlobMatcher,
    files: &'a [String],
    /// Each way to write a covered file, with the files that it stands for.
    spellings: HashMap<&'a str, Vec<&'a str>>,
    listed: HashSet<&'a str>,
}

impl<'a> Coverage<'a> {
    pub fn new(glob: &'a GlobMatcher, files: &'a [String]) -> Self {
        let mut spellings: HashMap<&str, Vec<&str>> = HashMap::new();
        for file in files {
            let (folder, name) = file.rsplit_once('/').unwrap_or(("", file));
            let cuts = name
                .match_indices('.')
                .filter_map(|(at, _)| file.get(..file.len() - name.len() + at));
            let by_folder = name
                .split('.')
                .next()
                .is_some_and(|stem| FOLDER_FILES.contains(&stem))
                .then_some(folder);
            for spelling in cuts.chain([file.as_str()]).chain(by_folder) {
                spellings.entry(spelling).or_default().push(file);
            }
        }
        Self { glob, files, spellings, listed: HashSet::new() }
    }

    /// Reads one list. It gives the files that are newly listed, and a finding for each entry that
    /// surely names a file for which `presence` has none.
    pub fn read(
        &mut self,
        list: &List,
        presence: impl Fn(&str) -> Presence,
    ) -> (Vec<&'a str>, Vec<Finding>) {
        let (mut added, mut unmatched, mut proven_lists) = (Vec::new(), Vec::new(), HashSet::new());
        let mut proven_variables = HashSet::new();
        for entry in entries(list.path.as_ref(), list.file.text()) {
            let paths = self.paths(&entry, &list.path);
            let files =
                paths.iter().map(|path| self.named_by(path)).find(|files| !files.is_empty());
            match files {
                Some(files) => {
                    proven_lists.extend(entry.list);
                    proven_variables.extend(variable(entry.text));
                    added.extend(files.into_iter().filter(|file| self.listed.insert(file)));
                }
                None => unmatched.push((entry, paths)),
            }
        }
        // A variable that leads to no listed file may stand for any folder.
        unmatched.retain(|(entry, _)| {
            variable(entry.text).is_none_or(|name| proven_variables.contains(name))
        });
        let mut reported = HashSet::new();
        let finding = |(entry, paths): (Entry, Vec<String>)| {
            let is_among_files = entry.list.is_some_and(|list| proven_lists.contains(&list));
            let meant =
                paths.iter().find_map(|path| self.file_meant(&entry, path, is_among_files))?;
            let mut elsewhere =
                paths.iter().flat_map(|path| OTHER_ENDINGS.map(|ending| format!("{path}{ending}")));
            if elsewhere.any(|path| presence(&path).is_found()) || !reported.insert(meant.clone()) {
                return None;
            }
            let presence = presence(&meant);
            // The file under its real name is the same mistake, not a second one.
            if let Presence::OtherCase(actual) = &presence {
                self.listed
                    .extend(self.files.iter().find(|file| *file == actual).map(String::as_str));
            }
            missing(&meant, &list.file.span_of(entry.text), &presence)
        };
        (added, unmatched.into_iter().filter_map(finding).collect())
    }

    /// Where an entry may point, the likeliest place first.
    fn paths(&self, entry: &Entry, manifest: &str) -> Vec<String> {
        let (folder, name) = manifest.rsplit_once('/').unwrap_or((".", manifest));
        let own_folder = manifest.trim_end_matches(".rs");
        let covered = PathPattern::new(self.glob.glob().glob());
        let text = match entry.text.split_once('/') {
            Some((_, rest)) if variable(entry.text).is_some() => rest.to_owned(),
            _ if entry.form == Form::Import => entry.text.trim_start_matches('.').replace('.', "/"),
            _ => entry.text.to_owned(),
        };
        let bases = match entry.form {
            _ if !text.contains(char::is_alphanumeric) => Vec::new(),
            Form::Module if matches!(name, "mod.rs" | "main.rs" | "lib.rs") => vec![folder],
            Form::Module => vec![own_folder, folder],
            _ if text.starts_with('.') => vec![folder, "."],
            _ => vec![folder, ".", covered.fixed_part()],
        };
        bases
            .iter()
            .map(|base| PathPattern::new(&format!("./{base}/{text}")).as_str().to_owned())
            .collect()
    }

    fn named_by(&self, path: &str) -> Vec<&'a str> {
        if path.contains('*') {
            let pattern = PathPattern::new(path);
            return self
                .files
                .iter()
                .map(String::as_str)
                .filter(|file| pattern.covers(file))
                .collect();
        }
        // TypeScript imports `a.ts` as `a.js`.
        let typescript = path.strip_suffix(".js").map(|stem| format!("{stem}.ts"));
        let files = self
            .spellings
            .get(path)
            .or(typescript.and_then(|path| self.spellings.get(path.as_str())));
        let mut files = files.cloned().unwrap_or_default();
        // `a` is `a.js` where there is one, and not also `a.old.js`.
        let dots = |file: &str| file.matches('.').count();
        let fewest = files.iter().map(|file| dots(file)).min();
        files.retain(|file| Some(dots(file)) == fewest);
        files
    }

    /// The file that an entry names, if there is no doubt that it names one.
    fn file_meant(&self, entry: &Entry, path: &str, is_among_files: bool) -> Option<String> {
        let pattern = self.glob.glob().glob();
        if entry.text.contains(['*', ' ', '{']) || path.contains('$') || entry.text.ends_with('/') {
            return None;
        }
        if entry.form == Form::Module {
            return entry.list.map(|_| format!("{path}.rs"));
        }
        let extension =
            Path::new(pattern).extension().map(|end| format!(".{}", end.to_string_lossy()));
        let name = path.rsplit('/').next().filter(|name| !name.starts_with('.'))?;
        let is_sure = is_among_files || entry.text.starts_with("./");
        if self.glob.is_match(path) && (name.contains('.') || is_sure) {
            return Some(path.into());
        }
        // With `*.js`, any word would match once the extension is added; with `*.test.js`, few do.
        let extension = extension?;
        let is_telling =
            !pattern.ends_with(&format!("/*{extension}")) && pattern != format!("*{extension}");
        let whole = format!("{path}{extension}");
        // `test_helper` alone may be a function.
        let is_path = entry.text.contains(['.', '/']) || entry.form == Form::Import;
        let has_other_extension = name.contains('.') && !is_telling;
        (self.glob.is_match(&whole) && (is_sure || is_telling && is_path) && !has_other_extension)
            .then_some(whole)
    }

    pub fn unlisted(&self, manifest: &List) -> Vec<Finding> {
        let left = self
            .files
            .iter()
            .filter(|file| **file != manifest.path && !self.listed.contains(file.as_str()));
        let finding = |file: &String| {
            let message = format!("{} is not listed, so nothing runs or loads it", quoted(file));
            let help = format!(
                "list it, or delete it; this manifest must cover {}",
                quoted(self.glob.glob().glob())
            );
            Finding::new(&UNLISTED, &manifest.file.head(), message).help(help)
        };
        left.map(finding).collect()
    }
}
