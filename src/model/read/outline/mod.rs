//! Any Markdown plan that follows no tool's template: phases, steps, boxes or a numbered list.

mod fallback;
mod items;
mod series;
mod state;
mod tree;

use std::collections::HashSet;

use super::document::blocks;
use super::format::{Format, Home, Source, Syntax};
use super::ids::{Ids, unused};
use super::inferred::{self, StatedDependency};
use super::markdown::{self, Body, PlanChecks};
use super::place::signs::{
    has_design_sections, has_field, has_plan_title, is_about_code, is_titled_as_work,
    is_titled_implementation_plan, lists_changes,
};
use super::place::{DocumentKind, is_named_as_record};
use super::reading::Reading;
use super::siblings::{folder_name, folder_of, name_of};
use super::topic::Topic;
use super::{label, prose, status, unread};
use crate::config::UnitSize;
use crate::model::{Finished, Group, Notation, Plan, Task, slug};
use crate::source::text::{is_listed, strip_prefix_ignoring_case};
use crate::source::{Finding, Span, Spanned};
use items::Items;
use series::{Confidence, Series};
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
    let needed = clarity_needed(source);
    if needed.is_none() && !is_among_tickets(source) {
        return None;
    }
    let file = source.file;
    let (mut plan, mut findings) = (Plan::new(file, &NOTATION), Vec::new());
    if is_named_by_folder(source) {
        plan.slug = slug(&folder_name(source.path()));
    }
    let text = markdown::settings(&mut plan, &mut findings);
    let tree = Tree::of(text.text());
    let usual = Series::of(&tree).or_else(|| whole(&tree));
    if usual.as_ref().is_some_and(|series| is_only_a_design(source, &tree, series)) {
        return None;
    }
    let usual = usual.filter(|series| needed.is_some_and(|needed| series.clarity >= needed));
    let series = usual.or_else(|| last_resort(source, &tree))?;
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

/// `None` where no outline would make the document a plan.
fn clarity_needed(source: &Source) -> Option<Confidence> {
    match source.place {
        _ if source.is_forced => Some(Confidence::Vague),
        _ if source.is_design_beside_tasks() => None,
        // A long document that never says how its work is checked is more likely a report.
        DocumentKind::AmongPlans
            if is_short(source.file.text()) || speaks_of_checks(source.file.text()) =>
        {
            Some(Confidence::Vague)
        }
        // A `plan.md` may be nothing but a numbered list, and any plan only a list of changes.
        DocumentKind::Announced
            if name_of(source.path()).eq_ignore_ascii_case("plan.md")
                && source.file.text().trim_start().starts_with("1.")
                || lists_changes(source.file.text()) =>
        {
            Some(Confidence::Vague)
        }
        DocumentKind::AmongPlans | DocumentKind::Announced => Some(Confidence::Plain),
        DocumentKind::AmongTasks if has_field(source.file.text(), "task_id") => {
            Some(Confidence::Plain)
        }
        DocumentKind::AmongTasks => Some(Confidence::Certain),
        DocumentKind::Companion
            if source.is_among_plans() && !is_surely_a_design(&name_of(source.path())) =>
        {
            Some(Confidence::Certain)
        }
        // A plan in the template of `Task N` headings may lie anywhere, and may have drifted.
        DocumentKind::Elsewhere | DocumentKind::Companion if markdown::has_drifted(source) => {
            Some(Confidence::Plain)
        }
        _ => None,
    }
}

/// Designs lie in folders of plans too. They often end with a few lines on the phases in which they
/// might be built, or describe each part under "Implementation".
fn is_only_a_design(source: &Source, tree: &Tree, series: &Series) -> bool {
    let (text, nodes) = (source.file.text(), || series.nodes.iter().map(|&it| &tree.nodes[it]));
    let is_an_outlook = || {
        nodes().map(|node| node.lines.len()).sum::<usize>() * 5 < tree.lines.len()
            && nodes().all(|node| node.topic != Topic::Work)
            && !is_short(text)
            && !is_titled_as_work(text)
    };
    let only_describes = || nodes().all(|node| node.label.is_none()) && has_design_sections(text);
    source.place == DocumentKind::AmongPlans
        && !source.is_forced
        && !series.nodes.iter().any(|&index| tree.has_boxes(index))
        && (is_an_outlook() || only_describes())
        && !(has_plan_title(text) || speaks_of_checks(text))
        && !name_of(source.path()).to_lowercase().contains("plan")
}

/// Other names, such as `order-status.md`, may be those of features.
fn is_surely_a_design(name: &str) -> bool {
    ["prd", "design.", "decisions."].iter().any(|part| name.to_lowercase().contains(part))
}

/// The less a document's place says, the fewer ways are tried.
fn last_resort(source: &Source, tree: &Tree) -> Option<Series> {
    let name = name_of(source.path()).to_lowercase();
    let list_or_ticket = || fallback::list(tree).or_else(|| fallback::ticket(tree));
    let (text, title) = (source.file.text(), tree.nodes.first().map_or("", |it| it.text));
    let whole_if =
        |is_plan| (is_plan && tree.has_title() && tree.nodes.len() > 2).then(Series::whole);
    match source.place {
        _ if source.is_forced => list_or_ticket(),
        _ if source.is_design_beside_tasks() || name.contains("design.") => None,
        // Where both its folder and its title say that it is a plan, no list is needed.
        DocumentKind::AmongPlans => {
            let is_called_so =
                || has_plan_title(text) || is_titled_as_work(text) || name.ends_with(".plan.md");
            list_or_ticket().or_else(|| whole_if(is_called_so()))
        }
        DocumentKind::Announced if is_titled_implementation_plan(text) => {
            list_or_ticket().or_else(|| whole_if(true))
        }
        DocumentKind::Announced if is_among_tickets(source) => {
            list_or_ticket().or_else(|| numbered_ticket(&name, text, tree))
        }
        DocumentKind::Announced if is_about_code(&name, title, text) => list_or_ticket(),
        DocumentKind::Announced => fallback::list(tree),
        DocumentKind::AmongTasks if title.starts_with("Story ") && !is_among_tickets(source) => {
            fallback::ticket(tree)
        }
        _ if !is_among_tickets(source) => None,
        _ => fallback::ticket(tree).or_else(|| numbered_ticket(&name, text, tree)),
    }
}

/// A file that is called by a ticket's number need not say how it is checked. The pages of a manual
/// are numbered too, so it needs one more sign: a status, a box, or a word such as `task`.
fn numbered_ticket(name: &str, text: &str, tree: &Tree) -> Option<Series> {
    const TOP_LINES: usize = 30;
    let (prefix, _) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let is_called_so =
        is_listed("t task todo story ticket issue bug us", prefix.trim_end_matches(['-', '_']));
    let mut top = text.lines().take(TOP_LINES);
    let has_status = top.any(|line| status::in_line(line).is_some_and(status::is_known));
    let has_box = tree.nodes.iter().any(|node| node.own_box.is_some());
    let is_titled_so =
        label::Label::at(tree.nodes.first()?.text).is_some_and(|it| it.keyword == Some("task"));
    let is_ticket = match (prefix, is_named_as_record(name)) {
        ("", true) => has_status && !name.contains("summary"),
        ("", false) => has_status || has_box || is_titled_so || name.ends_with("story.md"),
        (_, is_record) => is_called_so && !is_record,
    };
    (is_ticket && tree.nodes.first()?.is_heading()).then(Series::whole)
}

fn is_among_tickets(source: &Source) -> bool {
    const FOLDERS: &str = "tasks .tasks todo todos tickets .tickets stories";
    let mut folders = source.relative_path().iter().rev().skip(1).take(2);
    matches!(
        source.place,
        DocumentKind::AmongTasks | DocumentKind::Elsewhere | DocumentKind::Announced
    ) && folders.any(|it| is_listed(FOLDERS, &it.to_string_lossy().to_lowercase()))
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

fn is_short(text: &str) -> bool {
    text.lines().nth(150).is_none()
}

fn speaks_of_checks(text: &str) -> bool {
    text.lines()
        .filter_map(|line| line.strip_prefix("## "))
        .any(|heading| Topic::of(heading) == Topic::Checks)
}

/// A short plan says what to change and how to check it, with no numbers or boxes. It is one
/// task, unless it has bullets under a heading such as "Tasks".
fn whole(tree: &Tree) -> Option<Series> {
    let has = |topic: Topic| tree.nodes.iter().any(|node| node.inner_topic == topic);
    let has_heading = |openings: &[&str]| {
        let opens = |text, opening| strip_prefix_ignoring_case(text, opening).is_some();
        let mut headings = tree.nodes.iter().filter(|node| node.is_heading());
        headings.any(|node| openings.iter().any(|opening| opens(node.text, opening)))
    };
    let has_criteria =
        tree.nodes.iter().any(|node| node.own_box.is_some() && node.topic == Topic::Checks);
    let has_work = has(Topic::Work)
        || has_heading(&["Deliverables"])
        || has_heading(&["Files to Modify", "Files to Create"]) && has(Topic::Checks);
    (tree.has_title() && (has_work || has_criteria))
        .then(|| fallback::bare_list(tree).unwrap_or_else(Series::whole))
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
