//! Turns the `PLAN` of a command line, a path or a slug, into a plan.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Reading, read};
use crate::config::Project;
use crate::model::slug;
use crate::source::text::{list, nearest, quoted};
use crate::source::{Problem, SourceFile};

const FOLDERS: [&str; 3] = ["plans", "docs/plans", "docs/superpowers/plans"];

/// Every plan that the name stands for. Only a file with several plans gives more than one.
pub fn locate(name: &str, project: &Project) -> Result<Vec<Reading>, Problem> {
    let places = [PathBuf::from(name), project.path(name)];
    match places.iter().find(|path| path.is_file()) {
        Some(path) => open(path, true),
        None => by_slug(name, project),
    }
}

fn open(path: &Path, is_forced: bool) -> Result<Vec<Reading>, Problem> {
    let file = SourceFile::load(path).map_err(|error| Problem::unreadable(path, error))?;
    Ok(read(&file, is_forced))
}

fn by_slug(name: &str, project: &Project) -> Result<Vec<Reading>, Problem> {
    let entries = FOLDERS.iter().flat_map(|folder| fs::read_dir(project.path(folder))).flatten();
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let mut plans: Vec<Reading> =
        paths.iter().flat_map(|path| open(path, false)).flatten().collect();
    let slugs: Vec<String> = plans.iter().map(|reading| reading.plan.slug.clone()).collect();
    plans.retain(|reading| answers_to(reading, name));
    let found: Vec<PathBuf> = plans.iter().map(|reading| reading.plan.path.clone()).collect();
    plans.retain(|Reading { plan, .. }| {
        let twin = plan.path.with_extension("jsonl");
        plan.path == twin || !found.contains(&twin)
    });
    match plans.len() {
        0 => Err(not_found(name, &slugs)),
        1 => Ok(plans),
        _ => {
            let paths = list(plans.iter().map(|reading| reading.plan.path.display()), "and");
            let cause = format!("{} could mean {paths}", quoted(name));
            Err(Problem::new("plan", cause, "give the path of the one you mean"))
        }
    }
}

fn answers_to(reading: &Reading, name: &str) -> bool {
    let stem = reading.plan.path.file_stem().unwrap_or_default().to_string_lossy();
    let wanted = slug(name);
    let names = [&reading.plan.slug, &*stem, without_date(&stem)];
    !name.contains('/') && names.iter().any(|own| slug(own) == wanted)
}

/// `2026-01-31-name` and `20260131-name` give `name`.
fn without_date(stem: &str) -> &str {
    let fits = |shape: &str| {
        let (date, rest) = stem.split_at_checked(shape.len())?;
        let same = |(own, wanted): (u8, u8)| {
            if wanted == b'0' { own.is_ascii_digit() } else { b"-_ ".contains(&own) }
        };
        date.bytes().zip(shape.bytes()).all(same).then_some(rest)
    };
    fits("0000-00-00-").or_else(|| fits("00000000-")).unwrap_or(stem)
}

fn not_found(name: &str, slugs: &[String]) -> Problem {
    let cause = format!(
        "no plan {}: it is neither a file nor a slug in {}",
        quoted(name),
        list(FOLDERS, "or")
    );
    let help = match nearest(name, slugs.iter().map(|slug| without_date(slug))) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if slugs.is_empty() => "give the plan's path".to_owned(),
        None => {
            format!("give a path, or one of {}", list(slugs.iter().map(|slug| quoted(slug)), "or"))
        }
    };
    Problem::new("plan", cause, help)
}
