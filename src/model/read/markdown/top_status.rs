//! What the top of a document says of the state of the whole plan.

use crate::model::Progress;
use crate::model::read::expectation::words;
use crate::model::read::label::{Label, split_state};
use crate::model::read::status::{in_line, progress};
use crate::source::text::is_listed;
use crate::source::{Span, frontmatter};

/// The status with which a document closes itself: in its frontmatter, or in a line above its first task.
pub fn of_document(first_task: &Span) -> Option<Progress> {
    const TOP_LINES: usize = 30;
    let file = first_task.file();
    let front = frontmatter::split(file);
    let start = front.as_ref().map_or(0, |front| front.body.range().start);
    let keys = front.as_ref().map_or("", |front| front.yaml.text()).lines();
    let above = file.text().get(start..first_task.range().start).unwrap_or_default();
    let mut top: Vec<&str> =
        above.lines().filter(|line| !line.trim().is_empty()).take(TOP_LINES).collect();
    // A status under "## Phase 1" is that of the phase.
    let opens_a_part = |line: &&str| {
        line.starts_with("##") && Label::at(line).is_some_and(|label| label.keyword.is_some())
    };
    top.truncate(top.iter().skip(1).position(opens_a_part).map_or(top.len(), |at| at + 1));
    let fields =
        top.iter().flat_map(|line| line.split(['·', '•']).flat_map(|part| part.split(" | **")));
    let is_heading = |line: &str| {
        line.starts_with('#') && line.trim_matches(['#', ' ']).eq_ignore_ascii_case("status")
    };
    let under_heading = || Some(top.windows(2).find(|pair| is_heading(pair[0]))?[1]);
    let by_banner = || top.iter().take(10).find_map(|line| banner(line));
    let mut lines = keys.filter(|line| !line.starts_with(' ')).chain(fields);
    lines
        .find_map(|line| in_line(line.trim_start_matches('|')))
        // A legend lists every status.
        .filter(|value| !(value.contains(" | ") && value.contains("In Progress")))
        .or_else(under_heading)
        .map(progress)
        .filter(|it| it.is_closed())
        .or_else(by_banner)
        .or_else(|| split_state(top.first()?.strip_prefix("# ")?).1)
}

/// A remark such as "> Superseded by plan 7" or "> Historical note: …".
fn banner(line: &str) -> Option<Progress> {
    let words = words(line.strip_prefix('>')?);
    let first = words.iter().find(|word| {
        !is_listed("note warning important this plan document is was has been now", word)
    })?;
    is_listed("historical superseded archived obsolete deprecated abandoned completed implemented shipped", first).then_some(Progress::Dropped)
}
