//! Snapshots of the names that scripts depend on. A line may be added to them, never removed.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Scratch, project};

#[test]
fn the_command_line() {
    let scratch = Scratch::new();
    let top = scratch.harness(&["--help"]).exits(0).stdout;
    let listed = top
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let pages = commands
        .filter(|command| *command != "help")
        .map(|command| scratch.harness(&[command, "-h"]).exits(0).stdout);
    insta::assert_snapshot!([top.clone()].into_iter().chain(pages).collect::<Vec<_>>().join("\n"));
}

#[test]
fn the_rules() {
    let rules = Scratch::new().harness(&["explain", "--format", "json"]).exits(0).json_lines();
    let line = |rule: &Value| {
        ["rule", "severity", "blocks"].map(|key| rule[key].as_str().unwrap()).join(" ")
    };
    insta::assert_snapshot!(rules.iter().map(line).collect::<Vec<_>>().join("\n"));
}

/// Each object's keys and each set of choices, by its place in the schema.
fn names(schema: &Value, place: &str, found: &mut BTreeSet<String>) {
    let keys = schema["properties"]
        .as_object()
        .map(|keys| keys.keys().cloned().collect::<Vec<_>>().join(" "));
    found.extend(keys.map(|keys| format!("{place}: {keys}")));
    found.extend(schema.get("enum").map(|choices| format!("{place} = {choices}")));
    for holder in ["properties", "$defs"] {
        for (key, inner) in schema[holder].as_object().into_iter().flatten() {
            names(inner, &format!("{place}.{key}"), found);
        }
    }
    for inner in ["items", "additionalProperties"].iter().filter_map(|key| schema.get(key)) {
        names(inner, &format!("{place}[]"), found);
    }
}

#[test]
fn the_keys_of_every_format() {
    let mut found = BTreeSet::new();
    for entry in std::fs::read_dir(project("spec")).unwrap() {
        let path = entry.unwrap().path();
        if let Some(format) =
            path.file_name().unwrap().to_str().unwrap().strip_suffix(".schema.json")
        {
            let schema: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
            jsonschema::meta::validate(&schema).unwrap();
            names(&schema, format, &mut found);
        }
    }
    insta::assert_snapshot!(Vec::from_iter(found).join("\n"));
}
