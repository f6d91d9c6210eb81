//! What the folders above a document say of it.

use std::path::{Path, PathBuf};

use super::DocumentKind;
use crate::model::read::siblings::folder_name;
use crate::source::absolute;
use crate::source::text::is_listed;

const PLAN_FOLDERS: &str = "plans plan .plans _plans prps execplans exec-plans exec_plans implementation-plans \
    implementation_plans .trae/documents";
const TASK_FOLDERS: &str = "tasks .tasks todo todos agent_tasks agent-tasks stories implementation-artifacts sprint-artifacts";
/// Their subfolders are named after features, so those names say nothing.
const FEATURE_PARENTS: &str = "specs changes tracks features phases";
/// Nothing below these is the project's own plan.
const TOOL_FOLDERS: &str = "templates template _templates .templates skills node_modules vendor _bmad .bmad \
    bmad-core bmad-agent get-shit-done issue_template pull_request_template .superpowers/sdd .taskmaster/tasks";
/// These hold instructions and records, but may have a folder of plans inside.
const OTHER_FOLDERS: &str = "commands command agents prompts workflows rules steering chatmodes instructions \
    tutorial tutorials guides ai_docs references reviews retrospectives learnings reports summaries handoffs protocols verification \
    dev-skills agent-skills agent-responses";
const COMPANION_FOLDERS: &str =
    "examples example samples fixtures testdata research brainstorms drafts";
/// Inside a folder of plans, these hold what the plans are made from.
const SOURCE_FOLDERS: &str = "prds specs designs notes artifacts decisions";

/// The nearest folder that says anything decides.
pub(super) fn kind_by_folder(path: &Path) -> DocumentKind {
    let folders = path.parent().unwrap_or(path).to_string_lossy().to_lowercase();
    let parents = folders.rsplit('/').skip(1).chain([""]);
    let telling =
        folders.rsplit('/').zip(parents).filter(|(_, parent)| !is_listed(FEATURE_PARENTS, parent));
    let is_a_tools = |(folder, parent): (&str, &str)| {
        is_folder_in(TOOL_FOLDERS, folder, parent)
            || folder == "commands" && parent.starts_with('.')
            || folder.starts_with(".bmad-")
    };
    // A project may have BMAD write its stories into BMAD's own folder.
    let holds_stories = folders.starts_with("_bmad/") && folders.ends_with("/stories");
    if telling.clone().filter(|it| !holds_stories || it.0 != "_bmad").any(is_a_tools) {
        return DocumentKind::AMONG_TOOLS;
    }
    let mut kinds = telling.filter_map(|(folder, parent)| kind_in(folder, parent));
    kinds.next().unwrap_or(DocumentKind::Elsewhere)
}

fn kind_in(folder: &str, parent: &str) -> Option<DocumentKind> {
    // Other numbered folders may be named after a feature, such as `03-examples`.
    let unnumbered = folder.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
    if unnumbered == "research" || is_example_folder(folder) && is_listed("docs samples", parent) {
        return Some(DocumentKind::Companion);
    }
    let lists = [
        (PLAN_FOLDERS, DocumentKind::AmongPlans),
        (TASK_FOLDERS, DocumentKind::AmongTasks),
        (OTHER_FOLDERS, DocumentKind::NoPlan("it lies among instructions or reports")),
        (COMPANION_FOLDERS, DocumentKind::Companion),
    ];
    lists.into_iter().find(|(list, _)| is_folder_in(list, folder, parent)).map(|(_, kind)| kind)
}

/// Whether the file lies directly in a folder of plans, and not in one below it.
pub(super) fn is_at_top_of_plans(path: &Path) -> bool {
    is_listed(PLAN_FOLDERS, &folder_name(path))
}

/// Whether its folder is one such as `specs` or `notes`.
pub(super) fn is_among_sources(path: &Path) -> bool {
    is_listed(SOURCE_FOLDERS, &folder_name(path).to_lowercase())
}

/// A list may name a folder along with its parent, which is then a tool's hidden folder.
fn is_folder_in(list: &str, folder: &str, parent: &str) -> bool {
    is_listed(list, folder)
        || parent.starts_with('.') && is_listed(list, &format!("{parent}/{folder}"))
}

/// BMAD and its many forks keep procedures for agents in `tasks`, beside the agents themselves. A
/// project or a client may have such folders too. `relative` is `path` from the project's root.
pub(super) fn is_a_frameworks_procedure(path: &Path, relative: &Path) -> bool {
    let is_nested = relative.iter().count() > 2
        && !path.parent().is_some_and(|it| it.ends_with(".claude/tasks"));
    let Some(tasks) = path.parent().filter(|it| is_nested && it.ends_with("tasks")) else {
        return false;
    };
    let has = |name: &str| tasks.with_file_name(name).is_dir();
    has("agents") && (has("checklists") || has("workflows") && has("templates"))
}

/// Such as `example-feature`. `name` is in lower case.
pub fn is_example_folder(name: &str) -> bool {
    name.split_once(['-', '_']).is_some_and(|(first, _)| is_listed("example sample", first))
}

/// The path from the root. A root that is itself a folder of plans stays in front.
pub fn relative_to(root: &Path, path: &Path) -> PathBuf {
    let top = root.parent().filter(|_| root.ends_with("plans")).unwrap_or(root);
    let whole = absolute(path);
    whole.strip_prefix(top).map_or_else(|_| whole.clone(), Path::to_owned)
}

/// Whether the file lies directly in a folder called `plans`.
pub fn is_placed_as_plan(path: &Path) -> bool {
    folder_name(path).eq_ignore_ascii_case("plans")
}
