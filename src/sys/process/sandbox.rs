//! Denying a command writes to some folders, with Landlock.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io, thread};

use landlock::{ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError};

/// The first version that covers truncation. Older kernels enforce what they can, or nothing.
const VERSION: ABI = ABI::V3;

/// Landlock can only allow, so everything beside the way to a denied folder is allowed instead.
/// One thing is lost by that: a folder above a denied one takes no new entries.
#[derive(Clone, Debug, Default)]
pub struct ReadOnly {
    pub deny: Vec<PathBuf>,
    /// Writable even if they lie in a denied folder.
    pub allow: Vec<PathBuf>,
}

impl ReadOnly {
    /// Landlock binds a thread and its children for good, so `spawn` gets a thread to itself.
    pub(super) fn confine<T: Send>(
        &self,
        spawn: impl FnOnce() -> io::Result<T> + Send,
    ) -> io::Result<T> {
        thread::scope(|scope| {
            let confined = thread::Builder::new().spawn_scoped(scope, || {
                self.restrict_this_thread().map_err(io::Error::other)?;
                spawn()
            })?;
            confined.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    fn restrict_this_thread(&self) -> Result<(), RulesetError> {
        let writes = AccessFs::from_write(VERSION);
        let mut rules = Ruleset::default().handle_access(writes)?.create()?;
        for rule in landlock::path_beneath_rules(self.writable(), writes) {
            // The kernel takes no rule for some special files, which then stay unwritable.
            let _ = rule.map(|rule| (&mut rules).add_rule(rule));
        }
        rules.restrict_self().map(drop)
    }

    fn writable(&self) -> Vec<PathBuf> {
        let denied: Vec<PathBuf> = self.deny.iter().flat_map(fs::canonicalize).collect();
        let is_denied = |path: &Path| denied.iter().any(|folder| path.starts_with(folder));
        let above: BTreeSet<&Path> = denied.iter().flat_map(|folder| folder.ancestors()).collect();
        let beside = above.iter().filter(|folder| !is_denied(folder)).flat_map(fs::read_dir);
        beside
            .flatten()
            .flatten()
            // A rule for a link would be a rule for its target, which may be denied.
            .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
            .map(|entry| entry.path())
            .filter(|path| !above.contains(path.as_path()))
            .chain(self.allow.iter().cloned())
            .collect()
    }
}
