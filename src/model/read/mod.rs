//! One reader for each format. A reader returns what it could read, along with its findings.

mod checklist;
mod document;
mod expectation;
mod gsd;
mod links;
mod locate;
mod markdown;
pub mod native;
mod object;
mod paths;
mod prose;
mod ralph;
mod requirements;
mod siblings;
mod taskmaster;
mod turns;

use std::path::Path;
use std::sync::Arc;

pub use gsd::is_in_phase;
pub use gsd::summary::summary as gsd_summary;
pub use locate::locate;

use super::Plan;
use crate::source::{Files, Finding, SourceFile, rule};
use siblings::{folder_name, name_of};

const MAX_TASKS: usize = 20_000;

pub struct Reading {
    pub plan: Plan,
    pub findings: Vec<Finding>,
}

impl Reading {
    /// Nothing of the file is used, for this one reason.
    fn refused(plan: Plan, reason: Finding) -> Self {
        let file = plan.head.file();
        let unread = vec![file.span_of(file.text())];
        let blank = Plan::new(file, plan.notation);
        Self { plan: Plan { unread, slug: plan.slug, ..blank }, findings: vec![reason] }
    }

    /// A binary file is refused; a few bytes in another encoding are one more finding.
    fn if_text(mut self) -> Self {
        for fault in self.plan.files.iter().filter_map(SourceFile::encoding_fault) {
            if self.plan.files.len() == 1 && fault.span.file().text().contains('\0') {
                return Self::refused(self.plan, fault);
            }
            self.findings.push(fault);
        }
        self
    }

    fn within_limits(self) -> Self {
        let Some(extra) = self.plan.tasks.get(MAX_TASKS) else { return self };
        let finding =
            Finding::new(&rule::LIMIT, &extra.id.span, "the plan has more than 20,000 tasks");
        Self::refused(self.plan, finding.help("split it into several plans"))
    }
}

/// Whether a file of this name could be a plan, and so is worth reading on a walk. A repository
/// holds much JSON, so that is picked by its name or its folder.
pub fn is_candidate(path: &Path) -> bool {
    match &*extension(path) {
        "md" | "markdown" | "jsonl" => true,
        "json" => {
            let name = name_of(path).to_ascii_lowercase();
            ["tasks", "prd", "stories"].iter().any(|word| name.contains(word))
                || ["plans", "tasks", "ralph", ".ralph"].contains(&&*folder_name(path))
        }
        _ => false,
    }
}

/// Whether a file that the user named could be a plan.
pub fn is_candidate_if_named(path: &Path) -> bool {
    is_candidate(path) || extension(path) == "json"
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Whether the file lies directly in a folder called `plans`.
pub fn is_placed_as_plan(path: &Path) -> bool {
    folder_name(path).eq_ignore_ascii_case("plans")
}

/// The plans in a file, or the plan that it is a part of. There are none if it is not a plan,
/// unless `is_forced`. Other files of the plan are read from `files`.
pub fn read(file: &Arc<SourceFile>, is_forced: bool, files: &Files) -> Vec<Reading> {
    let is_placed = || is_forced || is_placed_as_plan(file.path());
    let readings = match &*extension(file.path()) {
        "jsonl" => {
            Vec::from_iter((is_placed() || native::recognises(file)).then(|| native::read(file)))
        }
        "md" | "markdown" => Vec::from_iter(document(file, is_forced, files)),
        "json" => json(file, is_forced),
        _ if is_forced && file.text().trim_start().starts_with('{') => json(file, true),
        _ if is_forced => Vec::from_iter(document(file, true, files)),
        _ => Vec::new(),
    };
    readings.into_iter().map(|reading| reading.if_text().within_limits()).collect()
}

fn json(file: &Arc<SourceFile>, is_forced: bool) -> Vec<Reading> {
    let readings =
        ralph::read(file).map_or_else(|| taskmaster::read(file, is_forced), |one| vec![one]);
    if !readings.is_empty() || !is_forced {
        return readings;
    }
    // A native plan read as one document, or the reverse, would give a finding for every line.
    let is_one_document = extension(file.path()) == "json" && !native::recognises(file);
    if !is_one_document {
        return vec![native::read(file)];
    }
    let fault =
        Finding::new(&rule::SCHEMA, &file.head(), "the file has neither `userStories` nor `tasks`")
            .help(
                "name a Ralph or Taskmaster file; a native plan is JSON Lines, in a `.jsonl` file",
            );
    vec![Reading::refused(Plan::new(file, &native::NOTATION), fault)]
}

fn document(file: &Arc<SourceFile>, is_forced: bool, files: &Files) -> Option<Reading> {
    let is_placed = || is_forced || is_placed_as_plan(file.path());
    let is_list = name_of(file.path()).eq_ignore_ascii_case(checklist::FILE_NAME);
    let list = || checklist::read(file, is_forced, files);
    if let Some(reading) = gsd::read(file, files).or_else(|| is_list.then(list).flatten()) {
        return Some(reading);
    }
    let has_tasks = |reading: &Reading| {
        !reading.plan.tasks.is_empty() || reading.findings.iter().any(|it| it.rule == &rule::LIMIT)
    };
    let is_blank = || file.text().trim().is_empty() || file.text().contains('\0');
    let headed =
        markdown::might_be_plan(file.text()).then(|| markdown::read(file, is_placed(), files));
    headed
        .flatten()
        .filter(has_tasks)
        .or_else(|| (!is_list && is_placed()).then(list).flatten())
        .or_else(|| {
            (is_forced || is_blank() && is_placed()).then(|| markdown::read(file, true, files))?
        })
}
