//! The server and `lint` give the same findings, on every fixture and every rule's example.

use std::collections::BTreeSet;
use std::fs;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::{Value, json};
use url::Url;
use walkdir::WalkDir;

use super::client::{Client, offset};
use crate::support::{Scratch, project};

/// A diagnostic in the terms of `lint --format json`.
fn as_finding(uri: &str, diagnostic: &Value) -> String {
    let path = Url::parse(uri).unwrap().to_file_path().unwrap();
    let text = fs::read_to_string(&path).unwrap();
    let place = |end: &str| {
        let at = &diagnostic["range"][end];
        let before = text[..offset(&text, at)].rsplit('\n').next().unwrap();
        [
            at["line"].as_u64().unwrap() + 1,
            before.trim_start_matches('\u{feff}').chars().count() as u64 + 1,
        ]
    };
    let severity = if diagnostic["severity"] == 1 { "error" } else { "warning" };
    let related = diagnostic["relatedInformation"].as_array().map_or(0, Vec::len);
    let (rule, message) = (&diagnostic["code"], &diagnostic["message"]);
    json!([path, place("start"), place("end"), severity, rule, message, related]).to_string()
}

fn of_lint(scratch: &Scratch, finding: &Value) -> String {
    let field = |key: &str| finding[key].as_str();
    let help = field("help").map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    json!([
        scratch.root.join(field("path").unwrap()),
        [finding["line"], finding["column"]],
        [finding["endLine"], finding["endColumn"]],
        finding["severity"],
        finding["rule"],
        field("message").unwrap().to_owned() + &help,
        finding["related"].as_array().unwrap().len(),
    ])
    .to_string()
}

/// Compares the two on each file of the folder, and gives the rules that were seen.
fn compare(scratch: &Scratch) -> BTreeSet<String> {
    let mut client = Client::start(scratch);
    let mut rules = BTreeSet::new();
    let entries = WalkDir::new(&scratch.root).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != ".git").flatten() {
        let (Ok(text), Some(path)) = (fs::read_to_string(entry.path()), entry.path().to_str())
        else {
            continue;
        };
        let findings = scratch.harness(&["lint", "--format", "json", path]).json_lines();
        rules.extend(findings.iter().map(|finding| finding["rule"].as_str().unwrap().to_owned()));
        client.open(path, &text);
        let board = client.board(path);
        let shown =
            board.iter().flat_map(|(uri, list)| list.iter().map(|each| as_finding(uri, each)));
        let mut shown: Vec<String> = shown.collect();
        let mut expected: Vec<String> =
            findings.iter().map(|each| of_lint(scratch, each)).collect();
        shown.sort();
        expected.sort();
        assert_eq!(shown, expected, "{path}");
        client.close(path);
    }
    rules
}

/// Each fence whose info string is `LANGUAGE PATH`.
fn write_files(scratch: &Scratch, markdown: &str) {
    let mut events = Parser::new(markdown);
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event
            && let Some((_, path)) = info.split_once(' ')
        {
            let text = events.by_ref().map_while(|event| match event {
                Event::Text(text) => Some(text.into_string()),
                _ => None,
            });
            scratch.write(path, text.collect::<String>());
        }
    }
}

#[test]
fn on_every_fixture() {
    let (scratch, fixtures) = (Scratch::repo(), project("fixtures"));
    for entry in
        WalkDir::new(&fixtures).into_iter().flatten().filter(|each| each.file_type().is_file())
    {
        scratch
            .write(entry.path().strip_prefix(&fixtures).unwrap(), fs::read(entry.path()).unwrap());
    }
    assert!(compare(&scratch).contains("file-conflict"));
}

#[test]
fn on_the_failing_example_of_every_rule() {
    for rule in Scratch::new().harness(&["explain", "--format", "json"]).json_lines() {
        let (_, rest) = rule["page"].as_str().unwrap().split_once("\n## Fails\n").unwrap();
        let (section, _) = rest.split_once("\n## Corrected\n").unwrap();
        let scratch = Scratch::repo();
        let needs_commands = section.contains("```sh\n");
        write_files(&scratch, section);
        let seen = compare(&scratch);
        assert!(
            needs_commands || seen.contains(rule["rule"].as_str().unwrap()),
            "{}: {seen:?}",
            rule["rule"]
        );
    }
}
