//! Manifest coverage: a hand-kept list of files, against the files that exist.

mod declared;
mod entries;
pub mod plugin;

use crate::source::rule::rule;
use crate::source::text::quoted;
use crate::source::{Finding, Rule, Span};
pub use declared::{Coverage, List};

static MISSING: Rule = rule!("manifest-missing", Error, Never);
static UNLISTED: Rule = rule!("manifest-unlisted", Error, Never);

pub static RULES: &[&Rule] = &[&MISSING, &UNLISTED];

/// Whether a path is on disk, judged as a file system would to which letter case matters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Presence {
    Found,
    Absent {
        similar: Option<String>,
    },
    /// The path as it is really spelt.
    OtherCase(String),
    /// A folder on the way could not be read.
    Unknown,
}

impl Presence {
    pub fn is_found(&self) -> bool {
        *self == Self::Found
    }
}

/// The finding for a listed path, if it is not there.
pub fn missing(path: &str, span: &Span, presence: &Presence) -> Option<Finding> {
    let (fault, help) = match presence {
        Presence::Found | Presence::Unknown => return None,
        Presence::Absent { similar: None } => {
            ("does not exist".into(), "restore the file, or remove the entry".into())
        }
        Presence::Absent { similar: Some(near) } => {
            ("does not exist".into(), format!("did you mean {}?", quoted(near)))
        }
        Presence::OtherCase(actual) => {
            (format!("is spelt {} on disk", quoted(actual)), "match the letter case".to_owned())
        }
    };
    Some(Finding::new(&MISSING, span, format!("{} is listed but {fault}", quoted(path))).help(help))
}
