//! Well-known shapes of credentials, for the `secret` rule and for redaction.
//!
//! Every file and every line of agent output passes through here, so a plain search
//! does the work of a regular expression that would take longer to compile than to run.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

pub struct Token {
    pub range: Range<usize>,
    /// Such as "a GitHub token".
    pub kind: &'static str,
    /// It looks generated, unlike the `ghp_xxxx…` of an example. Redaction ignores this.
    pub looks_real: bool,
}

struct Shape {
    prefixes: &'static [&'static str],
    kind: &'static str,
    /// Besides letters and digits.
    punctuation: &'static str,
    /// Of what follows the prefix.
    length: Range<usize>,
}

const fn shape(
    prefixes: &'static [&'static str],
    kind: &'static str,
    punctuation: &'static str,
    length: Range<usize>,
) -> Shape {
    Shape { prefixes, kind, punctuation, length }
}

const SHAPES: &[Shape] = &[
    shape(&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], "a GitHub token", "", 30..256),
    shape(&["github_pat_"], "a GitHub token", "_", 40..256),
    shape(&["glpat-"], "a GitLab token", "-_", 20..256),
    shape(&["sk-ant-"], "an Anthropic key", "-_", 20..256),
    shape(&["sk-proj-", "sk-svcacct-", "sk-admin-"], "an OpenAI key", "-_", 20..256),
    shape(&["sk-or-v1-"], "an OpenRouter key", "", 32..256),
    shape(&["sk-"], "an API key", "", 32..256),
    shape(&["sk_live_", "rk_live_"], "a Stripe key", "", 20..256),
    shape(&["AKIA", "ASIA"], "an AWS access key", "", 16..17),
    shape(&["AIza"], "a Google API key", "-_", 35..36),
    shape(&["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"], "a Slack token", "-", 20..256),
    shape(&["npm_"], "an npm token", "", 36..37),
    shape(&["pypi-AgE"], "a PyPI token", "-_", 50..1024),
    shape(&["hf_"], "a Hugging Face token", "", 34..41),
];

const SHORTEST: usize = 20;

/// In order, and not overlapping.
pub fn find(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = private_keys(text).collect();
    for word in long_words(text.as_bytes()) {
        let starts = word.filter(|&start| starts_a_name(&text[..start]));
        tokens.extend(
            starts.filter_map(|start| SHAPES.iter().find_map(|shape| shape.token_at(text, start))),
        );
    }
    tokens.sort_by_key(|token| token.range.start);
    tokens.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    tokens
}

/// The text with stars for each credential. Lengths and line ends stay, so places in it hold.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for Token { range, .. } in find(text).into_iter().filter(|token| token.looks_real) {
        let stars = text[range.clone()].replace(|c: char| !c.is_ascii_whitespace(), "*");
        masked.to_mut().replace_range(range, &stars);
    }
    masked
}

/// The runs of letters, digits, `-` and `_` that are long enough to hold a token. Each is looked
/// for from its far end, so most of an ordinary text is never read.
fn long_words(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let ends_word = |byte: &u8| !byte.is_ascii_alphanumeric() && !matches!(byte, b'-' | b'_');
    let mut start = 0;
    std::iter::from_fn(move || {
        while let Some(gap) = bytes.get(start..start + SHORTEST)?.iter().rposition(ends_word) {
            start += gap + 1;
        }
        let end =
            bytes[start..].iter().position(ends_word).map_or(bytes.len(), |length| start + length);
        Some(std::mem::replace(&mut start, end)..end)
    })
}

/// In JSON a token may follow the letter of an escape, as in `\nghp_…`.
fn starts_a_name(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b't' | b'r'] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

impl Shape {
    fn token_at(&self, text: &str, start: usize) -> Option<Token> {
        let prefix = self.prefixes.iter().find(|prefix| text[start..].starts_with(**prefix))?.len();
        let rest = &text[start + prefix..];
        let belongs = |&c: &char| c.is_ascii_alphanumeric() || self.punctuation.contains(c);
        let length = rest.chars().take(self.length.end).take_while(belongs).count();
        self.length.contains(&length).then(|| Token {
            range: start..start + prefix + length,
            kind: self.kind,
            looks_real: looks_generated(&rest[..length]),
        })
    }
}

fn private_keys(text: &str) -> impl Iterator<Item = Token> {
    const HEADER_END: &str = "PRIVATE KEY-----";
    memmem::find_iter(text.as_bytes(), "-----BEGIN ").filter_map(|start| {
        let near = &text[start..text.floor_char_boundary(start + 48)];
        let body_start = start + near.find(HEADER_END)? + HEADER_END.len();
        let rest = &text[body_start..];
        let is_body = |c: char| c.is_ascii_alphanumeric() || "+/=\\ \t\r\n".contains(c);
        let body = rest.split(|c| !is_body(c)).next().unwrap_or_default().trim_end();
        let has_data = body.split([' ', '\n', '\\']).any(|line| line.len() >= 40);
        has_data.then(|| Token {
            range: start..body_start + body.len(),
            kind: "a private key",
            looks_real: body.len() >= 64,
        })
    })
}

fn looks_generated(body: &str) -> bool {
    const FILLERS: [&str; 10] = [
        "example",
        "xxxx",
        "your",
        "fake",
        "dummy",
        "sample",
        "placeholder",
        "redacted",
        "0000000",
        "secret",
    ];
    let lower = body.to_ascii_lowercase();
    let mut distinct = lower.clone().into_bytes();
    distinct.sort_unstable();
    distinct.dedup();
    let counts_up = |run: &[u8]| run.windows(2).all(|pair| pair[1] == pair[0] + 1);
    distinct.len() >= 4
        && !FILLERS.iter().any(|filler| lower.contains(filler))
        && !lower.as_bytes().windows(6).any(counts_up)
        && body.contains(|c: char| !c.is_ascii_lowercase() && c.is_ascii_alphanumeric())
}
