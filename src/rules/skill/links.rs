//! `skill-link`: a link to a bundled file that is not there.

use percent_encoding::percent_decode_str;

use super::LINK;
use crate::rules::manifest::Presence;
use crate::source::text::quoted;
use crate::source::{Finding, PathPattern, Span};

/// What clients replace with the skill's folder.
const SKILL_FOLDER: [&str; 3] = ["${CLAUDE_SKILL_DIR}/", "$CLAUDE_SKILL_DIR/", "{baseDir}/"];

/// A link into the skill's own folder.
pub struct Link {
    /// From the skill's folder.
    pub path: String,
    span: Span,
}

impl Link {
    /// `None` for a URL, a placeholder, or a path that leaves the folder.
    pub fn new(destination: &str, span: &Span) -> Option<Self> {
        let own = SKILL_FOLDER.iter().find_map(|folder| destination.strip_prefix(folder));
        let written = own.unwrap_or(destination).split(['#', '?']).next()?;
        let is_placeholder = written.contains([':', '$', '{', '<', '[', '*', '@', '…'])
            || written.contains("...")
            || written.contains("path/to");
        let pattern = PathPattern::new(&percent_decode_str(written).decode_utf8_lossy());
        let path = pattern.as_str();
        // `[title](url)` shows a format; a file has an extension or a folder.
        let is_file = !path.is_empty() && written.contains(['.', '/']);
        let is_host = path.starts_with("www.")
            || [".com", ".org", ".io", ".dev"]
                .iter()
                .any(|end| path.split('/').next().is_some_and(|first| first.ends_with(end)));
        (is_file && !is_placeholder && !is_host && !pattern.escapes())
            .then(|| Self { path: path.into(), span: span.narrow(destination) })
    }
}

pub fn broken_link(link: &Link, presence: &Presence) -> Option<Finding> {
    let path = quoted(&link.path);
    let (message, help) = match presence {
        Presence::Found | Presence::Unknown => return None,
        Presence::Absent { similar } => (
            format!(
                "{path} is not in the skill's folder; in every client, an agent that follows the link finds nothing"
            ),
            similar.as_ref().map_or_else(
                || "add the file, or remove the link".into(),
                |near| format!("did you mean {}?", quoted(near)),
            ),
        ),
        Presence::OtherCase(actual) => (
            format!(
                "{path} is spelt {} on disk; in every client, the link breaks where letter case counts, as on Linux",
                quoted(actual)
            ),
            format!("link to {}", quoted(actual)),
        ),
    };
    Some(Finding::new(&LINK, &link.span, message).help(help))
}
