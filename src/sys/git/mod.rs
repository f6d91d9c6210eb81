//! Everything that speaks to git.

mod command;
mod commit;
mod files;
mod history;
mod inventory;
mod refs;
mod repository;
mod trees;
mod worktree;

pub use crate::source::Oid;
pub use command::{Git, GitError, Limits};
pub use commit::{CommitOutcome, Committer};
pub use files::{FileState, TreeEntry};
pub use history::{Commit, Merge};
pub use repository::{Repository, SharedState};
pub use trees::{Change, ChangeKind};
