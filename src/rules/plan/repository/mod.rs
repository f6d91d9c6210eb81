//! Rules that look a plan's commands and paths up in the repository. None of them blocks a run.

mod acceptance_already_met;
mod acceptance_impossible;
mod acceptance_not_found;
mod acceptance_weak;
mod claim_ignored;
mod code_blocks;
mod commands;
mod dependency_missing;
mod index;
mod input_not_found;
pub(super) mod scope;
mod view;
pub(super) mod wording;

use super::Subject;
use crate::source::{Finding, Rule, Severity};
use commands::Examined;
use view::View;

pub static RULES: &[&Rule] = &[
    &acceptance_not_found::RULE,
    &acceptance_impossible::RULE,
    &acceptance_already_met::RULE,
    &input_not_found::RULE,
    &claim_ignored::RULE,
];

pub fn check(subject: &Subject) -> Vec<Finding> {
    let Some(facts) = &subject.repository else { return Vec::new() };
    let view = View::new(subject, facts);
    let mentioned = commands::mentioned(subject);
    let commands = Examined::all(&view, &mentioned);
    let inputs = input_not_found::absent(&view);

    let mut findings = acceptance_not_found::check(&view, &commands);
    let impossible = acceptance_impossible::check(&view, &commands);
    // A search that is the wrong way round also passes too early, which is the same fault.
    let mut met = acceptance_already_met::check(&view, &commands);
    met.retain(|finding| !impossible.iter().any(|other| finding.span.contains(&other.span)));
    findings.extend(impossible.into_iter().chain(met));
    if !findings.is_empty() && !view.has_manifest() {
        findings.clear();
    }
    findings.extend(acceptance_weak::check(&view, &commands));
    findings.extend(dependency_missing::check(&view, &commands, &inputs));
    findings.extend(input_not_found::check(&view, &inputs));
    findings.extend(claim_ignored::check(&view));
    let advisory = |finding: Finding| Finding { is_advisory: true, ..finding };
    findings.into_iter().map(|finding| advisory(finding.severity(Severity::Warning))).collect()
}
