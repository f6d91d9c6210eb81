//! This repository under its own `.harness.json`.

use std::fs;

use walkdir::WalkDir;

use super::{NOTHING, text};
use crate::support::{Scratch, project};

/// What the manual and the module lists are made of.
fn copy() -> Scratch {
    let scratch = Scratch::new();
    let parts = [".harness.json", "README.md", "docs", "src", "tests"];
    let entries = parts.iter().flat_map(|part| WalkDir::new(project(part))).flatten();
    for entry in entries.filter(|entry| entry.file_type().is_file()) {
        scratch.write(
            entry.path().strip_prefix(project("")).unwrap(),
            fs::read(entry.path()).unwrap(),
        );
    }
    scratch
}

fn manual(scratch: &Scratch) -> Vec<std::path::PathBuf> {
    let pages =
        WalkDir::new(scratch.root.join("docs")).into_iter().map(|entry| entry.unwrap().into_path());
    pages
        .filter(|page| page.extension().is_some_and(|kind| kind == "md"))
        .chain([scratch.root.join("README.md")])
        .collect()
}

#[test]
fn it_lints_clean() {
    let root = project("");
    let output = Scratch::new().harness(&[
        "lint",
        "--deny-warnings",
        "--format",
        "concise",
        root.to_str().unwrap(),
    ]);
    assert_eq!(output.exits(0).stdout, "");
}

#[test]
fn a_stale_flag_an_undocumented_one_and_a_lost_module_would_each_fail() {
    let scratch = copy();
    for page in manual(&scratch) {
        scratch.write(&page, scratch.read(&page).replace("--stdin-filename", ""));
    }
    scratch.write("README.md", scratch.read("README.md") + "\nRun `harness lint --mend`.\n");
    scratch.write("tests/e2e/artifacts/forgotten.rs", "");
    let findings = scratch.lint(&[]);
    for (rule, named) in [
        ("flag-unknown", "--mend"),
        ("flag-undocumented", "--stdin-filename"),
        ("manifest-unlisted", "forgotten.rs"),
    ] {
        let is_it = |finding: &serde_json::Value| {
            finding["rule"] == rule && text(finding, "message").contains(named)
        };
        assert!(findings.iter().any(is_it), "no {rule} in {findings:?}");
    }
}

#[test]
fn the_manual_shows_every_command() {
    let scratch = copy();
    let manual: String = manual(&scratch).iter().map(|page| scratch.read(page)).collect();
    let help = scratch.harness(&["--help"]).exits(0).stdout;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    let commands: Vec<&str> =
        listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.contains(&"lint"), "{help}");
    let is_absent =
        |name: &&str| !matches!(*name, "" | "help") && !manual.contains(&format!("harness {name}"));
    assert_eq!(commands.into_iter().filter(is_absent).collect::<Vec<_>>(), NOTHING);
}
