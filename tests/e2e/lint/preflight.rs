//! `preflight` lists every blocker, and changes nothing.

use serde_json::{Value, json};

use super::column;
use crate::support::{Scratch, assert_contains, rules_of, task};

pub fn ready(scratch: Scratch) -> Scratch {
    let seat = json!({"adapter": "mine"});
    let preset = json!({"adapters": {"mine": {"wrapper": scratch.bin.join("true")}}, "seats": {"coder": seat, "reviewer": seat}});
    scratch.write(".harness/presets/mine.json", preset.to_string());
    scratch.write(".harness.json", r#"{"preset": "mine", "land_mode": "branch"}"#);
    scratch.plan(&[task("a", json!({}))]);
    scratch
}

#[track_caller]
fn blockers(scratch: &Scratch, flags: &[&str]) -> Vec<Value> {
    let output = scratch.harness(&[&["preflight", "p"], flags].concat());
    let found = output.json_lines();
    assert!(found.iter().all(|finding| finding["severity"] == "error"));
    output.exits((!found.is_empty()).into());
    found
}

#[track_caller]
fn assert_blocked(scratch: &Scratch, flags: &[&str], rule: &str, cause: &str) {
    let found = blockers(scratch, flags);
    assert_eq!(rules_of(&found), [rule]);
    assert_contains(found[0]["message"].as_str().unwrap(), cause);
}

#[test]
fn it_writes_nothing() {
    let scratch = ready(Scratch::repo());
    let snapshot = || {
        let entries = walkdir::WalkDir::new(&scratch.top).sort_by_file_name().into_iter().flatten();
        entries
            .map(|entry| (entry.path().to_owned(), entry.metadata().unwrap().modified().unwrap()))
            .collect::<Vec<_>>()
    };
    let before = snapshot();
    assert_eq!(blockers(&scratch, &[]), [json!(null); 0]);
    assert_eq!(snapshot(), before);
}

#[test]
fn a_missing_default_agent_names_the_presets_that_would_work() {
    let scratch = ready(Scratch::repo());
    scratch.write(".harness.json", r#"{"land_mode": "branch"}"#);
    scratch.plan(&[task("a", json!({}))]);
    let help = blockers(&scratch, &[])[0]["help"].to_string();
    assert_contains(
        &help,
        "`codex` is only the default: set `preset` to `mine`; otherwise install",
    );
}

#[test]
fn every_blocker_is_listed_and_flags_answer_them() {
    let scratch = ready(Scratch::repo());
    scratch.write(".harness.json", r#"{"preset": "nobody"}"#);
    let gate = json!({"type": "gated", "id": "db", "question": "Which?", "status": "OPEN"});
    scratch.plan(&[gate, task("a", json!({"requires_decision": ["db"], "desc": "See notes.md."}))]);
    let found = blockers(&scratch, &[]);
    assert_eq!(column(&found, "rule"), json!(["preset-missing", "land-mode", "gate-open"]));
    assert_eq!(found[0]["help"], "use `mine`, or write .harness/presets/nobody.json");
    assert!(
        blockers(&scratch, &["--decide", "db=pg", "--land-mode", "merge", "--preset", "mine"])
            .is_empty()
    );
}

#[test]
fn git_must_be_ready() {
    let scratch = ready(Scratch::new());
    let assert_not_ready = |cause| assert_blocked(&scratch, &[], "git-not-ready", cause);
    assert_not_ready("not in a git repository");
    scratch.git(&["init", "-q", "-b", "trunk"]);
    scratch.git(&["config", "user.name", "Test"]);
    scratch.git(&["config", "user.email", "test@example.com"]);
    assert_not_ready("no commit");
    scratch.commit();
    scratch.git(&["switch", "-q", "--detach"]);
    assert_not_ready("no branch is checked out");
    scratch.git(&["switch", "-q", "-c", "harness/p"]);
    assert_not_ready("is checked out in");
    scratch.git(&["switch", "-q", "trunk"]);
    assert_not_ready("is not this run's");
    assert!(blockers(&scratch, &["--fresh"]).is_empty());
    scratch.git(&["branch", "-m", "harness/p", "harness"]);
    assert_not_ready("`harness` exists");
    scratch.git(&["branch", "-D", "harness"]);
    scratch.git(&["config", "user.useConfigOnly", "true"]);
    scratch.git(&["config", "--unset", "user.email"]);
    assert_not_ready("no name and email");
    scratch.git(&["config", "user.email", "test@example.com"]);
    scratch.plan(&[json!({"type": "meta", "base_branch": "gone"}), task("a", json!({}))]);
    assert_not_ready("`gone` does not exist");
}

#[test]
fn a_pull_request_needs_a_remote_and_gh() {
    let scratch = ready(Scratch::repo());
    assert_blocked(&scratch, &["--land-mode", "pr"], "land-mode", "no remote");
    scratch.git(&["remote", "add", "origin", "../nowhere"]);
    assert_blocked(&scratch, &["--land-mode", "pr"], "land-mode", "`gh`");
    scratch.write_executable(scratch.bin.join("gh"), "#!/bin/sh\n");
    assert!(blockers(&scratch, &["--land-mode", "pr"]).is_empty());
}

#[test]
fn a_built_in_adapter_must_be_installed() {
    assert_blocked(&ready(Scratch::repo()), &["--preset", "codex"], "adapter-unavailable", "codex");
}

#[test]
fn only_an_inline_reason_lifts_a_blocker_and_only_a_heuristic_one() {
    let scratch = ready(Scratch::repo());
    let meta = json!({"type": "meta", "lint": {"rules": {"acceptance-masked": "off", "known-bad": "off"}}});
    let plan = |allow| {
        scratch.plan(&[
            meta.clone(),
            task("a", json!({"verify": "make | tail", "known_bad": "broken", "allow": allow})),
        ])
    };
    for no_reason in ["", "TODO: say why"] {
        plan(json!({"acceptance-masked": no_reason}));
        assert_eq!(rules_of(&blockers(&scratch, &[])), ["acceptance-masked", "known-bad"]);
    }
    plan(json!({"acceptance-masked": "a smoke run", "known-bad": "try it anyway"}));
    assert_eq!(rules_of(&blockers(&scratch, &[])), ["known-bad"]);
    assert_eq!(scratch.rules(&["plans"]), [""; 0]);
    assert_eq!(column(&scratch.lint(&["plans", "--strict"]), "severity"), json!(["error"]));
}

#[test]
fn a_task_that_is_done_blocks_nothing_by_its_commands() {
    let scratch = ready(Scratch::repo());
    scratch.plan(&[task("old", json!({"verify": "true", "done": true})), task("a", json!({}))]);
    assert!(blockers(&scratch, &[]).is_empty());
}
