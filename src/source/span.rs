//! Places in files.

use std::fmt;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use super::{Position, SourceFile};

/// A range of a file's decoded text. It holds its file, so it can be shown without a lookup.
#[derive(Clone)]
pub struct Span {
    file: Arc<SourceFile>,
    start: u32,
    end: u32,
}

impl Span {
    pub(super) fn new(file: Arc<SourceFile>, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn text(&self) -> &str {
        self.file.text().get(self.range()).unwrap_or_default()
    }

    pub fn line(&self) -> usize {
        self.file.line(self.start as usize)
    }

    pub fn start(&self) -> Position {
        self.file.position(self.start as usize)
    }

    pub fn end(&self) -> Position {
        self.file.position(self.end as usize)
    }

    pub fn contains(&self, other: &Span) -> bool {
        Arc::ptr_eq(&self.file, &other.file) && self.start <= other.start && other.end <= self.end
    }

    /// A part of this span, counted from its start.
    pub fn slice(&self, range: Range<usize>) -> Span {
        let Range { start, end } = self.range();
        self.file.span((start + range.start).min(end)..(start + range.end).min(end))
    }

    /// The first place within this span where `needle` stands, else the whole span.
    pub fn narrow(&self, needle: &str) -> Span {
        match self.text().find(needle) {
            Some(at) if !needle.is_empty() => self.slice(at..at + needle.len()),
            _ => self.clone(),
        }
    }

    /// The empty span just before this one, where a fix can insert text.
    pub fn before(&self) -> Span {
        Self { end: self.start, ..self.clone() }
    }

    /// The empty span just after this one.
    pub fn after(&self) -> Span {
        Self { start: self.end, ..self.clone() }
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.range() == other.range() && self.path() == other.path()
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.start();
        write!(f, "{}:{line}:{column}", self.path().display())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A value and the place where it was written.
#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

impl<T> Spanned<T> {
    pub fn new(value: T, span: Span) -> Self {
        Self { value, span }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Spanned<U> {
        Spanned { value: change(self.value), span: self.span }
    }
}

impl From<Span> for Spanned<String> {
    fn from(span: Span) -> Self {
        Self { value: span.text().to_owned(), span }
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: fmt::Display> fmt::Display for Spanned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl Spanned<String> {
    /// Where a part of the value was written. The source may differ from the value by
    /// indentation, line ends or escapes, so the part is looked for rather than counted to.
    pub fn locate(&self, part: Range<usize>) -> Option<Span> {
        let needle = self.value.get(part.clone()).filter(|needle| !needle.is_empty())?;
        if self.span.text() == self.value {
            return Some(self.span.slice(part));
        }
        let nth = self.value.match_indices(needle).position(|(at, _)| at == part.start)?;
        let find = |written: &str| {
            let (at, _) = self.span.text().match_indices(written).nth(nth)?;
            Some(self.span.slice(at..at + written.len()))
        };
        find(needle)
            .or_else(|| find(&super::json::escape(needle)))
            .or_else(|| find(&html_escape::encode_text(needle)))
    }
}
