//! Findings with their source lines, through codespan-reporting.
//!
//! codespan prints lines as they are, however long and whatever they hold. So it is given an
//! excerpt of each file: only the lines pointed at, clipped, masked and safe for a terminal.

use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::{self, Config, termcolor::Buffer};

use crate::source::text::{clip, printable, printable_lines};
use crate::source::{Finding, Position, Safety, Span, secret};

const MAX_RELATED: usize = 6;
/// In characters: a longer line is shown from a little before the place.
const WIDTH: usize = 140;
const LEAD: usize = 40;
/// Bytes looked at on either side of a place, so that a credential there is seen whole.
const MARGIN: usize = 2048;

struct Mark<'a> {
    span: &'a Span,
    style: LabelStyle,
    message: &'a str,
}

#[derive(Default)]
struct Excerpt {
    name: String,
    text: String,
    /// Each line's place in `text`, and the position in the real file of its first mark.
    lines: Vec<(Range<usize>, Position)>,
}

pub fn render(finding: &Finding, has_colour: bool) -> String {
    let primary = Mark {
        span: &finding.span,
        style: LabelStyle::Primary,
        message: finding.label.as_deref().unwrap_or_default(),
    };
    let related = finding.related.iter().take(MAX_RELATED);
    let mut marks: Vec<Mark> = related
        .map(|each| Mark { span: &each.span, style: LabelStyle::Secondary, message: &each.message })
        .collect();
    marks.push(primary);
    marks.sort_by_key(|mark| {
        (
            mark.span.path() != finding.span.path(),
            mark.span.path(),
            mark.span.line(),
            mark.span.range().start,
        )
    });
    let (mut excerpts, mut labels) = (Vec::new(), Vec::new());
    for of_file in marks.chunk_by(|a, b| a.span.path() == b.span.path()) {
        let mut excerpt = Excerpt {
            name: printable(&of_file[0].span.path().to_string_lossy()).into(),
            ..Excerpt::default()
        };
        for of_line in of_file.chunk_by(|a, b| {
            a.span.line() == b.span.line() && b.span.range().start - a.span.range().start < WIDTH
        }) {
            labels.extend(excerpt.add_line(of_line, excerpts.len()));
        }
        excerpts.push(excerpt);
    }
    let diagnostic = if finding.is_error() { Diagnostic::error() } else { Diagnostic::warning() };
    let diagnostic =
        diagnostic.with_code(finding.rule.id).with_message(printable(&clip(&finding.message, 600)));
    let diagnostic = diagnostic.with_labels(labels).with_notes(notes(finding));
    let mut buffer = if has_colour { Buffer::ansi() } else { Buffer::no_color() };
    match term::emit_to_write_style(
        &mut buffer,
        &Config::default(),
        &Excerpts(excerpts),
        &diagnostic,
    ) {
        Ok(()) => String::from_utf8_lossy(buffer.as_slice()).into_owned(),
        Err(_) => super::concise(finding),
    }
}

fn notes(finding: &Finding) -> Vec<String> {
    let unshown = finding.related.len().saturating_sub(MAX_RELATED);
    let more = (unshown > 0)
        .then(|| format!("note: `--format json` lists the other places, {unshown} more"));
    let help = finding.help.as_ref().map(|help| format!("help: {}", printable(help)));
    let fix = finding.fix.as_ref().map(|fix| match fix.safety {
        Safety::Safe => format!("fix: `--fix` will {}", printable(&fix.title)),
        Safety::Unsafe => format!("fix: `--fix --unsafe-fixes` will {}", printable(&fix.title)),
    });
    [more, help, fix].into_iter().flatten().collect()
}

impl Excerpt {
    fn push(&mut self, line: &str, position: Position) -> usize {
        let start = self.text.len();
        self.text.extend([line, "\n"]);
        self.lines.push((start..self.text.len(), position));
        start
    }

    /// Adds the line of these marks, and returns their labels.
    fn add_line(&mut self, marks: &[Mark], file: usize) -> Vec<Label<usize>> {
        let main = marks.iter().find(|mark| mark.style == LabelStyle::Primary).unwrap_or(&marks[0]);
        let position = main.span.start();
        // codespan shows a break only where it finds two lines or more between labels.
        if self.lines.last().is_some_and(|(_, last)| position.line != last.line + 1) {
            self.push("", position);
            self.push("", position);
        }
        let window = Window::of(marks);
        let start = self.push(&window.shown(), position);
        let label = |mark: &Mark| {
            let Range { start: from, end: to } = mark.span.range();
            Label::new(mark.style, file, start + window.place(from)..start + window.place(to))
                .with_message(printable(&clip(mark.message, 200)))
        };
        marks.iter().map(label).collect()
    }
}

/// The part of a line that is shown.
struct Window {
    text: String,
    /// Where it starts in the file.
    offset: usize,
    before: &'static str,
    after: &'static str,
}

impl Window {
    fn of(marks: &[Mark]) -> Self {
        let (first, last) = (marks[0].span, marks[marks.len() - 1].span);
        let file = first.file();
        let line = file.line_range(first.line()).unwrap_or_default();
        let (from, to) = (
            first.range().start.clamp(line.start, line.end),
            last.range().start.clamp(line.start, line.end),
        );
        let near =
            file.span(from.saturating_sub(MARGIN).max(line.start)..(to + MARGIN).min(line.end));
        let (masked, offset) = (secret::mask(near.text()), near.range().start);
        let (from, to) = (from - offset, to - offset);
        let is_short = near.range() == line && masked.chars().count() <= WIDTH;
        let start = masked[..from]
            .char_indices()
            .rev()
            .nth(LEAD)
            .filter(|_| !is_short)
            .map_or(0, |(at, _)| at);
        let end = masked[to..]
            .char_indices()
            .nth(WIDTH - LEAD)
            .filter(|_| !is_short)
            .map_or(masked.len(), |(at, _)| to + at);
        let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
        Self {
            text: masked[start..end].to_owned(),
            offset: offset + start,
            before: ellipsis(offset + start > line.start),
            after: ellipsis(offset + end < line.end),
        }
    }

    fn shown(&self) -> String {
        format!("{}{}{}", self.before, escaped(&self.text), self.after)
    }

    /// Where an offset of the file lies in what is shown.
    fn place(&self, offset: usize) -> usize {
        let within = self.text.floor_char_boundary(offset.saturating_sub(self.offset));
        self.before.len() + escaped(&self.text[..within]).len()
    }
}

fn escaped(text: &str) -> String {
    printable_lines(text).into_owned()
}

struct Excerpts(Vec<Excerpt>);

impl Excerpts {
    fn line(&self, file: usize, index: usize) -> Result<&(Range<usize>, Position), files::Error> {
        self.0
            .get(file)
            .and_then(|excerpt| excerpt.lines.get(index))
            .ok_or(files::Error::FileMissing)
    }
}

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, file: usize) -> Result<&'a str, files::Error> {
        Ok(&self.0.get(file).ok_or(files::Error::FileMissing)?.name)
    }

    fn source(&'a self, file: usize) -> Result<&'a str, files::Error> {
        Ok(&self.0.get(file).ok_or(files::Error::FileMissing)?.text)
    }

    fn line_index(&'a self, file: usize, offset: usize) -> Result<usize, files::Error> {
        let lines = &self.0.get(file).ok_or(files::Error::FileMissing)?.lines;
        lines.iter().position(|(range, _)| range.contains(&offset)).ok_or(files::Error::FileMissing)
    }

    fn line_range(&'a self, file: usize, index: usize) -> Result<Range<usize>, files::Error> {
        Ok(self.line(file, index)?.0.clone())
    }

    fn line_number(&'a self, file: usize, index: usize) -> Result<usize, files::Error> {
        Ok(self.line(file, index)?.1.line)
    }

    fn column_number(
        &'a self,
        file: usize,
        index: usize,
        _offset: usize,
    ) -> Result<usize, files::Error> {
        Ok(self.line(file, index)?.1.column)
    }
}
