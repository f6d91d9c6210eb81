//! Which key or value the cursor is on, in JSON or YAML that may be half typed and so has no tree.

use std::ops::Range;

use crate::source::{Span, json};

pub struct Cursor {
    /// The keys that lead here. A list adds none, and a key under the cursor is not among them.
    pub path: Vec<String>,
    pub is_key: bool,
    /// The word under the cursor, without quotes. It may be empty.
    pub word: Span,
    /// The other keys of the same object.
    pub siblings: Vec<String>,
    pub is_json: bool,
}

/// The run of characters around an offset that could be an id, a key or a rule.
pub fn word_at(within: &Span, offset: usize) -> Span {
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '$');
    let at = offset.saturating_sub(within.range().start);
    let (before, after) = within.text().split_at_checked(at).unwrap_or_default();
    let end = within.text().len() - after.trim_start_matches(is_part).len();
    within.slice(before.trim_end_matches(is_part).len()..end)
}

/// An object or a list that has been opened.
struct Frame<'a> {
    is_object: bool,
    keys: Vec<&'a str>,
    /// The last key has its colon, so a value is due.
    is_at_value: bool,
}

/// Punctuation, one character each, and strings with their quotes. A string ends with its line.
fn tokens(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + text.get(next..)?.find(['{', '}', '[', ']', ',', ':', '"'])?;
        let mut is_escaped = false;
        let ends_string = |c: char| {
            let is_end = c == '\n' || c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            is_end
        };
        next = match text.get(start..)?.strip_prefix('"') {
            Some(rest) => rest.find(ends_string).map_or(text.len(), |at| start + at + 2),
            None => start + 1,
        };
        Some((start..next, text.get(start..next)?))
    })
}

/// The string that follows the first `"key":`.
pub fn string_after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let all: Vec<&str> = tokens(text).map(|(_, token)| token.trim_matches('"')).collect();
    all.windows(3).find_map(|three| match three {
        [name, ":", value] if *name == key => Some(*value),
        _ => None,
    })
}

impl Cursor {
    /// `None` outside any object or list.
    pub fn in_json(within: &Span, offset: usize) -> Option<Self> {
        let word = word_at(within, offset);
        let at = word.range().start - within.range().start;
        let is_before = |(range, token): &(Range<usize>, &str)| {
            let is_open_string =
                token.starts_with('"') && (token.len() == 1 || !token.ends_with('"'));
            range.end < at || range.end == at && (!is_open_string || token.ends_with('\n'))
        };
        let mut tokens = tokens(within.text()).peekable();
        let mut frames: Vec<Frame> = Vec::new();
        while let Some((_, token)) = tokens.next_if(is_before) {
            advance(&mut frames, token);
        }
        let values = frames.iter().filter(|frame| frame.is_at_value);
        let path = values.filter_map(|frame| frame.keys.last()).map(|&key| key.into()).collect();
        let own = frames.pop()?;
        let is_key = own.is_object && !own.is_at_value;
        tokens.next_if(|(range, _)| range.start < at);
        let mut frames = vec![own];
        for (_, token) in tokens {
            if frames.len() == 1 && matches!(token, "}" | "]") {
                break;
            }
            advance(&mut frames, token);
        }
        let siblings = frames.first()?.keys.iter().map(|&key| key.into()).collect();
        Some(Self { path, is_key, word, siblings, is_json: true })
    }

    /// For block style, in which indentation gives the path.
    pub fn in_yaml(within: &Span, offset: usize) -> Option<Self> {
        let word = word_at(within, offset);
        let before = within.text().get(..word.range().start - within.range().start)?;
        let (above, line) = before.rsplit_once('\n').unwrap_or(("", before));
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
        let key =
            |line: &str| Some(line.split_once(':')?.0.trim_start_matches([' ', '-']).to_owned());
        let (mut path, mut siblings, mut depth) =
            (Vec::from_iter(key(line)), Vec::new(), indent(line));
        let is_key = path.is_empty();
        for earlier in above.lines().rev().filter(|line| line.contains(':')) {
            if indent(earlier) < depth {
                depth = indent(earlier);
                path.extend(key(earlier));
            } else if indent(earlier) == depth && depth == indent(line) {
                siblings.extend(key(earlier));
            }
        }
        path.reverse();
        Some(Self { path, is_key, word, siblings, is_json: false })
    }

    pub fn is_under(&self, keys: &[&str]) -> bool {
        self.path.iter().rev().take(keys.len()).eq(keys.iter().rev())
    }

    /// Whether it is where a rule's id belongs.
    pub fn is_on_rule(&self) -> bool {
        self.is_key && (self.is_under(&["allow"]) || self.is_under(&["lint", "rules"]))
    }

    /// What replaces the word so that it reads as this string.
    pub fn spell(&self, text: &str) -> String {
        if !self.is_json {
            return text.to_owned();
        }
        let (whole, word) = (self.word.file().text(), self.word.range());
        let has_opening = whole.get(..word.start).is_some_and(|before| before.ends_with('"'));
        let has_closing = whole.get(word.end..).is_some_and(|after| after.starts_with('"'));
        let quote = |is_there: bool| if is_there { "" } else { "\"" };
        let text = json::escape(text);
        format!("{}{text}{}", quote(has_opening), quote(has_opening && has_closing))
    }
}

fn advance<'a>(frames: &mut Vec<Frame<'a>>, token: &'a str) {
    match (token, frames.last_mut()) {
        ("{" | "[", _) => {
            frames.push(Frame { is_object: token == "{", keys: Vec::new(), is_at_value: false })
        }
        ("}" | "]", _) => drop(frames.pop()),
        (":" | ",", Some(frame)) => frame.is_at_value = frame.is_object && token == ":",
        (_, Some(frame)) if frame.is_object && !frame.is_at_value => {
            frame.keys.push(token.trim_matches('"'))
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::SourceFile;

    /// `|` marks the cursor.
    fn described(find: fn(&Span, usize) -> Option<Cursor>, marked: &str) -> String {
        let file = SourceFile::new("f", marked.replace('|', ""));
        let cursor = find(&file.span_of(file.text()), marked.find('|').unwrap()).unwrap();
        let (path, siblings) = (cursor.path.join("/"), cursor.siblings.join(","));
        let slot = if cursor.is_key { "key" } else { "value" };
        format!("{path} {slot} <{}> {siblings} {}", cursor.word.text(), cursor.spell("x"))
    }

    #[test]
    fn half_typed_json_has_a_path() {
        for (marked, expected) in [
            (r#"{|"#, r#" key <>  "x""#),
            (r#"{"a":"}\"","|"#, r#" key <> a x""#),
            (r#"{"a":1,"d|e":2,"z":{"y":0}}"#, " key <de> a,z x"),
            (r#"{"deps":["a","|"]}"#, "deps value <>  x"),
            (r#"{"l":[{"k":tr|"#, r#"l/k value <tr> k "x""#),
        ] {
            assert_eq!(described(Cursor::in_json, marked), expected, "{marked}");
        }
    }

    #[test]
    fn indentation_gives_the_path_in_yaml() {
        let yaml = "title: t\nharness:\n  lint:\n    rules: {}\n  jobs: 2\n  la|";
        assert_eq!(described(Cursor::in_yaml, yaml), "harness key <la> jobs,lint x");
        assert_eq!(described(Cursor::in_yaml, "harness:\n  scope: |"), "harness/scope value <>  x");
    }
}
