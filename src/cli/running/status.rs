//! `harness status`.

use std::fs;

use crate::cli::shared::PlanArg;
use crate::cli::{Exit, Fatal, output};
use crate::config::{Config, Overrides, Project};
use crate::journal::{History, Journal};
use crate::model::{Plan, Schedule};
use crate::source::{Problem, text};
use crate::status::story::{self, Story};
use crate::status::{Status, html};
use crate::store::{Lock, journal_path};
use crate::sys::git::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// A plan's path, or its slug. Without one, every run of this repository
    #[arg(value_name = "PLAN")]
    plan: Option<String>,
    /// The tag to use, in a Taskmaster file that has several
    #[arg(long, value_name = "TAG", requires = "plan")]
    tag: Option<String>,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Tell one task's story, attempt by attempt
    #[arg(long, value_name = "ID")]
    task: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Human,
    /// One object for each run, on a line of its own
    Json,
    /// One self-contained page
    Html,
}

struct Loaded {
    history: History,
    schedule: Schedule,
    status: Status,
}

pub fn run(args: &Args) -> Result<Exit, Fatal> {
    let runs = match &args.plan {
        Some(plan) => vec![of_plan(plan, args.tag.clone())?],
        None => all(&Project::current())?,
    };
    match (args.format, &args.task) {
        (Format::Html, Some(_)) => {
            Err(Fatal::usage("the page shows every task", "leave out `--task` or `--format html`"))
        }
        (Format::Html, None) => {
            let Loaded { history, schedule, status } = only(runs)?;
            output::print(html::render(&status, &history, &schedule))
        }
        (format, Some(id)) => print_task(only(runs)?, id, format),
        (format, None) => print_runs(&runs, format),
    }?;
    Ok(Exit::Success)
}

fn print_runs(runs: &[Loaded], format: Format) -> Result<(), Fatal> {
    if runs.is_empty() {
        output::note("No plan has been run here. Start one with `harness run PLAN`.");
    }
    runs.iter().try_for_each(|Loaded { status, .. }| match format {
        Format::Json => output::print(text::json_line(status)),
        _ if runs.len() > 1 => output::print(status.headline() + "\n"),
        _ => output::print(status),
    })
}

fn print_task(run: Loaded, id: &str, format: Format) -> Result<(), Fatal> {
    let Loaded { history, schedule, mut status } = run;
    let story = Story::find(&history, &schedule, id)?;
    status.tasks.retain(|row| row.id == story.id);
    status.next.retain(|advice| advice.task.as_deref() == Some(story.id));
    output::print(match format {
        Format::Json => text::json_line(&status),
        _ => story::render(&story, &status.next),
    })
}

fn only(runs: Vec<Loaded>) -> Result<Loaded, Fatal> {
    <[Loaded; 1]>::try_from(runs).map(|[run]| run).map_err(|runs| {
        let slugs = text::list(runs.iter().map(|run| text::quoted(&run.status.slug)), "or");
        match runs.len() {
            0 => Fatal::usage("no plan has been run here", "start one with `harness run PLAN`"),
            _ => Fatal::usage("several plans have been run here", format!("name one: {slugs}")),
        }
    })
}

fn of_plan(name: &str, tag: Option<String>) -> Result<Loaded, Fatal> {
    let project = Project::current();
    let (reading, config) = match PlanArg::named(name.to_owned(), tag).load(&Overrides::default()) {
        Ok(loaded) => loaded,
        // A run outlives its plan.
        Err(_) if !name.contains('/') && journal_path(&project.root, name).exists() => {
            return of_slug(&project, name);
        }
        Err(fatal) => return Err(fatal),
    };
    load(&config.project.clone(), &reading.plan.slug, Some((&reading.plan, config)))
}

fn of_slug(project: &Project, slug: &str) -> Result<Loaded, Fatal> {
    let journal = Journal::read(&journal_path(&project.root, slug)).map_err(refused)?;
    let started = journal.and_then(|journal| journal.run.started);
    let plan = started.map(|started| {
        PlanArg::named(
            project.root.join(started.plan).to_string_lossy().into_owned(),
            Some(slug.into()),
        )
    });
    let loaded = plan
        .and_then(|plan| plan.load(&Overrides::default()).ok())
        .filter(|(reading, _)| reading.plan.slug == slug);
    load(project, slug, loaded.as_ref().map(|(reading, config)| (&reading.plan, config.clone())))
}

fn all(project: &Project) -> Result<Vec<Loaded>, Fatal> {
    let folders = fs::read_dir(project.root.join(".harness/runs")).into_iter().flatten().flatten();
    let mut slugs: Vec<String> =
        folders.filter_map(|folder| folder.file_name().into_string().ok()).collect();
    slugs.retain(|slug| journal_path(&project.root, slug).exists());
    slugs.sort();
    let runs: Vec<Loaded> =
        slugs.iter().map(|slug| of_slug(project, slug)).collect::<Result<_, _>>()?;
    let is_scout =
        |run: &Loaded| run.status.slug.starts_with("scout-") && run.schedule.units.is_empty();
    Ok(runs.into_iter().filter(|run| !is_scout(run)).collect())
}

fn load(project: &Project, slug: &str, plan: Option<(&Plan, Config)>) -> Result<Loaded, Fatal> {
    // The lock comes first: a run that ends in between then shows as ended, not as interrupted.
    let repository = Repository::discover(&project.root).ok().flatten();
    let is_live = repository.is_some_and(|repository| Lock::is_held(&repository.common_dir, slug));
    let history = History::read(&journal_path(&project.root, slug)).map_err(refused)?;
    let history = history.ok_or_else(|| {
        Fatal::usage(
            format!("`{slug}` has not been run here"),
            format!("start it with `harness run {slug}`"),
        )
    })?;
    // Digests cover answers, and some of those were given only to the run.
    let schedule = plan.map_or(Schedule { units: Vec::new() }, |(plan, config)| {
        Schedule::of(plan, &config.with_answers(history.run.decisions()), false)
    });
    let status = Status::new(slug, &history, &schedule, is_live);
    Ok(Loaded { history, schedule, status })
}

fn refused(problem: Problem) -> Fatal {
    Fatal::new(if problem.code == "io" { Exit::Usage } else { Exit::Refused }, problem)
}
