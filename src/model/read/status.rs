//! The words and lines by which people say how far a piece of work is.

use super::expectation::{has_any, words};
use super::list::list_item;
use crate::model::Progress;
use crate::source::text::{is_listed, strip_prefix_ignoring_case};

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
