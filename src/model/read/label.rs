//! The label with which a piece of work opens: `Phase 2:`, `Task A1 —`, `U3.` or `1.2`.

use super::status;
use crate::model::Progress;
use crate::source::text::strip_prefix_ignoring_case;

/// The mark of finished work where there is no box.
pub const DONE_MARK: &str = "✅";

/// Longer words come before those that they start with.
const KEYWORDS: [&str; 39] = [
    "task group",
    "task",
    "phase",
    "step",
    "stage",
    "milestone",
    "unit",
    "iteration",
    "slice",
    "sprint",
    "batch",
    "wave",
    "workstream",
    "story",
    "epic",
    "fase",
    "faza",
    "krok",
    "etapa",
    "paso",
    "passo",
    "tarea",
    "tarefa",
    "étape",
    "schritt",
    "Этап",
    "Шаг",
    "Фаза",
    "Задача",
    "フェーズ",
    "ステップ",
    "タスク",
    "阶段",
    "步骤",
    "任务",
    "階段",
    "步驟",
    "任務",
    "단계",
];
const INITIALS: [(char, &str); 3] = [('T', "task"), ('U', "unit"), ('M', "milestone")];
const SEPARATORS: [char; 8] = [':', '：', '—', '–', '-', '.', ')', '·'];

#[derive(Clone, Copy)]
pub struct Label<'a> {
    /// `None` for a bare number.
    pub keyword: Option<&'static str>,
    pub id: &'a str,
    /// A colon or the like follows the id. "Phase 2 results" only speaks of the phase.
    pub is_separated: bool,
    pub rest: &'a str,
}

/// The id with which `text` starts, such as `4`, `1.2b`, `A1` or `IV`, and the rest.
pub fn split_id(text: &str) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    // In `3-B: Parse` the letter is a part of the id, and in `3-B trees` it may not be.
    let has_letter = |at: usize| match text.get(at..).map(str::as_bytes) {
        Some([b'-', b'A'..=b'Z', ..]) => {
            text[at + 2..].trim_start().starts_with([':', '：', '—', '-'])
        }
        _ => false,
    };
    let goes_on = |at: usize| {
        bytes[at].is_ascii_alphanumeric()
            || matches!(bytes[at], b'.' | b'-') && bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
            || has_letter(at)
    };
    let (id, rest) = text.split_at((0..bytes.len().min(20)).take_while(|&at| goes_on(at)).count());
    let letters = id.bytes().filter(u8::is_ascii_alphabetic).count();
    let is_roman = !id.is_empty() && id.bytes().all(|letter| b"IVX".contains(&letter));
    let is_id = id.starts_with(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
        && (letters <= 1 || letters == 2 && id.len() > 2 || is_roman);
    is_id.then_some((id, rest))
}

/// Past emphasis, signs, and a remark such as the date in `(2026-01-31) Milestone 1`.
fn undecorated(text: &str) -> &str {
    let is_sign = |c: char| !c.is_alphanumeric() && !"([`".contains(c);
    let text = text.trim_start_matches(is_sign);
    let remark = text.strip_prefix(['(', '[']).and_then(|rest| rest.split_once([')', ']']));
    match remark {
        // The brackets hold the whole heading.
        Some((inside, "")) if text.starts_with('[') => inside,
        Some((_, rest)) => rest.trim_start_matches(is_sign),
        None => text,
    }
}

impl<'a> Label<'a> {
    pub fn at(text: &'a str) -> Option<Self> {
        let text = undecorated(text);
        let bare = Self::new(None, text);
        // In `3. Phase 1: Parse` the number only counts chapters.
        let named = Self::named(text).or_else(|| Self::named(bare?.rest));
        // In `Epic 5 Story 5.8: Parse` the first label only says where the second belongs.
        let inner = named.filter(|it| !it.is_separated).and_then(|it| Self::named(it.rest));
        let named = inner.filter(|it| it.is_separated).or(named);
        let is_number = |label: &Self| {
            let has_digit = label.id.contains(|c: char| c.is_ascii_digit());
            label.is_separated || has_digit && label.id.contains('.')
        };
        named.or(bare.filter(is_number).filter(|label| !label.id.contains('-')))
    }

    fn named(text: &'a str) -> Option<Self> {
        let in_full = KEYWORDS.iter().find_map(|&keyword| {
            let rest = strip_prefix_ignoring_case(text, keyword)?;
            let id = rest.trim_start_matches(|c: char| c.is_whitespace() || "#-".contains(c));
            let is_apart = id.len() < rest.len() || id.starts_with(|c: char| c.is_ascii_digit());
            Self::new(Some(keyword), id).filter(|_| is_apart)
        });
        let by_initial = || {
            let (_, keyword) = INITIALS.iter().find(|(initial, _)| text.starts_with(*initial))?;
            let id = Some(text.strip_prefix("T-").unwrap_or(&text[1..]))
                .filter(|id| id.starts_with(|c: char| c.is_ascii_digit()))?;
            Self::new(Some(keyword), id).filter(|label| label.is_separated)
        };
        in_full.or_else(by_initial).or_else(|| Self::ordinal(text))
    }

    /// Chinese, Japanese and Korean put the number first: `第一阶段：解析`, `第 2 步`, `3단계`.
    fn ordinal(text: &'a str) -> Option<Self> {
        let counted = text
            .strip_prefix('第')
            .map(str::trim_start)
            .or(text.contains("단계").then_some(text))?;
        let is_numeral = |c: char| c.is_ascii_digit() || "一二三四五六七八九十".contains(c);
        let (id, after) = counted.split_at(counted.find(|c| !is_numeral(c)).filter(|&at| at > 0)?);
        let (keyword, rest) = ["阶段", "階段", "段階", "步骤", "步", "단계"]
            .into_iter()
            .find_map(|keyword| Some((keyword, after.trim_start().strip_prefix(keyword)?)))?;
        let rest = rest.trim_start_matches([' ', '*']);
        let is_separated =
            rest.is_empty() || rest.starts_with(SEPARATORS) || rest.starts_with('（');
        // Without a separator, `2단계 인증` is two-step authentication.
        is_separated.then(|| Self {
            keyword: Some(keyword),
            id,
            is_separated,
            rest: without_separators(rest),
        })
    }

    fn new(keyword: Option<&'static str>, text: &'a str) -> Option<Self> {
        let (id, after) = split_id(text)?;
        let rest = after.trim_start_matches(|c: char| c.is_whitespace() || c == '*');
        let is_separated =
            rest.is_empty() || rest.starts_with(SEPARATORS) || rest.starts_with(['(', '[']);
        // "Task A parser" and "Phase I think" hold words.
        let is_word =
            !id.contains(|c: char| c.is_ascii_digit()) && (!is_separated || after.starts_with('-'));
        (!is_word).then_some(Self { keyword, id, is_separated, rest: without_separators(rest) })
    }
}

fn without_separators(text: &str) -> &str {
    text.trim_start_matches(|c: char| SEPARATORS.contains(&c) || c.is_whitespace() || c == '*')
}

/// A title without the marks of its state, and the state that they give.
pub fn split_state(text: &str) -> (&str, Option<Progress>) {
    let is_sign = |c: char| c.is_whitespace() || "*~✅✔✓\u{fe0f}".contains(c);
    let title = text.trim_matches(is_sign);
    let remark = title.rfind(['(', '[', '—', '✅']).or_else(|| title.rfind(" - "));
    let stated = remark.and_then(|at| {
        let said = title[at..].trim_start_matches(|c: char| !c.is_alphanumeric());
        let words = said.split_whitespace().filter(|word| word.starts_with(char::is_alphabetic));
        let progress = Some(status::progress(said)).filter(|_| words.count() == 1)?;
        progress.is_closed().then(|| (title[..at].trim_end_matches(is_sign), Some(progress)))
    });
    stated.unwrap_or((title, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_have_numbers_or_letters() {
        let cases = [
            ("Phase 1: Parse", Some((Some("phase"), "1", "Parse"))),
            ("✅ **STEP 1.2** — Parse", Some((Some("step"), "1.2", "Parse"))),
            ("Task\u{a0}A1 Parse", Some((Some("task"), "A1", "Parse"))),
            ("(2026-01-31) Milestone B: Parse", Some((Some("milestone"), "B", "Parse"))),
            ("Task Group 2: Parse", Some((Some("task group"), "2", "Parse"))),
            ("T-01 — Parse", Some((Some("task"), "01", "Parse"))),
            ("U3. Parse", Some((Some("unit"), "3", "Parse"))),
            ("4. Stage II: Parse", Some((Some("stage"), "II", "Parse"))),
            ("Phase 3.0-B: Parse", Some((Some("phase"), "3.0-B", "Parse"))),
            ("Step 3-B trees", Some((Some("step"), "3", "B trees"))),
            ("1.0 Parse", Some((None, "1.0", "Parse"))),
            ("第一阶段：解析", Some((Some("阶段"), "一", "解析"))),
            ("第 2 步：解析", Some((Some("步"), "2", "解析"))),
            ("3단계: 구문 분석", Some((Some("단계"), "3", "구문 분석"))),
            ("第1步骤：入队", Some((Some("步骤"), "1", "入队"))),
            ("2단계 인증 추가", None),
            ("第三方依赖", None),
            ("Unit tests", None),
            ("Steps 1 and 2", None),
            ("Task A parser", None),
            ("3 reviewers agree", None),
            ("2026-01-31: notes", None),
        ];
        for (text, expected) in cases {
            assert_eq!(Label::at(text).map(|it| (it.keyword, it.id, it.rest)), expected, "{text}");
        }
    }
}
