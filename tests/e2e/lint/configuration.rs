//! The five layers, presets, and both as files to lint.

use serde_json::json;

use super::{checked_by, column};
use crate::support::{BINARY, Output, Scratch, assert_contains, task};

#[test]
fn later_layers_win() {
    let scratch = Scratch::repo();
    let user = json!({"jobs": 2, "timeout": 11, "gates": ["make a"], "decisions": {"db": "pg", "os": "any"}});
    scratch.write(scratch.home.join(".harness/config.json"), user.to_string());
    scratch.write(
        ".harness.json",
        "\u{feff}{\"timeout\": 21,\r\n\"idleTimeout\": 22, \"protectedPaths\": [\"vault/**\"]}",
    );
    let meta =
        json!({"type": "meta", "idleTimeout": 32, "protectedPaths": [], "gates": ["make b"]});
    scratch.plan(&[meta, task("a", json!({}))]);
    scratch.write("deep/er/file", "");
    let args = ["config", "--show", "p", "--jobs", "7", "--decide", "db=a=b"];
    let shown =
        Output::of(scratch.command(BINARY).current_dir(scratch.root.join("deep/er")).args(args))
            .exits(0)
            .stdout;
    insta::assert_snapshot!(shown);
}

#[test]
fn a_fault_names_its_layer_and_the_nearest_key() {
    let scratch = Scratch::new();
    scratch.plan(&[json!({"type": "meta", "tiemout": 2}), task("a", json!({}))]);
    let refusal = |args: &[&str], words: [&str; 2]| {
        let error = scratch.harness(args).exits(2).stderr;
        words.iter().for_each(|word| assert_contains(&error, word));
    };
    refusal(&["config", "--show", "p"], ["the plan configuration", "`timeout`"]);
    scratch.write(".harness.json", r#"{"lint": {"rules": {"wave-odrer": "off"}}}"#);
    refusal(&["lint", "plans"], ["the repo configuration", "`wave-order`"]);
    scratch.write(".harness.json", r#"{"lint": {"exlude": []}}"#);
    refusal(&["lint", "plans"], ["the repo configuration", "`exclude`"]);
    scratch.write(scratch.home.join(".harness/config.json"), "{,}");
    scratch.write(".harness.json", "{}");
    refusal(&["config", "--show"], ["the user configuration", "invalid JSON"]);
}

#[test]
fn the_configuration_file_is_linted_with_spans() {
    let scratch = Scratch::new();
    let lines = [
        "{",
        r#""jbos": 2,"#,
        r#""land_mode": "squash","#,
        r#""preset": "nobody","#,
        r#""gates": "make""#,
        "}",
    ];
    scratch.write(".harness.json", lines.join("\n"));
    let findings = scratch.lint(&[".harness.json"]);
    assert_eq!(
        column(&findings, "rule"),
        json!(["schema", "land-mode", "preset-missing", "schema"])
    );
    assert_eq!(column(&findings, "line"), json!([2, 3, 4, 5]));
    scratch.write(".harness.json", r#"{"formatVersion": 2, "future": true}"#);
    assert_eq!(scratch.rules(&[]), ["format-version"]);
}

#[test]
fn a_users_preset_is_found_and_its_wrapper_counts_from_the_home() {
    let scratch = Scratch::repo();
    let seat = json!({"adapter": "mine"});
    let preset = json!({"adapters": {"mine": {"wrapper": "agent.sh"}}, "seats": {"coder": seat, "reviewer": seat}});
    scratch.write(scratch.home.join(".harness/presets/own.json"), preset.to_string());
    checked_by(&scratch, "make");
    let preflight =
        || scratch.harness(&["preflight", "p", "--preset", "own", "--land-mode", "branch"]);
    assert_eq!(column(&preflight().exits(1).json_lines(), "rule"), json!(["adapter-unavailable"]));
    scratch.write_executable(scratch.home.join(".harness/agent.sh"), "#!/bin/sh\n");
    preflight().exits(0);
    scratch.write(".harness/presets/own.json", "{}");
    assert_eq!(
        column(&preflight().exits(1).json_lines(), "rule"),
        json!(["seat-unbound", "seat-unbound"])
    );
}

#[test]
fn tiers_and_rungs_are_checked_too() {
    let scratch = Scratch::new();
    let seats = json!({
        "coder": {"adapter": "codex", "tiers": {"high": {"adapter": "pi"}}},
        "fixer": [{"adapter": "codex"}, {"adapter": "nobody"}],
        "reviewer": {"adapter": "claude"},
    });
    scratch.write(".harness/presets/team.json", json!({"seats": seats}).to_string());
    assert_eq!(scratch.rules(&[]), ["adapter-unknown", "model-unknown"]);
    scratch.write(
        ".harness/presets/team.json",
        r#"{"seats": {"coder": {"adapter": "codex", "modle": "m"}}}"#,
    );
    assert_contains(scratch.lint(&[])[0]["message"].as_str().unwrap(), "did you mean `model`?");
}
