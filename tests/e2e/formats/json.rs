//! Taskmaster's and Ralph's JSON.

use serde_json::{Value, json};

use super::{column, install};
use crate::engine::fixture::Project;
use crate::support::{Scratch, assert_contains, with};

const TASKS: &str = ".taskmaster/tasks/tasks.json";

fn entry(id: u32, fields: Value) -> Value {
    with(
        json!({"id": id, "title": format!("Do {id}"), "status": "pending", "dependencies": []}),
        fields,
    )
}

fn write(scratch: &Scratch, tasks: &[Value]) {
    scratch.write(TASKS, format!("{:#}", json!({"master": {"tasks": tasks}})));
}

#[test]
fn other_json_is_left_alone() {
    let scratch = Scratch::new();
    install(&scratch, "ralph");
    scratch.write(".vscode/tasks.json", "{\n// build\n\"tasks\": [{\"label\": \"make\"}]}");
    scratch.write("backlog.json", r#"{"userStories": []}"#);
    assert_contains(&scratch.harness(&["lint"]).exits(0).stderr, "Checked 1 plan;");
    assert_eq!(scratch.rules(&["backlog.json"]), ["plan-empty"]);
    assert_eq!(scratch.rules(&["--kind", "plan", ".vscode/tasks.json"]), ["schema"]);
    scratch.write(TASKS, r#"{"master": {"tasks": [{"id": 1, "#);
    assert_eq!(scratch.rules(&[]), ["syntax"]);
}

#[test]
fn each_tag_is_a_plan_for_every_command() {
    let project = Project::new();
    let tag = json!({"tasks": [entry(1, json!({}))]});
    project
        .write(TASKS, json!({"master": tag, "next/ui": tag, "empty": {"tasks": []}}).to_string());
    project.write(
        ".harness.json",
        r#"{"preset": "scripted", "land_mode": "branch", "verify": "test -f 1.txt"}"#,
    );
    assert_eq!(project.rules(&[]), [""; 0]);
    assert_eq!(project.harness(&["graph", TASKS, "--format", "json"]).json_lines().len(), 2);
    assert_contains(
        &project.harness(&["run", TASKS]).exits(2).stderr,
        "`--tag master` or `--tag next-ui`",
    );
    project.harness(&["run", TASKS, "--tag", "nope"]).exits(2);
    for command in
        ["graph", "convert", "preflight", "rehearse", "run", "status", "audit", "tick", "clean"]
    {
        project.harness(&[command, TASKS, "--tag", "next/ui"]).exits(0);
    }
    project.harness(&["config", "--show", TASKS, "--tag", "next/ui"]).exits(0);
    assert_eq!(column(&project, "next-ui", "done"), json!([true]));
    assert_eq!(column(&project, "master", "done"), json!([false]));
}

#[test]
fn tags_under_a_key_of_that_name_are_read() {
    let scratch = Scratch::new();
    let tag = json!({"tasks": [entry(1, json!({}))]});
    scratch.write(TASKS, json!({"version": "1.0", "tags": {"master": tag}}).to_string());
    assert_eq!(column(&scratch, "master", "id"), json!(["1"]));
}

#[test]
fn subtasks_are_checked_too() {
    let scratch = Scratch::new();
    let cases = [
        (json!([entry(1, json!({})), entry(2, json!({"dependencies": [1, "1", "1.1"]}))]), &[][..]),
        (json!([entry(1, json!({"dependencies": [2]}))]), &["unknown-dependency"]),
        (
            json!([entry(1, json!({"dependencies": [2]})), entry(2, json!({"dependencies": [1]}))]),
            &["dependency-cycle"],
        ),
        (json!([entry(1, json!({})), entry(1, json!({}))]), &["duplicate-id"]),
        (
            json!([entry(1, json!({})), entry(2, json!({"status": "done", "dependencies": [1]}))]),
            &["done-out-of-order"],
        ),
    ];
    for (subtasks, rules) in cases {
        write(
            &scratch,
            &[entry(1, json!({"subtasks": subtasks})), entry(2, json!({"dependencies": ["1.1"]}))],
        );
        assert_eq!(scratch.rules(&[]), rules, "{subtasks}");
        assert_eq!(column(&scratch, TASKS, "deps"), json!([[], ["1"]]));
    }
}

#[test]
fn a_dropped_task_is_neither_run_nor_done() {
    let project = Project::new();
    project.write(
        ".harness.json",
        r#"{"preset": "scripted", "land_mode": "branch", "verify": "test -f 1.txt"}"#,
    );
    let broken =
        json!([entry(1, json!({"dependencies": [9], "allow": {"unknown-dependency": "history"}}))]);
    write(
        &project,
        &[
            entry(1, json!({})),
            entry(2, json!({"status": "cancelled", "dependencies": [1], "subtasks": broken})),
            entry(3, json!({"status": "deferred"})),
            entry(4, json!({"status": "completed", "dependencies": ["3"]})),
        ],
    );
    assert_eq!(project.rules(&[]), [""; 0]);
    let before = project.read(TASKS);
    project.harness(&["run", "master"]).exits(0);
    assert_eq!(project.read(project.log("calls")).lines().count(), 2);
    project.harness(&["tick", "master"]).exits(0);
    assert_eq!(project.read(TASKS), before.replacen("pending", "done", 1));
}

#[test]
fn stories_take_turns_by_priority() {
    let scratch = Scratch::new();
    let stories = json!([
        {"id": "a", "title": "A"},
        {"id": 2, "title": "B", "priority": "P2"},
        {"id": "c", "title": "C", "priority": 1, "dependsOn": ["2"]},
        {"id": "d", "title": "D", "priority": 1},
    ]);
    scratch.write("tasks/prd-shop.json", json!({"userStories": stories}).to_string());
    assert_eq!(column(&scratch, "prd-shop", "wave"), json!([4, 2, 3, 1]));
    scratch.write("tasks/prd-shop.json", json!({"userStories": [{"title": "A"}, "B"]}).to_string());
    assert_eq!(scratch.rules(&[]), ["schema", "schema"]);
}

#[test]
fn a_list_called_stories_is_ralphs_if_it_says_what_passes() {
    let scratch = Scratch::new();
    let story = |id: &str, priority: u8| json!({"id": id, "title": id, "priority": priority, "passes": false});
    scratch.write("ralph/prd.json", json!({"stories": [story("a", 2), story("b", 1)]}).to_string());
    scratch.write(
        "stories.json",
        json!({"stories": [{"id": "button", "title": "Button"}]}).to_string(),
    );
    assert_eq!(column(&scratch, "ralph/prd.json", "wave"), json!([2, 1]));
    assert_contains(&scratch.harness(&["lint"]).stderr, "Checked 1 plan;");
}
