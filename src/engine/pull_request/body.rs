//! A pull request's body: the run's evidence in Markdown.

use std::fmt::Write;

use crate::audit::gate::Approval;
use crate::journal::{Run, State, Text};
use crate::model::Judge;
use crate::preflight::Cleared;
use crate::source::text::{clip, count, printable};
use crate::status::manual::{self, Answer};

/// GitHub refuses a body of more than 65,536 characters.
const LONGEST_BODY: usize = 60_000;

/// `warning` is about commits that the run did not make.
pub fn body(cleared: &Cleared, run: &Run, approval: &Approval, warning: Option<&str>) -> String {
    let schedule = &cleared.schedule;
    let mut body = format!(
        "Plan {}, run {}: {}, each checked and independently reviewed. The final check passed on {}.\n\nUsage: {}.\n",
        escaped(&cleared.plan.slug),
        run.id,
        count(approval.tasks().len(), "task"),
        approval.head(),
        run.usage
    );
    if let Some(warning) = warning {
        let _ = write!(body, "\n**{}**\n", escaped(warning));
    }
    let manual =
        manual::criteria(schedule, run, &cleared.config.decisions).into_iter().map(|criterion| {
            let tick = if criterion.answer == Answer::Confirmed { 'x' } else { ' ' };
            format!("- [{tick}] {}: {}\n", escaped(&criterion.key), escaped(criterion.text))
        });
    let left_out = schedule.units.iter().filter(|unit| run.task(&unit.id).state == State::Skipped);
    let left_out =
        left_out.map(|unit| format!("- {}: {}\n", escaped(&unit.id), escaped(&unit.title)));
    for (heading, lines) in
        [("For a person to confirm", manual.collect::<String>()), ("Given up", left_out.collect())]
    {
        if !lines.is_empty() {
            let _ = write!(body, "\n## {heading}\n\n{lines}");
        }
    }
    body += "\n## Evidence\n\n*proved*: red before the work, green after. *held*: green both times. *reviewed*: judged by the reviewer.\n";
    for line in approval.tasks() {
        let Some(unit) = schedule.find(&line.id).map(|index| &schedule.units[index]) else {
            continue;
        };
        let _ = write!(body, "\n### {}: {}\n\n", escaped(&unit.id), escaped(&unit.title));
        if let (Some(commit), Some(reviewer)) = (&line.commit, &line.reviewer) {
            let task = run.task(&unit.id);
            let (calls, usage) = (count(task.dispatches as usize, "agent call"), task.usage);
            let _ = write!(
                body,
                "Commit {commit}, reviewed by {}, after {calls} ({usage}).\n\n",
                escaped(reviewer)
            );
        }
        body += "| Criterion | Command | Evidence |\n|---|---|---|\n";
        for found in &line.criteria {
            let criterion = unit.criteria.iter().find(|criterion| criterion.id == found.id);
            let (text, command) =
                match criterion.map(|criterion| (criterion.text.as_str(), &criterion.judge)) {
                    Some((text, Judge::Command(command))) => {
                        (if text == command { "" } else { text }, code(command))
                    }
                    other => (other.map_or("", |(text, _)| text), String::new()),
                };
            let _ = writeln!(
                body,
                "| {} {} | {command} | {} |",
                escaped(&found.id),
                escaped(text),
                found.evidence
            );
        }
    }
    if body.len() > LONGEST_BODY {
        let end = body[..body.floor_char_boundary(LONGEST_BODY)].rfind('\n').unwrap_or_default();
        body.truncate(end);
        body += "\n\nThe rest does not fit here; `harness audit` lists it.\n";
    }
    body
}

fn one_line(text: &str) -> String {
    let text = Text::from(text);
    printable(&clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), 300)).into_owned()
}

/// Text that stays text: no markup, no HTML, and no mention that would notify someone.
fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' => format!("\\{c}"),
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '@' | '#' => format!("{c}&#8203;"),
        _ => c.to_string(),
    };
    one_line(text).chars().map(escape).collect::<String>().replace("\\[REDACTED\\]", "[REDACTED]")
}

/// A code span for a table's cell.
fn code(text: &str) -> String {
    let text = one_line(text).replace('|', "\\|");
    let ticks = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or_default() + 1);
    format!("{ticks} {text} {ticks}")
}
