//! A contract that lies partly outside the task's digest.

use super::Subject;
use crate::model::{Task, input};
use crate::source::rule::rule;
use crate::source::text::{quoted, range_in};
use crate::source::{Finding, PathPattern, Rule};

pub static RULE: Rule = rule!("digest-incomplete", Warning, Never);

/// Words that hand a part of the contract to the document named after them.
const DEFERRALS: [&str; 12] = [
    "read",
    "see",
    "per",
    "follow",
    "following",
    "according",
    "described",
    "specified",
    "defined",
    "detailed",
    "refer",
    "implement",
];

pub fn check(subject: &Subject) -> Vec<Finding> {
    // Only the native format has a place for inputs.
    let deferring =
        subject.open_tasks().filter(|task| subject.plan.notation.is_native && !task.malformed);
    deferring.filter_map(deferral).chain(unreadable_inputs(subject)).collect()
}

fn deferral(task: &Task) -> Option<Finding> {
    let is_document = |word: &str| {
        [".md", ".rst", ".adoc"].iter().any(|end| word.ends_with(end) || word.contains(".md#"))
    };
    if !task.desc.contains(".md") && !task.desc.contains(".rst") && !task.desc.contains(".adoc") {
        return None;
    }
    let words: Vec<&str> = task
        .desc
        .split_whitespace()
        .map(|word| {
            word.trim_matches(|c| "`'\"()[]<>,;:".contains(c)).trim_end_matches(['.', '`', ')'])
        })
        .collect();
    let is_covered = |word: &str| {
        let path: PathPattern = input::split(word).0;
        let is_input =
            |name: &str| format!("/{}", input::split(name).0).ends_with(&format!("/{path}"));
        task.inputs.iter().any(|name| is_input(name))
            || task.claims.iter().any(|claim| claim.path.covers(path.as_str()))
    };
    let defers = |index: usize| {
        let is_deferral =
            |word: &&str| DEFERRALS.iter().any(|each| word.eq_ignore_ascii_case(each));
        let names_contract = |word: &&str| {
            ["contract", "spec", "specification"].iter().any(|each| word.eq_ignore_ascii_case(each))
        };
        let before = &words[index.saturating_sub(4)..index];
        before.iter().any(is_deferral)
            || before.iter().chain(words.iter().skip(index + 1).take(4)).any(names_contract)
    };
    let index = (0..words.len()).find(|&at| {
        is_document(words[at]) && !words[at].contains("://") && defers(at) && !is_covered(words[at])
    })?;
    let document = quoted(words[index]);
    let span =
        task.desc.locate(range_in(&task.desc, words[index])).unwrap_or(task.desc.span.clone());
    let message = format!(
        "task {} defers to {document}, which is not among its `inputs`, so editing it would not reopen the task",
        quoted(&task.id)
    );
    Some(
        Finding::new(&RULE, &span, message)
            .id(&task.id)
            .help(format!("add {document} to `inputs`")),
    )
}

/// An input that an earlier task writes is expected to be absent.
fn unreadable_inputs(subject: &Subject) -> Vec<Finding> {
    let Some(facts) = &subject.repository else { return Vec::new() };
    let claims = || subject.plan.tasks.iter().flat_map(|task| &task.claims);
    let mut findings = Vec::new();
    for task in subject.open_tasks() {
        for name in task.inputs.iter().filter(|name| facts.absent_inputs.contains(name.as_str())) {
            let (path, _) = input::split(name);
            if !path.escapes() && !claims().any(|claim| claim.path.covers(path.as_str())) {
                let message = format!(
                    "the input {} cannot be read, so neither the agent nor the digest gets it",
                    quoted(name)
                );
                let help = "name one file by its path from the repository's root, and a heading that it has";
                findings.push(Finding::new(&RULE, &name.span, message).id(&task.id).help(help));
            }
        }
    }
    findings
}
