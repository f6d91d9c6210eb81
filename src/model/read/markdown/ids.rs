//! References to tasks: `Task 4`, `T4`, `Tasks 1, 2 and 3`, `T5–T9`.

use std::collections::HashMap;

use crate::model::read::links::Links;
use crate::source::text::strip_prefix_ignoring_case;
use crate::source::{Span, Spanned};

pub struct Ids {
    in_order: Vec<String>,
    by_spelling: HashMap<String, usize>,
    pub links: Links,
}

/// The id with which `text` starts, such as `4`, `4b` or `1.2`, and the rest.
pub fn split_id(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(text.len());
    let id = text[..end].split("..").next()?.trim_end_matches('.');
    let letters = id.bytes().filter(u8::is_ascii_alphabetic).count();
    (id.starts_with(|c: char| c.is_ascii_digit()) && letters <= 2).then(|| text.split_at(id.len()))
}

fn spelling(id: &str) -> String {
    id.trim_start_matches('0').to_ascii_lowercase()
}

/// `Task 4`, `T4` or `#4` at the start of `text`, or a bare `4` where that is allowed.
fn reference(text: &str, may_be_bare: bool) -> Option<(&str, &str)> {
    let named = ["tasks", "task", "iteration"]
        .iter()
        .find_map(|word| strip_prefix_ignoring_case(text, word));
    let named = named.map(|rest| rest.trim_start().trim_start_matches('#'));
    split_id(named.or_else(|| text.strip_prefix(['T', 't', '#'])).or(may_be_bare.then_some(text))?)
}

impl Ids {
    pub fn new<'a>(ids: impl Iterator<Item = &'a str>) -> Self {
        let in_order: Vec<String> = ids.map(str::to_owned).collect();
        let by_spelling =
            in_order.iter().enumerate().rev().map(|(index, id)| (spelling(id), index)).collect();
        Self { in_order, by_spelling, links: Links::default() }
    }

    /// Each task that the text names, outside remarks in parentheses. The span of a task that is
    /// named alone is the whole reference, such as `Task 4`.
    pub fn mentioned(&self, span: &Span) -> Vec<Spanned<String>> {
        let mut found = Vec::new();
        let (mut rest, mut open, mut may_be_bare) = (span.text(), 0usize, true);
        while let Some(next) = rest.chars().next() {
            if let Some((first, after)) = reference(rest, may_be_bare).filter(|_| open == 0) {
                let dashes = ["–", "—", "-", "...", "..", "…", "to ", "through "];
                let last = dashes.iter().find_map(|dash| {
                    let is_remark = after.starts_with(' ') && ["—", "-"].contains(dash);
                    reference(after.trim_start().strip_prefix(dash)?.trim_start(), !is_remark)
                });
                let after = last.map_or(after, |(_, after)| after);
                let place = span.file().span_of(&rest[..rest.len() - after.len()]);
                let ids = self.range(first, last.map(|(last, _)| last));
                found.extend(ids.into_iter().map(|id| Spanned::new(id, place.clone())));
                (rest, may_be_bare) = (after, true);
                continue;
            }
            let length = rest
                .find(|c: char| !c.is_alphanumeric())
                .unwrap_or(rest.len())
                .max(next.len_utf8());
            let token = &rest[..length];
            match token {
                "(" => open += 1,
                ")" => open = open.saturating_sub(1),
                "," | "and" | ";" if open == 0 => may_be_bare = !found.is_empty(),
                "—" | "-" if !found.is_empty() => may_be_bare = false,
                _ if open == 0 && next.is_alphanumeric() => may_be_bare = false,
                _ => {}
            }
            rest = &rest[length..];
        }
        found
    }

    fn range(&self, first: &str, last: Option<&str>) -> Vec<String> {
        let index = |id: &str| self.by_spelling.get(&spelling(id)).copied();
        match (index(first), last.and_then(index)) {
            (Some(from), Some(to)) if from < to => {
                self.links.to(&self.in_order[from..=to]).to_vec()
            }
            _ => {
                let known =
                    |id: &str| index(id).map_or(id, |index| &self.in_order[index]).to_owned();
                std::iter::once(first).chain(last).map(known).collect()
            }
        }
    }
}
