//! A task that is done while something that it needs is open.

use super::Subject;
use crate::model::{Check, Progress, Task};
use crate::source::rule::rule;
use crate::source::text::{list, quoted};
use crate::source::{Finding, Rule, Spanned};

pub static RULE: Rule = rule!("done-out-of-order", Warning, Never);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let done = subject.tasks_and_subtasks().filter(|task| task.progress == Progress::Done);
    let early = done.filter_map(|task| open_dependencies(subject, task));
    early.chain(ticked_groups(subject)).chain(unfinished_subtasks(subject)).collect()
}

fn ticked_groups(subject: &Subject) -> impl Iterator<Item = Finding> {
    subject.plan.groups.iter().filter_map(|group| {
        let ticked = group.own_box.as_ref().filter(|own| own.tick.is_none())?;
        open_parts(&group.id, ticked.tasks.iter().map(|&task| &subject.plan.tasks[task]))
    })
}

fn unfinished_subtasks(subject: &Subject) -> impl Iterator<Item = Finding> {
    let families = subject.plan.subtasks.chunk_by(|a, b| a.group.as_deref() == b.group.as_deref());
    families.filter_map(|subtasks| {
        let parent =
            subject.parent(subtasks.first()?).filter(|parent| parent.progress == Progress::Done)?;
        open_parts(&parent.id, subtasks.iter())
    })
}

fn open_parts<'a>(id: &Spanned<String>, parts: impl Iterator<Item = &'a Task>) -> Option<Finding> {
    let parts: Vec<&Task> = parts.collect();
    // Where the numbers start again, the open parts may be those of another task.
    if parts.split_first().is_some_and(|(first, rest)| rest.iter().any(|it| *it.id == *first.id)) {
        return None;
    }
    let open: Vec<&Task> =
        parts.into_iter().filter(|part| part.is_open() && !part.is_optional).collect();
    let names = list(open.iter().map(|part| quoted(&part.id)), "and");
    let message = match open.len() {
        0 => return None,
        1 => format!("task {} is done, but its subtask {names} is still open", quoted(id)),
        _ => format!("task {} is done, but its subtasks {names} are still open", quoted(id)),
    };
    let finding = Finding::new(&RULE, &id.span, message).id(id).series("parts");
    let finding = open.iter().fold(finding, |finding, part| {
        finding.related(&part.id.span, format!("{} is open", quoted(&part.id)))
    });
    Some(finding.help("mark what is finished as done, or reopen this task"))
}

fn open_dependencies(subject: &Subject, task: &Task) -> Option<Finding> {
    let named = task.deps.iter().filter_map(|dep| Some((dep, subject.find(dep)?)));
    // People go on to the next task, and seldom come back to tick their own checks.
    let awaits_a_person = |dep: &Task| {
        dep.progress == Progress::Started
            && dep.criteria.iter().any(|it| matches!(it.check, Check::Manual))
    };
    let open: Vec<_> = named
        .filter(|(_, dep)| dep.is_open() && !dep.is_optional && !awaits_a_person(dep))
        .collect();
    let (first, _) = open.first()?;
    let names = list(open.iter().map(|(id, _)| quoted(id)), "and");
    let verb = if open.len() == 1 { "is" } else { "are" };
    let message = format!(
        "task {} is done, but depends on {names}, which {verb} still open",
        quoted(&task.id)
    );
    let finding = Finding::new(&RULE, &first.span, message).id(&task.id).series("dependencies");
    let finding = open.iter().fold(finding, |finding, (id, dep)| {
        finding.related(&dep.id.span, format!("{} is open", quoted(id)))
    });
    Some(finding.help("mark the dependency as done, reopen this task, or drop the dependency"))
}
