//! A criterion that nobody would judge.

use super::Subject;
use crate::model::Check;
use crate::source::rule::rule;
use crate::source::text::quoted;
use crate::source::{Finding, Rule};

pub static RULE: Rule = rule!("acceptance-unbound", Error, Always);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for task in subject.open_tasks().filter(|task| !task.malformed) {
        for criterion in
            task.criteria.iter().filter(|criterion| matches!(criterion.check, Check::Unbound))
        {
            let message = format!(
                "the criterion {} is bound to neither a command nor review",
                quoted(&criterion.text)
            );
            let help = r#"write it as {"text": "…", "run": "COMMAND"}, or give it "review": true or "manual": true"#;
            findings
                .push(Finding::new(&RULE, &criterion.text.span, message).id(&task.id).help(help));
        }
    }
    findings
}
