//! The journal rules, on the journal of a real run and on altered copies of it.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{NOTHING, text};
use crate::engine::fixture::{JOURNAL, Project};
use crate::support::{Scratch, assert_contains, task, with};

fn finished() -> Project {
    let project = Project::new();
    project.tasks(json!({}), &[task("a", json!({}))]);
    project.run(&[], 0);
    project
}

/// These records with an intact sequence and chain.
fn chained(records: impl IntoIterator<Item = Value>) -> String {
    let mut previous = Value::Null;
    let line = |(index, mut record): (usize, Value)| {
        (record["seq"], record["prev"]) = (json!(index + 1), previous.take());
        let line = record.to_string();
        previous = hex::encode(Sha256::digest(&line)).into();
        line + "\n"
    };
    records.into_iter().enumerate().map(line).collect()
}

/// The journal with each record of this kind or state replaced.
fn altered(records: &[Value], name: &str, change: impl Fn(Value) -> Vec<Value>) -> String {
    let is_named = |record: &Value| record["kind"] == name || record["state"] == name;
    assert!(records.iter().any(is_named), "no record is {name}");
    chained(
        records
            .iter()
            .cloned()
            .flat_map(|record| if is_named(&record) { change(record) } else { vec![record] }),
    )
}

#[test]
fn each_alteration_is_one_finding() {
    let project = finished();
    let (original, records) = (project.read(JOURNAL), project.journal());
    let set = |name: &str, fields: Value| {
        altered(&records, name, |record| vec![with(record, fields.clone())])
    };
    let without_files = |mut record: Value| {
        record["fields"].as_object_mut().unwrap().remove("files_modify");
        vec![record]
    };
    let lines: Vec<&str> = original.split_inclusive('\n').collect();
    let token = ["ghp_", "q7Lr2XwB9zKd4TnV", "1mYc8HsJ5fGa3PeU6oWi"].concat();
    for (journal, expected) in [
        (original.replace('\n', "\r\n"), ""),
        (format!("\u{feff}{original}\n"), ""),
        (original.replacen("\"running\"", "\"parked\"", 1), "journal-chain"),
        ([&lines[..3], &lines[4..]].concat().concat(), "journal-chain"),
        ([&lines[..3], &[lines[4], lines[3]], &lines[5..]].concat().concat(), "journal-chain"),
        (original[..original.len() - 9].to_owned(), "journal-torn"),
        (set("task.checkpoint", json!({"kind": "task.gossip"})), "journal-kind"),
        (set("task.checkpoint", json!({"tree": 7})), "schema"),
        (set("run.complete", json!({"formatVersion": 2})), "format-version"),
        (set("run.complete", json!({"landMode": "x".repeat(1 << 20)})), "limit"),
        (set("task.prepared", json!({"worktree": token})), "secret"),
        (format!("{original}not json\n"), "syntax"),
        (
            altered(&records, "done", |record| {
                vec![record.clone(), with(record, json!({"state": "parked"}))]
            }),
            "journal-transition",
        ),
        (set("review.passed", json!({"tree": "1".repeat(40)})), "journal-unreviewed"),
        (altered(&records, "review.passed", |_| vec![]), "journal-unreviewed"),
        (set("run.started", json!({"config": {"taskDispatchBudget": 1}})), "journal-over-budget"),
        (altered(&records, "task.checkpoint", without_files), "digest-incomplete"),
    ] {
        project.write(JOURNAL, journal);
        assert_eq!(project.rules(&[JOURNAL]).join(" "), expected);
    }
}

#[test]
fn a_journal_cut_anywhere_is_at_worst_torn() {
    let journal = finished().read(JOURNAL);
    let scratch = Scratch::new();
    let ends = journal.match_indices('\n').flat_map(|(at, _)| [at, at + 1]);
    let cuts: Vec<usize> = (0..journal.len()).step_by(97).chain(ends).collect();
    for cut in &cuts {
        scratch.write(format!(".harness/runs/{cut}/journal.jsonl"), &journal[..*cut]);
    }
    let findings = scratch.lint(&[]);
    for cut in cuts {
        let own =
            findings.iter().filter(|finding| text(finding, "path").contains(&format!("/{cut}/")));
        let rules: Vec<&str> = own.map(|finding| text(finding, "rule")).collect();
        let is_whole = cut == 0 || journal[..cut].ends_with('\n');
        assert_eq!(rules.join(" "), if is_whole { "" } else { "journal-torn" }, "cut at {cut}");
    }
}

#[test]
fn a_changed_contract_is_named() {
    let project = Project::new();
    let gate = json!({"type": "gated", "id": "g", "status": "OPEN", "question": "Which way?"});
    let tasks = |fields: Value| {
        [gate.clone(), task("a", json!({"requires_decision": "g"})), task("b", fields)]
    };
    project.tasks(json!({}), &tasks(json!({})));
    project.run(&["--decide", "g=left"], 0);
    let messages = || -> Vec<String> {
        project.lint(&[JOURNAL]).iter().map(|finding| text(finding, "message").into()).collect()
    };
    assert_eq!(messages(), NOTHING);
    project.tasks(json!({}), &tasks(json!({"done": true})));
    assert_eq!(messages(), NOTHING);
    project.tasks(json!({}), &tasks(json!({"desc": "Write it better."})));
    assert_eq!(messages(), ["`desc` changed after task `b` was done"]);
    project.tasks(json!({"gates": ["test -f Makefile"]}), &tasks(json!({})));
    assert_eq!(messages(), ["`config.gates` changed after tasks `a` and `b` were done"]);

    std::fs::remove_file(project.root.join("plans/p.jsonl")).unwrap();
    assert_eq!(messages(), NOTHING);
    assert_contains(&project.harness(&["lint", "--verbose", JOURNAL]).stderr, "not compared");
}

#[test]
fn findings_are_bounded() {
    let scratch = Scratch::new();
    scratch.write(JOURNAL, "not json\n".repeat(1000));
    assert_eq!(scratch.rules(&[]).len(), 200);
    assert_contains(&scratch.harness(&["lint", "--verbose"]).stderr, "800 findings past");
}

#[test]
fn another_tools_journal_is_skipped() {
    let scratch = Scratch::new();
    scratch.write("diary/journal.jsonl", "{\"mood\":\"fine\"}\n");
    assert_eq!(scratch.rules(&["diary/journal.jsonl"]), NOTHING);
}
