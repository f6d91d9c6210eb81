//! A dependency on no task.

use super::Subject;
use crate::model::Task;
use crate::source::rule::rule;
use crate::source::text::{nearest, quoted};
use crate::source::{Finding, Rule, Spanned};

pub static RULE: Rule = rule!("unknown-dependency", Error, Always);

/// Each suggestion compares against every id.
const MAX_SUGGESTIONS: usize = 50;

pub fn check(subject: &Subject) -> Vec<Finding> {
    let deps = subject.tasks().flat_map(|(_, task)| task.deps.iter().map(move |dep| (task, dep)));
    let unknown = deps
        .filter(|(_, dep)| subject.order.index_of(dep).is_none() && !subject.may_be_unread(dep));
    let report = |(count, (task, dep)): (usize, (&Task, &Spanned<String>))| {
        let message = format!(
            "task {} depends on {}, which is not a task of this plan",
            quoted(&task.id),
            quoted(dep)
        );
        let help = (count < MAX_SUGGESTIONS).then(|| suggestion(subject, task, dep)).flatten();
        let usual = || format!("correct the id, or remove it from {}", subject.plan.notation.deps);
        Finding::new(&RULE, &dep.span, message)
            .id(&task.id)
            .label("no such task")
            .help(help.unwrap_or_else(usual))
    };
    unknown.enumerate().map(report).collect()
}

fn suggestion(subject: &Subject, task: &Task, dep: &str) -> Option<String> {
    if dep.contains(',') {
        return Some("write each id as an item of its own".to_owned());
    }
    if subject.plan.groups.iter().any(|group| *group.id == dep) {
        return Some(format!("{} is a group; name the tasks in it", quoted(dep)));
    }
    // Any number is one slip away from several others.
    let others =
        subject.plan.tasks.iter().map(|other| other.id.as_str()).filter(|id| *id != *task.id);
    nearest(dep, others)
        .filter(|_| dep.contains(char::is_alphabetic))
        .map(|meant| format!("did you mean {}?", quoted(meant)))
}
