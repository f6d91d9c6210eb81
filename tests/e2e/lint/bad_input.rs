//! Whatever a file holds, the cause is named and the other files are still checked.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::checked_by;
use crate::support::{Scratch, assert_contains, rules_of, task};

#[track_caller]
fn assert_found(name: &str, content: impl AsRef<[u8]>, rule: &str, cause: &str) {
    let scratch = Scratch::new();
    scratch.write(format!("plans/{name}"), content);
    checked_by(&scratch, "make || true");
    let findings = scratch.lint(&[]);
    let (own, other): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|each| each["path"] != "plans/p.jsonl");
    assert_eq!(
        (rules_of(&own), rules_of(&other)),
        (vec![rule.into()], vec!["acceptance-vacuous".into()])
    );
    assert_contains(own[0]["message"].as_str().unwrap(), cause);
    assert!(scratch.harness(&["lint"]).exits(1).stdout.len() < 4000);
}

const TASK: &str = "\n### Task 1: One\n\nRun: `make`\n";

#[test]
fn broken_files() {
    assert_found("x.jsonl", "{\"type\":\"task\",\"id\":\"a\"", "syntax", "ends in the middle");
    assert_found(
        "x.jsonl",
        r#"{"type":"task","id":"a","id":"b","desc":"x","verify":"make"}"#,
        "syntax",
        "twice",
    );
    let (a, b) = (task("a", json!({})), task("b", json!({})));
    assert_found("x.jsonl", format!("{a}\n{b:#}\n"), "syntax", "one record to a line");
    assert_found("x.jsonl", format!("{:#}", json!([a, b])), "syntax", "one record to a line");
    assert_found("x.jsonl", task("a", json!({"type": "task "})).to_string(), "schema", "`task `");
    assert_found("x.jsonl", "[1]", "schema", "must be an object");
    assert_found("x.jsonl", "", "plan-empty", "empty file");
    assert_found("x.md", "\n", "plan-empty", "empty file");
    assert_found("x.jsonl", b"\x7fELF\x02\x01\0\0\xff", "syntax", "binary");
    assert_found("x.md", [TASK.as_bytes(), b"caf\xe9"].concat(), "syntax", "not UTF-8");
    assert_found("x.md", format!("---\nharness: [\n---{TASK}"), "syntax", "invalid YAML");
    assert_found(
        "x.md",
        format!("{TASK}\n```sh\nmake\n\n### Task 2: Two\n\nRun: `make`\n"),
        "syntax",
        "hides task 2",
    );
}

#[test]
fn deep_nesting() {
    let command = |text: String| task("a", json!({"verify": text})).to_string();
    assert_found("x.jsonl", "[".repeat(3000), "limit", "128 levels");
    assert_found(
        "x.md",
        format!("---\nharness: {}\n---{TASK}", "[".repeat(3000)),
        "limit",
        "128 levels",
    );
    assert_found(
        "x.md",
        format!("---\nharness:\n  {}\n---{TASK}", "- ".repeat(3000)),
        "limit",
        "128 levels",
    );
    for opener in ["( ", "{ ", "$(", "if a; then ", "case a in a) ", "\"${a:-"] {
        assert_found("x.jsonl", command(opener.repeat(3000) + "make"), "limit", "10 levels");
    }
}

#[test]
fn an_alias_bomb() {
    let level = |n: usize| format!("l{n}: &l{n} [{}]\n", format!("*l{}, ", n - 1).repeat(9));
    let bomb: String = (1..30).map(level).collect();
    assert_found(
        "x.md",
        format!("---\nl0: &l0 [x]\n{bomb}harness: {{}}\n---{TASK}"),
        "limit",
        "aliases",
    );
}

#[test]
fn large_files() {
    let line = json!({"type": "task", "id": "a", "desc": "x".repeat(10 << 20), "verify": "make", "wvae": 1});
    assert_found("x.jsonl", line.to_string(), "schema", "`wave`");
    assert_found("x.jsonl", vec![b' '; (16 << 20) + 1], "limit", "16 MiB");
}

#[test]
fn an_order_that_grows_as_the_square_of_the_text() {
    let lines = |line: fn(usize) -> String| (1..=2100).map(line).collect::<String>();
    let ranges = lines(|n| format!("### Task {n}: A\n\nBlocked by: Tasks 1-{n}\n\n"));
    assert_found("x.md", ranges, "limit", "1,000,000 dependencies");
    let ranges = lines(|n| format!("- [ ] T{n:03} A (depends on T001-T{n:03})\n"));
    assert_found("x.md", ranges, "limit", "1,000,000 dependencies");
    let batches =
        lines(|n| format!("{}- [ ] T{n:03} [P] A\n", if n == 1050 { "## Phase 2\n" } else { "" }));
    assert_found("x.md", batches, "limit", "1,000,000 dependencies");
}

#[test]
fn a_large_record_that_is_wrong_throughout_is_one_finding() {
    let wrong = vec![json!([]); 100_000];
    assert_found(
        "x.jsonl",
        task("a", json!({"files_modify": wrong})).to_string(),
        "schema",
        "must be",
    );
    let meta = json!({"type": "meta", "gates": wrong, "jobs": "many", "setup": wrong});
    assert_found("x.jsonl", format!("{meta}\n{}", task("a", json!({}))), "schema", "must be");
}

#[test]
fn columns_count_characters_however_long_the_line() {
    let scratch = Scratch::new();
    for length in [10, 1023, 1024, 5000] {
        let start =
            format!(r#"{{"type":"task","id":"a","desc":"{}","verify":""#, "é✓".repeat(length));
        scratch.write("plans/p.jsonl", format!("{}\n{start}true\"}}", task("ü", json!({}))));
        let found = scratch.lint(&[]).pop().unwrap();
        assert_eq!(found["column"], start.chars().count() + 1, "{found}");
    }
}

#[test]
fn limits_are_exact() {
    let scratch = Scratch::new();
    for (levels, expected) in [(10, &[][..]), (11, &["limit"])] {
        checked_by(&scratch, &format!("{}make{}", "( ".repeat(levels), " )".repeat(levels)));
        assert_eq!(scratch.rules(&[]), expected);
    }
    for (levels, expected) in [(127, &[][..]), (128, &["limit"])] {
        let deep = format!("{}{}", "[".repeat(levels), "]".repeat(levels));
        scratch.write(
            "plans/p.jsonl",
            format!(r#"{{"type":"task","id":"a","desc":"x","verify":"make","x-a":{deep}}}"#),
        );
        assert_eq!(scratch.rules(&[]), expected);
    }
    for (tasks, expected) in [(20_000, &[][..]), (20_001, &["limit"])] {
        let line = |n| format!("{{\"type\":\"task\",\"id\":{n},\"desc\":\"x\",\"done\":true}}\n");
        scratch.write("plans/p.jsonl", (0..tasks).map(line).collect::<String>());
        assert_eq!(scratch.rules(&[]), expected);
    }
    for (tags, expected) in [(200, &[][..]), (201, &["limit"])] {
        let tag = json!({"tasks": [{"id": 1, "title": "A", "status": "done"}]});
        let file: serde_json::Map<_, _> =
            (0..tags).map(|n| (format!("t{n}"), tag.clone())).collect();
        scratch.write(".taskmaster/tasks/tasks.json", json!(file).to_string());
        assert_eq!(scratch.rules(&[".taskmaster"]), expected);
    }
    for (bytes, expected) in [(1 << 20, &[][..]), ((1 << 20) + 1, &["limit"])] {
        let start = r#"{"formatVersion":1,"seq":1,"ts":"2026-01-01T00:00:00Z","run":"r","prev":null,"kind":"journal.repaired","file":""#;
        scratch.write(
            "journal.jsonl",
            format!("{start}{}\"}}\n", "x".repeat(bytes - start.len() - 2)),
        );
        assert_eq!(scratch.rules(&["journal.jsonl"]), expected);
    }
}

#[test]
fn what_follows_from_a_broken_record_stays_quiet() {
    let scratch = Scratch::new();
    let dependant = task("b", json!({"deps": ["a"]}));
    scratch.write("plans/p.jsonl", format!("{{\"type\":\"task\",\"id\":\"a\",\n{dependant}\n"));
    assert_eq!(scratch.rules(&[]), ["syntax"]);
    scratch.plan(&[
        json!({"type": "task", "id": "a", "dsec": "x", "verify": "make"}),
        task("b", json!({"verify": null, "verfy": "make"})),
    ]);
    assert_eq!(scratch.rules(&[]), ["schema", "schema"]);
}

#[test]
fn paths_that_cannot_be_read() {
    let scratch = Scratch::new();
    checked_by(&scratch, "make || true");
    symlink("loop.md", scratch.root.join("plans/loop.md")).unwrap();
    symlink("..", scratch.root.join("plans/up")).unwrap();
    scratch.command("mkfifo").arg("plans/pipe.md").status().unwrap();
    let output = scratch.harness(&["lint", "--format", "json", "absent.md", "."]).exits(2);
    assert_eq!(rules_of(&output.json_lines()), ["acceptance-vacuous"]);
    for cause in
        ["absent.md: No such file", "loop.md: Too many levels", "pipe.md: it is not a regular file"]
    {
        assert_contains(&output.stderr, cause);
    }
}

#[test]
fn control_characters_never_reach_the_output() {
    let scratch = Scratch::new();
    let hostile = "x\u{1b}[2J\u{9b}\u{202e}\r::error::y";
    scratch
        .write(format!("plans/{hostile}.md"), format!("### Task 1: {hostile}\n\nRun: {hostile}\n"));
    scratch.plan(&[task(hostile, json!({"deps": [format!("{hostile}\n")], hostile: 1}))]);
    let lint = ["human", "concise", "json", "sarif", "github"]
        .map(|format| ["lint", "plans", "--format", format]);
    let graph = ["text", "mermaid", "dot", "json"].map(|format| ["graph", "p", "--format", format]);
    for args in lint.iter().chain(&graph) {
        let output = scratch.harness(args);
        let all = output.stdout + &output.stderr;
        assert!(
            all.contains("2J") && !all.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']),
            "{args:?}: {all:?}"
        );
        assert!(!all.contains("\n::error::"), "{args:?}");
    }
}

#[test]
fn a_credential_is_never_repeated() {
    let scratch = Scratch::new();
    let token = ["ghp_", "R8kq2Vt7Lm4Xw9Zb3Nc6Hd1Js5Fg0PyUeTaO"].concat();
    checked_by(&scratch, &format!("curl -H 'Authorization: Bearer {token}' localhost | tail -1"));
    assert_eq!(scratch.rules(&[]), ["acceptance-masked", "secret"]);
    let formats =
        ["human", "concise", "json", "sarif", "github"].map(|format| format!("--format={format}"));
    for flag in formats.iter().map(String::as_str).chain(["--diff"]) {
        assert!(!scratch.harness(&["lint", flag]).exits(1).stdout.contains(&token[..12]), "{flag}");
    }
    checked_by(&scratch, &format!("TOKEN=ghp_{} make", "x".repeat(36)));
    assert_eq!(scratch.rules(&[]), [""; 0]);
}
