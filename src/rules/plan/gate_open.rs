//! A decision that nobody has made yet.

use super::Subject;
use crate::source::rule::rule;
use crate::source::text::quoted;
use crate::source::{Finding, Rule};

pub static RULE: Rule = rule!("gate-open", Warning, Always);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let open = subject
        .plan
        .gates
        .iter()
        .filter(|gate| gate.is_open && gate.answer(subject.config).is_none());
    open.map(|gate| {
        let question = if gate.question.is_empty() {
            String::new()
        } else {
            format!(": {}", quoted(&gate.question))
        };
        let flag = shlex::try_quote(&gate.id).unwrap_or_default();
        Finding::new(
            &RULE,
            &gate.id.span,
            format!("the gate {} is open{question}", quoted(&gate.id)),
        )
        .id(&gate.id)
        .help(format!(
            "answer it with `--decide {flag}=ANSWER`, or under `decisions` in the configuration"
        ))
    })
    .collect()
}
