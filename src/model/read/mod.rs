//! One reader for each format. A reader returns what it could read, along with its findings.

mod document;
mod expectation;
mod locate;
mod markdown;
pub mod native;
mod paths;

use std::path::Path;
use std::sync::Arc;

pub use locate::locate;

use super::Plan;
use crate::source::{Finding, SourceFile, rule};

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
        Self { plan: Plan { unread, ..Plan::new(file, plan.notation) }, findings: vec![reason] }
    }

    /// A binary file is refused; a few bytes in another encoding are one more finding.
    fn if_text(mut self, file: &Arc<SourceFile>) -> Self {
        match file.encoding_fault() {
            Some(fault) if file.text().contains('\0') => return Self::refused(self.plan, fault),
            fault => self.findings.extend(fault),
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

/// Whether a file of this name could be a plan, and so is worth reading.
pub fn is_candidate(path: &Path) -> bool {
    matches!(&*extension(path), "md" | "markdown" | "jsonl")
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Whether the file lies directly in a folder called `plans`.
pub fn is_placed_as_plan(path: &Path) -> bool {
    let path = crate::config::absolute(path);
    path.parent().and_then(Path::file_name).is_some_and(|name| name.eq_ignore_ascii_case("plans"))
}

/// The plans in a file. There are none if it is not a plan, unless `is_forced`.
pub fn read(file: &Arc<SourceFile>, is_forced: bool) -> Vec<Reading> {
    let is_placed = || is_forced || is_placed_as_plan(file.path());
    let is_native = match &*extension(file.path()) {
        "jsonl" => true,
        "md" | "markdown" => false,
        _ if is_forced => file.text().trim_start().starts_with('{'),
        _ => return Vec::new(),
    };
    let is_blank = || file.text().trim().is_empty() || file.text().contains('\0');
    let reading = if is_native {
        (is_placed() || native::recognises(file)).then(|| native::read(file))
    } else if is_forced || is_blank() && is_placed() {
        markdown::read(file, true)
    } else if markdown::might_be_plan(file.text()) {
        markdown::read(file, is_placed()).filter(|reading| !reading.plan.tasks.is_empty())
    } else {
        None
    };
    reading.into_iter().map(|reading| reading.if_text(file).within_limits()).collect()
}
