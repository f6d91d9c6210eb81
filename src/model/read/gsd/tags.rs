//! Finds the tags in a GSD plan.
//!
//! The body only looks like XML: it holds raw `&&` and `<`, and fences that never close. So a tag
//! counts where it opens a line or follows another tag, whatever fence seems to be around it.

use std::ops::Range;

use crate::source::Span;
use crate::source::text::range_in;

/// A stretch of a file, and the same in lower case.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    pub text: &'a str,
    lower: &'a str,
}

pub struct Element<'a> {
    /// From its opening tag to its closing one.
    pub whole: &'a str,
    pub opening: &'a str,
    pub content: Region<'a>,
    pub is_closed: bool,
}

/// What a [`Region`] borrows.
pub struct RegionSource<'a> {
    span: &'a Span,
    lower: String,
}

impl<'a> RegionSource<'a> {
    pub fn of(span: &'a Span) -> Self {
        Self { span, lower: span.text().to_ascii_lowercase() }
    }

    pub fn all(&self) -> Region<'_> {
        Region { text: self.span.text(), lower: &self.lower }
    }
}

impl<'a> Region<'a> {
    pub fn slice(self, range: Range<usize>) -> Self {
        let [text, lower] =
            [self.text, self.lower].map(|text| text.get(range.clone()).unwrap_or_default());
        Self { text, lower }
    }

    /// One that is never closed ends where the next of its name opens.
    pub fn elements(self, name: &str) -> Vec<Element<'a>> {
        let (start, closing) = (format!("<{name}"), format!("</{name}>"));
        let is_opening = |&at: &usize| {
            let before = self.lower[..at].trim_end_matches([' ', '\t']);
            (before.is_empty() || before.ends_with(['\n', '>']))
                && self.lower[at + start.len()..].starts_with(['>', ' ', '\t', '\r', '\n'])
        };
        let found = memchr::memmem::find_iter(self.lower.as_bytes(), &start);
        let starts: Vec<usize> = found.filter(is_opening).collect();
        let limits = starts.iter().skip(1).copied().chain([self.text.len()]);
        let element = |(&at, limit): (&usize, usize)| {
            let own = self.slice(at..limit);
            let inside = own.lower.find('>')? + 1;
            let ends = memchr::memmem::find_iter(own.lower.as_bytes(), &closing);
            let end = match own.lower[..inside].ends_with("/>") {
                true => return None,
                false => ends
                    .filter(|&end| end >= inside)
                    .find(|&end| !own.lower[end + closing.len()..].starts_with('`')),
            };
            Some(Element {
                whole: &own.text[..end.map_or(own.text.len(), |end| end + closing.len())],
                opening: &own.text[..inside],
                content: own.slice(inside..end.unwrap_or(own.text.len())),
                is_closed: end.is_some(),
            })
        };
        starts.iter().zip(limits).filter_map(element).collect()
    }

    /// The closed elements with any of these names.
    pub fn closed(self, names: &[&str]) -> Vec<Element<'a>> {
        let all = names.iter().flat_map(|name| self.elements(name));
        all.filter(|element| element.is_closed).collect()
    }

    /// The text of the first of these that has any.
    pub fn text_of(self, names: &[&str]) -> Option<&'a str> {
        let mut texts = names
            .iter()
            .flat_map(|name| self.closed(&[name]))
            .map(|element| element.content.text.trim());
        texts.find(|text| !text.is_empty())
    }

    /// The stretches between some of its elements.
    pub fn without(self, elements: &[Element]) -> Vec<&'a str> {
        let mut holes: Vec<_> =
            elements.iter().map(|each| range_in(self.text, each.whole)).collect();
        holes.sort_by_key(|hole| hole.start);
        let starts = std::iter::once(0).chain(holes.iter().map(|hole| hole.end));
        let ends = holes.iter().map(|hole| hole.start).chain([self.text.len()]);
        starts.zip(ends).filter_map(|(start, end)| self.text.get(start..end)).collect()
    }
}

impl<'a> Element<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        let at = self.opening.to_ascii_lowercase().find(&format!(" {name}="))?;
        let value = &self.opening[at + name.len() + 2..];
        match value.strip_prefix(['"', '\'']) {
            Some(quoted) => quoted.split(['"', '\'']).next(),
            None => value.split([' ', '>']).next(),
        }
    }
}
