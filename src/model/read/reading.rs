//! What a reader gives back.

use crate::model::Plan;
use crate::source::{Finding, SourceFile, rule};

pub struct Reading {
    pub plan: Plan,
    pub findings: Vec<Finding>,
}

impl Reading {
    /// Nothing of the file is used, for this one reason.
    pub(super) fn refused(plan: Plan, reason: Finding) -> Self {
        let file = plan.head.file();
        let unread = vec![file.span_of(file.text())];
        let blank = Plan::new(file, plan.notation);
        Self { plan: Plan { unread, slug: plan.slug, ..blank }, findings: vec![reason] }
    }

    /// Nothing in the file was a task, not even a faulty one.
    pub(super) fn is_empty(&self) -> bool {
        self.plan.tasks.is_empty() && self.plan.unread.is_empty()
    }

    /// A binary file is refused; a few bytes in another encoding are one more finding.
    pub(super) fn if_text(mut self) -> Self {
        for fault in self.plan.files.iter().filter_map(SourceFile::encoding_fault) {
            if self.plan.files.len() == 1 && fault.span.file().text().contains('\0') {
                return Self::refused(self.plan, fault);
            }
            self.findings.push(fault);
        }
        self
    }

    pub(super) fn within_limits(self) -> Self {
        let Some(extra) = self.plan.tasks.get(MAX_TASKS) else { return self };
        let finding =
            Finding::new(&rule::LIMIT, &extra.id.span, "the plan has more than 20,000 tasks");
        Self::refused(self.plan, finding.help("split it into several plans"))
    }
}

pub const MAX_TASKS: usize = 20_000;
