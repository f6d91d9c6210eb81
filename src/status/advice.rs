//! What a person should do next, with the exact commands.

use serde::Serialize;

use super::manual::{self, Answer};
use super::{Row, RunState, Status};
use crate::journal::{End, FailureClass, Run, RunFailed, State, Text, shell_word};
use crate::model::Schedule;

/// What a raised budget leaves room for: a fix and a review, twice.
const MORE_CALLS: u32 = 4;

#[derive(Debug, Serialize)]
pub struct Advice {
    /// `None` if it is about the run as a whole.
    pub task: Option<String>,
    /// What to do before the command, or what the command does.
    pub why: Text,
    pub command: String,
}

pub(super) fn advise(status: &Status, run: &Run, schedule: &Schedule) -> Vec<Advice> {
    let mut advice = Vec::new();
    let mut for_run =
        |why: &str, command| advice.push(Advice { task: None, why: why.into(), command });
    match (&run.end, status.state) {
        (Some(End::Failed(RunFailed { next: Some(next), .. })), _) => {
            for_run(&format!("{next}, then resume"), run.command(&[]))
        }
        (_, RunState::Interrupted) => {
            for_run("resume; no finished call is repeated", run.command(&[]))
        }
        (Some(End::Parked(park)), _) => {
            for_run(&format!("resume after {:.0}", park.until), run.command(&[]));
            if let Some(row) = status.tasks.iter().find(|row| row.state == State::Parked) {
                for_run(
                    "or, if there is quota again sooner",
                    with_task(run, "--retry", &row.id, None),
                );
            }
        }
        (Some(End::Complete(complete)), _)
            if complete.land_mode.as_deref() == Some("branch") && !run.integrations.is_empty() =>
        {
            for_run(
                "look the branch over, then merge it",
                format!("git merge {}", shell_word(&format!("harness/{}", status.slug))),
            );
        }
        _ => {}
    }
    if let Some(End::Failed(RunFailed { suspects: Some(suspects), .. })) = &run.end {
        let suspect = suspects.first().or(run.integrations.last());
        let row = status.tasks.iter().find(|row| Some(&row.id) == suspect);
        advice.extend(
            row.into_iter()
                .flat_map(|row| ways_on(run, row, "have the fixer mend it on the branch's head")),
        );
    }
    for row in status.tasks.iter().filter(|row| row.state == State::Quarantined) {
        advice.extend(after_quarantine(run, row));
    }
    for criterion in manual::criteria(schedule, run, &run.decisions()) {
        let why = match criterion.answer {
            Answer::Confirmed => continue,
            Answer::Open => format!("confirm by hand: {}", criterion.text),
            Answer::Refused => format!(
                "this was refused; have the task mended with --retry, then confirm: {}",
                criterion.text
            ),
        };
        let command = run.command(&["--decide", &format!("{}=yes", criterion.key)]);
        advice.push(Advice { task: Some(criterion.task.to_owned()), why: why.into(), command });
    }
    advice
}

fn after_quarantine(run: &Run, row: &Row) -> Vec<Advice> {
    let why = match row.failure_class {
        _ if row.route.is_some() => {
            "the fixer could not keep an old test green, so rethink the task in the plan; then"
        }
        Some(FailureClass::NeedsDecision) => "put the answer in the task's contract; then",
        Some(FailureClass::TaskRejected) => "change the task's contract; then",
        Some(FailureClass::AcceptanceAlreadyGreen) => {
            "give the task a command that fails until it is done; then"
        }
        Some(FailureClass::ProtectedPathTouched) => "try again with the protected paths restored",
        Some(FailureClass::BudgetExceeded) => "give it more calls",
        _ => "try again",
    };
    let mut advice = ways_on(run, row, why);
    let command = with_task(run, "--skip", &row.id, None);
    advice.push(Advice {
        task: Some(row.id.clone()),
        why: "or give it up, with what needs it, and land the rest".into(),
        command,
    });
    advice
}

fn ways_on(run: &Run, row: &Row, why: &str) -> Vec<Advice> {
    let is_short = run.budget.is_some_and(|budget| row.dispatches.saturating_add(2) > budget);
    let budget = is_short.then(|| row.dispatches.saturating_add(MORE_CALLS));
    let advice =
        |why: String, command| Advice { task: Some(row.id.clone()), why: why.into(), command };
    let by_hand = row.worktree.as_ref().map(|folder| {
        advice(
            format!("or mend {} by hand; then", folder.display()),
            with_task(run, "--adopt", &row.id, None),
        )
    });
    [advice(why.to_owned(), with_task(run, "--retry", &row.id, budget))]
        .into_iter()
        .chain(by_hand)
        .collect()
}

fn with_task(run: &Run, flag: &str, id: &str, budget: Option<u32>) -> String {
    let joined = format!("{flag}={id}");
    // An id that looks like a flag has to be joined to its own.
    let mut flags = if id.starts_with('-') { vec![joined.as_str()] } else { vec![flag, id] };
    let budget = budget.map(|budget| format!("--budget={budget}"));
    flags.extend(budget.as_deref());
    run.command(&flags)
}
