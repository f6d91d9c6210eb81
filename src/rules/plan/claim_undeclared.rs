//! A file that a step writes and its task does not claim.

use std::collections::{HashMap, HashSet};

use super::Subject;
use crate::model::{ListEnd, Plan, Task};
use crate::source::rule::rule;
use crate::source::text::{list, quoted};
use crate::source::{Edit, Finding, PathPattern, Rule, Safety, Spanned, json};

pub static RULE: Rule = rule!("claim-undeclared", Warning, Never);

/// It keeps the time linear where thousands of tasks write one file.
const MOST_COMPARED: usize = 100;

pub fn check(subject: &Subject) -> Vec<Finding> {
    let Plan { tasks, notation, .. } = subject.plan;
    let writers = writers_by_path(tasks);
    let open = subject.tasks().filter(|(_, task)| task.is_open());
    let claims = open.flat_map(|(index, task)| task.claims.iter().map(move |it| (index, &it.path)));
    let patterns: Vec<_> =
        claims.filter(|(_, path)| path.is_glob() || path.is_folder()).take(MOST_COMPARED).collect();
    let check = |(index, task): (usize, &Task)| {
        let missing = undeclared(task);
        // The plan's own tool needs the list only to keep apart the tasks that run together.
        let is_contested = |path: &&Spanned<PathPattern>| {
            let by_name = writers.get(path.as_str()).into_iter().flatten().copied();
            let by_pattern = patterns.iter().filter(|(_, it)| it.overlaps(path)).map(|it| it.0);
            let mut others = by_name.take(MOST_COMPARED).chain(by_pattern);
            others.any(|other| other != index && subject.order.may_run_together(index, other))
        };
        let is_harmless = !missing.iter().any(is_contested);
        Some(report(task, &missing, notation.claims)?.only_for_runs(is_harmless))
    };
    subject.tasks().filter_map(check).collect()
}

/// The open tasks that claim each path, or write it in a step.
fn writers_by_path(tasks: &[Task]) -> HashMap<&str, Vec<usize>> {
    let mut writers: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, task) in tasks.iter().enumerate().filter(|(_, task)| task.is_open()) {
        let claimed = task.claims.iter().map(|claim| &claim.path);
        let paths = claimed.chain(task.steps.iter().flat_map(|step| &step.files));
        let distinct: HashSet<&str> = paths.map(|path| path.as_str()).collect();
        distinct.into_iter().for_each(|path| writers.entry(path).or_default().push(index));
    }
    writers
}

/// A step may shorten a path that its task gives in full, or name a folder that holds it.
fn is_claimed(task: &Task, path: &PathPattern) -> bool {
    let tail = format!("/{}", path.as_str());
    task.claims
        .iter()
        .any(|claim| claim.path.overlaps(path) || claim.path.as_str().ends_with(&tail))
}

fn undeclared(task: &Task) -> Vec<&Spanned<PathPattern>> {
    let mut seen = HashSet::new();
    let files = task.steps.iter().flat_map(|step| &step.files);
    files
        .filter(|path| !path.escapes() && seen.insert(path.as_str()) && !is_claimed(task, path))
        .collect()
}

fn report(task: &Task, missing: &[&Spanned<PathPattern>], field: &str) -> Option<Finding> {
    let (first, others) = missing.split_first()?;
    let names = list(missing.iter().map(|path| quoted(&path.to_string())), "and");
    let message = format!("a step of {} writes {names}, which its {field} omits", quoted(&task.id));
    let label = format!("not in {field}");
    let finding =
        Finding::new(&RULE, &first.span, message).id(&task.id).label(&label).series("undeclared");
    let finding = others.iter().fold(finding, |finding, path| finding.related(&path.span, &label));
    let step = format!("add {} to {field}", if others.is_empty() { "it" } else { "them" });
    let edit = task.claims_end.as_ref().map(|end| addition(end, missing));
    Some(finding.help(format!("{step}, so that conflicts within the wave are seen")).fix(
        Safety::Unsafe,
        step,
        edit,
    ))
}

fn addition(end: &ListEnd, paths: &[&Spanned<PathPattern>]) -> Edit {
    let item = |path: &&Spanned<PathPattern>| {
        let path = path.to_string();
        let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
        if is_plain { path } else { format!("\"{}\"", json::escape(&path)) }
    };
    let items: Vec<String> = paths.iter().map(item).collect();
    let lead = if end.is_empty { "" } else { &end.separator };
    Edit::new(end.at.clone(), format!("{lead}{}", items.join(&end.separator)))
}
