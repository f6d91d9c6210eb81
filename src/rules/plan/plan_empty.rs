//! A plan with no task.

use super::Subject;
use crate::source::rule::rule;
use crate::source::{Finding, Rule};

pub static RULE: Rule = rule!("plan-empty", Error, Always);

pub fn check(Subject { plan, .. }: &Subject) -> Vec<Finding> {
    if !plan.tasks.is_empty() || !plan.unread.is_empty() {
        return Vec::new();
    }
    let is_blank = plan.head.file().text().trim().is_empty();
    let message = if is_blank { "the plan is an empty file" } else { "the plan has no task" };
    vec![Finding::new(&RULE, &plan.head, message).help(plan.notation.add_task)]
}
