//! An open task that its author has marked as impossible to grade.

use super::Subject;
use crate::source::rule::rule;
use crate::source::text::quoted;
use crate::source::{Finding, Rule};

pub static RULE: Rule = rule!("known-bad", Warning, Always);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let marked = subject.open_tasks().filter_map(|task| Some((task, task.known_bad.as_ref()?)));
    marked
        .map(|(task, reason)| {
            Finding::new(
                &RULE,
                &reason.span,
                format!("task {} is marked `known_bad`: {}", quoted(&task.id), quoted(reason)),
            )
            .id(&task.id)
            .help("mend the task and remove the mark, or set `\"done\": true` to leave it out")
        })
        .collect()
}
