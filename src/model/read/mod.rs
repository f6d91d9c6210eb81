//! One reader for each format. A reader returns what it could read, along with its findings.

mod locate;
pub mod native;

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

    fn within_limits(self) -> Self {
        let Some(extra) = self.plan.tasks.get(MAX_TASKS) else { return self };
        let finding =
            Finding::new(&rule::LIMIT, &extra.id.span, "the plan has more than 20,000 tasks");
        Self::refused(self.plan, finding.help("split it into several plans"))
    }
}

/// The plans in a file. There are none if it is not a plan, unless `is_forced`.
pub fn read(file: &Arc<SourceFile>, is_forced: bool) -> Vec<Reading> {
    let reading = (is_forced || native::recognises(file)).then(|| native::read(file));
    reading.into_iter().map(Reading::within_limits).collect()
}
