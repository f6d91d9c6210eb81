//! The digest of a unit: SHA-256 over everything that affects how it is run or judged.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use sha2::{Digest as _, Sha256};

use super::input::Input;
use super::record::TaskRecord;
use super::{Decision, Plan};
use crate::config::Settings;
use crate::source::Allow;

/// Task keys that say nothing about the work. Every other key is covered.
const LEFT_OUT: [&str; 3] = ["type", "done", "allow"];

/// What a receipt must hold a hash for, whether or not the task sets it. Journals are judged by
/// this list, so it cannot grow within a format version: a later key gets a hash when it is set.
const ALWAYS: [&str; 29] = [
    "id",
    "title",
    "desc",
    "steps",
    "group",
    "deps",
    "wave",
    "phase",
    "files_modify",
    "files_guessed",
    "artifacts",
    "inputs",
    "verify",
    "acceptance",
    "seat",
    "tier",
    "risk",
    "requires_decision",
    "red",
    "bootstrap",
    "known_bad",
    "x-*",
    "inputs.content",
    "answers",
    "config.verify",
    "config.gates",
    "config.suite",
    "config.setup",
    "config.scope",
];

/// Prose, in which blank lines, trailing spaces and ticked boxes are only layout.
const PROSE: [&str; 4] = ["title", "desc", "steps", "inputs.content"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Digest {
    pub hash: String,
    /// A hash for each field, so that a change can be named.
    pub fields: BTreeMap<String, String>,
}

pub fn covered_fields() -> &'static [&'static str] {
    &ALWAYS
}

impl Digest {
    pub(super) fn of(
        plan: &Plan,
        members: &[usize],
        inputs: &[Input],
        decisions: &[Decision],
        settings: &Settings,
    ) -> Self {
        let mut values: BTreeMap<String, Vec<Json>> =
            ALWAYS.iter().map(|&name| (name.into(), vec![])).collect();
        let mut add = |name: &str, value: Json| {
            let value = tidy(value, if PROSE.contains(&name) { prose } else { code });
            values.entry(name.into()).or_default().push(value);
        };
        for (place, &task) in members.iter().enumerate() {
            let mut record = TaskRecord::of(plan, task);
            record.deps.sort_unstable();
            let Ok(Json::Object(fields)) = serde_json::to_value(record) else { continue };
            for (key, value) in
                fields.into_iter().filter(|(key, _)| !LEFT_OUT.contains(&key.as_str()))
            {
                add(if key.starts_with("x-") { "x-*" } else { &key }, json!([place, key, value]));
            }
        }
        inputs.iter().for_each(|input| add("inputs.content", json!(input.content)));
        decisions.iter().for_each(|decision| add("answers", json!([decision.id, decision.answer])));
        add("config.verify", json!(settings.verify));
        add("config.gates", json!(settings.gates));
        add("config.suite", json!(settings.suite));
        add("config.setup", json!(settings.setup));
        add("config.scope", json!(settings.scope));
        let fields = values.into_iter().map(|(name, values)| (name, hash(&values))).collect();
        Self { hash: hash(&fields), fields }
    }
}

fn hash(value: &impl serde::Serialize) -> String {
    let canonical = serde_json_canonicalizer::to_vec(value).unwrap_or_default();
    hex::encode(Sha256::digest(canonical))
}

fn tidy(value: Json, clean: fn(&str) -> String) -> Json {
    match value {
        Json::String(text) => clean(&text).into(),
        // The canonical form would round a number past 2^53.
        Json::Number(number) => json!({"number": number.to_string()}),
        Json::Array(items) => items.into_iter().map(|item| tidy(item, clean)).collect(),
        Json::Object(map) => map.into_iter().map(|(key, item)| (key, tidy(item, clean))).collect(),
        other => other,
    }
}

fn code(text: &str) -> String {
    text.trim().lines().map(str::trim_end).collect::<Vec<_>>().join("\n")
}

fn prose(text: &str) -> String {
    let text = Allow::strip(text);
    let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
    lines.map(unticked).collect::<Vec<_>>().join("\n")
}

/// A box follows a list marker or a `·`; `items[x]` in a code sample is none.
fn unticked(line: &str) -> String {
    let mut pieces = line.split('[');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let marker = plain.trim_end();
        let is_listed = marker.ends_with(['-', '*', '+', '·', '.', ')', '#'])
            && (marker.len() < plain.len() || marker.trim_start().len() == 1);
        let is_mark = |mark: &str| {
            ["x", "X"].contains(&mark)
                || mark.chars().count() <= 2 && !mark.contains(char::is_alphanumeric)
        };
        match piece.split_once(']').filter(|(mark, _)| is_listed && is_mark(mark.trim())) {
            Some((_, rest)) => plain.extend(["[ ]", rest]),
            None => plain.extend(["[", piece]),
        }
    }
    plain
}

#[cfg(test)]
mod tests;
