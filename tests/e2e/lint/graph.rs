//! `graph`, `explain` and `completions`.

use serde_json::json;

use super::{column, fixture, tasks_of};
use crate::support::{Scratch, assert_contains, task};

#[test]
fn each_format() {
    let scratch = Scratch::new();
    scratch
        .write("plans/p.md", fixture("plans/waves.md").replace("Quoting", "Quoting \"a\\b\" <i>"));
    for format in ["text", "mermaid", "dot"] {
        insta::assert_snapshot!(
            format,
            scratch.harness(&["graph", "p", "--format", format]).exits(0).stdout
        );
    }
}

#[test]
fn a_plan_with_errors_is_still_drawn() {
    let scratch = Scratch::new();
    let after = |id, dep| task(id, json!({"deps": [dep]}));
    scratch.plan(&[after("a", "b"), after("b", "a"), after("c", "b"), after("c", "ghost")]);
    let tasks = tasks_of(&scratch, "p");
    assert_eq!(
        (column(&tasks, "id"), column(&tasks, "wave")),
        (json!(["a", "b", "c", "c"]), json!([null, null, null, 1]))
    );
    assert_contains(&scratch.harness(&["graph", "p"]).stderr, "3 errors");
}

#[test]
fn explain_prints_a_page_or_suggests_one() {
    let scratch = Scratch::new();
    assert_contains(&scratch.harness(&["explain", "wave-order"]).exits(0).stdout, "## Corrected");
    assert_contains(&scratch.harness(&["explain", "wave_odrer"]).exits(2).stderr, "`wave-order`");
}

#[test]
fn bash_completes_a_flag() {
    let scratch = Scratch::new();
    let script = scratch.harness(&["completions", "bash"]).exits(0).stdout;
    let trial = "COMP_WORDS=(harness lint --uns); COMP_CWORD=2; _harness harness --uns lint; echo $COMPREPLY";
    scratch.write("trial.sh", format!("{script}\n{trial}"));
    let output = crate::support::Output::of(scratch.command("bash").arg("trial.sh"));
    assert_eq!(output.stdout, "--unsafe-fixes\n");
}
