//! The repository as it will be before a task: what is there, and what earlier tasks write.

use std::cell::{Cell, OnceCell};
use std::collections::BTreeSet;

use super::super::{RepositoryFacts, Subject};
use super::index::{ClaimIndex, WordIndex};
use crate::model::{Plan, Task};
use crate::source::text::nearest;
use crate::source::{PathPattern, Span};
use crate::toolchain::tree::{self, Tree, ancestors, child, parent};

/// Comparisons of a path with a claim, or with a line of text. Only a plan of thousands of tasks needs more.
const BUDGET: usize = 5_000_000;
const MAX_FOLDERS: usize = 8;
/// Each suggestion compares a name with all those beside it.
const MAX_SUGGESTIONS: usize = 30;

/// Who writes a path that a task needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    /// The task itself, or one that is done by the time it is checked.
    InTime,
    /// Only this parallel or later task.
    TooLate(usize),
    Nobody,
}

pub struct View<'a> {
    pub subject: &'a Subject<'a>,
    pub plan: &'a Plan,
    pub facts: &'a RepositoryFacts<'a>,
    pub tree: &'a Tree,
    /// The project's folder, where commands start. Like every path here, it counts from the top.
    pub base: String,
    claims: OnceCell<Vec<Vec<PathPattern>>>,
    claim_index: OnceCell<ClaimIndex>,
    word_index: OnceCell<WordIndex<'a>>,
    other_folders: OnceCell<Vec<String>>,
    builds_on_uncommitted_work: OnceCell<bool>,
    /// The size of the plan's files.
    bytes: usize,
    spent: Cell<usize>,
    suggestions: Cell<usize>,
}

impl<'a> View<'a> {
    pub fn new(subject: &'a Subject<'a>, facts: &'a RepositoryFacts<'a>) -> Self {
        Self {
            subject,
            plan: subject.plan,
            facts,
            tree: &facts.tree,
            base: subject.config.project.folder(),
            claims: OnceCell::new(),
            claim_index: OnceCell::new(),
            word_index: OnceCell::new(),
            other_folders: OnceCell::new(),
            builds_on_uncommitted_work: OnceCell::new(),
            bytes: subject.plan.files.iter().map(|file| file.text().len()).sum(),
            spent: Cell::new(0),
            suggestions: Cell::new(0),
        }
    }

    pub fn open_tasks(&self) -> impl Iterator<Item = (usize, &'a Task)> + use<'a> {
        self.subject.tasks().filter(|(_, task)| task.is_open())
    }

    /// What each task writes.
    pub fn claims(&self) -> &[Vec<PathPattern>] {
        let of = |task: &Task| {
            let steps = task.steps.iter().flat_map(|step| &step.files);
            let paths = task.claims.iter().map(|claim| &claim.path).chain(&task.artifacts);
            paths.chain(steps).map(|path| path.under(&self.base)).collect()
        };
        self.claims.get_or_init(|| self.plan.tasks.iter().map(of).collect())
    }

    /// `task` is `None` for a command that checks every task, and any of them may then be in time.
    pub fn writer(&self, task: Option<usize>, paths: &[PathPattern]) -> Writer {
        let writes = |other: usize| {
            let claims = &self.claims()[other];
            self.spend(paths.len() * claims.len() + 1);
            claims.iter().any(|claim| paths.iter().any(|path| may_be(claim, path)))
        };
        if task.is_some_and(writes) || !self.has_time() {
            return Writer::InTime;
        }
        let mut writer = Writer::Nobody;
        let index = self.claim_index.get_or_init(|| ClaimIndex::of(self.claims()));
        for other in index.candidates(paths).into_iter().rev().filter(|&other| writes(other)) {
            match task.is_none_or(|task| self.is_in_time(other, task)) {
                true => return Writer::InTime,
                false => writer = Writer::TooLate(other),
            }
        }
        writer
    }

    /// Whether there is time for another pass over the whole plan. A rule is silent without it.
    pub fn can_search(&self) -> bool {
        self.spend(self.bytes / 64)
    }

    fn has_time(&self) -> bool {
        self.spend(0)
    }

    /// Whether the budget covers this many more comparisons.
    fn spend(&self, comparisons: usize) -> bool {
        self.spent.set(self.spent.get().saturating_add(comparisons));
        if self.spent.get() > BUDGET {
            self.tree.note(&self.plan.path.to_string_lossy(), "it has too many paths to compare");
        }
        self.spent.get() <= BUDGET
    }

    /// Then its author had files that this checkout may lack.
    pub fn builds_on_uncommitted_work(&self) -> bool {
        *self.builds_on_uncommitted_work.get_or_init(|| {
            let mut texts = self.plan.files.iter().map(|file| file.text());
            !self.plan.notation.is_native && texts.any(|text| text.contains("uncommitted work"))
        })
    }

    /// The lines of the plan that hold this name, and not only a longer one.
    pub fn lines_with(&self, name: &str) -> impl Iterator<Item = Span> {
        let lines = self.word_index.get_or_init(|| WordIndex::of(self.plan)).lines_with(name);
        lines.inspect(|line| _ = self.spend(1 + line.range().len() / 64))
    }

    /// Whether the command's own line, or its task, says to run it outside the repository.
    pub fn is_run_outside(&self, command: &str, task: Option<&Task>) -> bool {
        let is_outside = |written: &str| {
            PathPattern::new(written).escapes() && self.folder_ending(written).is_none()
        };
        let says_so = |line: &str| {
            let after = ["from `", "From `"].iter().flat_map(|lead| line.split(lead).skip(1));
            after.filter_map(|rest| rest.split('`').next()).any(is_outside)
        };
        let names_another = |line: &str| {
            let named = line.strip_prefix("**Repository:** `").and_then(|it| it.split('`').next());
            let entered = line.strip_prefix("Run in `").and_then(|it| it.split('`').next());
            named.is_some_and(|name| !self.tree.top().ends_with(tree::file_name(name)))
                || entered.is_some_and(is_outside)
        };
        task.is_some_and(|task| task.desc.lines().any(names_another))
            || self.has_time() && self.lines_with(command).any(|line| says_so(line.text()))
    }

    pub fn is_in_time(&self, other: usize, task: usize) -> bool {
        let Subject { order, grouping, .. } = self.subject;
        !self.plan.tasks[other].is_open()
            || grouping.unit_of[other] == grouping.unit_of[task]
            || order.precedes(other, task)
    }

    pub fn is_claimed_elsewhere(&self, paths: &[PathPattern]) -> bool {
        paths.iter().any(&self.facts.is_claimed_elsewhere)
    }

    /// The folders, other than the project's, from which the author may count: those that hold the
    /// plan or its files, and those that its text enters or names as a place to work in.
    pub fn other_folders(&self) -> &[String] {
        self.other_folders.get_or_init(|| {
            if self.plan.notation.is_native {
                return Vec::new();
            }
            let own = self.subject.config.project.relative(&self.plan.path).unwrap_or_default();
            let own = child(&self.base, &own);
            let holding = ancestors(parent(&own)).map(Into::into);
            let mut seen = BTreeSet::from([self.base.clone()]);
            let named = self.named_folders().filter_map(|written| self.folder_ending(written));
            let packages = holding
                .chain(named)
                .chain(self.package_of_claims())
                .chain(self.only_package())
                .filter(|it| seen.insert(it.clone()));
            packages.filter(|folder| self.tree.holds_manifest(folder)).take(MAX_FOLDERS).collect()
        })
    }

    /// Where the project's own folder has no manifest, and just one folder in it has.
    fn only_package(&self) -> Option<String> {
        let folders =
            (!self.tree.holds_manifest(&self.base)).then(|| self.tree.subfolders(&self.base))?;
        let mut packages = folders.into_iter().filter(|it| self.tree.holds_manifest(it));
        packages.next().filter(|_| packages.next().is_none())
    }

    /// The package in which most of the plan's files lie.
    fn package_of_claims(&self) -> Option<String> {
        const SAMPLE: usize = 50;
        let claims = self.claims().iter().flatten().filter(|claim| !claim.escapes()).take(SAMPLE);
        let holder = |claim: &'_ PathPattern| {
            let mut above = ancestors(parent(claim.fixed_part()));
            above.find(|folder| self.tree.holds_manifest(folder)).map(String::from)
        };
        let mut holders: Vec<String> = claims.filter_map(holder).collect();
        holders.sort_unstable();
        let largest = holders.chunk_by(PartialEq::eq).max_by_key(|same| same.len())?;
        largest.first().filter(|_| largest.len() * 2 > holders.len()).cloned()
    }

    fn named_folders(&self) -> impl Iterator<Item = &str> {
        const LEADS: [&str; 7] =
            ["cd ", "from `", "From `", "in `", "inside `", "directory: `", "** `"];
        let texts = self.plan.files.iter().map(|file| file.text());
        let after = texts.flat_map(|text| {
            LEADS.iter().flat_map(move |lead| {
                memchr::memmem::find_iter(text.as_bytes(), lead).map(|at| &text[at + lead.len()..])
            })
        });
        let words =
            after.filter_map(|rest| rest.split([' ', '\n', '\r', '`', ';', ')', '<']).next());
        words.map(|word| word.trim_matches(['"', '\''])).collect::<BTreeSet<_>>().into_iter()
    }

    /// Of a path into the author's own checkout, the end may name a folder here.
    fn folder_ending(&self, written: &str) -> Option<String> {
        let count = if PathPattern::new(written).escapes() { usize::MAX } else { 1 };
        let all = tree::endings(written).take(count);
        all.filter_map(|end| tree::resolve(&self.base, end)).find(|path| self.tree.is_folder(path))
    }

    /// Whether there is a manifest in the project's folder or up to two levels below it.
    pub fn has_manifest(&self) -> bool {
        let below = |folder: &String| self.tree.subfolders(folder);
        ancestors(&self.base).any(|folder| self.tree.holds_manifest(folder))
            || below(&self.base).iter().any(|folder| {
                self.tree.holds_manifest(folder)
                    || below(folder).iter().any(|it| self.tree.holds_manifest(it))
            })
    }

    /// A path as the plan's author would write it.
    pub fn shown<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(&self.base).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path)
    }

    /// The file beside an absent path, on disk or among the claims, that it may be a slip for.
    pub fn nearest_path(&self, path: &str) -> Option<String> {
        if self.suggestions.replace(self.suggestions.get() + 1) >= MAX_SUGGESTIONS {
            return None;
        }
        let (folder, name) = (parent(path), tree::file_name(path));
        let claimed = self.claims().iter().flatten().map(PathPattern::as_str);
        let beside = claimed.filter(|claim| parent(claim) == folder).map(tree::file_name);
        let on_disk = self.tree.names(folder);
        let names = beside.chain(on_disk.iter().map(String::as_str)).filter(|it| *it != name);
        let meant = nearest(name, names)?;
        Some(self.shown(&child(folder, meant)).to_owned())
    }
}

/// A plan may shorten a path, as when it counts from one of the packages.
fn may_be(claim: &PathPattern, path: &PathPattern) -> bool {
    let is_shortened =
        path.as_str().strip_suffix(claim.as_str()).is_some_and(|it| it.ends_with('/'));
    let has_long_form = claim.escapes() && claim.as_str().ends_with(path.as_str());
    claim.overlaps(path) || is_shortened || has_long_form
}
