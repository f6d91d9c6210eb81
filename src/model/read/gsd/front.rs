//! The frontmatter of a GSD plan, which is often not valid YAML.

use std::sync::Arc;

use crate::model::read::paths::as_path;
use crate::model::read::prose::part;
use crate::model::{Claim, ClaimKind, ListEnd};
use crate::source::text::{quoted, range_in};
use crate::source::tree::{Entry, Node, Parsed, Value};
use crate::source::{Finding, Severity, SourceFile, Span, Spanned, frontmatter, rule, yaml};

const WAVE: &str = "wave";
const DEPENDS_ON: &str = "depends_on";
const FILES_MODIFIED: &str = "files_modified";

pub struct Front {
    entries: Vec<Entry>,
    /// Each top-level key with all that stands under it.
    fields: Vec<Span>,
    pub body: Span,
}

fn is_key(written: &str, key: &str) -> bool {
    written.trim().replace('-', "_").eq_ignore_ascii_case(key)
}

fn key_of(field: &str) -> &str {
    field.split([':', '\n']).next().unwrap_or_default()
}

/// Whether a field is one that the order of tasks rests on.
fn orders(field: &str) -> bool {
    [WAVE, DEPENDS_ON, FILES_MODIFIED].iter().any(|key| is_key(key_of(field), key))
}

/// How many of GSD's own keys the file's frontmatter has.
pub fn own_keys(file: &Arc<SourceFile>) -> usize {
    let is_own = |line: &&str| !line.starts_with(' ') && orders(line);
    frontmatter::split(file).map_or(0, |front| front.yaml.text().lines().filter(is_own).count())
}

fn fields(yaml: &Span) -> Vec<Span> {
    let text = yaml.text();
    let keys = text.lines().filter(|line| line.starts_with(|c: char| c.is_ascii_alphabetic()));
    let starts: Vec<usize> = keys.map(|line| range_in(text, line).start).collect();
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(&start, end)| yaml.slice(start..end)).collect()
}

impl Front {
    pub fn read(file: &Arc<SourceFile>, findings: &mut Vec<Finding>) -> Self {
        let Some(front) = frontmatter::split(file) else {
            let is_open = file.text().trim_start().starts_with("---");
            let fault = Finding::new(
                &rule::SYNTAX,
                &file.head(),
                "the frontmatter is never closed, so its fields are not read",
            );
            findings.extend(is_open.then(|| fault.help("end it with a line of `---`")));
            return Self {
                entries: Vec::new(),
                fields: Vec::new(),
                body: file.span_of(file.text()),
            };
        };
        let fields = fields(&front.yaml);
        let Parsed { node, findings: faults } = yaml::parse(&front.yaml);
        let mut entries = node.as_ref().map(|node| node.entries().to_vec()).unwrap_or_default();
        let mut lost = Vec::new();
        // One bad value spoils the whole document, but rarely the other fields.
        let is_mendable = node.is_none() && faults.iter().all(|fault| fault.rule == &rule::SYNTAX);
        for field in fields.iter().filter(|_| is_mendable) {
            let alone = yaml::parse(field);
            entries.extend(alone.node.iter().flat_map(Node::entries).cloned());
            lost.extend(alone.findings.into_iter().filter(|_| orders(field.text())));
        }
        if lost.is_empty() {
            let lowered = |fault: Finding| {
                if fault.rule == &rule::SYNTAX { fault.severity(Severity::Warning) } else { fault }
            };
            findings.extend(faults.into_iter().map(lowered));
        }
        findings.extend(lost);
        Self { entries, fields, body: front.body }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries.iter().rfind(|entry| is_key(&entry.key, key)).map(|entry| &entry.value)
    }

    /// A field as it was written.
    pub fn written(&self, key: &str) -> Option<&str> {
        self.fields.iter().map(Span::text).find(|field| is_key(key_of(field), key))
    }

    pub fn states_order(&self) -> bool {
        self.get(WAVE).or(self.get(DEPENDS_ON)).is_some()
    }

    pub fn wave(&self, findings: &mut Vec<Finding>) -> Option<Spanned<u32>> {
        let node = self.get(WAVE).filter(|node| !matches!(node.value, Value::Null))?;
        let wave =
            node.text().and_then(|text| Some(Spanned::new(text.trim().parse().ok()?, text.span)));
        if wave.is_none() {
            let message =
                format!("`wave` must be a whole number, not {}", quoted(node.span.text()));
            findings.push(
                Finding::new(&rule::SCHEMA, &node.span, message).help("write it as in `wave: 2`"),
            );
        }
        wave
    }

    /// The entries of a list, which may also be one string with commas in it.
    pub fn list(&self, key: &str) -> Vec<Spanned<String>> {
        let entries = self.get(key).map_or(&[][..], Node::items).iter();
        let texts = entries.filter_map(|entry| {
            entry
                .text()
                .or_else(|| ["plan", "id", "path"].iter().find_map(|key| entry.text_at(key)))
        });
        let split = |text: Spanned<String>| -> Vec<Spanned<String>> {
            let has_own_commas = text.contains(['{', '(']);
            text.split(|c| c == ',' && !has_own_commas)
                .map(|each| part(&text, each.trim()))
                .collect()
        };
        let is_something =
            |text: &Spanned<String>| !["", "none", "n/a"].contains(&&*text.to_lowercase());
        texts.flat_map(split).filter(is_something).collect()
    }

    pub fn depends_on(&self) -> Vec<Spanned<String>> {
        self.list(DEPENDS_ON)
    }

    /// `None` if the plan does not say.
    pub fn claims(&self) -> Option<Vec<Claim>> {
        self.get(FILES_MODIFIED)?;
        let path = |entry: &Spanned<String>| {
            let text = entry.split(" (").next().unwrap_or(entry).trim_matches(['`', ' ']);
            let is_word = !text.contains(char::is_whitespace) && !text.starts_with(['(', '<']);
            let path = as_path(text)
                .or(is_word.then_some(text))
                .or_else(|| as_path(text.split(' ').next()?))?;
            Some(part(entry, path))
        };
        let paths: Vec<_> = self.list(FILES_MODIFIED).iter().filter_map(path).collect();
        Some(paths.iter().flat_map(|path| Claim::all(path, ClaimKind::Write)).collect())
    }

    pub fn claims_end(&self) -> Option<ListEnd> {
        let list = self.get(FILES_MODIFIED).filter(|list| matches!(list.value, Value::List(_)))?;
        let Some(last) = list.items().last() else {
            return Some(ListEnd {
                at: list.span.slice(1..1),
                separator: ", ".into(),
                is_empty: true,
            });
        };
        let file = last.span.file();
        let line = file.span(file.line_range(last.span.line())?);
        let (at, separator) = match list.span.text().starts_with('[') {
            true => (last.span.after(), ", ".to_owned()),
            false => {
                let marker = file.text().get(line.range().start..last.span.range().start)?;
                last.text()?;
                (line.after(), format!("{}{marker}", file.line_end()))
            }
        };
        Some(ListEnd { at, separator, is_empty: false })
    }
}
