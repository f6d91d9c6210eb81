//! An error that stops a command, as opposed to a finding in a file.

use std::path::Path;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Problem {
    /// One word for the kind of problem, such as `config`.
    pub code: &'static str,
    pub cause: String,
    /// The next step.
    pub help: String,
}

impl Problem {
    pub fn new(code: &'static str, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { code, cause: cause.into(), help: help.into() }
    }

    pub fn unreadable(path: &Path, error: impl std::fmt::Display) -> Self {
        let cause = format!("cannot read {}: {error}", path.display());
        Self::new("io", cause, "check the path and its permissions")
    }

    pub fn unwritable(path: &Path, error: impl std::fmt::Display) -> Self {
        let cause = format!("cannot write {}: {error}", path.display());
        Self::new("io", cause, "check the folder's permissions and free space, then try again")
    }
}
