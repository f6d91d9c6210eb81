//! Any Markdown plan that follows no tool's template: phases, steps, boxes or a numbered list.

mod fallback;
mod items;
mod recognition;
mod series;
mod state;
mod tree;

use std::collections::HashSet;

use super::document::blocks;
use super::format::{Format, Home, Source, Syntax};
use super::ids::{Ids, unused};
use super::inferred::{self, StatedDependency};
use super::markdown::{self, Body, PlanChecks};
use super::reading::Reading;
use super::siblings::{folder_name, folder_of, name_of};
use super::topic::Topic;
use super::{prose, unread};
use crate::config::UnitSize;
use crate::model::{Finished, Group, Notation, Plan, Task, slug};
use crate::source::text::is_listed;
use crate::source::{Finding, Span, Spanned};
use items::Items;
use recognition::Candidate;
use tree::{Node, Tree};

pub static FORMAT: Format = Format {
    homes: &[
        Home::Files(""),
        Home::Files("plans"),
        Home::Files("docs/plans"),
        Home::Files(".claude/plans"),
        Home::Files(".agent/plans"),
        Home::Files(".agents/plans"),
        Home::Files("thoughts/shared/plans"),
        Home::Files("PRPs"),
        Home::Files("tasks"),
        Home::Files("todos"),
        Home::Files("docs/todos"),
        Home::Files(".ralph"),
        Home::Files(".trae/documents"),
        Home::Files("docs/stories"),
        Home::Files("_bmad-output/implementation-artifacts"),
        Home::Folders("conductor/tracks"),
        Home::Folders("agent-os/specs"),
    ],
    file_names: &["plan.md", "implementation_plan.md"],
    is_general: true,
    ..Format::new(&NOTATION, Syntax::Markdown, |source| Vec::from_iter(read(source)))
};

static NOTATION: Notation = Notation {
    dialect: "outline",
    is_native: false,
    has_labels: true,
    unit: UnitSize::Group,
    deps: "`Dependencies`",
    claims: "`Files`",
    add_task: "add a heading such as `## Phase 1: title`, or a box",
    add_command: None,
};

/// The documents that define the work of a `plan.md` or `tasks.md` beside them.
const DOCUMENTS: [&str; 5] = ["spec.md", "requirements.md", "design.md", "proposal.md", "prd.md"];

fn read(source: &Source) -> Option<Reading> {
    let candidate = Candidate::of(source)?;
    let file = source.file;
    let (mut plan, mut findings) = (Plan::new(file, &NOTATION), Vec::new());
    if is_named_by_folder(source) {
        plan.slug = slug(&folder_name(source.path()));
    }
    let text = markdown::settings(&mut plan, &mut findings);
    let tree = Tree::of(text.text());
    let series = candidate.work(&tree)?;
    let items = Items { file, tree: &tree, series: &series.nodes };
    let (ids, blocks) = (items.ids(), blocks(&text));
    let known = Ids::called(items.keyword().unwrap_or("task"), ids.iter().map(|id| id.as_str()));
    let wishes = add_tasks(&mut plan, items.read(ids, &known, &blocks), &mut findings);
    if let Some(excess) = known.links.excess(&plan.head) {
        return Some(Reading::refused(plan, excess));
    }
    findings.extend(inferred::add(&mut plan.tasks, wishes));
    inferred::keep_apart(&mut plan.tasks);
    let spans: Vec<Span> = plan.tasks.iter().map(|task| task.span.clone()).collect();
    PlanChecks::read(&blocks, &spans).add_to(&mut plan.tasks);
    plan.tasks.iter_mut().for_each(prose::keep_agent);
    add_groups(&mut plan, &tree, &series.nodes);
    plan.context = markdown::context(&text, &spans);
    plan.finished = markdown::finished(&plan, &tree.lines).or_else(|| awaits_only_a_person(&tree));
    add_documents(&mut plan, source);
    findings.extend(unread::findings(&plan, &tree.lines, items.keyword()));
    plan.add_comment_allows(file);
    Some(Reading { plan, findings })
}

/// Agents tick their own boxes, and people seldom come back to tick theirs.
fn awaits_only_a_person(tree: &Tree) -> Option<Finished> {
    let mut open = tree
        .nodes
        .iter()
        .filter(|node| node.own_box.is_some_and(|own| !own.is_ticked()))
        .peekable();
    let is_begun = tree.nodes.iter().any(|node| node.own_box.is_some_and(|own| own.is_ticked()));
    (is_begun && open.peek().is_some() && open.all(|node| node.topic == Topic::Manual))
        .then_some(Finished::Boxes)
}

/// A file with a common name is called after its folder, unless that says as little.
fn is_named_by_folder(source: &Source) -> bool {
    let name = name_of(source.path()).to_lowercase();
    is_listed("plan.md tasks.md implementation_plan.md implementation-plan.md", &name)
        && source.relative_path().parent().is_some_and(|folder| folder.iter().count() > 1)
}

/// A task follows the one before it, unless it says what it depends on.
fn add_tasks(
    plan: &mut Plan,
    items: Vec<(Task, Body)>,
    findings: &mut Vec<Finding>,
) -> Vec<StatedDependency> {
    // One "Dependencies: None" in a long plan does not mean that the rest is unordered.
    let is_stated = items.iter().filter(|(_, body)| body.deps.is_some()).count() * 2 >= items.len();
    let (mut wishes, mut barrier) = (Vec::new(), 0);
    for (index, (mut task, mut body)) in items.into_iter().enumerate() {
        findings.append(&mut body.findings);
        wishes.extend(body.after.drain(..).map(|on| StatedDependency { task: index, on }));
        if !is_stated {
            wishes.extend(
                body.deps
                    .take()
                    .into_iter()
                    .flatten()
                    .map(|on| StatedDependency { task: index, on }),
            );
        }
        if body.deps.is_none() || body.waits_for_all {
            task.follows = (std::mem::replace(&mut barrier, index)..index).collect();
        }
        // The parts of a phase may each have such a line, and may name the phase itself.
        let mut seen = HashSet::from([task.id.value.clone()]);
        task.deps = body
            .deps
            .take()
            .into_iter()
            .flatten()
            .filter(|dep| seen.insert(dep.value.clone()))
            .collect();
        body.add_to(&mut task);
        plan.tasks.push(task);
    }
    wishes
}

/// Single boxes are too small to pay for one by one, so those of a section are done together.
fn add_groups(plan: &mut Plan, tree: &Tree, series: &[usize]) {
    let is_small = |&index: &usize| {
        let node = &tree.nodes[index];
        node.own_box.is_some()
            && node.keyword().is_none()
            && tree.descendants(index).iter().all(|each| each.own_box.is_none())
    };
    let section = |index: usize| {
        tree.ancestors(index).find(|node| node.is_heading()).map(|node: &Node| node.text)
    };
    let sections: Vec<&[usize]> =
        series.chunk_by(|&a, &b| tree.nodes[a].parent == tree.nodes[b].parent).collect();
    if sections.len() < 2
        || series.iter().filter(|index| is_small(index)).count() * 2 <= series.len()
    {
        return;
    }
    let mut taken: HashSet<String> = plan.tasks.iter().map(|task| task.id.value.clone()).collect();
    let mut tasks = plan.tasks.iter_mut();
    for (members, number) in sections.into_iter().zip(1..) {
        let title = section(members[0]).unwrap_or_default();
        let id = Spanned::new(
            unused(&mut taken, format!("section-{number}")),
            plan.head.file().span_of(title),
        );
        tasks.by_ref().take(members.len()).for_each(|task| task.group = Some(id.clone()));
        plan.groups.push(Group::new(id, title));
    }
}

fn add_documents(plan: &mut Plan, source: &Source) {
    let name = name_of(source.path());
    // `tasks-prd-queue.md` is made from `prd-queue.md`.
    let origin = name.contains("tasks-prd").then(|| name.replacen("tasks-", "", 1));
    let common = DOCUMENTS.iter().copied().filter(|_| is_named_by_folder(source));
    let names: Vec<&str> = common.chain(origin.as_deref()).collect();
    if !names.is_empty() {
        let siblings = source.entries_of(folder_of(source.path()));
        siblings.add_inputs(plan, names.iter().filter_map(|name| siblings.named(name)));
    }
}
