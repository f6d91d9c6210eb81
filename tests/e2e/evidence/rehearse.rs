//! Classing each command on the base.

use serde_json::{Value, json};

use super::{commit_plan, rehearsed};
use crate::support::{Scratch, assert_contains, task};

fn project(settings: Value, tasks: &[Value]) -> Scratch {
    let repo = Scratch::repo();
    repo.write("go.mod", "");
    commit_plan(&repo, settings, tasks);
    repo
}

fn running(id: &str, command: &str) -> Value {
    task(id, json!({"verify": command}))
}

#[test]
fn what_a_person_sees() {
    let settings = json!({
        "setup": ["touch built"], "gates": ["test -f built"],
        "suite": "echo 1..1; echo 'not ok 1 - old'; exit 1",
    });
    let repo = project(
        settings,
        &[
            running("todo", "seq 12; cat todo.txt"),
            running("same", "seq 12; cat todo.txt"),
            running("done", "test -f README.md"),
            running("typo", "carg test"),
            task("tool", json!({"verify": "./bin/check", "files_modify": ["bin/"]})),
            running("filter", "echo 1..0"),
            running("edits", "echo x >> README.md"),
            task("ticked", json!({"done": true})),
        ],
    );
    let output = repo.harness(&["rehearse", "p"]).exits(0);
    insta::with_settings!({filters => vec![(r"\d+\.\d s\)", "TIME)"), (r"bash: (line 1: )?", "bash: ")]}, {
        insta::assert_snapshot!(output.stdout + &output.stderr);
    });
}

#[test]
fn each_distinct_command_runs_once_on_a_clean_base() {
    let counted = "echo >> ~/runs; touch litter; test -f wip";
    let tasks = [running("a", counted), running("b", counted), running("c", "test -f litter")];
    let repo = project(json!({}), &tasks);
    repo.write("wip", "");
    assert_eq!(rehearsed(&repo, 0), ["a red", "b red", "c red"]);
    assert_eq!(repo.read(repo.home.join("runs")), "\n");
}

#[test]
fn the_base_is_the_configured_branch() {
    let repo = project(json!({"base_branch": "trunk"}), &[task("a", json!({}))]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.write("a.txt", "");
    repo.commit();
    assert_eq!(rehearsed(&repo, 0), ["a red"]);
}

#[test]
fn a_missing_tool_is_red_only_if_the_plan_would_supply_it() {
    let script = "echo 'npm error Missing script: \"e2e\"'; exit 1";
    for (command, claim, expected) in [
        ("./tools/check", "tools/check", "red"),
        ("./tools/check", "tools/other", "cannot-run"),
        ("cd web; ./check", "web/check", "red"),
        ("sh check.sh", "check.sh", "red"),
        ("bash check.sh", "other.sh", "cannot-run"),
        ("vitest run", "web/package.json", "red"),
        ("vitest run", "Cargo.toml", "cannot-run"),
        ("npm test", "package.json", "cannot-run"),
        (script, "package.json", "red"),
        (script, "src/**", "cannot-run"),
    ] {
        let supplier = task("b", json!({"files_modify": [claim]}));
        let repo = project(json!({}), &[running("a", command), supplier]);
        assert_eq!(rehearsed(&repo, 0)[0], format!("a {expected}"), "{command}, {claim}");
    }
}

#[test]
fn a_command_that_does_not_end_times_out() {
    let repo = project(json!({"commandTimeout": 1}), &[running("a", "sleep 600")]);
    assert_eq!(rehearsed(&repo, 0), ["a timeout"]);
}

#[test]
fn what_would_stop_a_run_exits_1() {
    for (settings, expected) in [
        (json!({"setup": ["true", "false"]}), &["setup red"][..]),
        (json!({"gates": ["./lint"]}), &["gate cannot-run", "a red"]),
        (json!({"gates": ["echo x > README.md"]}), &["gate red", "a red"]),
        (json!({"suite": "false"}), &["suite red", "a red"]),
    ] {
        assert_eq!(rehearsed(&project(settings, &[task("a", json!({}))]), 1), expected);
    }
}

#[test]
fn the_trial_commit_meets_hooks_and_signing() {
    let repo = project(json!({}), &[task("a", json!({}))]);
    let hook =
        repo.write_executable(".git/hooks/pre-commit", "#!/bin/sh\necho no linter; exit 1\n");
    assert_eq!(rehearsed(&repo, 1), ["commit red", "a red"]);
    assert_contains(&repo.harness(&["rehearse", "p"]).stdout, "no linter");

    std::fs::remove_file(hook).unwrap();
    repo.git(&["config", "commit.gpgSign", "true"]);
    repo.git(&["config", "gpg.program", "false"]);
    assert_contains(&repo.harness(&["rehearse", "p"]).exits(1).stdout, "failed to sign");
}

#[test]
fn a_new_project_is_not_blamed_for_what_its_first_task_creates() {
    let repo = Scratch::repo();
    commit_plan(&repo, json!({"setup": ["false"], "gates": ["false"]}), &[task("a", json!({}))]);
    assert_eq!(rehearsed(&repo, 0), ["a red"]);
}

#[test]
fn a_command_that_is_the_suite_is_green_despite_old_failures() {
    let suite = "echo 1..1; echo not ok 1; exit 1";
    let repo = project(json!({"suite": suite}), &[running("a", suite)]);
    assert_eq!(rehearsed(&repo, 0), ["suite red", "a green"]);
}
