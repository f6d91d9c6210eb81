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
    let deps =
        subject.tasks_and_subtasks().flat_map(|task| task.deps.iter().map(move |dep| (task, dep)));
    let unknown =
        deps.filter(|(_, dep)| subject.find(dep).is_none() && !subject.may_be_unread(dep));
    let report = |(count, (task, dep)): (usize, (&Task, &Spanned<String>))| {
        let noun = if subject.parent(task).is_some() { "subtask" } else { "task" };
        let message = format!(
            "{noun} {} depends on {}, which is not a {noun} of this plan",
            quoted(&task.id),
            quoted(dep)
        );
        let help = (count < MAX_SUGGESTIONS).then(|| suggestion(subject, task, dep)).flatten();
        let usual = || format!("correct the id, or remove it from {}", subject.plan.notation.deps);
        let finding = Finding::new(&RULE, &dep.span, message).label(format!("no such {noun}"));
        subject.charged_to(task, finding.help(help.unwrap_or_else(usual)))
    };
    subject.as_habit(unknown.enumerate().map(report).collect())
}

fn suggestion(subject: &Subject, task: &Task, dep: &Spanned<String>) -> Option<String> {
    if dep.contains(',') {
        return Some("write each id as an item of its own".to_owned());
    }
    if subject.parent(task).is_some() && subject.find(dep.span.text()).is_some() {
        let meant = quoted(dep.span.text());
        return Some(format!(
            "a bare number means a sibling; to wait for task {meant}, put it in the parent's {}",
            subject.plan.notation.deps
        ));
    }
    if subject.plan.groups.iter().any(|group| group.id.value == dep.value) {
        return Some(format!("{} is a group; name the tasks in it", quoted(dep)));
    }
    // Any number is one slip away from several others.
    let others =
        subject.plan.tasks.iter().map(|other| other.id.as_str()).filter(|id| *id != *task.id);
    nearest(dep, others)
        .filter(|_| dep.contains(char::is_alphabetic))
        .map(|meant| format!("did you mean {}?", quoted(meant)))
}
