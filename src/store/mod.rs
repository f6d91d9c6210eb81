//! The journal's one writer, its lock, and where a run keeps its files.

#[cfg(debug_assertions)]
mod faults;
mod layout;
mod lock;
mod writer;

pub use layout::{Layout, create_private_folder, file_name_for, journal_path};
pub use lock::Lock;
pub use writer::{Store, new_run_id};
