//! Reads a checkout's latest commits from git's files, since linting starts no process.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gix_hash::{Kind, ObjectId};
use gix_object::FindExt;
use gix_ref::file::{ReferenceExt, Store};

/// Folders that lie deeper are not compared, so a damaged tree that holds itself has an end.
const MAX_DEPTH: usize = 32;
const MAX_FILES: usize = 200_000;

/// Each file's path from the top of the checkout, with the id of its content.
pub type FileIds = HashMap<String, ObjectId>;

pub struct Commit {
    /// In seconds.
    pub time: i64,
    pub is_merge: bool,
    /// What its subject has in parentheses, as in `feat(02-01): add the queue`.
    pub scope: Option<String>,
    /// What it adds or changes. It is empty where the parent is not known.
    pub changed: FileIds,
}

pub struct Repository {
    objects: gix_odb::Handle,
    head: ObjectId,
}

/// One entry of a tree.
#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Folder(ObjectId),
    File(ObjectId),
}

impl Repository {
    /// `None` if there is no commit yet, or if git keeps its data in a form that is not read here.
    pub fn open(top: &Path) -> Option<Self> {
        let dot_git = top.join(".git");
        let own = gix_discover::path::from_gitdir_file(&dot_git).unwrap_or(dot_git);
        let shared = gix_discover::path::from_plain_file(&own.join("commondir"));
        let shared: PathBuf = own.join(shared.and_then(Result::ok).unwrap_or_default());
        let objects = gix_odb::at(shared.join("objects"), Kind::Sha1).ok()?;
        let references = Store::for_linked_worktree(own, shared, Kind::Sha1);
        let head = references.find("HEAD").ok()?.peel_to_id(&references, &objects).ok()?;
        Some(Self { objects, head })
    }

    pub fn files_at_head(&self) -> FileIds {
        self.changes(self.tree_of(self.head), None).unwrap_or_default()
    }

    /// From the newest back, along first parents, as far as a shallow or partial clone has them.
    pub fn commits(&self) -> impl Iterator<Item = Commit> {
        let mut next = Some(self.head);
        std::iter::from_fn(move || {
            let mut buffer = Vec::new();
            let commit = self.objects.find_commit(&next?, &mut buffer).ok()?;
            next = commit.parents().next();
            let before = next.and_then(|parent| self.tree_of(parent));
            let changed = self.changes(before.map(|_| commit.tree()), before)?;
            let is_merge = commit.parents().count() > 1;
            let scope = scope(&commit.message_summary().to_string());
            Some(Commit { time: commit.time().ok()?.seconds, is_merge, scope, changed })
        })
    }

    fn tree_of(&self, commit: ObjectId) -> Option<ObjectId> {
        Some(self.objects.find_commit(&commit, &mut Vec::new()).ok()?.tree())
    }

    /// `None` if the tree cannot be read. Where there is no tree, there are no entries.
    fn entries(&self, tree: Option<ObjectId>) -> Option<HashMap<String, Entry>> {
        let Some(tree) = tree else { return Some(HashMap::new()) };
        let mut buffer = Vec::new();
        let entries = self.objects.find_tree(&tree, &mut buffer).ok()?.entries.into_iter();
        let named = entries.map(|entry| {
            let make = if entry.mode.is_tree() { Entry::Folder } else { Entry::File };
            (entry.filename.to_string(), make(entry.oid.to_owned()))
        });
        Some(named.collect())
    }

    /// The files of the tree `new` that `old` does not have in the same form.
    fn changes(&self, new: Option<ObjectId>, old: Option<ObjectId>) -> Option<FileIds> {
        let (mut files, mut pending) = (FileIds::new(), vec![(String::new(), new, old)]);
        for _ in 0..MAX_FILES {
            let Some((folder, new, old)) = pending.pop() else { break };
            let before = self.entries(old)?;
            for (name, entry) in self.entries(new)? {
                match (entry, before.get(&name).copied()) {
                    (entry, Some(earlier)) if entry == earlier => {}
                    _ if files.len() >= MAX_FILES || folder.matches('/').count() > MAX_DEPTH => {}
                    (Entry::File(id), _) => _ = files.insert(format!("{folder}{name}"), id),
                    (Entry::Folder(id), Some(Entry::Folder(earlier))) => {
                        pending.push((format!("{folder}{name}/"), Some(id), Some(earlier)))
                    }
                    (Entry::Folder(id), _) => {
                        pending.push((format!("{folder}{name}/"), Some(id), None))
                    }
                }
            }
        }
        Some(files)
    }
}

fn scope(subject: &str) -> Option<String> {
    let (kind, _) = subject.split_once("):")?;
    Some(kind.split_once('(')?.1.to_owned())
}

/// Whether git stores these bytes under this id. It may have added the carriage returns itself.
pub fn is_stored_as(bytes: &[u8], id: ObjectId) -> bool {
    let has_id = |bytes: &[u8]| {
        gix_object::compute_hash(id.kind(), gix_object::Kind::Blob, bytes).is_ok_and(|it| it == id)
    };
    has_id(bytes) || has_id(String::from_utf8_lossy(bytes).replace("\r\n", "\n").as_bytes())
}
