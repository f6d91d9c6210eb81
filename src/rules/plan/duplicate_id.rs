//! An id that is used twice.

use std::collections::HashMap;

use super::Subject;
use crate::source::rule::rule;
use crate::source::text::quoted;
use crate::source::{Finding, Rule, Spanned};

pub static RULE: Rule = rule!("duplicate-id", Error, Always);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let plan = subject.plan;
    let mut findings = repeated("task", plan.tasks.iter().map(|task| &task.id));
    findings.extend(repeated("gate", plan.gates.iter().map(|gate| &gate.id)));
    findings.extend(repeated("group", plan.groups.iter().map(|group| &group.id)));
    findings.extend(groups_named_like_tasks(subject));
    for task in plan
        .tasks
        .iter()
        .filter(|task| task.criteria.iter().any(|criterion| criterion.id.is_some()))
    {
        let placed = task.numbered_criteria().map(|(id, each)| {
            Spanned::new(id, each.id.as_ref().unwrap_or(&each.text).span.clone())
        });
        let ids: Vec<_> = placed.collect();
        findings.extend(
            repeated("criterion", ids.iter()).into_iter().map(|finding| finding.id(&task.id)),
        );
    }
    findings
}

fn repeated<'a>(noun: &str, ids: impl Iterator<Item = &'a Spanned<String>>) -> Vec<Finding> {
    let mut seen = HashMap::new();
    let repeat = |id: &'a Spanned<String>| {
        let first = *seen.entry(id.as_str()).or_insert(id);
        (!std::ptr::eq(first, id))
            .then(|| clash(id, first, format!("the {noun} id {} is used twice", quoted(id))))
    };
    ids.filter_map(repeat).collect()
}

/// A group's id is its unit's, so a task outside the group cannot have it too.
fn groups_named_like_tasks(subject: &Subject) -> impl Iterator<Item = Finding> {
    subject.plan.groups.iter().filter_map(|group| {
        let task = &subject.plan.tasks[subject.order.index_of(&group.id)?];
        let is_member = task.group.as_deref() == Some(&group.id.value);
        let mut pair = [&task.id, &group.id];
        pair.sort_by_key(|id| id.span.range().start);
        (!is_member).then(|| {
            clash(
                pair[1],
                pair[0],
                format!("{} is the id of both a task and a group", quoted(&group.id)),
            )
        })
    })
}

fn clash(again: &Spanned<String>, first: &Spanned<String>, message: String) -> Finding {
    Finding::new(&RULE, &again.span, message)
        .id(again)
        .label("used again here")
        .related(&first.span, "first used here")
        .help("give one of them another id, or remove the repeat")
}
