//! A path to modify that does not exist and that no task creates.

use super::Subject;
use crate::model::{ClaimKind, Progress};
use crate::source::rule::rule;
use crate::source::text::quoted;
use crate::source::{Finding, PathPattern, Rule};

pub static RULE: Rule = rule!("claim-not-found", Warning, Never);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let is_started = subject.plan.tasks.iter().any(|task| task.progress != Progress::Open);
    let Some(facts) = subject.repository.as_ref().filter(|facts| !facts.has_journal && !is_started)
    else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    let mut accounted: Vec<&PathPattern> = Vec::new();
    let mut in_order: Vec<usize> =
        subject.order.sorted().filter(|_| !facts.absent_paths.is_empty()).collect();
    in_order.sort_by_key(|&task| subject.order.position(task));
    for task in in_order.into_iter().map(|task| &subject.plan.tasks[task]) {
        let (modified, created): (Vec<_>, Vec<_>) =
            task.claims.iter().partition(|claim| claim.kind == ClaimKind::Modify);
        accounted.extend(created.iter().map(|claim| &claim.path.value));
        for path in modified
            .iter()
            .map(|claim| &claim.path)
            .filter(|path| facts.absent_paths.contains(path.fixed_part()))
        {
            if !accounted.iter().any(|earlier| earlier.overlaps(path)) {
                let shown = quoted(&path.to_string());
                let message = format!(
                    "task {} modifies {shown}, which does not exist and is not created earlier",
                    quoted(&task.id)
                );
                let help = "write the path from the repository's root, or list it under `Create`";
                findings.push(
                    Finding::new(&RULE, &path.span, message)
                        .id(&task.id)
                        .help(help)
                        .series("absent"),
                );
                accounted.push(path);
            }
        }
    }
    findings
}
