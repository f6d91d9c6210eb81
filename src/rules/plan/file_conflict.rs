//! Tasks that may run together and claim one file.

use std::collections::HashSet;

use super::Subject;
use crate::model::{Claim, Conflict, conflicts};
use crate::source::rule::rule;
use crate::source::text::{holds, is_listed, list, quoted};
use crate::source::{Edit, Finding, Rule, Safety, Severity};

pub static RULE: Rule = rule!("file-conflict", Error, IfError);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let tasks = &subject.plan.tasks;
    let stated = conflicts(tasks, &subject.order, |claim| !claim.is_guessed());
    let reports = |conflict: &Conflict, is_split: bool| {
        if !is_split {
            return Vec::from_iter(report(subject, conflict));
        }
        let parts = by_stage(subject, conflict);
        Vec::from_iter(parts.iter().filter_map(|part| report(subject, part)))
    };
    // Only waves make sure that no task of one stage runs beside a task of another.
    let mut findings: Vec<Finding> =
        stated.iter().flat_map(|it| reports(it, subject.order.has_barriers())).collect();
    if tasks.iter().flat_map(|task| &task.claims).any(Claim::is_guessed) {
        let reported: HashSet<&str> =
            stated.iter().map(|conflict| conflict.path.as_str()).collect();
        let guessed = conflicts(tasks, &subject.order, |_| true);
        let new = guessed.iter().filter(|conflict| !reported.contains(conflict.path.as_str()));
        // Whoever has come some way through the plan has found how to take its marks.
        let is_under_way = tasks.iter().filter(|task| !task.is_open()).nth(2).is_some();
        let found = new.flat_map(|it| reports(it, true));
        findings.extend(found.map(|finding| finding.only_for_runs(is_under_way)));
    }
    match findings.is_empty() || speaks_of_parallel_work(subject) {
        true => findings,
        false => findings.into_iter().map(|finding| finding.only_for_runs(true)).collect(),
    }
}

/// An agent takes one task at a time, whatever their dependencies allow, unless it is told otherwise.
fn speaks_of_parallel_work(Subject { plan, order, .. }: &Subject) -> bool {
    let says_so = |text: &str| ["parallel", "concurrent"].iter().any(|word| holds(text, word));
    order.has_barriers()
        || plan.tasks.iter().any(|task| task.parallel_mark.is_some() || task.wave.is_some())
        || plan.files.iter().any(|file| says_so(&file.text().to_ascii_lowercase()))
}

/// A file may be contested in several runs of parallel tasks that have nothing to do with each other.
fn by_stage<'a>(subject: &Subject, conflict: &Conflict<'a>) -> Vec<Conflict<'a>> {
    let mut claims = conflict.claims.clone();
    claims.sort_by_key(|&(task, _)| subject.order.position(task));
    let stages: Vec<_> = claims.chunk_by(|a, b| subject.order.may_run_together(a.0, b.0)).collect();
    // Two globs that each meet the file need not meet each other.
    let is_one_path = claims.iter().all(|(_, claim)| claim.path.as_str() == conflict.path.as_str());
    let parts = if is_one_path && stages.iter().all(|stage| stage.len() > 1) {
        stages
    } else {
        vec![&conflict.claims[..]]
    };
    parts
        .into_iter()
        .map(|claims| Conflict { path: conflict.path, claims: claims.to_vec() })
        .collect()
}

/// Takes the mark off each task but the first, where the format has one.
fn guessed(finding: Finding, subject: &Subject, conflict: &Conflict) -> Finding {
    let later = conflict.claims.iter().skip(1).map(|&(task, _)| &subject.plan.tasks[task]);
    let marks: Vec<_> = later.filter_map(|task| task.parallel_mark.as_ref()).collect();
    let finding = finding.severity(Severity::Warning).series("guessed");
    let Some(mark) = marks.first().filter(|_| !subject.order.has_barriers()) else {
        let way =
            if subject.order.has_barriers() { "move one to another wave" } else { "order them" };
        return finding
            .help(format!("a run keeps these tasks apart; {way}, to say so in the plan"));
    };
    let step = format!("drop {}", quoted(mark.text().trim()));
    let edits = marks.iter().map(|&mark| Edit::new(mark.clone(), ""));
    let help =
        format!("{step} from all but the first: it promises that they write different files");
    finding.help(help).fix(Safety::Unsafe, step, edits)
}

/// The folder of a bare name in a sentence such as "Create index.ts in src/queue/".
fn named_folder(claim: &Claim) -> Option<&str> {
    let span = &claim.path.span;
    let after = span.file().text().get(span.range().end..)?;
    let mut words = after.split([' ', '`', '\r', '\n']).filter(|word| !word.is_empty());
    let (lead, folder) = (words.next()?, words.next()?.trim_end_matches(['.', ',']));
    let is_bare = claim.is_guessed() && !claim.path.as_str().contains('/');
    (is_bare && is_listed("in under inside", lead) && folder.contains('/'))
        .then(|| folder.trim_end_matches('/'))
}

fn is_in_different_folders(conflict: &Conflict) -> bool {
    let folders: HashSet<&str> =
        conflict.claims.iter().filter_map(|(_, claim)| named_folder(claim)).collect();
    folders.len() == conflict.claims.len()
}

fn report(subject: &Subject, conflict: &Conflict) -> Option<Finding> {
    let Subject { plan, order, .. } = subject;
    let name = |task: usize| quoted(&plan.tasks[task].id);
    let [(first, _), (second, claim), ..] = conflict.claims[..] else { return None };
    // Two tasks of one id are a single mistake, and it has its own finding.
    if conflict.claims.iter().all(|&(task, _)| plan.tasks[task].id.value == *plan.tasks[first].id) {
        return None;
    }
    if is_in_different_folders(conflict) {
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
    let still_to_run =
        conflict.claims.iter().filter(|&&(task, _)| plan.tasks[task].is_open()).count();
    let pair = format!("{first} {second}");
    Some(match is_guessed {
        true => guessed(finding, subject, conflict),
        // Two tasks that share several files are one mistake.
        false if still_to_run > 1 && !plan.notation.is_native => finding.help(help).series(pair),
        false => Finding { is_advisory: still_to_run < 2, ..finding.help(help) },
    })
}
