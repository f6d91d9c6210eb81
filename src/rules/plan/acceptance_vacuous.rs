//! A check that cannot fail.

use std::collections::HashMap;

use super::Subject;
use super::repository::wording::has_word;
use super::subject::ParsedCommand;
use crate::model::shell::{Call, ListOperator, Pipeline, Role, Script, Stage};
use crate::source::rule::rule;
use crate::source::text::quoted;
use crate::source::{Finding, Rule};

pub static RULE: Rule = rule!("acceptance-vacuous", ErrorIfNative, UnlessAllowed);

pub fn check(subject: &Subject) -> Vec<Finding> {
    let vacuous = subject.scripts().filter(|(_, script)| !script.can_fail());
    let findings = vacuous.map(|(each, script)| report(each, script));
    subject.as_habit(findings.chain(whitespace_only(subject)).collect())
}

fn report(each: &ParsedCommand, script: &Script) -> Finding {
    let real = script
        .lists
        .iter()
        .filter(|list| list.pipelines.iter().any(|(_, pipeline)| pipeline.can_fail()));
    let mut fallbacks = real
        .flat_map(|list| &list.pipelines)
        .filter(|(joint, each)| *joint == ListOperator::Or && !each.can_fail());
    let fallback = fallbacks.next_back().and_then(|(_, pipeline)| pipeline.stages.last()?.call());
    if let Some((call, program)) = fallback.and_then(|call| Some((call, call.words.first()?))) {
        let message = format!(
            "this check cannot fail: {} turns any failure into exit 0",
            quoted(&format!("|| {}", program.text))
        );
        let help = "remove the fallback, or end it with `exit 1`; to require that a command fails, write `! COMMAND`";
        // As in `test -f a && echo yes || echo no`, which an agent judges by what it prints.
        let only_looks =
            |call: &Call| call.only_looks() || matches!(call.argv()[..], ["test" | "[" | "cd", ..]);
        let prints_a_verdict =
            program.text == "echo" && (searches_output(script) || script.calls().all(only_looks));
        return each
            .finding(&RULE, call.range(), message)
            .help(help)
            .only_for_runs(prints_a_verdict);
    }
    // An agent reads what `git status` or `ls` shows. An `echo` shows nothing of the work.
    let shows_work =
        script.calls().any(|call| matches!(call.argv()[..], ["git" | "ls" | "find", ..]));
    // An author who echoes "checked by hand" knows that it checks nothing.
    let is_a_remark = script.calls().all(|call| call.argv().first() == Some(&"echo"))
        && has_word(&each.command.text, "manual manually hand human visual visually observational");
    let help = match script.calls().last().map(|call| call.argv()).unwrap_or_default()[..] {
        ["git", "status", ..] => {
            "drop it, as a run commits all work; to require a clean tree, write `test -z \"$(git status --porcelain)\"`"
        }
        _ => {
            "use a command that exits non-zero when the work is wrong, such as a test or `grep -q`"
        }
    };
    each.finding(
        &RULE,
        None,
        format!("{} cannot fail: it exits 0 whatever the work is like", quoted(&each.command.text)),
    )
    .help(help)
    .only_for_runs(is_a_remark || shows_work && script.calls().all(Call::only_looks))
}

/// As in `tsc | grep a.ts || echo clean`, where the fallback stands for the search alone.
fn searches_output(script: &Script) -> bool {
    let searches = |it: &Pipeline| {
        it.stages.last().and_then(Stage::call).map(Call::role) == Some(Role::Search)
    };
    script
        .lists
        .iter()
        .all(|list| matches!(&list.pipelines[..], [(_, first), _] if searches(first)))
}

/// `git diff --check` is fine beside a real check of the same unit.
fn whitespace_only(subject: &Subject) -> Vec<Finding> {
    let suspects = subject.scripts().filter(|(_, script)| script.only_checks_whitespace());
    let mut by_unit: HashMap<usize, Vec<&ParsedCommand>> = HashMap::new();
    for (each, _) in suspects {
        let index = each.task.and_then(|task| subject.order.index_of(&task.id));
        index.into_iter().for_each(|index| {
            by_unit.entry(subject.grouping.unit_of[index]).or_default().push(each)
        });
    }
    let commands = |unit: usize| {
        subject.grouping.units[unit]
            .iter()
            .flat_map(|&task| subject.plan.tasks[task].commands())
            .count()
    };
    let alone = by_unit.into_iter().filter(|(unit, suspects)| suspects.len() == commands(*unit));
    alone
        .map(|(_, suspects)| {
            suspects[0]
                .finding(
                    &RULE,
                    None,
                    "the task is checked by `git diff --check` alone, which sees only whitespace",
                )
                .help("add a command that fails when the work is wrong")
        })
        .collect()
}
