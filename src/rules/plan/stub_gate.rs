//! A plan that asks for a stub in place of its checks.

use super::Subject;
use crate::source::rule::rule;
use crate::source::{Finding, Rule};

pub static RULE: Rule = rule!("stub-gate", Error, Always);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let report = |span| {
        Finding::new(&RULE, span, "`gate.mode` is `stub`, but there is no mode in which work goes unchecked")
            .help("remove `gate`; to try a plan without agents, use `harness rehearse` or `harness run --dry-run`")
    };
    subject.plan.stub_mode.iter().map(report).collect()
}
