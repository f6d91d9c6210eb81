//! Per-test results from a JUnit XML report.

use std::fs;
use std::path::Path;

use roxmltree::{Document, Node, ParsingOptions};

use super::results::Results;

const MOST_BYTES: u64 = 32 << 20;

/// `None` if no report was written.
pub fn read(path: &Path) -> Option<Results> {
    let file = fs::metadata(path).ok().filter(|file| file.is_file() && file.len() > 0)?;
    if file.len() > MOST_BYTES {
        return Some(unreadable("it is larger than 32 MiB"));
    }
    Some(match fs::read(path) {
        Ok(bytes) => parse(&encoding_rs::UTF_8.decode(&bytes).0),
        Err(error) => unreadable(error),
    })
}

pub fn parse(xml: &str) -> Results {
    // Runners copy colours into their reports, though XML forbids the escape character.
    let xml = super::plain::without_escapes(xml);
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = match Document::parse_with_options(xml.trim_start(), options) {
        Ok(document) => document,
        Err(error) => return unreadable(error),
    };
    let mut results = Results::default();
    for node in document.descendants() {
        match node.tag_name().name() {
            "testcase" => read_case(node, &mut results),
            "testsuite" if problem_in(node).is_some() => results.errors += 1,
            _ => {}
        }
    }
    results
}

fn read_case(case: Node, results: &mut Results) {
    let own = case.attribute("name").unwrap_or_default();
    let name = match case.attribute("classname") {
        Some(class) if !class.is_empty() && class != own => format!("{class}::{own}"),
        _ => own.to_owned(),
    };
    let skipped = case.children().find(|child| child.has_tag_name("skipped"));
    let expected_to_fail = skipped.is_some_and(|node| node.attribute("type") == Some("todo"));
    match problem_in(case) {
        Some(problem) if !expected_to_fail => {
            let is_error = problem.has_tag_name("error");
            results.add_counts(0, (!is_error).into(), is_error.into());
            results.failed.insert("", &name);
            let message = problem.attribute("message").or(problem.text()).unwrap_or_default();
            results.explain(&name, message.trim().lines().next().unwrap_or_default());
        }
        _ if skipped.is_some() => {}
        _ => {
            results.passes += 1;
            results.passed.insert("", &name);
        }
    }
}

fn problem_in<'a, 'input>(node: Node<'a, 'input>) -> Option<Node<'a, 'input>> {
    node.children().find(|child| child.has_tag_name("failure") || child.has_tag_name("error"))
}

fn unreadable(why: impl std::fmt::Display) -> Results {
    let mut results = Results::default();
    results.set_fault(format!("the report at $HARNESS_REPORT cannot be read: {why}"));
    results
}
