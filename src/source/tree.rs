//! A JSON or YAML document with a span on every key and value.

use std::collections::HashMap;

use super::text::quoted;
use super::{Finding, Span, Spanned, rule};

pub const MAX_DEPTH: usize = 128;

#[derive(Clone, Debug)]
pub struct Node {
    /// Includes any quotes.
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    Number(serde_json::Number),
    String(String),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Spanned<String>,
    pub value: Node,
}

/// What could be read of a document, and what was wrong with it.
pub struct Parsed {
    pub node: Option<Node>,
    pub findings: Vec<Finding>,
}

impl Parsed {
    pub(super) fn of(node: Node) -> Self {
        let mut findings = Vec::new();
        node.find_repeated_keys(&mut findings);
        Self { node: Some(node), findings }
    }

    pub(super) fn failed(finding: Finding) -> Self {
        Self { node: None, findings: vec![finding] }
    }
}

pub(super) fn too_deep(span: &Span, language: &str) -> Finding {
    let message = format!("the {language} is nested deeper than the limit of {MAX_DEPTH} levels");
    Finding::new(&rule::LIMIT, span, message).help("flatten it, or close the open brackets")
}

impl Node {
    /// Empty unless this is a map.
    pub fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// Of a repeated key the last counts, as it does for other readers of JSON.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().rfind(|entry| entry.key.value == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// A list's items. Null has none, and any other value stands for a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// The node that a JSON pointer names.
    pub fn pointer(&self, pointer: &str) -> Option<&Node> {
        pointer.split('/').skip(1).try_fold(self, |node, token| match &node.value {
            Value::List(items) => items.get(token.parse::<usize>().ok()?),
            _ => node.get(&token.replace("~1", "/").replace("~0", "~")),
        })
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.value {
            Value::Bool(value) => Some(value),
            _ => None,
        }
    }

    /// A whole number, also when written `2.0`.
    pub fn as_u64(&self) -> Option<u64> {
        let Value::Number(number) = &self.value else { return None };
        let whole = |float: &f64| float.fract() == 0.0 && *float >= 0.0;
        number.as_u64().or_else(|| number.as_f64().filter(whole).map(|float| float as u64))
    }

    /// A string, or a number as it was written (`01`, `1.10`). The span leaves out the quotes.
    pub fn text(&self) -> Option<Spanned<String>> {
        match &self.value {
            Value::String(text) => Some(Spanned::new(text.clone(), within_quotes(&self.span))),
            Value::Number(_) => Some(self.span.clone().into()),
            _ => None,
        }
    }

    pub fn text_at(&self, key: &str) -> Option<Spanned<String>> {
        self.get(key)?.text()
    }

    /// The text under `key`, which may hold one value or a list.
    pub fn texts_at(&self, key: &str) -> Vec<Spanned<String>> {
        self.items_at(key).iter().filter_map(Node::text).collect()
    }

    pub fn items_at(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Node::items)
    }

    pub fn is_true_at(&self, key: &str) -> bool {
        self.get(key).and_then(Node::as_bool) == Some(true)
    }

    /// Its type in words, such as "a list".
    pub fn kind(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::String(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "an object",
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(value) => (*value).into(),
            Value::Number(number) => {
                self.as_u64().map_or_else(|| number.clone().into(), Into::into)
            }
            Value::String(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Node::to_json).collect(),
            Value::Map(entries) => {
                entries.iter().map(|entry| (entry.key.as_str(), entry.value.to_json())).collect()
            }
        }
    }

    fn find_repeated_keys(&self, findings: &mut Vec<Finding>) {
        if let Value::List(items) = &self.value {
            items.iter().for_each(|item| item.find_repeated_keys(findings));
        }
        let mut seen = HashMap::new();
        for Entry { key, value } in self.entries() {
            if let Some(earlier) = seen.insert(key.as_str(), &key.span) {
                let message = format!("the key {} is given twice", quoted(key));
                let finding = Finding::new(&rule::SYNTAX, &key.span, message);
                findings
                    .push(finding.related(earlier, "given here too").help("keep one of the two"));
            }
            value.find_repeated_keys(findings);
        }
    }
}

pub(super) fn within_quotes(span: &Span) -> Span {
    match span.text().as_bytes() {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => span.slice(1..inner.len() + 1),
        _ => span.clone(),
    }
}
