//! Skills, flag parity, manifests, journals, and this repository's lint of itself.

mod calls;
mod help_text;
mod journals;
mod manifests;
mod own_repository;
mod parsers;
mod skills;
mod tools;

use serde_json::Value;

use crate::support::Scratch;

const FOLDER: &str = ".claude/skills/tidy";
const SKILL: &str = ".claude/skills/tidy/SKILL.md";
const HEAD: &str = "name: tidy\ndescription: Sorts notes.\n";

/// With `HEAD`, the body starts on line 6.
fn skill(head: &str, body: &str) -> String {
    format!("---\n{head}---\n\n{body}\n")
}

fn text<'a>(finding: &'a Value, key: &str) -> &'a str {
    finding[key].as_str().unwrap()
}

/// What a finding on one line points at.
fn pointed_at(scratch: &Scratch, finding: &Value) -> String {
    let number = |key: &str| finding[key].as_u64().unwrap() as usize - 1;
    let content = scratch.read(text(finding, "path"));
    let line = content.lines().nth(number("line")).unwrap();
    line.chars().take(number("endColumn")).skip(number("column")).collect()
}

/// What each finding points at, in order.
#[track_caller]
fn marked(scratch: &Scratch, args: &[&str]) -> Vec<String> {
    scratch.lint(args).iter().map(|finding| pointed_at(scratch, finding)).collect()
}

const NOTHING: [&str; 0] = [];
