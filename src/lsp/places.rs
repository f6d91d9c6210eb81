//! Spans and edits, as the client names them.

use std::collections::HashMap;
use std::sync::Arc;

use gen_lsp_types::{Location, Position, Range, TextEdit, Uri, WorkspaceEdit};

use super::document::Lines;
use super::workspace::Workspace;
use crate::source::{Edit, SourceFile, Span, absolute};

/// It finds the lines of each file once, so use one for a whole answer.
pub struct Places<'a> {
    workspace: &'a Workspace,
    known: Vec<Known>,
}

struct Known {
    file: Arc<SourceFile>,
    lines: Lines,
    uri: Option<Uri>,
    /// Columns of the buffer that lie before the file's text.
    lead: u32,
}

impl<'a> Places<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, known: Vec::new() }
    }

    fn known(&mut self, file: &Arc<SourceFile>) -> &Known {
        let found = self.known.iter().rposition(|each| Arc::ptr_eq(&each.file, file));
        let index = found.unwrap_or_else(|| {
            let path = absolute(file.path());
            let open = self.workspace.document(&path);
            self.known.push(Known {
                file: Arc::clone(file),
                lines: Lines::of(file.text()),
                uri: self.workspace.uri(&path),
                lead: open.is_some_and(|document| document.starts_with_mark()).into(),
            });
            self.known.len() - 1
        });
        &self.known[index]
    }

    pub fn offset(&mut self, file: &Arc<SourceFile>, mut position: Position) -> usize {
        let known = self.known(file);
        if position.line == 0 {
            position.character = position.character.saturating_sub(known.lead);
        }
        known.lines.offset(file.text(), position)
    }

    pub fn range(&mut self, span: &Span) -> Range {
        let file = span.file();
        let known = self.known(file);
        // An excerpt of a journal does not start at the first line.
        let lines_above = file.line(0) as u32 - 1;
        let position = |offset| {
            let Position { line, character } = known.lines.position(file.text(), offset);
            let line = line + lines_above;
            Position { line, character: character + if line == 0 { known.lead } else { 0 } }
        };
        Range { start: position(span.range().start), end: position(span.range().end) }
    }

    pub fn location(&mut self, span: &Span) -> Option<Location> {
        Some(Location { uri: self.known(span.file()).uri.clone()?, range: self.range(span) })
    }

    pub fn edit(&mut self, edits: &[Edit]) -> WorkspaceEdit {
        let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
        for edit in edits {
            let Some(Location { uri, range }) = self.location(&edit.span) else { continue };
            let (edits, edit) =
                (changes.entry(uri).or_default(), TextEdit { range, new_text: edit.text.clone() });
            // The fixes of a series may share an edit, which a client would refuse as an overlap.
            if !edits.contains(&edit) {
                edits.push(edit);
            }
        }
        WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }
    }
}
