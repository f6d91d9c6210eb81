//! A claim on a protected path, or outside the repository.

use super::Subject;
use crate::model::{Task, input};
use crate::source::rule::rule;
use crate::source::text::quoted;
use crate::source::{Finding, PathPattern, Rule, Span};

pub static RULE: Rule = rule!("claim-forbidden", ErrorIfNative, Always);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let mut findings = Vec::new();
    for task in subject.open_tasks() {
        let claimed =
            task.claims.iter().filter(|claim| !claim.is_guessed()).map(|claim| &claim.path);
        let is_unclaimed = |artifact: &&PathPattern| {
            !task.claims.iter().any(|claim| claim.path.as_str() == artifact.as_str())
        };
        for path in claimed {
            findings.extend(
                outside(subject, task, "claims", path, &path.span)
                    .or_else(|| protected(subject, task, path, &path.span)),
            );
        }
        let artifacts = task
            .artifacts
            .iter()
            .filter(|artifact| artifact.escapes() && is_unclaimed(&&artifact.value));
        findings.extend(
            artifacts.filter_map(|path| outside(subject, task, "must produce", path, &path.span)),
        );
        findings.extend(
            task.inputs.iter().filter_map(|name| {
                outside(subject, task, "reads", &input::split(name).0, &name.span)
            }),
        );
    }
    findings
}

fn outside(
    subject: &Subject,
    task: &Task,
    verb: &str,
    path: &PathPattern,
    span: &Span,
) -> Option<Finding> {
    path.under(&subject.config.project.folder()).escapes().then(|| {
        let message = format!("task {} {verb} {}, which lies outside the repository", quoted(&task.id), quoted(&path.to_string()));
        let help = "write the path from the repository's root: a task works in a worktree of its own, and only that lands";
        Finding::new(&RULE, span, message).id(&task.id).help(help).series("outside").only_for_runs(true)
    })
}

fn protected(subject: &Subject, task: &Task, path: &PathPattern, span: &Span) -> Option<Finding> {
    let pattern = subject.config.protected_paths.covering(path.as_str());
    let help = match &pattern {
        Some(pattern) => format!(
            "make that change by hand: `protectedPaths` holds {}",
            quoted(&pattern.to_string())
        ),
        None if path.as_str().split('/').next() == Some(".git") => {
            "make that change by hand: no commit can hold it".to_owned()
        }
        None => return None,
    };
    let message = format!(
        "task {} claims {}, which no agent may change",
        quoted(&task.id),
        quoted(&path.to_string())
    );
    // Other tools know nothing of `protectedPaths`, and their agents do edit such files.
    let finding = Finding::new(&RULE, span, message).id(&task.id).help(help);
    Some(finding.only_for_runs(pattern.is_some()))
}
