//! Rules for `SKILL.md`. Each finding says which clients it affects, and what happens there.

mod fields;
mod frontmatter;
mod identity;
mod links;
mod tools;
mod yaml;

use std::sync::Arc;

use crate::source::rule::rule;
use crate::source::text::quoted;
use crate::source::{Finding, Rule, Severity, SourceFile, Span, Spanned, tree::Node};
pub use identity::duplicate;
pub use links::{Link, broken_link};

static FRONTMATTER: Rule = rule!("skill-frontmatter", Error, Never);
static YAML: Rule = rule!("skill-yaml", Error, Never);
static NAME: Rule = rule!("skill-name", Error, Never);
static DESCRIPTION: Rule = rule!("skill-description", Error, Never);
static FIELD: Rule = rule!("skill-field", Warning, Never);
static TOOLS: Rule = rule!("skill-tools", Warning, Never);
static FILE: Rule = rule!("skill-file", Warning, Never);
static LINK: Rule = rule!("skill-link", Error, Never);
static DUPLICATE: Rule = rule!("skill-duplicate", Warning, Never);

pub static RULES: &[&Rule] =
    &[&FRONTMATTER, &YAML, &NAME, &DESCRIPTION, &FIELD, &TOOLS, &FILE, &LINK, &DUPLICATE];

pub const FILE_NAME: &str = "SKILL.md";

pub struct Skill {
    file: Arc<SourceFile>,
    /// The frontmatter, if it could be read.
    fields: Option<Node>,
    pub body: Span,
    /// What was wrong with the frontmatter as text.
    faults: Vec<Finding>,
}

/// How a skill lies on disk.
pub struct Place<'a> {
    /// The name of its folder, unless that is chosen by whoever installs the skill.
    pub folder: Option<&'a str>,
    pub is_link: bool,
}

impl Skill {
    pub fn read(file: &Arc<SourceFile>) -> Self {
        let (fields, faults, body) = match frontmatter::find(file) {
            Ok(block) => {
                let (fields, faults) = yaml::read(&block.yaml);
                (fields, faults, block.body)
            }
            Err(fault) => (None, vec![*fault], file.span_of(file.text())),
        };
        Self { file: Arc::clone(file), fields, body, faults }
    }

    pub fn name(&self) -> Option<Spanned<String>> {
        self.fields.as_ref()?.text_at("name").filter(|name| !name.trim().is_empty())
    }

    /// Whether the text alone shows that it is meant as a skill.
    pub fn is_evident(&self) -> bool {
        self.name().is_some()
            && self.fields.as_ref().is_some_and(|fields| fields.get("description").is_some())
    }

    pub fn check(&self, place: &Place) -> Vec<Finding> {
        let mut findings = self.faults.clone();
        findings.extend(self.check_file(place));
        if let Some(fields) = &self.fields {
            findings.extend(identity::name(fields, place.folder));
            findings.extend(identity::description(fields));
            findings.extend(fields::check(fields));
            findings.extend(tools::check(fields));
        }
        findings
    }

    fn check_file(&self, place: &Place) -> Vec<Finding> {
        let finding =
            |message: &str, help: &str| Finding::new(&FILE, &self.file.head(), message).help(help);
        let mut findings = Vec::new();
        let name = self.file.path().file_name().unwrap_or_default().to_string_lossy();
        if name != FILE_NAME && name.eq_ignore_ascii_case(FILE_NAME) {
            let message = format!(
                "the file is named {}; Claude Code, Codex and other clients look for `SKILL.md`, and miss it where letter case counts",
                quoted(&name)
            );
            findings.push(
                finding(&message, "rename it to `SKILL.md`, with `git mv` if it is tracked")
                    .severity(Severity::Error),
            );
        }
        if self.file.has_byte_order_mark() {
            findings.push(finding(
                "the file starts with a byte-order mark; Codex sees no frontmatter, and Claude Code before 2.1.239 ignores the skill",
                "save it as UTF-8 without a byte-order mark",
            ));
        }
        if place.is_link {
            findings.push(finding(
                "the file is a symbolic link, which Codex skips",
                "link the skill's folder instead, or copy the file",
            ));
        }
        findings
    }
}
