//! The words and lines by which people say how far a piece of work is.

use super::expectation::{has_any, words};
use super::label::{Label, split_state};
use super::list::list_item;
use crate::model::Progress;
use crate::source::text::{is_listed, strip_prefix_ignoring_case};
use crate::source::{Span, frontmatter};

const DONE: &str = "done complete completed finished implemented shipped merged closed landed released resolved \
    delivered executed completado completada concluído concluido terminé erledigt 完了 完成 已完成 완료";
const DROPPED: &str = "superseded obsolete abandoned cancelled canceled deferred dropped rejected archived \
    deprecated withdrawn skipped wontfix won't tombstone";
const STARTED: &str = "progress doing review started wip active";
/// They may stand before the word that counts, as in "implementation complete".
const FILLERS: &str = "all fully implementation dev code in for ready tasks phases steps";

/// What a status such as "✅ Done (2026-01-31)" or `in_progress` means.
pub fn progress(status: &str) -> Progress {
    let clause = status.split(['(', ';', '—', ',', '#']).next().unwrap_or_default();
    let words = words(clause.trim_matches(['\'', ' ']));
    let first = words.iter().find(|word| !is_listed(FILLERS, word)).map_or("", String::as_str);
    let is_partial =
        has_any(&words, &["partially", "partial", "except", "pending", "remaining", "through"]);
    match first {
        "" if words.is_empty() && status.contains('✅') => Progress::Done,
        _ if is_listed(DONE, first) && !is_partial => Progress::Done,
        _ if is_listed(DROPPED, first) => Progress::Dropped,
        _ if is_listed(STARTED, first) || is_partial && !first.starts_with("pending") => {
            Progress::Started
        }
        _ => Progress::Open,
    }
}

/// Whether the text is a status of work at all.
pub fn is_known(status: &str) -> bool {
    const OPEN: [&str; 8] =
        ["started", "todo", "do", "pending", "planned", "open", "ready", "blocked"];
    progress(status) != Progress::Open || has_any(&words(status), &OPEN)
}

/// The value in a line such as `**Status:** done`.
pub fn in_line(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(['>', ' ']);
    let line = list_item(line).unwrap_or(line).trim_start_matches(['*', '_', '#', ' ']);
    let names = ["status", "plan status", "state", "estado", "状态", "ステータス"];
    let rest = names.iter().find_map(|name| strip_prefix_ignoring_case(line, name))?;
    let value = rest.trim_start_matches(['*', '_', ' ']).strip_prefix([':', '：', '|'])?;
    Some(value.trim_start_matches(['*', '_', ' ']).trim_end())
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_status_that_covers_all_the_work_closes_it() {
        let cases = [
            ("✅ **COMPLETE** (2026-01-31)", Progress::Done),
            ("'implementation-complete'", Progress::Done),
            ("Superseded by plan 7", Progress::Dropped),
            ("Won't do", Progress::Dropped),
            ("in_progress", Progress::Started),
            ("Complete except the docs", Progress::Started),
            ("Phase 1 complete", Progress::Open),
            ("Design complete", Progress::Open),
            ("Not started", Progress::Open),
            ("✅ Approved", Progress::Open),
        ];
        for (status, expected) in cases {
            assert_eq!(progress(status), expected, "{status}");
        }
    }
}
