//! Where an allow for a finding goes. Each place is tried, so only one that works is offered.

use super::keys::line_at;
use super::rename::with_edits;
use super::workspace::View;
use crate::lint::Report;
use crate::rules::unused_allow;
use crate::source::{Blocks, Edit, Finding, Span, frontmatter, json, rule};

/// The protocol has no way to ask for the real one.
const REASON: &str = "TODO: say why";

/// The action's title, and its edit.
pub fn offer(view: View, finding: &Finding) -> Option<(String, Edit)> {
    let id = finding.rule.id;
    if [&unused_allow::RULE, &rule::SYNTAX, &rule::LIMIT].contains(&finding.rule) {
        return None;
    }
    let candidates = match view.is_json() {
        true => Vec::from_iter(in_record(view, finding)),
        false => in_comment(view, finding),
    };
    let (job, files) = (view.analysis.job.as_ref()?, &view.workspace.files);
    let tally = |report: Report| {
        let own = report.findings.iter().filter(|each| each.rule == finding.rule).count();
        (own, report.findings.len() - own)
    };
    let (own, others) = tally(job.run(files));
    let (scope, edit) = candidates.into_iter().find(|(_, edit)| {
        let after = tally(job.run(&with_edits(files, std::slice::from_ref(edit))));
        after.0 < own && after.1 == others
    })?;
    let still_blocks = finding.is_blocker() && finding.rule.blocks != Blocks::UnlessAllowed;
    let caveat = if still_blocks { " (it still blocks a run)" } else { "" };
    Some((format!("Allow `{id}` in this {scope}, with a reason{caveat}"), edit))
}

/// In the object of the finding's task, else in its line of a native plan.
fn in_record(view: View, finding: &Finding) -> Option<(&'static str, Edit)> {
    let line = || line_at(view, finding.span.range().start);
    let is_native = view.plans().iter().any(|plan| plan.notation.is_native);
    let record =
        json::parse(&task_around(view, finding).cloned().or_else(|| is_native.then(line))?).node?;
    let entry = format!("\"{}\":\"{REASON}\"", finding.rule.id);
    let (object, addition) = match record.get("allow") {
        Some(allows) => (allows, entry),
        None => (&record, format!("\"allow\":{{{entry}}}")),
    };
    let Some(last) = object.entries().last() else {
        return Some(("record", Edit::new(object.span.slice(1..1), addition)));
    };
    // The new key stands as far from the last as that one does from what precedes it.
    let before = view.file.text().get(..last.key.span.range().start)?.trim_end_matches('"');
    let gap = before.strip_prefix(before.trim_end())?;
    Some(("record", Edit::new(last.value.span.after(), format!(",{gap}{addition}"))))
}

/// The innermost, where tasks hold others.
fn task_around<'a>(view: View<'a>, finding: &Finding) -> Option<&'a Span> {
    let tasks = view.plans().iter().flat_map(|plan| plan.tasks.iter().chain(&plan.subtasks));
    let spans = tasks.map(|task| &task.span).filter(|span| span.contains(&finding.span.before()));
    spans.max_by_key(|span| span.range().start)
}

/// Below the first line of the finding's task, else at the end of that line, else atop the file.
fn in_comment(view: View, finding: &Finding) -> Vec<(&'static str, Edit)> {
    let comment = format!("<!-- harness-allow {}: {REASON} -->", finding.rule.id);
    let line_end = view.file.line_end();
    let top = frontmatter::split(view.file).map_or(0, |front| front.body.range().start);
    let task = task_around(view, finding).filter(|span| span.range().start >= top);
    let mut candidates = Vec::new();
    if let Some(line) = task.map(|span| line_at(view, span.range().start)) {
        let below = format!("{line_end}{}{comment}", indent_below(&line));
        candidates.push(("task", Edit::new(line.after(), below)));
        candidates.push(("task", Edit::new(line.after(), format!(" {comment}"))));
    }
    candidates.push(("file", Edit::new(view.file.span(top..top), comment + line_end)));
    candidates
}

/// Below an item, a comment that is not indented would end the list.
fn indent_below(line: &Span) -> String {
    let text = line.text().trim_start();
    let own = line.text().strip_suffix(text).unwrap_or_default();
    if text.starts_with('#') { String::new() } else { format!("{own}  ") }
}
