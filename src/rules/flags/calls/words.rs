//! Splits documented shell into commands and words.
//!
//! A real shell parser would refuse most of it: manuals write `<file>`, `[--flag]` and `...`, and
//! mix commands with their output.

/// How deep `$(...)` is followed.
const MAX_NESTING: usize = 10;

/// The commands in `text`, each as its words. A word is a slice of `text`, quotes included;
/// redirections, comments, here-documents and the brackets of a synopsis are left out.
/// `wrapped` text, as in a code span, has line ends that are only spaces.
pub fn commands(text: &str, wrapped: bool) -> Vec<Vec<&str>> {
    let mut found = Vec::new();
    Splitter { wrapped, ..Splitter::new(text, 0, &mut found) }.run();
    found
}

struct Splitter<'a, 'f> {
    rest: &'a str,
    wrapped: bool,
    nesting: usize,
    /// Open `[` of a synopsis, within which `|` means "or".
    brackets: usize,
    here_document: Option<&'a str>,
    /// Closing marks that the rest of the text is known to lack, so that none is sought twice.
    unclosed: Vec<char>,
    words: Vec<&'a str>,
    found: &'f mut Vec<Vec<&'a str>>,
}

impl<'a, 'f> Splitter<'a, 'f> {
    fn new(rest: &'a str, nesting: usize, found: &'f mut Vec<Vec<&'a str>>) -> Self {
        let (unclosed, words) = (Vec::new(), Vec::new());
        Self {
            rest,
            wrapped: false,
            nesting,
            brackets: 0,
            here_document: None,
            unclosed,
            words,
            found,
        }
    }

    fn run(mut self) {
        while let Some(c) = self.rest.chars().next() {
            match c {
                '\n' if !self.wrapped => self.end_line(),
                '\\' if continues(self.rest) => self.rest = next_line(self.rest),
                '#' => self.advance(self.rest.find('\n').unwrap_or(self.rest.len())),
                '[' | ']' => {
                    self.brackets =
                        self.brackets.saturating_add_signed(if c == '[' { 1 } else { -1 });
                    self.advance(1);
                }
                '|' if self.brackets > 0 => self.advance(1),
                '|' | ';' | '&' | '(' | ')' | '`' => {
                    self.end_command();
                    self.advance(1);
                }
                _ if c.is_whitespace() => self.advance(c.len_utf8()),
                _ if self.redirection() => {}
                _ => {
                    let word = self.word();
                    self.words.push(word);
                }
            }
        }
        self.end_command();
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest.get(bytes..).unwrap_or_default();
    }

    fn end_command(&mut self) {
        if !self.words.is_empty() {
            self.found.push(std::mem::take(&mut self.words));
        }
        self.brackets = 0;
    }

    fn end_line(&mut self) {
        self.end_command();
        self.advance(1);
        let Some(end) = self.here_document.take() else { return };
        while let Some(line) = self.rest.lines().next() {
            self.rest = next_line(self.rest);
            if line.trim_start_matches(['>', ' ', '\t']).trim_end() == end {
                break;
            }
        }
    }

    /// Skips a redirection and its target, if one stands here.
    fn redirection(&mut self) -> bool {
        let operator = self.rest.strip_prefix(|c: char| c.is_ascii_digit()).unwrap_or(self.rest);
        if !operator.starts_with(['<', '>']) || placeholder(operator).is_some() {
            return false;
        }
        let target = operator.trim_start_matches(['<', '>', '&']);
        let is_here_document = operator.starts_with("<<") && !operator.starts_with("<<<");
        self.rest = target.trim_start_matches([' ', '\t']);
        // Before a command, `>` is a prompt or the margin of a quotation.
        let has_target = !self.words.is_empty() && !self.rest.starts_with(['\n', '\r', '(']);
        if has_target && (is_here_document || !self.rest.starts_with("--")) {
            let word = self.word();
            if is_here_document {
                self.here_document = Some(word.trim_matches(['-', '\'', '"', '\\']));
            }
        }
        true
    }

    fn word(&mut self) -> &'a str {
        let start = self.rest;
        let mut previous = ' ';
        while let Some(c) = self.rest.chars().next() {
            let is_first = self.rest.len() == start.len();
            let length = match c {
                '\\' if continues(self.rest) => break,
                '\\' => 1 + self.rest.chars().nth(1).map_or(0, char::len_utf8),
                // An apostrophe in prose opens nothing.
                '\'' if previous.is_alphanumeric() => 1,
                '\'' | '"' => self.quotation(c),
                '$' if self.rest.starts_with("$(") => self.substitution(),
                '{' => enclosed(self.rest, '}').unwrap_or(1),
                '<' if let Some(length) = placeholder(self.rest) => length,
                '[' => enclosed(self.rest, ']').unwrap_or(1),
                ']' | '|' | ';' | '&' | '(' | ')' | '`' | '<' | '>' if !is_first => break,
                _ if c.is_whitespace() => break,
                _ => c.len_utf8(),
            };
            previous = c;
            self.advance(length);
        }
        start.strip_suffix(self.rest).unwrap_or_default()
    }

    /// The length of the quotation that starts here. A quote that nothing closes is a character.
    fn quotation(&mut self, quote: char) -> usize {
        if self.unclosed.contains(&quote) {
            return 1;
        }
        let opened = self.rest;
        self.advance(1);
        while let Some(c) = self.rest.chars().next() {
            let length = match c {
                _ if c == quote => {
                    let length = opened.len() - self.rest.len() + 1;
                    self.rest = opened;
                    return length;
                }
                '\\' if quote == '"' => 1 + self.rest.chars().nth(1).map_or(0, char::len_utf8),
                '$' if quote == '"' && self.rest.starts_with("$(") => self.substitution(),
                _ => c.len_utf8(),
            };
            self.advance(length);
        }
        self.unclosed.push(quote);
        self.rest = opened;
        1
    }

    /// The length of the `$(...)` that starts here, whose commands are gathered too.
    fn substitution(&mut self) -> usize {
        if self.unclosed.contains(&')') {
            return 2;
        }
        let mut depth = 0_usize;
        let close = self.rest.bytes().position(|byte| {
            depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
            byte == b')' && depth == 0
        });
        let Some(close) = close else {
            self.unclosed.push(')');
            return 2;
        };
        if self.nesting < MAX_NESTING {
            let inner = self.rest.get(2..close).unwrap_or_default();
            Splitter::new(inner, self.nesting + 1, self.found).run();
        }
        close + 1
    }
}

fn next_line(text: &str) -> &str {
    text.split_once('\n').map_or("", |(_, rest)| rest)
}

/// Whether the backslash that `text` starts with joins two lines. Manuals put comments after one.
fn continues(text: &str) -> bool {
    let after = text.get(1..).unwrap_or_default();
    let next = after.trim_start_matches([' ', '\t', '\r']);
    next.is_empty() || next.starts_with('\n') || next.starts_with('#') && next.len() < after.len()
}

/// The length up to and with `close`, if that comes soon and on the same line.
fn enclosed(text: &str, close: char) -> Option<usize> {
    let mut line = text.char_indices().take(120).take_while(|&(_, c)| c != '\n');
    line.find(|&(_, c)| c == close).map(|(at, _)| at + 1)
}

/// The length of the `<two words>` that `text` starts with.
fn placeholder(text: &str) -> Option<usize> {
    let length = enclosed(text, '>').filter(|_| text.starts_with('<'))?;
    let inside = text.get(1..length - 1)?;
    (inside.trim() == inside && !inside.starts_with(['<', '(', '&'])).then_some(length)
}

#[cfg(test)]
mod tests {
    use super::commands;

    #[track_caller]
    fn assert_splits(text: &str, expected: &[&str]) {
        let found: Vec<String> =
            commands(text, false).iter().map(|words| words.join("·")).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn operators_end_a_command() {
        assert_splits("a -x | b --y && c; d # e", &["a·-x", "b·--y", "c", "d"]);
        assert_splits("a 2>&1 >out --x <in --y", &["a·--x·--y"]);
        assert_splits("a \\\r\n  --x \\  # why\n --y\nb", &["a·--x·--y", "b"]);
    }

    #[test]
    fn quotes_and_substitutions_are_one_word() {
        assert_splits("a 'b --c' \"d\n--e\" --f", &["a·'b --c'·\"d\n--e\"·--f"]);
        assert_splits("a \"$(b \"--c\")\" --d", &["b·\"--c\"", "a·\"$(b \"--c\")\"·--d"]);
        assert_splits("it's done\na --b 'c'", &["it's·done", "a·--b·'c'"]);
    }

    #[test]
    fn a_synopsis_is_read() {
        assert_splits(
            "a <the file> [--b <x|y> | --c[=N]] {d, e}",
            &["a·<the file>·--b·<x|y>·--c[=N]·{d, e}"],
        );
    }

    #[test]
    fn a_here_document_is_data() {
        assert_splits("a <<'END' --b\nc --d\nEND\ne", &["a·--b", "e"]);
    }

    #[test]
    fn any_text_is_split_into_slices_of_itself() {
        let alphabet: Vec<char> = "a-\\\"'$()[]{}<>|&;#`2 \n\ré".chars().collect();
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..20_000 {
            let text: String =
                (0..random.usize(..24)).filter_map(|_| random.choice(&alphabet)).collect();
            for word in commands(&text, false).concat() {
                assert!(!word.is_empty() && text.contains(word), "{text:?}");
            }
        }
    }
}
