//! Declared tools, and `harness` itself.

use serde_json::{Value, json};

use super::{HEAD, NOTHING, SKILL, marked, skill, text};
use crate::support::{Scratch, assert_contains};

fn declaring(tools: Value) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(".harness.json", json!({"lint": {"tools": tools}}).to_string());
    scratch.write("help.txt", "Usage: runplan <slug> [--foreground] [--preset NAME]\n");
    scratch
}

#[test]
fn a_flag_in_a_prose_list_is_checked() {
    let scratch =
        declaring(json!({"runplan": {"help": "help.txt", "docs": [SKILL], "complete": true}}));
    let body = "Flags: `--foreground`, `--daemonize`. First `git pull --rebase`; `--rebase` matters.\n\
        There is no `--supervised`. Or `node bin/runplan.js p --forground`.";
    scratch.write(SKILL, skill(HEAD, body));
    insta::assert_snapshot!(scratch.harness(&["lint"]).exits(1).stdout);
}

#[test]
fn only_a_tools_own_documents_are_held_to_it() {
    let scratch = declaring(json!({"runplan": {"help": "help.txt", "docs": ["./docs/*.md"]}}));
    scratch.write("docs/run.md", "`runplan p --a`");
    scratch.write("docs/old/run.md", "`runplan p --b`");
    scratch.write(SKILL, skill(HEAD, "`runplan p --c`"));
    assert_eq!(marked(&scratch, &[]), ["--a"]);
    assert_eq!(marked(&scratch, &["docs/run.md"]), ["--a"]);
}

#[test]
fn a_lone_flag_may_belong_to_any_tool_of_its_page() {
    let docs = ["page.md"];
    let scratch = declaring(
        json!({"runplan": {"help": "help.txt", "docs": docs}, "make notes": {"source": "notes", "docs": docs}}),
    );
    scratch.write("notes", "#!/bin/sh\nfor a; do case $a in --all) ;; *) exit 1 ;; esac; done\n");
    scratch
        .write("page.md", "`--all`, `--preset x`, `--none`, `make notes --preset`, `make --jobs`");
    assert_eq!(marked(&scratch, &[]), ["--none", "--preset"]);
}

#[test]
fn a_help_command_runs_once_and_only_when_allowed() {
    let command = "echo ran >> log; echo 'Usage: t --fast'";
    let scratch = declaring(json!({"t": {"helpCommand": command, "docs": ["a.md", "b.md"]}}));
    scratch.write("a.md", "`t --slow`");
    scratch.write("b.md", "`t --fast`");
    assert_eq!(marked(&scratch, &[]), NOTHING);
    assert_contains(&scratch.harness(&["lint", "--verbose"]).stderr, "--allow-exec");
    assert!(!scratch.root.join("log").exists());
    assert_eq!(marked(&scratch, &["--allow-exec"]), ["--slow"]);
    assert_eq!(scratch.read("log"), "ran\n");
}

#[test]
fn a_declaration_that_checks_nothing_is_reported() {
    let scratch = declaring(json!({"t": {"help": "gone.txt", "docs": ["gone.md"]}}));
    assert_eq!(marked(&scratch, &[]), ["\"gone.md\"", "\"gone.txt\""]);
}

#[test]
fn our_own_flags_are_checked_where_we_are_configured() {
    let scratch = Scratch::new();
    scratch.write(
        SKILL,
        skill(HEAD, "`harness lint . --format json --fixx`, `harness lnit`, `--other`"),
    );
    assert_eq!(marked(&scratch, &[]), NOTHING);
    scratch.write(".harness.json", "{}");
    let findings = scratch.lint(&[]);
    let helps: Vec<&str> = findings.iter().map(|finding| text(finding, "help")).collect();
    assert_eq!(helps, ["did you mean `--fix`?", "did you mean `lint`?"]);
}

#[test]
fn another_product_may_be_called_harness() {
    let scratch = declaring(json!({"harness": {"help": "help.txt", "docs": [SKILL]}}));
    scratch.write(SKILL, skill(HEAD, "`harness deploy --preset x`"));
    assert_eq!(marked(&scratch, &[]), NOTHING);
}

#[test]
fn a_second_source_of_flags_is_a_fault() {
    let scratch = declaring(json!({"runplan": {"help": "help.txt", "source": "runplan.py"}}));
    let findings = scratch.lint(&[]);
    assert_eq!(findings.len(), 1);
    assert_contains(text(&findings[0], "message"), "only `help` is read");
}
