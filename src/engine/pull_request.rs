//! Land mode `pr`: pushing the branch, and one pull request with the evidence as its body.

use std::fmt::Write;
use std::fs;

use serde::Deserialize;

use super::driver::Driver;
use super::trouble::Trouble;
use super::workshop::Workshop;
use crate::audit::gate::Approval;
use crate::journal::{Event, FailureClass, PullRequestOpened, Run, State, Step, Text};
use crate::model::{ContextKind, Judge};
use crate::preflight::Cleared;
use crate::source::Problem;
use crate::source::text::{clip, count, printable};
use crate::status::manual::{self, Answer};
use crate::store::create_private_folder;
use crate::sys::process::{Command, End};

/// GitHub refuses a body of more than 65,536 characters.
const LONGEST_BODY: usize = 60_000;

impl Driver<'_, '_> {
    pub fn open_pull_request(&mut self, approval: &Approval) -> Result<(), Trouble> {
        let run = self.run();
        if run.bases.last() == Some(approval.head()) {
            self.observer.note("The branch has no commit that the base lacks, so there is no pull request to open.");
            return Ok(());
        }
        let (body, may_exist) =
            (body(self.workshop.cleared, run, approval), run.pull_request_attempts > 0);
        let known = run.pull_request.as_ref().map(|opened| opened.url.to_string());
        let url = self.perform(Step::PullRequest, |workshop| {
            push(workshop, approval)?;
            let existing = match known {
                Some(url) => is_open(workshop, &url)?.then_some(url),
                None if may_exist => find(workshop)?,
                None => None,
            };
            submit(workshop, &body, existing)
        })?;
        self.record(&[Event::PullRequestOpened(PullRequestOpened {
            url: url.into(),
            head: approval.head().clone(),
        })])
    }
}

fn push(workshop: &Workshop<'_>, approval: &Approval) -> Result<(), Trouble> {
    let failed = |detail: String, next| Trouble::new(FailureClass::LandFailed, detail, next);
    let (git, branch) = (&workshop.git, &workshop.layout.branch);
    let remote = git.push_remote(&workshop.cleared.base_branch)?;
    let remote = remote.ok_or_else(|| failed("the repository has no remote".into(), "add one"))?;
    git.push(&remote, branch, approval.head(), &workshop.limits).map_err(|error| {
        let next = "put right what git reports; if the remote has an earlier run's branch, delete it there";
        failed(format!("{branch} could not be pushed to {remote}: {error}"), next)
    })
}

/// The open pull request of an earlier attempt that could not record it.
fn find(workshop: &Workshop<'_>) -> Result<Option<String>, Trouble> {
    #[derive(Deserialize)]
    struct Listed {
        url: String,
    }

    let listed = gh(
        workshop,
        &["pr", "list", "--head", &workshop.layout.branch, "--state", "open", "--json", "url"],
    )?;
    Ok(serde_json::from_str::<Vec<Listed>>(&listed)
        .unwrap_or_default()
        .pop()
        .map(|listed| listed.url))
}

/// Later work needs a pull request of its own once the first is merged or closed.
fn is_open(workshop: &Workshop<'_>, url: &str) -> Result<bool, Trouble> {
    let state = gh(workshop, &["pr", "view", url, "--json", "state", "--jq", ".state"])?;
    Ok(!matches!(state.trim(), "MERGED" | "CLOSED"))
}

fn submit(
    workshop: &Workshop<'_>,
    body: &str,
    existing: Option<String>,
) -> Result<String, Trouble> {
    let folder = workshop.layout.run(&workshop.run_id);
    create_private_folder(&folder)?;
    let file = folder.join("pull-request.md");
    fs::write(&file, body).map_err(|error| Problem::unwritable(&file, error))?;
    let file = file.to_string_lossy();
    if let Some(url) = existing {
        return gh(workshop, &["pr", "edit", &url, "--body-file", &file]).map(|_| url);
    }
    let (cleared, branch) = (workshop.cleared, &workshop.layout.branch);
    let goal = cleared.plan.context.iter().find(|entry| entry.kind == ContextKind::Goal);
    let title = Text::from(
        goal.and_then(|goal| goal.text.trim().lines().next()).unwrap_or(&cleared.plan.slug),
    );
    let title = printable(&clip(&title, 100)).into_owned();
    let base = &cleared.base_branch;
    let said = gh(
        workshop,
        &[
            "pr",
            "create",
            "--base",
            base,
            "--head",
            branch,
            "--title",
            &title,
            "--body-file",
            &file,
        ],
    )?;
    Ok(said.trim().lines().last().unwrap_or_default().to_owned())
}

fn gh(workshop: &Workshop<'_>, arguments: &[&str]) -> Result<String, Trouble> {
    let failed = |detail: String| {
        Trouble::new(
            FailureClass::LandFailed,
            detail,
            "put right what gh reports; `gh auth status` checks its login",
        )
    };
    let finished = Command::new("gh")
        .args(arguments)
        .dir(workshop.git.dir())
        .env("GH_PROMPT_DISABLED", "1")
        .timeout(workshop.limits.timeout)
        .cancel(&workshop.limits.cancel)
        .run()
        .map_err(|error| failed(format!("cannot run gh: {error}")))?;
    match finished.end {
        End::Exited(0) => Ok(finished.stdout.text()),
        End::Cancelled => Err(Trouble::Interrupted),
        end => Err(failed(format!(
            "the branch is pushed, but gh {end}: {}",
            finished.stderr.text().trim_end()
        ))),
    }
}

fn body(cleared: &Cleared, run: &Run, approval: &Approval) -> String {
    let schedule = &cleared.schedule;
    let mut body = format!(
        "Plan {}, run {}: {}, each checked and independently reviewed. The final check passed on {}.\n\nUsage: {}.\n",
        escaped(&cleared.plan.slug),
        run.id,
        count(approval.tasks().len(), "task"),
        approval.head(),
        run.usage
    );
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
