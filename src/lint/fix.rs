//! Applies fixes in memory, round after round, until none is left.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Job, Report};
use crate::source::edit::EditSet;
use crate::source::{Files, Finding, Safety, SourceFile};

/// A fix can uncover another fault, but no chain of them is nearly this long.
const MAX_ROUNDS: usize = 50;

pub struct Change {
    pub before: Arc<SourceFile>,
    pub after: Arc<SourceFile>,
    pub fixes: usize,
}

/// Lays the fixed text over `files`, and returns the changes and the findings that remain.
/// `up_to` is the least safe kind of fix that is applied.
pub fn converge(
    job: &Job,
    files: &mut Files,
    mut report: Report,
    up_to: Safety,
) -> (Vec<Change>, Report) {
    let mut changes: BTreeMap<PathBuf, Change> = BTreeMap::new();
    for _ in 0..MAX_ROUNDS {
        let round = one_round(&report.findings, up_to);
        if round.is_empty() {
            break;
        }
        let mut fixed = files.clone();
        round.iter().for_each(|change| fixed.insert(Arc::clone(&change.after)));
        let next = job.run(&fixed);
        // A fix that mends nothing would be applied again and again, each time to its own result.
        if has_same_findings(&next, &report) {
            break;
        }
        (*files, report) = (fixed, next);
        for Change { before, after, fixes } in round {
            let total = changes.entry(after.path().to_owned()).or_insert(Change {
                before,
                after: Arc::clone(&after),
                fixes: 0,
            });
            (total.after, total.fixes) = (after, total.fixes + fixes);
        }
    }
    (changes.into_values().collect(), report)
}

/// By line and column, since a fix moves the text that follows it.
fn has_same_findings(a: &Report, b: &Report) -> bool {
    let is_same = |(a, b): (&Finding, &Finding)| {
        (a.rule, a.span.path(), a.span.start(), &a.message)
            == (b.rule, b.span.path(), b.span.start(), &b.message)
    };
    a.findings.len() == b.findings.len() && a.findings.iter().zip(&b.findings).all(is_same)
}

/// A fix that touches an earlier one's text waits for the next round.
fn one_round(findings: &[Finding], up_to: Safety) -> Vec<Change> {
    let mut by_file: BTreeMap<&Path, (EditSet, &Arc<SourceFile>, usize)> = BTreeMap::new();
    for fix in
        findings.iter().filter_map(|finding| finding.fix.as_ref()).filter(|fix| fix.safety <= up_to)
    {
        if fix
            .edits
            .iter()
            .all(|edit| by_file.get(edit.span.path()).is_none_or(|(set, ..)| set.admits(edit)))
        {
            for (index, edit) in fix.edits.iter().enumerate() {
                let (set, _, fixes) = by_file
                    .entry(edit.span.path())
                    .or_insert_with(|| (EditSet::default(), edit.span.file(), 0));
                set.insert(edit);
                *fixes += usize::from(index == 0);
            }
        }
    }
    let change = |(set, before, fixes): (EditSet, &Arc<SourceFile>, usize)| {
        let after = set.apply().filter(|after| after.text() != before.text())?;
        Some(Change { before: Arc::clone(before), after, fixes })
    };
    by_file.into_values().filter_map(change).collect()
}

impl Change {
    /// As `git apply` takes it.
    pub fn diff(&self) -> String {
        let path = self.before.path().display();
        // To git, a byte-order mark is a part of the first line.
        let mark = if self.before.has_byte_order_mark() { "\u{feff}" } else { "" };
        let [before, after] = [&self.before, &self.after].map(|it| format!("{mark}{}", it.text()));
        let diff = similar::TextDiff::from_lines(&before, &after);
        diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string()
    }
}
