//! Labels in running text: `**Wave:** 2 · **Blocked by:** Task 1`, or "Run: `x` Expected: PASS".

use crate::model::read::document::Prose;
use crate::source::Span;
use crate::source::text::strip_prefix_ignoring_case;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Wave,
    BlockedBy,
    Blocks,
    Files,
    Acceptance,
    Run,
    Expected,
    File(Verb),
    /// Some other bold label, which ends the list of an earlier one.
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Create,
    Modify,
    Write,
    Read,
}

/// Longer names come before those that they start with.
const NAMES: &[(&[&str], Label)] = &[
    (&["wave"], Label::Wave),
    (&["blocked by", "blocked-by", "depends on", "depends-on", "dependencies"], Label::BlockedBy),
    (&["blocks"], Label::Blocks),
    (
        &["files modified", "files touched", "files changed", "files to modify", "files", "file"],
        Label::Files,
    ),
    (&["acceptance criteria", "acceptance", "verification", "done when"], Label::Acceptance),
    (&["run", "verify"], Label::Run),
    (&["expected output", "expected result", "expected", "expect"], Label::Expected),
    (&["create", "new"], Label::File(Verb::Create)),
    (&["modify", "update", "edit"], Label::File(Verb::Modify)),
    (
        &["tests", "test", "delete", "remove", "rename", "move", "add", "rewrite"],
        Label::File(Verb::Write),
    ),
    (&["read", "reference", "references", "review", "check", "see"], Label::File(Verb::Read)),
];

pub struct Part {
    /// `None` for the text before the first label.
    pub label: Option<(Label, Span)>,
    pub body: Prose,
}

pub fn parts(prose: &Prose) -> Vec<Part> {
    let text = prose.text();
    let offset = prose.span.range().start;
    let mut codes = prose.codes.iter().map(|code| code.span.range()).peekable();
    let mut parts = Vec::new();
    let (mut label, mut start) = (None, 0);
    let mut close = |label, body: &str| {
        let body = body.trim_start().trim_end_matches([' ', '\t', '\r', '\n', '·', '|', ';', '\\']);
        parts.push(Part { label, body: prose.part(body) });
    };
    for at in starts(text) {
        while codes.next_if(|code| code.end <= offset + at).is_some() {}
        if at < start || codes.peek().is_some_and(|code| code.start <= offset + at) {
            continue;
        }
        if let Some((found, length)) = label_at(&text[..at], &text[at..]) {
            if label.is_some() || at > 0 {
                close(label.take(), &text[start..at]);
            }
            (label, start) = (Some((found, prose.span.slice(at..at + length))), at + length);
        }
    }
    close(label, &text[start..]);
    parts
}

/// The words that could start a label: those that are bold, open a line, or could be `Run` or `Expected`.
fn starts(text: &str) -> impl Iterator<Item = usize> {
    let pairs = text.as_bytes().windows(2).enumerate();
    let words =
        pairs.filter(|(_, pair)| pair[0].is_ascii_whitespace() && !pair[1].is_ascii_whitespace());
    let is_possible = |&at: &usize| {
        matches!(text.as_bytes()[at], b'*' | b'_' | b'E' | b'R') || opens_line(&text[..at])
    };
    std::iter::once(0).chain(words.map(|(before, _)| before + 1).filter(is_possible))
}

fn opens_line(before: &str) -> bool {
    let mut marks = before.bytes().rev().skip_while(|byte| matches!(byte, b' ' | b'\t'));
    match marks.next() {
        Some(last) if last.is_ascii() => matches!(last, b'\n' | b'|' | b';'),
        Some(_) => before.trim_end().ends_with('·'),
        None => true,
    }
}

/// The label with which `rest` starts, and its length.
fn label_at(before: &str, rest: &str) -> Option<(Label, usize)> {
    let name = rest.trim_start_matches(['*', '_']);
    let is_bold = name.len() < rest.len();
    let opens_line = opens_line(before);
    let initial = name.bytes().next()?.to_ascii_lowercase();
    let known =
        NAMES.iter().flat_map(|(names, label)| names.iter().map(move |each| (each, *label)));
    let known = known.filter(|(each, _)| each.as_bytes()[0] == initial);
    let mut matching =
        known.filter_map(|(each, label)| Some((label, strip_prefix_ignoring_case(name, each)?)));
    let found = matching.find_map(|(label, after)| match after_colon(after) {
        Some(after) if is_bold || opens_line || matches!(label, Label::Run | Label::Expected) => {
            Some((label, after))
        }
        None if is_bold && opens_line && is_alone(after) => {
            Some((label, after.trim_start_matches(['*', '_'])))
        }
        // "Expected tail — …" needs no colon.
        None if label == Label::Expected && opens_line && name.starts_with("Expected") => {
            Some((label, after))
        }
        _ => None,
    });
    let other = || {
        let near = &name[..name.floor_char_boundary(40)];
        let after = after_colon(&name[near.find([':', '*', '\n'])?..])?;
        Some((Label::Other, after))
    };
    let (label, after) = found.or_else(|| other().filter(|_| is_bold && opens_line))?;
    Some((label, rest.len() - after.len()))
}

/// Whether the bold ends here, and the line with it, as after `**Files**`.
fn is_alone(after: &str) -> bool {
    let rest = after.trim_start_matches(['*', '_']);
    rest.len() + 2 <= after.len()
        && rest.trim_start_matches([' ', '\r']).chars().next().is_none_or(|next| next == '\n')
}

/// Past an optional remark, the colon, and the bold on either side of it.
fn after_colon(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['*', '_', ' ']);
    let near = &text[..text.floor_char_boundary(80)];
    let text = if text.starts_with('(') { &text[near.find(')')? + 1..] } else { text };
    Some(
        text.trim_start_matches(['*', '_'])
            .strip_prefix([':', '：'])?
            .trim_start_matches(['*', '_']),
    )
}

/// The label that a whole heading is, as in `#### Files`.
pub fn heading(text: &str) -> Option<Label> {
    let text = text.trim_matches(['*', ':', ' ']);
    NAMES
        .iter()
        .find(|(names, _)| names.iter().any(|name| name.eq_ignore_ascii_case(text)))
        .map(|&(_, label)| label)
}
