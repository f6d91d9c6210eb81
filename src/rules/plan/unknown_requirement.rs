//! A reference to a requirement that the plan's own document lacks.

use super::Subject;
use crate::model::Citation;
use crate::source::rule::rule;
use crate::source::text::quoted;
use crate::source::{Finding, Rule};

pub static RULE: Rule = rule!("unknown-requirement", Warning, Never);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let Some(requirements) = &subject.plan.requirements else { return Vec::new() };
    let document = quoted(&requirements.document.file_name().unwrap_or_default().to_string_lossy());
    let report = |Citation { task, requirement }: &Citation| {
        let message = format!(
            "task {} refers to {}, which {document} does not define",
            quoted(task),
            quoted(requirement)
        );
        Finding::new(&RULE, &requirement.span, message)
            .id(task)
            .label("no such requirement")
            .help(format!("correct the number, or add the requirement to {document}"))
            .series("unknown")
    };
    requirements
        .citations
        .iter()
        .filter(|each| requirements.lacks(&each.requirement))
        .map(report)
        .collect()
}
