//! Tasks that may run together and claim one file.

use std::collections::HashSet;

use super::Subject;
use crate::model::{Claim, Conflict, conflicts};
use crate::source::rule::rule;
use crate::source::text::{list, quoted};
use crate::source::{Finding, Rule, Severity};

pub static RULE: Rule = rule!("file-conflict", Error, IfError);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let tasks = &subject.plan.tasks;
    let stated = conflicts(tasks, &subject.order, |claim| !claim.is_guessed());
    let mut findings: Vec<Finding> =
        stated.iter().filter_map(|conflict| report(subject, conflict)).collect();
    if tasks.iter().flat_map(|task| &task.claims).any(Claim::is_guessed) {
        let reported: HashSet<&str> =
            stated.iter().map(|conflict| conflict.path.as_str()).collect();
        let guessed = conflicts(tasks, &subject.order, |_| true);
        let new = guessed.iter().filter(|conflict| !reported.contains(conflict.path.as_str()));
        findings.extend(new.filter_map(|conflict| report(subject, conflict)));
    }
    findings
}

fn report(subject: &Subject, conflict: &Conflict) -> Option<Finding> {
    let Subject { plan, order, .. } = subject;
    let name = |task: usize| quoted(&plan.tasks[task].id);
    let [(first, _), (second, claim), ..] = conflict.claims[..] else { return None };
    // Two tasks of one id are a single mistake, and it has its own finding.
    if conflict.claims.iter().all(|&(task, _)| plan.tasks[task].id.value == *plan.tasks[first].id) {
        return None;
    }
    let is_guessed = conflict.claims.iter().any(|(_, claim)| claim.is_guessed());
    let message = format!(
        "tasks {} may run together, and {} {} {}",
        list(conflict.claims.iter().map(|&(task, _)| name(task)), "and"),
        if conflict.claims.len() == 2 { "both" } else { "all" },
        if is_guessed { "name" } else { "claim" },
        quoted(&conflict.path.to_string()),
    );
    let label = |task: usize, claim: &Claim| {
        format!(
            "{} {} {}",
            name(task),
            if claim.is_guessed() { "names" } else { "claims" },
            quoted(&claim.path.to_string())
        )
    };
    let mut finding = Finding::new(&RULE, &claim.path.span, message)
        .id(&plan.tasks[second].id)
        .label(label(second, claim));
    for &(task, claim) in conflict.claims.iter().filter(|&&(task, _)| task != second) {
        finding = finding.related(&claim.path.span, label(task, claim));
    }
    let help = match order.has_barriers() {
        true => "move one of them to another wave, or narrow the claims".to_owned(),
        false => format!(
            "add {} to the {} of {}, or narrow the claims",
            name(first),
            plan.notation.deps,
            name(second)
        ),
    };
    Some(match is_guessed {
        true => finding
            .severity(Severity::Warning)
            .series("guessed")
            .help("a run keeps these tasks apart; order them, to say so in the plan"),
        false => finding.help(help),
    })
}
