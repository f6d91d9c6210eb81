//! Tells what kind a file is, and checks it as that kind.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use super::{Context, Kind, Report, artifacts, plan, policy, preset, settings};
use crate::config::preset_file::PresetFile;
use crate::config::{CONFIG_FILE, Config};
use crate::model::read;
use crate::rules;
use crate::source::{Allow, Finding, LoadError, Problem, SourceFile, absolute, rule};

/// What a file may be, by its absolute path. A plan is then told by its content.
pub fn kind_of(path: &Path, config: &Config) -> Option<Kind> {
    let is_json = path.extension().is_some_and(|extension| extension == "json");
    let is_in =
        |folder: &Path| is_json && path.parent().is_some_and(|parent| parent.ends_with(folder));
    if is_json && (path.ends_with(CONFIG_FILE) || path == config.project.home.join("config.json")) {
        Some(Kind::Config)
    } else if is_json
        && (is_in(".harness/presets".as_ref()) || is_in(&config.project.home.join("presets")))
    {
        Some(Kind::Preset)
    } else {
        artifacts::kind_of(path, config).or_else(|| read::is_candidate(path).then_some(Kind::Plan))
    }
}

/// How a file came to be linted, which decides how much is expected of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Selection {
    Walked,
    Named,
    Forced(Kind),
}

/// The findings are not yet merged or sorted; see [`policy::present`].
pub fn check(path: &Path, selection: Selection, context: Context) -> Report {
    let kind = match selection {
        Selection::Forced(kind) => Some(kind),
        Selection::Named => kind_of(&absolute(path), context.config)
            .or_else(|| read::is_candidate_if_named(path).then_some(Kind::Plan)),
        Selection::Walked => kind_of(&absolute(path), context.config),
    };
    let is_expected = || {
        kind != Some(Kind::Plan)
            || matches!(selection, Selection::Forced(_))
            || read::is_placed_as_plan(path)
    };
    let result = match kind {
        None => Ok(Report::default()),
        Some(Kind::Journal) => journal(path, context),
        Some(kind) => context.files.load(path).map(|file| loaded(kind, &file, selection, context)),
    };
    let mut report = result.unwrap_or_else(|error| match error {
        LoadError::TooLarge if is_expected() => {
            Report::of(kind.unwrap_or(Kind::Plan), vec![too_large(path, &error)])
        }
        LoadError::Io(_) if is_expected() || selection == Selection::Named => {
            Report { problems: vec![Problem::unreadable(path, error)], ..Report::default() }
        }
        _ => Report { unsure: vec![format!("{}: {error}", path.display())], ..Report::default() },
    });
    if report.checked.is_empty() && report.problems.is_empty() {
        report.skipped += 1;
    }
    report
}

fn too_large(path: &Path, error: &LoadError) -> Finding {
    Finding::new(&rule::LIMIT, &SourceFile::new(path, "").head(), error.to_string())
        .help("split it into smaller files")
}

fn journal(path: &Path, context: Context) -> Result<Report, LoadError> {
    let report = match context.files.unsaved(path) {
        Some(file) => artifacts::check_journal(path, file.text().as_bytes(), context)?,
        None if path.metadata()?.is_file() => artifacts::check_journal(
            path,
            BufReader::with_capacity(64 << 10, File::open(path)?),
            context,
        )?,
        None => Report::default(),
    };
    Ok(settled(report, &[], context))
}

fn loaded(kind: Kind, file: &Arc<SourceFile>, selection: Selection, context: Context) -> Report {
    let mut report = match kind {
        Kind::Plan => {
            return plan::check_file(file, matches!(selection, Selection::Forced(_)), context);
        }
        Kind::Config => settings::check(file, context),
        Kind::Preset => {
            Report::of(kind, preset::findings(&PresetFile::read(file, &context.config.project)))
        }
        _ => match file.encoding_fault() {
            Some(fault) if file.text().contains('\0') => Report::of(kind, vec![fault]),
            fault => {
                let mut report = artifacts::check(kind, file, context);
                report.findings.extend(fault.filter(|_| !report.checked.is_empty()));
                report
            }
        },
    };
    let mut allows = Vec::new();
    if !report.checked.is_empty() {
        report.findings.extend(rules::secret::check(file));
        allows = Allow::in_comments(file);
    }
    let mut report = settled(report, &allows, context);
    // A page that documents a tool may be a plan as well.
    if kind == Kind::Document && read::is_candidate(file.path()) {
        report.absorb(plan::check_file(file, false, context));
    }
    report
}

fn settled(report: Report, allows: &[Allow], context: Context) -> Report {
    Report { findings: policy::for_lint(report.findings, allows, context.config), ..report }
}
