//! Tells from git's history what has happened since a plan was last changed.
//!
//! Times count from the newest commit, so the answer does not depend on the day on which it is asked.

use std::collections::HashSet;
use std::path::Path;

use super::age::LONG_AGO_DAYS;
use super::commits::{Commit, FileIds, Repository, is_stored_as};
use crate::config::Project;
use crate::model::Plan;
use crate::source::text::is_listed;
use crate::toolchain::tree::{endings, file_name};

/// A plan is left behind once both this many commits and this much time have followed it.
const MANY_COMMITS: usize = 10;
const LONG_AGO_SECONDS: i64 = LONG_AGO_DAYS * 24 * 60 * 60;
/// So many say it by themselves, and bound what is read.
const MOST_COMMITS: usize = 100;

#[derive(Default)]
pub struct History {
    committed: FileIds,
    /// The newest first. They reach back to where any plan would be left behind.
    commits: Vec<Commit>,
}

impl History {
    pub fn of(top: &Path) -> Self {
        let Some(repository) = Repository::open(top) else { return Self::default() };
        let mut commits = Vec::new();
        for commit in repository.commits() {
            commits.push(commit);
            if is_long(&commits) {
                break;
            }
        }
        Self { committed: repository.files_at_head(), commits }
    }

    pub fn has_summaries(&self) -> bool {
        self.committed.keys().any(|path| is_summary(path))
    }

    /// `None` for a plan with changes that are not committed: someone is working on it now.
    pub fn since(&self, plan: &Plan, project: &Project) -> Option<Since<'_>> {
        let committed_path = |file: &Path| {
            let path = project.relative_to_top(file)?;
            is_stored_as(&std::fs::read(file).ok()?, *self.committed.get(&path)?).then_some(path)
        };
        let paths: Vec<String> =
            plan.files.iter().map(|file| committed_path(file.path())).collect::<Option<_>>()?;
        let changes_it = |commit: &Commit| paths.iter().any(|it| commit.changed.contains_key(it));
        let last = self.commits.iter().position(changes_it);
        Some(Since(&self.commits[..last.map_or(self.commits.len(), |index| index + 1)]))
    }
}

fn is_long(commits: &[Commit]) -> bool {
    let (Some(newest), Some(oldest)) = (commits.first(), commits.last()) else { return false };
    commits.len() > MOST_COMMITS
        || commits.len() > MANY_COMMITS
            && newest.time.saturating_sub(oldest.time) > LONG_AGO_SECONDS
}

/// The commits from the newest back to the one that last changed a plan.
pub struct Since<'a>(&'a [Commit]);

impl Since<'_> {
    pub fn is_long(&self) -> bool {
        is_long(self.0)
    }

    /// Those from the last that wrote a summary, with which the work of an earlier phase ended.
    pub fn last_summary(&self) -> Self {
        let ends_a_phase = |it: &Commit| it.changed.keys().any(|path| is_summary(path));
        Self(self.0.iter().position(ends_a_phase).map_or(self.0, |at| &self.0[..=at]))
    }

    /// Whether a commit of code is headed by this id, as GSD heads them: `feat(02-01)`, or
    /// `fix(quick/k2x)` for `260131-k2x`.
    pub fn has_work_on(&self, id: &str) -> bool {
        let names_it = |scope: &str| {
            let own = scope.trim_start_matches("quick").trim_start_matches(['/', '-']);
            let is_quick = own.len() < scope.len() && own.len() > 2;
            id.contains('-') && (own == id || is_quick && id.ends_with(own))
        };
        self.0.iter().any(|commit| {
            commit.scope.as_deref().is_some_and(names_it)
                && commit.changed.keys().any(|path| is_source(path))
        })
    }

    /// In seconds.
    pub fn newest_time(&self) -> Option<i64> {
        Some(self.0.first()?.time)
    }

    /// Whether the newest commit changed the plan, and nothing but documents.
    pub fn is_only_planning(&self) -> bool {
        matches!(self.0, [own] if !own.changed.is_empty() && !own.changed.keys().any(|it| is_source(it)))
    }

    /// How many of the source files that the plan names were changed. `with_its_own` takes in the
    /// commit that changed the plan, unless that is a merge, whose work may have come first.
    pub fn files_named_in(&self, plan: &Plan, with_its_own: bool) -> usize {
        let Some((own, later)) = self.0.split_last() else { return 0 };
        let commits = if with_its_own && !own.is_merge { self.0 } else { later };
        let is_in_path = |c: char| c.is_alphanumeric() || "/._-".contains(c);
        let words = plan.files.iter().flat_map(|file| file.text().split(|c| !is_in_path(c)));
        let paths = words.map(|word| word.trim_end_matches('.').trim_start_matches("./"));
        let named: HashSet<&str> = paths.filter(|path| is_source(path)).collect();
        let changed = commits.iter().flat_map(|commit| commit.changed.keys());
        // A plan may leave out the folders in front.
        let longest_named_end =
            |path: &String| endings(path).find_map(|end| named.get(end).copied());
        changed.filter_map(longest_named_end).collect::<HashSet<_>>().len()
    }
}

fn is_summary(path: &str) -> bool {
    path.ends_with("SUMMARY.md")
}

/// Documents are written together with plans, and settings and manifests change for any work.
fn is_source(path: &str) -> bool {
    const OTHERS: &str = "md txt json toml yaml yml lock mod sum xml";
    let parts = file_name(path).rsplit_once('.');
    parts.is_some_and(|(stem, extension)| !stem.is_empty() && !is_listed(OTHERS, extension))
}
