//! Gathers the facts for skills, documented flags, manifests and journals, and applies their rules.

mod memo;

use std::io::{self, BufRead};
use std::path::Path;
use std::sync::Arc;

use super::{Context, Kind, Report};
use crate::config::Config;
use crate::source::SourceFile;
pub use memo::Memo;

/// What the file at this absolute path is, told by place alone. It is asked of every file of a walk.
pub fn kind_of(_path: &Path, _config: &Config) -> Option<Kind> {
    None
}

/// Checks a skill, manifest or document.
pub fn check(_kind: Kind, _file: &Arc<SourceFile>, _context: Context) -> Report {
    Report::default()
}

pub fn check_journal(_path: &Path, _lines: impl BufRead, _context: Context) -> io::Result<Report> {
    Ok(Report::default())
}

/// Checks what the configuration declares, when the configuration file itself is linted.
pub fn check_declared(_config_file: &Arc<SourceFile>, _context: Context) -> Report {
    Report::default()
}
