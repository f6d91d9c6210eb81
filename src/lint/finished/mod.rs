//! Tells which plans are finished, so that they can be left in peace.

mod age;
mod code;
mod commits;
mod history;
mod names;
mod tasks;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::Memo;
use super::folders::Folders;
use crate::config::{Config, RUNS};
use crate::journal::{End, Journal, State};
use crate::model::{ClaimKind, Finished, Plan, Progress, Task};
use crate::source::PathPattern;
use crate::source::text::is_listed;
pub(super) use age::LatestPlans;
use age::PlanPosition;
pub(super) use commits::Repository;
pub(super) use history::History;
use history::Since;
pub use tasks::{drop_passed_over, drop_settled};

/// It is a guess, so only what is shown may depend on it, and never what is run.
pub fn sign(plan: &Plan, config: &Config) -> Option<Finished> {
    let is_closed =
        !plan.tasks.is_empty() && plan.unread.is_empty() && !plan.tasks.iter().any(Task::is_open);
    let signs: [(Finished, &dyn Fn() -> bool); 5] = [
        (Finished::Tasks, &|| is_closed),
        (Finished::Folder, &|| is_put_away(plan, config)),
        (Finished::Summary, &|| has_summary(&plan.path)),
        (Finished::Files, &|| has_its_files(plan, config)),
        (Finished::Run, &|| has_landed(plan, config)),
    ];
    signs.into_iter().find(|(_, holds)| holds()).map(|(sign, _)| sign).or(plan.finished)
}

/// These signs take reading other files, so they are looked for only to spare a finding.
pub fn costly_sign(plan: &Plan, config: &Config, memo: &Memo) -> Option<Finished> {
    let by_age = || {
        (!plan.notation.is_native
            && PlanPosition::of(plan, &config.project.root, memo).is_far_behind()
            && !is_just_written(plan, config, memo))
        .then_some(Finished::Age)
    };
    code::is_in_its_files(plan, config).then_some(Finished::Code).or_else(by_age)
}

/// Most plans that were written for another tool are carried out at once, and never marked. These
/// signs are right for most plans that have them, so they hold only for one that nobody has named.
pub fn weak_sign(plan: &Plan, config: &Config, memo: &Memo) -> Option<Finished> {
    if plan.notation.is_native {
        return None;
    }
    let has_records = || age::holds(&plan.path, &["SUMMARY.md", "VERIFICATION.md", "UAT.md"]);
    let is_begun = || {
        let (present, missing) = created_files(plan, config);
        present > missing || code::has_its_tests(plan, config)
    };
    let is_behind = || {
        PlanPosition::of(plan, &config.project.root, memo).is_behind()
            && !is_just_written(plan, config, memo)
    };
    let signs: [(Finished, &dyn Fn() -> bool); 5] = [
        (Finished::Later, &is_behind),
        (Finished::Records, &|| is_untracked(plan) && has_records()),
        (Finished::Begun, &|| is_untracked(plan) && is_begun()),
        (Finished::Leftovers, &|| has_only_leftovers(plan)),
        (Finished::Named, &|| has_commits_of_its_own(plan, config, memo)),
    ];
    let by_files = signs.into_iter().find(|(_, holds)| holds()).map(|(sign, _)| sign);
    by_files.or_else(|| by_history(plan, config, memo))
}

/// `None` outside a repository, and for a plan with changes that are not committed.
fn with_history<T>(
    plan: &Plan,
    config: &Config,
    memo: &Memo,
    ask: impl FnOnce(Since) -> T,
) -> Option<T> {
    history(config, memo)?.since(plan, &config.project).map(ask)
}

fn history(config: &Config, memo: &Memo) -> Option<Arc<History>> {
    let project = Some(&config.project).filter(|project| project.is_repository)?;
    Some(memo.histories.get(project.top.clone(), || History::of(&project.top)))
}

fn has_commits_of_its_own(plan: &Plan, config: &Config, memo: &Memo) -> bool {
    let mut open = plan.tasks.iter().filter(|task| task.is_open()).peekable();
    open.peek().is_some()
        && with_history(plan, config, memo, |since| open.all(|task| since.has_work_on(&task.id)))
            == Some(true)
}

/// Phases may be planned out of their order, so the later ones say nothing of such a plan.
fn is_just_written(plan: &Plan, config: &Config, memo: &Memo) -> bool {
    with_history(plan, config, memo, |since| since.is_only_planning()) == Some(true)
}

fn by_history(plan: &Plan, config: &Config, memo: &Memo) -> Option<Finished> {
    const SEVERAL_FILES: usize = 2;
    let position = PlanPosition::of(plan, &config.project.root, memo);
    // The phases of a project change the same files, and each says when it is done.
    let is_next_phase = || is_untracked(plan) && position.follows_summaries();
    let is_barely_begun = || {
        let (present, missing) = created_files(plan, config);
        present > 0 && missing >= 3 * present.max(SEVERAL_FILES)
    };
    with_history(plan, config, memo, |since| {
        if is_waiting(plan, config) {
            let is_given_up =
                since.is_long() && position.is_dated_long_before(since.newest_time()?);
            return is_given_up.then_some(Finished::Untouched);
        }
        if since.is_long() {
            return Some(Finished::Untouched);
        }
        // Where boxes are ticked along with the work, the plan's own commit says nothing of the rest.
        let changed = match is_next_phase() {
            // Without committed summaries, nothing tells whose work a commit is.
            true if !history(config, memo)?.has_summaries() => 0,
            true => since.last_summary().files_named_in(plan, false),
            false => since.files_named_in(plan, is_untracked(plan)),
        };
        (changed >= SEVERAL_FILES && !is_under_way(plan) && !is_barely_begun())
            .then_some(Finished::Commits)
    })?
}

/// A plan none of whose new files exist is still waiting, which may take long. If several files
/// that it would change are gone too, its whole subject has been removed.
fn is_waiting(plan: &Plan, config: &Config) -> bool {
    let created: HashSet<&str> = creations(plan).map(PathPattern::as_str).collect();
    let claims = plan.tasks.iter().flat_map(|task| &task.claims);
    let changed = claims.filter(|claim| claim.kind == ClaimKind::Modify).map(|it| &it.path.value);
    let older = changed.filter(|path| !created.contains(path.as_str()));
    matches!(created_files(plan, config), (0, 1..)) && count_present(older, plan, config).1 < 2
}

fn has_only_leftovers(plan: &Plan) -> bool {
    let (ticked, open) = age::boxes(plan.head.file().text());
    let (done, left): (Vec<&Task>, Vec<&Task>) = plan.tasks.iter().partition(|it| !it.is_open());
    let needs_no_work = |task: &&Task| task.is_optional || task.is_checkpoint();
    plan.files.len() == 1 && ticked >= (6 * open).max(6)
        || done.len() >= left.len().max(1)
            && plan.unread.is_empty()
            && left.iter().all(needs_no_work)
}

/// Its author marks tasks as done, and has most of them still to do, or as many as a tracker holds.
fn is_under_way(plan: &Plan) -> bool {
    const BACKLOG: usize = 30;
    let open = plan.tasks.iter().filter(|task| task.is_open()).count();
    plan.tasks.len() - open > 1 && (open * 2 > plan.tasks.len() || open >= BACKLOG)
}

fn is_untracked(plan: &Plan) -> bool {
    plan.tasks.iter().all(|task| task.progress == Progress::Open)
}

fn is_put_away(plan: &Plan, config: &Config) -> bool {
    const FOLDERS: &str = "archive archived archives completed complete done finished implemented shipped \
        superseded obsolete deprecated abandoned cancelled closed backup backups";
    let path = config.project.relative(plan.head.path()).unwrap_or_default().to_lowercase();
    let parents = path.rsplit('/').skip(2).chain([""]);
    let is_backup = path.contains(".backup.") || path.contains(".bak.");
    is_backup
        || path.rsplit('/').skip(1).zip(parents).any(|(folder, parent)| {
            // A feature may be called `archive`, and GSD moves finished phases to `milestones`.
            let is_feature = parent == "specs" && path.rsplit('/').nth(1) == Some(folder);
            is_listed(FOLDERS, folder.trim_start_matches(['_', '.'])) && !is_feature
                || is_listed("docs-archive plans-archive plan-archive", &folder.replace('_', "-"))
                || (parent, folder) == (".planning", "milestones") && path.contains("-phases")
        })
}

/// Such as `queue-summary.md` beside `queue-plan.md` or `queue.md`.
fn has_summary(path: &Path) -> bool {
    let Some(stem) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md")) else {
        return false;
    };
    let names = [("plan", "summary"), ("PLAN", "SUMMARY")].map(|(plan, summary)| {
        match stem.strip_suffix(plan) {
            Some(start) => format!("{start}{summary}.md"),
            None => format!("{stem}-{summary}.md"),
        }
    });
    names.iter().any(|name| path.with_file_name(name).is_file())
}

fn has_its_files(plan: &Plan, config: &Config) -> bool {
    let (present, missing) = created_files(plan, config);
    // Files are renamed and deleted later on. Where nobody ticks the boxes, half of them must do.
    let has_most = present > 1 && missing * 4 <= present
        || is_untracked(plan) && present > 2 && present >= missing;
    // A long plan may say "Create" of only a few of its files.
    let lacks_the_rest = || {
        let claims = plan.tasks.iter().flat_map(|task| &task.claims).map(|it| &it.path.value);
        let (present, missing) = count_present(claims, plan, config);
        missing > 3 * present
    };
    has_most && !lacks_the_rest()
}

fn creations(plan: &Plan) -> impl Iterator<Item = &PathPattern> {
    plan.tasks.iter().flat_map(|task| &task.creates)
}

fn created_files(plan: &Plan, config: &Config) -> (usize, usize) {
    count_present(creations(plan), plan, config)
}

/// How many of these files of the plan exist, and how many do not.
fn count_present<'a>(
    paths: impl Iterator<Item = &'a PathPattern>,
    plan: &Plan,
    config: &Config,
) -> (usize, usize) {
    let paths: HashSet<&str> = paths
        .filter(|path| !path.escapes() && !path.is_glob() && !path.as_str().contains("/.../"))
        .map(|path| path.as_str())
        .collect();
    if paths.is_empty() {
        return (0, 0);
    }
    let folders = Folders::of(plan, &config.project.root);
    let missing = paths.iter().filter(|path| !folders.have(path)).count();
    (paths.len() - missing, missing)
}

/// The run must have done the plan as it now stands.
fn has_landed(plan: &Plan, config: &Config) -> bool {
    let path = config.project.root.join(RUNS).join(&plan.slug).join(super::artifacts::JOURNAL);
    let Ok(Some(Journal { run, .. })) = Journal::read(&path) else { return false };
    matches!(run.end, Some(End::Complete(_)))
        && !plan.tasks.is_empty()
        && plan.unread.is_empty()
        && run.schedule(plan, config.clone()).units.iter().all(|unit| {
            let own = run.task(&unit.id);
            unit.open_tasks().next().is_none() || own.state() == State::Done && !own.is_stale(unit)
        })
}
