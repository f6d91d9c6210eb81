//! Walks folders for the files that may be worth linting.

use std::collections::{HashSet, VecDeque};
use std::ffi::OsString;
use std::fs;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::{DirEntry, WalkBuilder, WalkState};

use super::artifacts::kind_of_pages_in;
use super::finished::Repository;
use super::listing::Listing;
use super::{Kind, Report};
use crate::config::{Config, PathSet, RUNS};
use crate::model::read;
use crate::source::Problem;
use crate::source::absolute;
use crate::sys::fs::{path_from_bytes, slashed, with_slashes};
use crate::toolchain::is_generated_folder;

const CLIENT_FILES: &str =
    ".claude .codex .gemini .cursor .opencode .agents .mcp.json CLAUDE.md AGENTS.md GEMINI.md";

/// The paths that `lint.exclude` names.
#[derive(Clone)]
pub struct Exclusions {
    root: PathBuf,
    paths: PathSet,
}

impl Exclusions {
    pub fn of(config: &Config) -> Self {
        // As in .gitignore, a name with no folder in front matches at any depth.
        let anchored = |pattern: &String| match pattern.trim_end_matches('/').contains('/') {
            true => pattern.clone(),
            false => format!("**/{}", pattern.trim_end_matches('/')),
        };
        Self {
            root: config.project.top.clone(),
            paths: PathSet::from(config.lint.exclude.iter().map(anchored).collect::<Vec<_>>())
                .under(&config.project.folder()),
        }
    }

    pub fn cover(&self, absolute: &Path) -> bool {
        !self.paths.is_empty()
            && absolute.strip_prefix(&self.root).is_ok_and(|path| self.paths.covers(&slashed(path)))
    }
}

pub struct Walk<'a> {
    pub config: &'a Config,
    /// Asked of each file, by its absolute path.
    pub is_wanted: &'a (dyn Fn(&Path) -> bool + Sync),
    pub takes_dangling_links: bool,
    pub report: &'a mut Report,
    pub listing: &'a mut Listing,
}

/// What the walker's filter shares with the walk.
#[derive(Default)]
struct Progress {
    /// Real paths, so that no folder is walked twice through links.
    visited: HashSet<OsString>,
    excluded: usize,
}

impl Walk<'_> {
    /// The wanted files below `folder`, with paths that start as `folder` does.
    pub fn files(&mut self, folder: &Path) -> Vec<PathBuf> {
        // Naming an excluded folder is asking for it after all.
        let exclusions =
            Some(Exclusions::of(self.config)).filter(|all| !all.cover(&absolute(folder)));
        let progress = Arc::new(Mutex::new(Progress::default()));
        let mut found = self.journals(folder);
        // Links wait their turn, so that a file is found under its real path if it has one here.
        let mut pending = VecDeque::from([folder.to_owned()]);
        let mut adopted = HashSet::new();
        while let Some(top) = pending.pop_front() {
            // Its files are a client's only under the link's name, so they are listed once more.
            if adopted_folder(&top).is_some_and(|real| adopted.insert(real)) {
                self.walk(&top, exclusions.clone(), &Arc::default(), &mut found);
                continue;
            }
            let mut links = self.walk(&top, exclusions.clone(), &progress, &mut found);
            links.sort();
            pending.extend(links);
        }
        found.extend(self.ignored_plans(folder, exclusions.as_ref()));
        found.extend(self.committed_though_ignored(folder, exclusions.as_ref()));
        self.report.excluded += progress.lock().unwrap_or_else(PoisonError::into_inner).excluded;
        // The default folder is left out of paths, as nobody typed it.
        let shown = |path: PathBuf| match path.strip_prefix(".") {
            Ok(short) if folder == Path::new(".") => short.to_owned(),
            _ => path,
        };
        found.into_iter().map(shown).map(with_slashes).collect()
    }

    /// Adds the files of one tree, and returns the links to folders in it.
    fn walk(
        &mut self,
        top: &Path,
        exclusions: Option<Exclusions>,
        progress: &Arc<Mutex<Progress>>,
        found: &mut Vec<PathBuf>,
    ) -> Vec<PathBuf> {
        let real = top.canonicalize().unwrap_or_else(|_| top.to_owned());
        if !progress
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .visited
            .insert(real.clone().into())
        {
            self.report
                .unsure
                .push(format!("{}: a link to a folder that was already walked", top.display()));
            return Vec::new();
        }
        let base = absolute(top);
        let filter = entry_filter(top.to_owned(), real, exclusions, Arc::clone(progress));
        let mut builder = WalkBuilder::new(top);
        builder
            .hidden(false)
            .ignore(false)
            .git_global(false)
            .require_git(false)
            .filter_entry(filter);
        let mut links = Vec::new();
        let take = Mutex::new(|entry: Result<DirEntry, ignore::Error>| match entry {
            Err(error) if error.is_io() => {
                self.report.problems.push(Problem::unreadable(top, error))
            }
            Err(error) => self.report.unsure.push(error.to_string()),
            Ok(entry) if entry.depth() == 0 || is_folder(&entry) => {}
            Ok(entry) if entry.path_is_symlink() && entry.path().is_dir() => {
                links.push(entry.into_path())
            }
            Ok(entry) => {
                let whole = rebased(&entry, top, &base);
                let dangles = || entry.path_is_symlink() && !entry.path().exists();
                match (self.is_wanted)(&whole) || self.takes_dangling_links && dangles() {
                    true => found.push(entry.into_path()),
                    false => self.report.skipped += 1,
                }
                self.listing.add(whole);
            }
        });
        // This walker sees from a folder's listing whether it has ignore files, where the plain one
        // asks three times in each. With more threads it would sleep a millisecond at its end.
        builder.threads(1).build_parallel().run(|| {
            Box::new(|entry| {
                take.lock().unwrap_or_else(PoisonError::into_inner)(entry);
                WalkState::Continue
            })
        });
        links
    }

    /// People keep their plans out of git, and still want them checked. Those that git does not
    /// ignore are found a second time.
    fn ignored_plans(&self, folder: &Path, exclusions: Option<&Exclusions>) -> Vec<PathBuf> {
        let (root, base) = (&self.config.project.root, absolute(folder));
        let real_root = root.canonicalize().unwrap_or_else(|_| root.clone());
        let top_of = |home: &str| {
            let whole = root.join(home);
            // A link to another folder of the project is walked under that folder's name.
            let real = whole.canonicalize().ok()?;
            let is_alias = real.starts_with(&real_root) && real != real_root.join(home);
            let below = whole.strip_prefix(&base).ok().map(|rest| folder.join(rest));
            below
                .filter(|_| !is_alias)
                .or_else(|| base.starts_with(&whole).then(|| folder.to_owned()))
        };
        let is_entered = |entry: &walkdir::DirEntry| {
            !is_generated_folder(entry.file_name())
                && exclusions.is_none_or(|all| !all.cover(&absolute(entry.path())))
        };
        let tops = read::homes().into_iter().filter_map(top_of);
        let entries = tops.flat_map(|top| {
            walkdir::WalkDir::new(top).into_iter().filter_entry(is_entered).flatten()
        });
        let files =
            entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
        files.filter(|path| read::is_candidate(path) && (self.is_wanted)(&absolute(path))).collect()
    }

    /// People ignore a client's folder or their notes after committing them, and every clone then still has its files.
    fn committed_though_ignored(
        &mut self,
        folder: &Path,
        exclusions: Option<&Exclusions>,
    ) -> Vec<PathBuf> {
        let (top, base) = (&self.config.project.top, absolute(folder));
        let read =
            |folder: &PathBuf| fs::read_to_string(folder.join(".gitignore")).unwrap_or_default();
        let rules = [top, &self.config.project.root].map(read).concat();
        let of_clients = CLIENT_FILES.split(' ').filter(|name| rules.contains(name));
        let folders = rules.lines().map(|line| line.trim().trim_matches('/'));
        let of_notes = folders.filter(|it| may_hold_plans(it) && top.join(it).is_dir());
        let named: Vec<&str> =
            of_clients.chain(of_notes.filter_map(|it| it.rsplit('/').next())).collect();
        let Some(repository) = (!named.is_empty()).then(|| Repository::open(top)).flatten() else {
            return Vec::new();
        };
        self.listing.sort();
        let committed = repository.files_at_head().into_keys();
        let paths = committed.filter(|path| {
            let mut parts = path.split('/');
            parts.clone().any(|part| named.contains(&part))
                && !parts.any(|part| part == "vendor" || is_generated_folder(part))
        });
        let unseen = paths.map(|path| top.join(path)).filter(|path| {
            !self.listing.has(path)
                && exclusions.is_none_or(|all| !all.cover(path))
                && !path.ancestors().take_while(|it| *it != base).any(holds_worktrees)
                && path.is_file()
        });
        let wanted = unseen.filter(|path| (self.is_wanted)(path));
        wanted.filter_map(|path| Some(folder.join(path.strip_prefix(&base).ok()?))).collect()
    }

    /// Journals are read although git ignores them.
    fn journals(&self, folder: &Path) -> Vec<PathBuf> {
        let (base, exclusions) = (absolute(folder), Exclusions::of(self.config));
        let runs =
            fs::read_dir(self.config.project.root.join(RUNS)).into_iter().flatten().flatten();
        let journals = runs
            .map(|run| run.path().join("journal.jsonl"))
            .filter(|path| path.is_file() && !exclusions.cover(path));
        journals.filter_map(|path| Some(folder.join(path.strip_prefix(&base).ok()?))).collect()
    }
}

fn may_hold_plans(folder: &str) -> bool {
    ["doc", "plan", "spec", "task", "todo"].iter().any(|word| folder.contains(word))
        || read::homes().iter().any(|home| home.split('/').next() == Some(folder))
}

/// Where a link such as `.claude/commands` leads, if that is no client's folder by its own name.
fn adopted_folder(link: &Path) -> Option<PathBuf> {
    let is_a_clients =
        |folder: &Path| matches!(kind_of_pages_in(folder), Some(Kind::Subagent | Kind::Command));
    let is_adopting = link.is_symlink() && is_a_clients(&absolute(link));
    is_adopting.then(|| link.canonicalize().ok())?.filter(|real| !is_a_clients(real))
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// Agents keep further checkouts of the project there, whose findings would all be repeats.
fn holds_worktrees(folder: &Path) -> bool {
    folder.as_os_str().as_encoded_bytes().ends_with(b"worktrees")
        && (folder.ends_with(".worktrees") || folder.ends_with(".claude/worktrees"))
}

fn rebased(entry: &DirEntry, top: &Path, onto: &Path) -> PathBuf {
    // The walker joins names to `top` as it is spelled, so no path need be parsed.
    let below = entry
        .path()
        .as_os_str()
        .as_encoded_bytes()
        .get(top.as_os_str().len()..)
        .unwrap_or_default();
    let below = below.strip_prefix(MAIN_SEPARATOR_STR.as_bytes()).unwrap_or(below);
    with_slashes(onto.join(path_from_bytes(below)))
}

fn entry_filter(
    top: PathBuf,
    real: PathBuf,
    exclusions: Option<Exclusions>,
    progress: Arc<Mutex<Progress>>,
) -> impl Fn(&DirEntry) -> bool {
    let base = absolute(&top);
    let exclusions = exclusions.filter(|all| !all.paths.is_empty());
    move |entry| {
        let progress = || progress.lock().unwrap_or_else(PoisonError::into_inner);
        if exclusions.as_ref().is_some_and(|all| all.cover(&rebased(entry, &top, &base))) {
            progress().excluded += 1;
            return false;
        }
        !is_folder(entry)
            || entry.file_name() != ".git"
                && !holds_worktrees(entry.path())
                && progress().visited.insert(rebased(entry, &top, &real).into())
    }
}
