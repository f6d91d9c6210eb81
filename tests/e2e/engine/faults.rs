//! A kill or a full disk at each append to the journal. The injection exists only in debug builds.
#![cfg(debug_assertions)]

use serde_json::json;

use super::fixture::{JOURNAL, Project};
use crate::support::{Output, assert_contains, task};

/// Three tasks, with a fix, a rejected review, a merge and a landing. The agent acts on what it
/// finds, so a call that is made again does the same again.
fn project() -> Project {
    let p = Project::new();
    p.agent(
        r#"a:fix:*) echo right > a.txt; finish ;;
           b:review:*) grep -q blue b.txt && pass; reject 'Make it blue.' ;;
           b:implement:*) work; grep -q 'Make it blue' "$HARNESS_PROMPT_PATH" && echo blue > b.txt; finish ;;"#,
    );
    let tasks = [
        task("a", json!({"verify": "grep -q right a.txt"})),
        task("b", json!({})),
        task("c", json!({"deps": ["a", "b"]})),
    ];
    // `b` needs four calls, and a fault can waste one.
    p.tasks(
        json!({"land_mode": "merge", "gates": ["test -f README.md"], "taskDispatchBudget": 5}),
        &tasks,
    );
    p
}

/// Strikes append `first`, and every `stride`th after it, each in a run of its own.
fn sweep(mode: &str, first: usize, stride: usize) {
    for append in (first..).step_by(stride) {
        let p = project();
        let struck =
            Output::of(p.run_command(&[]).env("HARNESS_TEST_FAULT", format!("{mode}:{append}")));
        match struck.code {
            Some(0) => return assert!(append > 50, "only {append} appends"),
            Some(1) if mode == "fail" => assert_contains(&struck.stderr, "harness::environment"),
            code => assert_eq!(code, None, "{mode}:{append}: {struck:?}"),
        }
        p.run(&[], 0);
        let place = format!("{mode}:{append}\n{}", p.read(JOURNAL));
        assert_eq!(
            ["a.txt", "b.txt", "c.txt"].map(|file| p.read(file)),
            ["right\n", "blue\n", "c\n"],
            "{place}"
        );
        assert_eq!(
            p.git(&["diff", "--name-only", "trunk@{1}", "trunk"]),
            "a.txt\nb.txt\nc.txt",
            "{place}"
        );
        assert_eq!(p.git(&["worktree", "list"]).lines().count(), 1, "{place}");
        for (id, needed) in [("a", 3), ("b", 4), ("c", 2)] {
            let count = |kind| p.records(kind).iter().filter(|record| record["task"] == id).count();
            assert_eq!(count("task.usage"), needed, "a finished call was repeated at {place}");
            assert!(
                p.calls(id).len() <= count("dispatch.started")
                    && count("dispatch.started") <= needed + 1,
                "{place}"
            );
        }
    }
}

#[test]
fn a_sample_of_appends() {
    sweep("kill-before", 3, 17);
    sweep("kill-after", 8, 17);
    sweep("fail", 14, 17);
}

#[test]
#[ignore = "slow; .ci/engine runs it"]
fn a_kill_before_every_append() {
    sweep("kill-before", 1, 1);
}

#[test]
#[ignore = "slow; .ci/engine runs it"]
fn a_kill_after_every_append() {
    sweep("kill-after", 1, 1);
}

#[test]
#[ignore = "slow; .ci/engine runs it"]
fn a_full_disk_at_every_append() {
    sweep("fail", 1, 1);
}
