//! A task that is done while something that it needs is open.

use super::Subject;
use crate::model::{Progress, Task};
use crate::source::rule::rule;
use crate::source::text::{list, quoted};
use crate::source::{Finding, Rule};

pub static RULE: Rule = rule!("done-out-of-order", Warning, Never);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let done = subject.plan.tasks.iter().filter(|task| task.progress == Progress::Done);
    done.filter_map(|task| open_dependencies(subject, task)).collect()
}

fn open_dependencies(subject: &Subject, task: &Task) -> Option<Finding> {
    let named = task
        .deps
        .iter()
        .filter_map(|dep| Some((dep, &subject.plan.tasks[subject.order.index_of(dep)?])));
    let open: Vec<_> = named.filter(|(_, dep)| dep.is_open()).collect();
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
