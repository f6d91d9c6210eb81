//! What the formats that are written in JSON have in common.

use crate::model::Plan;
use crate::source::text::quoted;
use crate::source::tree::{Node, Value};
use crate::source::{Allow, Edit, Finding, Span, Spanned, rule};

/// Gives the key this JSON value, laid out as the object's other keys are.
pub fn set(object: &Node, key: &str, value: &str) -> Option<Edit> {
    if let Some(old) = object.get(key) {
        return Some(Edit::new(old.span.clone(), value));
    }
    let last = object.entries().last()?;
    let text = object.span.file().text();
    let before = text.get(..last.key.span.range().start)?.trim_end_matches('"');
    let indent = &before[before.trim_end().len()..];
    let colon =
        text.get(last.key.span.range().end..last.value.span.range().start)?.trim_start_matches('"');
    Some(Edit::new(last.value.span.after(), format!(",{indent}\"{key}\"{colon}{value}")))
}

/// Reads `"allow": {"RULE": "reason"}`.
pub fn add_allows(plan: &mut Plan, object: &Node, scope: &Span) {
    let entries = object.get("allow").map_or(&[][..], Node::entries);
    plan.allows.extend(entries.iter().map(|entry| Allow {
        rule: entry.key.clone(),
        reason: entry.value.as_str().unwrap_or_default().trim().to_owned(),
        span: entry.key.span.clone(),
        scope: scope.clone(),
    }));
}

/// A string or a number, without the blanks around it. `None` if nothing is left.
pub fn text_at(object: &Node, key: &str) -> Option<Spanned<String>> {
    let text = object.text_at(key)?.map(|text| text.trim().to_owned());
    (!text.is_empty()).then_some(text)
}

/// The id of an entry in a list of tasks, or why it cannot be used.
pub fn id_of(entry: &Node, noun: &str) -> Result<Spanned<String>, Box<Finding>> {
    let (message, help) = match (&entry.value, text_at(entry, "id")) {
        (_, Some(id)) => return Ok(id),
        (Value::Map(_), None) => {
            let title = text_at(entry, "title").map(|title| format!(" {}", quoted(&title)));
            (format!("the {noun}{} has no `id`", title.unwrap_or_default()), "give it one")
        }
        _ => (
            format!("a {noun} must be an object, not {}", entry.kind()),
            "write it with an `id` and a `title`",
        ),
    };
    Err(Finding::new(&rule::SCHEMA, &entry.span.slice(0..1), message).help(help).into())
}

/// The ids in a list of dependencies. An entry that is no id is a finding.
pub fn ids_at(object: &Node, key: &str, findings: &mut Vec<Finding>) -> Vec<Spanned<String>> {
    let mut ids = Vec::new();
    for entry in object.items_at(key) {
        match entry.text().or_else(|| entry.text_at("id")) {
            Some(id) => {
                ids.extend(Some(id.map(|id| id.trim().to_owned())).filter(|id| !id.is_empty()))
            }
            None => {
                let message = format!("`{key}` must hold ids, not {}", entry.kind());
                findings.push(
                    Finding::new(&rule::SCHEMA, &entry.span, message)
                        .help("write a number or a string"),
                );
            }
        }
    }
    ids
}

/// The texts under these keys, as paragraphs.
pub fn paragraphs(object: &Node, keys: &[&str]) -> Vec<String> {
    let texts = keys.iter().flat_map(|key| object.texts_at(key));
    texts.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect()
}
