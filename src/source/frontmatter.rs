//! The YAML block at the top of a Markdown file.

use std::sync::Arc;

use super::{SourceFile, Span};

pub struct Frontmatter {
    /// What lies between the two `---` lines.
    pub yaml: Span,
    /// The rest of the file.
    pub body: Span,
}

/// `None` unless the first line that is not blank is `---`, and a later line closes the block.
pub fn split(file: &Arc<SourceFile>) -> Option<Frontmatter> {
    let mut lines = file.text().split_inclusive('\n').skip_while(|line| line.trim().is_empty());
    let opening = file.span_of(lines.next().filter(|line| line.trim_end() == "---")?);
    let closing = file.span_of(lines.find(|line| matches!(line.trim_end(), "---" | "..."))?);
    Some(Frontmatter {
        yaml: file.span(opening.range().end..closing.range().start),
        body: file.span(closing.range().end..file.text().len()),
    })
}
