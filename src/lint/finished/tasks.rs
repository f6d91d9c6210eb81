//! Tells which findings of a live plan concern only finished tasks.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::model::{Plan, Progress, Task};
use crate::rules::plan::{DONE_OUT_OF_ORDER, FILE_CONFLICT};
use crate::rules::secret;
use crate::source::{Finding, Span};

/// Drops the findings of a live plan that concern only tasks with no work left.
pub fn drop_settled(findings: &mut Vec<Finding>, plan: &Plan) {
    keep_concerning(findings, plan, Task::is_open);
}

/// A page is worked through from the top, so an open task above several done ones was most likely
/// left out on purpose. Drops the warnings that concern only such tasks.
pub fn drop_passed_over(findings: &mut Vec<Finding>, plan: &Plan) {
    const SEVERAL: usize = 3;
    let is_one_page = plan.files.len() == 1 && plan.path.extension().is_some_and(|it| it == "md");
    let mut done = plan.tasks.iter().rev().filter(|task| task.progress == Progress::Done);
    let Some(reached) = done.nth(SEVERAL - 1).filter(|_| is_one_page) else { return };
    let is_ahead = |task: &Task| task.span.range().end > reached.span.range().start;
    let errors: Vec<Finding> = findings.extract_if(.., |finding| finding.is_error()).collect();
    keep_concerning(findings, plan, |task| task.is_open() && is_ahead(task));
    findings.extend(errors);
}

fn keep_concerning(findings: &mut Vec<Finding>, plan: &Plan, is_live: impl Fn(&Task) -> bool) {
    let all = || plan.tasks.iter().chain(&plan.subtasks);
    if findings.is_empty() || all().all(&is_live) {
        return;
    }
    let of_groups = plan
        .groups
        .iter()
        .filter_map(|group| Some((group.id.as_str(), group.own_box.as_ref()?.tick.is_some())));
    let states = all().map(|task| (task.id.as_str(), is_live(task))).chain(of_groups);
    let open_ids: HashSet<&str> = states.clone().filter(|it| it.1).map(|(id, _)| id).collect();
    let closed_ids: HashSet<&str> =
        states.map(|(id, _)| id).filter(|id| !open_ids.contains(id)).collect();
    let mut by_file: HashMap<&Path, Vec<&Task>> = HashMap::new();
    plan.tasks.iter().for_each(|task| by_file.entry(task.span.path()).or_default().push(task));
    let owner = |span: &Span| {
        let tasks = by_file.get(span.path())?;
        let before = tasks.partition_point(|task| task.span.range().start <= span.range().start);
        tasks
            .get(before.checked_sub(1)?)
            .filter(|task| task.span.range().end >= span.range().start)
            .map(|task| is_live(task))
    };
    findings.retain(|finding| {
        // A task that is done no longer runs beside any other.
        if finding.rule == &FILE_CONFLICT {
            let places = finding.related.iter().map(|each| &each.span).chain([&finding.span]);
            return places.filter(|span| owner(span) != Some(false)).count() > 1;
        }
        let named = finding.id.as_deref().filter(|id| closed_ids.contains(id)).map(|_| false);
        let own = owner(&finding.span).map(|is_open| is_open && named.is_none()).or(named);
        let concerns_open_work = own != Some(false)
            || finding.related.iter().any(|each| owner(&each.span) == Some(true));
        concerns_open_work || [&secret::RULE, &DONE_OUT_OF_ORDER].contains(&finding.rule)
    });
}
