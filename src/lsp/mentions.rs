//! Every place where a plan names a task or a gate: go to definition, and references.

use gen_lsp_types::Location;

use super::places::Places;
use super::workspace::View;
use crate::model::Plan;
use crate::source::{Span, Spanned, json};

/// Tasks and gates may share an id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name<'a> {
    Task(&'a str),
    Gate(&'a str),
}

#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub name: Name<'a>,
    /// It may hold more than the id, as `Task 4` does, and a range is one span for all its tasks.
    pub span: &'a Span,
    pub is_definition: bool,
}

impl<'a> Name<'a> {
    pub fn id(self) -> &'a str {
        let (Self::Task(id) | Self::Gate(id)) = self;
        id
    }
}

impl Mention<'_> {
    /// The id itself. `None` if it is only implied, as in the middle of a range.
    pub fn spelling(&self) -> Option<Span> {
        let (text, id) =
            (self.span.text().to_ascii_lowercase(), self.name.id().to_ascii_lowercase());
        if text == id || text == json::escape(&id) {
            return Some(self.span.clone());
        }
        let id = id.trim_start_matches('0');
        text.rmatch_indices(id).find_map(|(at, _)| {
            let before = text.get(..at)?.trim_end_matches('0');
            let after = text.get(at + id.len()..)?;
            let goes_on =
                after.strip_prefix('.').unwrap_or(after).starts_with(char::is_alphanumeric);
            let lead = before.strip_suffix('.').unwrap_or(before);
            let is_whole = !goes_on && !lead.ends_with(|c: char| c.is_ascii_digit());
            (is_whole && before.len() < at + id.len())
                .then(|| self.span.slice(before.len()..at + id.len()))
        })
    }
}

/// Definitions and references, in an order that a rename does not change.
pub fn all<'a>(plan: &'a Plan) -> Vec<Mention<'a>> {
    let mention = |kind: fn(&'a str) -> Name<'a>, is_definition| {
        move |id: &'a Spanned<String>| Mention { name: kind(id), span: &id.span, is_definition }
    };
    let mut all = Vec::new();
    for task in plan.tasks.iter().chain(&plan.subtasks) {
        all.push(mention(Name::Task, true)(&task.id));
        let blocked = task.blocks.iter().flat_map(|ids| ids.iter());
        all.extend(task.deps.iter().chain(blocked).map(mention(Name::Task, false)));
        all.extend(task.requires_decision.iter().map(mention(Name::Gate, false)));
    }
    let rows = plan.wave_table.iter().flat_map(|table| &table.rows);
    all.extend(rows.flat_map(|row| &row.tasks).map(mention(Name::Task, false)));
    all.extend(plan.gates.iter().map(|gate| &gate.id).map(mention(Name::Gate, true)));
    all
}

/// The mention under the cursor, and its plan. In a range it is the end that the cursor is on.
pub fn at(view: View<'_>, offset: usize) -> Option<(&Plan, Mention<'_>)> {
    let cursor = view.file.span(offset..offset);
    let mentions =
        view.plans().iter().flat_map(|plan| all(plan).into_iter().map(move |each| (plan, each)));
    let here = mentions.filter(|(_, mention)| mention.span.contains(&cursor));
    here.min_by_key(|(_, mention)| !mention.spelling().is_some_and(|id| id.contains(&cursor)))
}

pub fn definitions(view: View, offset: usize) -> Option<Vec<Location>> {
    locations(view, offset, |mention| mention.is_definition)
}

pub fn references(view: View, offset: usize, with_definition: bool) -> Option<Vec<Location>> {
    locations(view, offset, |mention| with_definition || !mention.is_definition)
}

fn locations(
    view: View,
    offset: usize,
    is_wanted: impl Fn(&Mention) -> bool,
) -> Option<Vec<Location>> {
    let (plan, Mention { name, .. }) = at(view, offset)?;
    let mut places = Places::new(view.workspace);
    let found = all(plan).into_iter().filter(|each| each.name == name && is_wanted(each));
    let locations: Vec<Location> = found.filter_map(|each| places.location(each.span)).collect();
    (!locations.is_empty()).then_some(locations)
}
