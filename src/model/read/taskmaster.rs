//! Taskmaster's `tasks.json`: each tag is a plan, and a task's subtasks are its steps.

use std::collections::HashMap;

use super::format::{Format, Home, Source, Syntax};
use super::inferred::{self, StatedDependency};
use super::object;
use super::prose::{self, Setting};
use super::reading::Reading;
use super::siblings::{folder_name, folder_of, is_under, name_of};
use crate::config::UnitSize;
use crate::model::{Context, ContextKind, Notation, Plan, Progress, Step, Task, Tick, slug};
use crate::source::text::quoted;
use crate::source::tree::{Node, Parsed, Value};
use crate::source::{Edit, Finding, Spanned, json, rule};

pub static FORMAT: Format = Format {
    is_candidate: |path| {
        name_of(path).to_ascii_lowercase().contains("tasks") || folder_name(path) == "tasks"
    },
    homes: &[Home::Files("tasks"), Home::Files(".taskmaster"), Home::Files(".taskmaster/tasks")],
    file_names: &[FILE_NAME],
    ..Format::new(&NOTATION, Syntax::Json, read)
};

static NOTATION: Notation = Notation {
    dialect: "taskmaster",
    is_native: false,
    has_labels: false,
    unit: UnitSize::Task,
    deps: "`dependencies`",
    claims: "`details`",
    add_task: "add a task to `tasks`",
    add_command: None,
};

const FILE_NAME: &str = "tasks.json";

/// What Taskmaster calls the tag of a file that has none.
const DEFAULT_TAG: &str = "master";
/// Each tag is a plan, and some rules read the whole file for each.
const MAX_TAGS: usize = 200;

/// Nothing for another tool's `tasks.json`, such as an editor's.
fn read(source: &Source) -> Vec<Reading> {
    let Source { file, is_forced, .. } = *source;
    let has = |key: &str| file.text().contains(&format!("\"{key}\""));
    let is_placed = name_of(file.path()).eq_ignore_ascii_case(FILE_NAME)
        && is_under(file.path(), ".taskmaster");
    let is_alike = has("tasks")
        && has("title")
        && (is_forced
            || has("subtasks")
            || has("testStrategy")
            || has("dependencies") && has("status"));
    if !is_placed && !is_alike {
        return Vec::new();
    }
    let blank = || Plan { slug: DEFAULT_TAG.into(), ..Plan::new(file, &NOTATION) };
    let Parsed { node, mut findings } = json::parse(&file.span_of(file.text()));
    let Some(top) = node else {
        return Vec::from_iter(findings.pop().map(|fault| Reading::refused(blank(), fault)));
    };
    let is_tag =
        |node: &Node| node.get("tasks").is_some_and(|tasks| matches!(tasks.value, Value::List(_)));
    let has_ids = |tag: &Node| tag.items_at("tasks").iter().any(|task| task.get("id").is_some());
    // Agents that write the file themselves may put the tags under a key of that name.
    let wrapped = top.get("tags").map(Node::entries).unwrap_or_default().iter();
    let wrapped = wrapped
        .filter(|entry| has_ids(&entry.value) && !is_tag(&top) && top.get(&entry.key).is_none());
    let tagged = top.entries().iter().chain(wrapped).filter(|entry| is_tag(&entry.value));
    let mut tags: Vec<(&str, &Node)> =
        tagged.map(|entry| (entry.key.as_str(), &entry.value)).collect();
    if is_tag(&top) {
        tags.insert(0, (DEFAULT_TAG, &top));
    }
    if !is_placed && !tags.iter().any(|(_, tag)| has_ids(tag)) {
        return Vec::new();
    }
    tags.retain(|(_, tag)| !tag.items_at("tasks").is_empty());
    if let Some((_, extra)) = tags.get(MAX_TAGS) {
        let fault =
            Finding::new(&rule::LIMIT, &extra.span.slice(0..1), "the file has more than 200 tags");
        return vec![Reading::refused(blank(), fault.help("delete the tags that are finished"))];
    }
    let mut readings: Vec<Reading> = tags
        .iter()
        .map(|(name, tag)| read_tag(source, Plan { slug: slug(name), ..blank() }, tag))
        .collect();
    if readings.is_empty() {
        readings.push(match bare_list(&top) {
            Some(fault) => Reading::refused(blank(), fault),
            None => Reading { plan: blank(), findings: Vec::new() },
        });
    }
    readings.iter_mut().for_each(|reading| reading.findings.extend(findings.iter().cloned()));
    readings
}

/// Tasks that stand directly under a tag, where Taskmaster does not look.
fn bare_list(top: &Node) -> Option<Finding> {
    let has_tasks = |list: &Node| list.items().iter().any(|task| task.get("title").is_some());
    let tag = &top.entries().iter().find(|entry| has_tasks(&entry.value))?.key;
    let message = format!("the tag {} holds a list, and not an object with `tasks`", quoted(tag));
    Some(Finding::new(&rule::SCHEMA, &tag.span, message).help("write it as `{\"tasks\": [...]}`"))
}

fn read_tag(source: &Source, mut plan: Plan, tag: &Node) -> Reading {
    let mut findings = Vec::new();
    plan.head = tag.entry("tasks").map_or(plan.head, |entry| entry.key.span.clone());
    object::add_allows(&mut plan, tag, &tag.span);
    for node in tag.items_at("tasks") {
        match object::id_of(node, "task") {
            Ok(id) => add_task(&mut plan, node, id, &mut findings),
            Err(fault) => {
                findings.push(*fault);
                plan.unread.push(node.span.clone());
            }
        }
    }
    lift_dependencies_on_subtasks(&mut plan);
    let wishes = needs_of_subtasks(&plan);
    findings.extend(inferred::add(&mut plan.tasks, wishes));
    let goal = tag.get("metadata").and_then(|metadata| object::text_at(metadata, "description"));
    // Taskmaster's own filler says nothing.
    let goal =
        goal.filter(|text| !text.starts_with("Tasks for ") && !text.starts_with("Tag created"));
    plan.context.extend(goal.map(|text| Context { kind: ContextKind::Goal, text }));
    let documents = source.entries_of(&folder_of(&plan.path).join("../docs"));
    let prd = documents.named("prd.md").or_else(|| documents.named("prd.txt"));
    documents.add_anchor(&mut plan, prd, "The requirements that the tasks were made from.");
    Reading { plan, findings }
}

fn add_task(plan: &mut Plan, node: &Node, id: Spanned<String>, findings: &mut Vec<Finding>) {
    object::add_allows(plan, node, &node.span);
    let mut task = entry(node, id, findings);
    let mut text = object::paragraphs(node, &["title", "description", "details"]);
    let mut ticks = Vec::from_iter(tick(node));
    for (child, position) in node.items_at("subtasks").iter().zip(1usize..) {
        object::add_allows(plan, child, &child.span);
        let subtask = subtask(child, &task, position, findings);
        if subtask.progress != Progress::Dropped {
            // A box is only layout to the digest, so marking a subtask reopens nothing.
            let mark = if subtask.progress == Progress::Done { 'x' } else { ' ' };
            text.push(format!("- [{mark}] {} {}", subtask.id, subtask.headline()));
            text.extend(object::paragraphs(child, &["description", "details", "testStrategy"]));
            task.steps.push(Step::new(subtask.title.clone().unwrap_or_else(|| subtask.id.clone())));
            ticks.extend(tick(child).filter(|_| subtask.is_open()));
        }
        // One that is a bare string has no state to check.
        plan.subtasks.extend(child.get("status").or(child.get("id")).map(|_| subtask));
    }
    let strategy = node.texts_at("testStrategy");
    task.criteria = strategy.iter().flat_map(|text| prose::criteria(text, Setting::Work)).collect();
    task.desc.value = text.join("\n\n");
    task.tick = Tick::Edits(ticks);
    task.red = prose::is_red(task.headline()) && task.commands().next().is_none();
    prose::keep_agent(&mut task);
    plan.tasks.push(task);
}

/// What tasks and subtasks have alike.
fn entry(node: &Node, id: Spanned<String>, findings: &mut Vec<Finding>) -> Task {
    let status = node.text_at("status").map(|text| text.trim().to_lowercase()).unwrap_or_default();
    Task {
        title: object::text_at(node, "title").or_else(|| node.text()),
        deps: object::ids_at(node, "dependencies", findings),
        progress: match &*status {
            "done" | "completed" | "complete" => Progress::Done,
            "cancelled" | "canceled" | "deferred" => Progress::Dropped,
            "in-progress" | "review" => Progress::Started,
            _ => Progress::Open,
        },
        ..Task::new(id, node.span.clone())
    }
}

/// A bare number, as its id or among its dependencies, counts within its task.
fn subtask(node: &Node, parent: &Task, position: usize, findings: &mut Vec<Finding>) -> Task {
    let in_full = |id: Spanned<String>| {
        id.map(|id| if id.contains('.') { id } else { format!("{}.{id}", parent.id) })
    };
    let id = object::text_at(node, "id")
        .unwrap_or_else(|| Spanned::new(position.to_string(), node.span.clone()));
    let own = entry(node, in_full(id), findings);
    Task {
        group: Some(parent.id.clone()),
        deps: own.deps.iter().cloned().map(in_full).collect(),
        ..own
    }
}

fn tick(node: &Node) -> Option<Edit> {
    object::set(node, "status", "\"done\"")
}

/// Only whole tasks are scheduled, so one that waits for a subtask waits for that subtask's task.
fn lift_dependencies_on_subtasks(plan: &mut Plan) {
    let subtasks: HashMap<&str, &Task> =
        plan.subtasks.iter().map(|each| (each.id.as_str(), each)).collect();
    let ids: Vec<String> = plan.tasks.iter().map(|task| task.id.value.clone()).collect();
    let index_of: HashMap<&str, usize> = ids.iter().map(String::as_str).zip(0..).collect();
    for (index, task) in plan.tasks.iter_mut().enumerate() {
        task.deps.retain(|dep| {
            let owner = subtasks
                .get(dep.as_str())
                .and_then(|each| index_of.get(each.group.as_deref()?.as_str()));
            let owner = owner.filter(|_| !index_of.contains_key(dep.as_str()));
            task.follows.extend(owner.filter(|&&owner| owner != index));
            owner.is_none()
        });
    }
}

/// A task waits for each other task on whose subtasks one of its own depends.
fn needs_of_subtasks(plan: &Plan) -> Vec<StatedDependency> {
    let index_of: HashMap<&str, usize> =
        plan.tasks.iter().map(|task| task.id.as_str()).zip(0..).collect();
    let wish = |(subtask, dep): (&Task, &Spanned<String>)| {
        let task = *index_of.get(subtask.group.as_deref()?.as_str())?;
        Some(StatedDependency {
            task,
            on: Spanned::new(dep.split_once('.')?.0.to_owned(), dep.span.clone()),
        })
    };
    let deps =
        plan.subtasks.iter().flat_map(|subtask| subtask.deps.iter().map(move |dep| (subtask, dep)));
    deps.filter_map(wish).collect()
}
