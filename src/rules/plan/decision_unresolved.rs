//! A required decision that cannot be given to the agent.

use super::Subject;
use crate::source::rule::rule;
use crate::source::text::{nearest, quoted};
use crate::source::{Finding, Rule, Spanned};

pub static RULE: Rule = rule!("decision-unresolved", Error, Always);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let required = subject
        .open_tasks()
        .flat_map(|task| task.requires_decision.iter().map(move |id| (task, id)));
    required
        .filter_map(|(task, id)| Some(unresolved(subject, &task.id, id)?.id(&task.id)))
        .collect()
}

/// An open gate has its own finding.
fn unresolved(subject: &Subject, task: &str, id: &Spanned<String>) -> Option<Finding> {
    let finding = |fault: &str| {
        Finding::new(
            &RULE,
            &id.span,
            format!("task {} requires the decision {}, {fault}", quoted(task), quoted(id)),
        )
    };
    match subject.plan.gate(id) {
        None if subject.may_be_unread(id) => None,
        None => Some(
            finding("but no gate has that id").help(
                match nearest(id, subject.plan.gates.iter().map(|gate| gate.id.as_str())) {
                    Some(meant) => format!("did you mean {}?", quoted(meant)),
                    None => {
                        "add a `gated` record with that id, or remove it from `requires_decision`"
                            .to_owned()
                    }
                },
            ),
        ),
        Some(gate) if gate.is_open || gate.answer(subject.config).is_some() => None,
        Some(gate) => Some(
            finding("which is resolved with no answer")
                .related(&gate.id.span, "this gate has no `answer`")
                .help("add the `answer`"),
        ),
    }
}
