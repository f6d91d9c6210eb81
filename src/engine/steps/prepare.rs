//! Step 1: a worktree for the task, and a note of which of its commands are red before the work.

use std::fs;

use super::{Job, Report, rework};
use crate::checks;
use crate::engine::trial::{Red, Trial};
use crate::engine::trouble::Trouble;
use crate::journal::{Author, Event, FailureClass, TaskPrepared, Text};
use crate::source::Problem;
use crate::store::new_run_id;
use crate::sys::git::{Git, Oid};

pub fn prepare(job: &Job<'_>) -> Result<Report, Trouble> {
    let worktree = match job.work.worktree {
        Some(_) => job.worktree(),
        None => create(job)?,
    };
    let rebased = if job.work.should_catch_up { rework::catch_up(job, &worktree)? } else { None };
    let start = rebased.as_ref().map_or(&job.start, |rebased| &rebased.start).clone();
    if job.work.worktree.is_some() || rebased.is_some() {
        rework::refresh(job, &worktree)?;
    }
    let red = red_commands(job, &start)?;
    let is_untouched = job.task.dispatches == 0 && job.work.author != Author::Person;
    let is_refused = job.workshop.cleared.config.require_red && is_untouched && red.is_empty();

    let mut events: Vec<Event> = rebased.into_iter().map(Event::TaskRebased).collect();
    events.push(Event::TaskPrepared(TaskPrepared {
        task: job.id(),
        worktree: worktree.dir().to_owned(),
        start,
        red,
    }));
    if is_refused {
        let detail =
            "every command passes before any work, so none could show that the task was done";
        events.push(
            Red::new(FailureClass::AcceptanceAlreadyGreen, detail).into_event(&job.unit.id, None),
        );
    }
    Ok(events.into())
}

/// A worktree that was lost is made again, with the latest work that git has.
fn create(job: &Job<'_>) -> Result<Git, Trouble> {
    let workshop = job.workshop;
    let folder = workshop.worktree(&job.unit.id);
    if job.work.start.is_some() && folder.exists() && !Git::at(&folder).is_linked_worktree() {
        // Git no longer knows it, but there may be work in it.
        let aside = folder.with_extension(format!("lost-{}", new_run_id()));
        fs::rename(&folder, &aside).map_err(|error| Problem::unwritable(&aside, error))?;
    }
    let worktree = workshop.new_worktree(&folder, &job.start)?;
    checks::note_unsettled(&folder)?;
    workshop.recipe(!job.is_bootstrapping()).prepare(&folder, &workshop.runner)?;
    if let Some(latest) = &job.work.latest {
        worktree.reset_files(latest)?;
    }
    Ok(worktree)
}

fn red_commands(job: &Job<'_>, start: &Oid) -> Result<Vec<Text>, Trouble> {
    let baseline = job.baseline();
    let mut trial =
        Trial::on(job.workshop, Some(&job.unit.id), &baseline, start, !job.is_bootstrapping())?;
    let mut red = Vec::new();
    for command in job.unit.commands() {
        red.extend(trial.command(command)?.map(|_| Text::from(command)));
    }
    Ok(red)
}
