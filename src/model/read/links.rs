//! A bound on the order that a plan implies without writing it out.

use std::cell::Cell;

use crate::source::{Finding, Span, rule};

const MAX_LINKS: usize = 1_000_000;

/// Counts the dependencies that come of ranges such as `T5–T9`, and of one parallel batch that
/// follows another. Both can grow as the square of the text.
#[derive(Default)]
pub struct Links(Cell<usize>);

impl Links {
    /// The tasks, or none once there have been too many.
    pub fn to<'a, T>(&self, tasks: &'a [T]) -> &'a [T] {
        self.0.update(|count| count.saturating_add(tasks.len()));
        if self.0.get() > MAX_LINKS { &[] } else { tasks }
    }

    /// A plan with this finding lacks part of its order, and must be refused.
    pub fn excess(&self, head: &Span) -> Option<Finding> {
        let message = "the plan's ranges and parallel tasks imply more than 1,000,000 dependencies";
        (self.0.get() > MAX_LINKS)
            .then(|| Finding::new(&rule::LIMIT, head, message).help("split it into several plans"))
    }
}
