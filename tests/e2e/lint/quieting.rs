//! Configured severities, inline allows and baselines.

use serde_json::json;

use super::{checked_by, column, fixture};
use crate::support::{BINARY, Output, Scratch, assert_contains};

const ALLOW: &str = "<!-- harness-allow acceptance-masked: a smoke run -->\n";

fn section(id: u8, comment: &str) -> String {
    format!("### Task {id}: Part\n\n{comment}Run: `make {id} | tail -1`\n\n")
}

#[test]
fn a_rule_can_be_turned_down_or_up() {
    let scratch = Scratch::new();
    checked_by(&scratch, "true");
    for (setting, expected) in
        [("off", json!([])), ("warning", json!(["warning"])), ("error", json!(["error"]))]
    {
        scratch.write(
            ".harness.json",
            json!({"lint": {"rules": {"acceptance-vacuous": setting}}}).to_string(),
        );
        assert_eq!(column(&scratch.lint(&[]), "severity"), expected);
    }
}

#[test]
fn an_allow_covers_its_task_or_from_the_top_the_file() {
    let scratch = Scratch::new();
    let lint = |text: String| {
        scratch.write("plans/p.md", text);
        let findings = scratch.lint(&[]);
        findings
            .iter()
            .map(|each| format!("{} {}", each["rule"].as_str().unwrap(), each["line"]))
            .collect::<Vec<_>>()
    };
    assert_eq!(lint(section(1, ALLOW) + &section(2, "")), ["acceptance-masked 8"]);
    assert_eq!(lint(format!("{ALLOW}{}{}", section(1, ""), section(2, ""))), [""; 0]);
    assert_eq!(lint(section(1, &format!("```\n{ALLOW}```\n"))), ["acceptance-masked 6"]);
    for useless in [
        "<!-- harness-allow acceptance-masked -->\n",
        "<!-- harness-allow masked: why -->\n",
        "<!-- harness-allow -->\n",
    ] {
        assert_eq!(lint(section(1, useless)), ["unused-allow 3", "acceptance-masked 4"]);
    }
}

#[test]
fn an_allow_takes_only_its_own_task_out_of_a_series() {
    let scratch = Scratch::new();
    scratch.write(
        "plans/p.md",
        [section(1, ALLOW), section(2, ""), section(3, ""), section(4, "")].concat(),
    );
    let findings = scratch.lint(&[]);
    assert_eq!(
        (column(&findings, "id"), findings[0]["related"].as_array().unwrap().len()),
        (json!(["2"]), 2)
    );
}

#[test]
fn a_baseline_hides_known_findings_wherever_they_move() {
    let scratch = Scratch::repo();
    scratch.write("plans/p.md", section(1, ""));
    scratch.harness(&["lint", "--write-baseline", "lint/known.json"]).exits(0);
    assert_eq!(scratch.read("lint/known.json"), fixture("stored/baseline-v1.json"));
    scratch.write("plans/p.md", format!("# Moved\r\n\r\n{}{}", section(2, ""), section(1, "")));
    assert_eq!(column(&scratch.lint(&["--baseline", "lint/known.json"]), "id"), json!(["2"]));
    scratch.write(".harness.json", r#"{"lint": {"baseline": "lint/known.json"}}"#);
    let below =
        Output::of(scratch.command(BINARY).current_dir(scratch.root.join("plans")).arg("lint"));
    assert_contains(&below.stderr, "1 warning; the baseline hides 1");
    assert_eq!(column(&scratch.lint(&["--strict"]), "severity"), json!(["error", "error"]));
}

#[test]
fn a_baseline_that_cannot_be_read_is_an_error() {
    let scratch = Scratch::new();
    checked_by(&scratch, "make");
    let refusal = || scratch.harness(&["lint", "--baseline", "known.json"]).exits(2).stderr;
    assert_contains(&refusal(), "--write-baseline");
    scratch.write("known.json", r#"{"formatVersion": 2}"#);
    assert_contains(&refusal(), "upgrade harness");
}
