//! `harness status`.

use std::fs;

use crate::cli::shared::PlanArg;
use crate::cli::{Exit, Fatal, output};
use crate::config::{Overrides, Project};
use crate::journal::{History, Journal};
use crate::model::Schedule;
use crate::source::Problem;
use crate::status::Status;
use crate::store::{Lock, journal_path};
use crate::sys::git::Repository;

#[derive(clap::Args)]
pub struct Args {
    /// A plan's path, or its slug. Without one, every run of this repository
    #[arg(value_name = "PLAN")]
    plan: Option<String>,
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Human,
    /// One object for each run, on a line of its own
    Json,
}

struct Loaded {
    history: History,
    schedule: Schedule,
    status: Status,
}

pub fn run(args: &Args) -> Result<Exit, Fatal> {
    let runs = match &args.plan {
        Some(plan) => vec![of_plan(plan)?],
        None => all(&Project::current())?,
    };
    if runs.is_empty() {
        output::note("No plan has been run here. Start one with `harness run PLAN`.");
    }
    for Loaded { status, .. } in &runs {
        match args.format {
            Format::Json => {
                output::print(serde_json::to_string(status).unwrap_or_default() + "\n")?
            }
            Format::Human if runs.len() > 1 => output::print(status.headline() + "\n")?,
            Format::Human => output::print(status)?,
        }
    }
    Ok(Exit::Success)
}

fn of_plan(name: &str) -> Result<Loaded, Fatal> {
    let project = Project::current();
    let (reading, config) = match (PlanArg { plan: name.to_owned() }).load(&Overrides::default()) {
        Ok(loaded) => loaded,
        // A run outlives its plan.
        Err(_) if !name.contains('/') && journal_path(&project.root, name).exists() => {
            return of_slug(&project, name);
        }
        Err(fatal) => return Err(fatal),
    };
    load(&config.project, &reading.plan.slug, Schedule::of(&reading.plan, &config, false))
}

fn of_slug(project: &Project, slug: &str) -> Result<Loaded, Fatal> {
    let journal = Journal::read(&journal_path(&project.root, slug)).map_err(refused)?;
    let started = journal.and_then(|journal| journal.run.started);
    let plan = started.map(|started| PlanArg {
        plan: project.root.join(started.plan).to_string_lossy().into_owned(),
    });
    let loaded = plan
        .and_then(|plan| plan.load(&Overrides::default()).ok())
        .filter(|(reading, _)| reading.plan.slug == slug);
    let schedule = loaded.map(|(reading, config)| Schedule::of(&reading.plan, &config, false));
    load(project, slug, schedule.unwrap_or(Schedule { units: Vec::new() }))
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

fn load(project: &Project, slug: &str, schedule: Schedule) -> Result<Loaded, Fatal> {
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
    let status = Status::new(slug, &history, &schedule, is_live);
    Ok(Loaded { history, schedule, status })
}

fn refused(problem: Problem) -> Fatal {
    Fatal::new(if problem.code == "io" { Exit::Usage } else { Exit::Refused }, problem)
}
