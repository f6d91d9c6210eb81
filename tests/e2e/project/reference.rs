//! Generates the pages of docs/reference/ that repeat the binary's help or a file in `spec/`.
//!
//! Each test fails if its page is stale. With `INSTA_UPDATE=always` it rewrites the page instead.

use std::collections::BTreeMap;
use std::fs;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::support::{Scratch, project};

fn assert_current(name: &str, source: &str, blocks: &[String]) {
    let notice = format!(
        "<!-- Generated from {source}. To update: INSTA_UPDATE=always cargo test project::reference -->"
    );
    let page = format!("{notice}\n\n{}\n", blocks.join("\n\n"));
    let path = project("docs/reference").join(name);
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(&path, &page).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap_or_default();
    let diff = similar::TextDiff::from_lines(&stored, &page);
    assert!(stored == page, "{name} is stale; set INSTA_UPDATE=always\n{}", diff.unified_diff());
}

fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let line = |cells: [String; N]| {
        format!("| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
    };
    let top = [line(head.map(String::from)), format!("{}|", "|---".repeat(N))];
    top.into_iter().chain(rows.into_iter().map(line)).collect::<Vec<_>>().join("\n")
}

fn bullets(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

fn code(text: &str) -> String {
    format!("`{text}`")
}

fn commas(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

fn harness(args: &[&str]) -> String {
    Scratch::new().harness(args).exits(0).stdout
}

fn spec<T: DeserializeOwned>(file: &str) -> T {
    serde_json::from_slice(&fs::read(project("spec").join(file)).unwrap()).unwrap()
}

/// A command, an argument or a flag, as the help lists it.
#[derive(PartialEq)]
struct HelpEntry {
    name: String,
    text: String,
}

impl HelpEntry {
    fn item(&self) -> String {
        format!("`{}`: {}", self.name, self.text.replace("[possible values: ", "["))
    }
}

/// The entries under one heading of the help, with wrapped lines joined.
fn help_entries(help: &str, heading: &str) -> Vec<HelpEntry> {
    let section = help.lines().skip_while(|line| *line != heading).skip(1);
    let mut entries: Vec<HelpEntry> = Vec::new();
    for line in section.take_while(|line| !line.is_empty()) {
        if line.starts_with("        ") {
            entries.last_mut().unwrap().text += &format!(" {}", line.trim());
        } else {
            let (name, text) = line.trim().split_once("  ").expect(line);
            entries.push(HelpEntry { name: name.into(), text: text.trim().into() });
        }
    }
    entries.retain(|entry| entry.name != "help" && entry.name != "-h, --help");
    entries
}

struct Command {
    summary: HelpEntry,
    usage: String,
    arguments: Vec<HelpEntry>,
}

impl Command {
    fn read(summary: HelpEntry) -> Self {
        let help = harness(&[&summary.name, "-h"]);
        let usage = help.lines().find_map(|line| line.strip_prefix("Usage: ")).unwrap().into();
        let arguments = ["Arguments:", "Options:"].map(|heading| help_entries(&help, heading));
        Self { summary, usage, arguments: arguments.into_iter().flatten().collect() }
    }

    fn section(&self, shared: &[&HelpEntry]) -> String {
        let HelpEntry { name, text } = &self.summary;
        let (common, own): (Vec<_>, Vec<_>) =
            self.arguments.iter().partition(|entry| shared.contains(entry));
        let mut section = format!("## {name}\n\n`{}`\n\n{text}.", self.usage);
        let names = common.iter().filter_map(|entry| entry.name.split(' ').next());
        let flags = commas(names.filter(|name| name.starts_with('-')).map(code));
        if !flags.is_empty() {
            section += &format!(" [Shared](#shared-arguments): {flags}.");
        }
        if !own.is_empty() {
            section += &format!("\n\n{}", bullets(own.into_iter().map(HelpEntry::item)));
        }
        section
    }
}

/// The arguments that several commands have, with the same help.
fn shared_arguments(commands: &[Command]) -> Vec<&HelpEntry> {
    let mut shared = Vec::new();
    for entry in commands.iter().flat_map(|command| &command.arguments) {
        let users = commands.iter().filter(|command| command.arguments.contains(entry));
        if users.count() > 1 && !shared.contains(&entry) {
            shared.push(entry);
        }
    }
    shared
}

#[test]
fn commands() {
    let summaries = help_entries(&harness(&["-h"]), "Commands:");
    let commands: Vec<Command> = summaries.into_iter().map(Command::read).collect();
    let shared = shared_arguments(&commands);
    let mut blocks = vec![
        "# Commands".into(),
        "This page has each command's short help. `harness COMMAND --help` prints more detail, \
         and [exit codes](scripting.md#exit-codes) are listed separately."
            .into(),
    ];
    blocks.extend(commands.iter().map(|command| command.section(&shared)));
    blocks.push("## Shared arguments".into());
    blocks.push(bullets(shared.into_iter().map(HelpEntry::item)));
    assert_current("commands.md", "the binary's help", &blocks);
}

#[derive(Deserialize)]
struct Rule {
    rule: String,
    severity: String,
    blocks: String,
    summary: String,
}

impl Rule {
    fn item(&self) -> String {
        let sentence = self.summary.split_inclusive(". ").next().unwrap().trim_end();
        format!("[`{0}`](../../rules/{0}.md) ({1}): {sentence}", self.rule, self.severity)
    }
}

#[test]
fn rules() {
    let listed = harness(&["explain", "--format", "json"]);
    let mut groups: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for rule in listed.lines().map(|line| serde_json::from_str::<Rule>(line).unwrap()) {
        let heading = match rule.blocks.as_str() {
            "always" => "## Rules that always block a run",
            "if-error" => "## Rules that block a run as errors",
            "unless-allowed" => "## Rules that block a run unless allowed inline",
            "never" => "## Rules whose findings never block a run",
            other => panic!("no heading for {other}"),
        };
        groups.entry(heading).or_default().push(rule.item());
    }
    let mut blocks = vec![
        "# Rules".into(),
        "`harness explain RULE` prints a rule's page. The severity `error-if-native` is an error \
         in a native plan and a warning in any other."
            .into(),
    ];
    for (heading, mut items) in groups {
        items.sort();
        blocks.extend([heading.into(), bullets(items)]);
    }
    assert_current("rules.md", "`harness explain`", &blocks);
}

/// The parts of a JSON Schema that the pages show.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Schema {
    description: String,
    #[serde(rename = "type")]
    types: Value,
    #[serde(rename = "enum")]
    choices: Vec<String>,
    required: Vec<String>,
    properties: BTreeMap<String, Schema>,
    items: Option<Box<Schema>>,
    /// A boolean, or the schema of a map's values.
    additional_properties: Value,
    #[serde(rename = "$defs")]
    definitions: BTreeMap<String, Schema>,
}

/// A key that a file may have.
struct Key {
    path: String,
    /// Whether it is required, and its types or choices.
    notes: String,
    meaning: String,
}

impl Key {
    fn row(self) -> [String; 2] {
        let notes = if self.notes.is_empty() { self.notes } else { format!(" ({})", self.notes) };
        [code(&self.path) + &notes, self.meaning]
    }
}

impl Schema {
    fn notes(&self, is_required: bool) -> String {
        let types = self.types.as_array().map_or(std::slice::from_ref(&self.types), Vec::as_slice);
        let types = types.iter().filter_map(Value::as_str).filter(|name| *name != "null");
        let words = is_required.then_some("required").into_iter().chain(types).map(String::from);
        commas(words.chain(self.choices.iter().map(|choice| code(choice))))
    }

    /// Its keys at any depth, with paths such as `runners[].slots` and `lint.tools.NAME.help`.
    fn keys(&self, prefix: &str) -> Vec<Key> {
        let mut keys = Vec::new();
        for (name, inner) in &self.properties {
            let path = format!("{prefix}{name}");
            let notes = inner.notes(self.required.contains(name));
            keys.push(Key { path: path.clone(), notes, meaning: inner.description.clone() });
            keys.extend(inner.keys(&format!("{path}.")));
            keys.extend(inner.items.iter().flat_map(|item| item.keys(&format!("{path}[]."))));
            if let Ok(value) = Self::deserialize(&inner.additional_properties) {
                keys.extend(value.keys(&format!("{path}.NAME.")));
            }
        }
        keys
    }

    fn table(&self, omitted: &[&str]) -> String {
        let keys = self.keys("").into_iter().filter(|key| !omitted.contains(&key.path.as_str()));
        table(["Key", "Meaning"], keys.map(Key::row))
    }
}

/// The default of each setting that has one, from lines such as `jobs: 4  (from defaults)`.
fn defaults() -> BTreeMap<String, String> {
    let shown = harness(&["config", "--show"]);
    let lines = shown.lines().map(|line| line.strip_suffix("  (from defaults)").unwrap());
    lines
        .map(|line| line.split_once(": ").unwrap())
        .filter(|(_, value)| !["none", "[]", "{}"].contains(value))
        .map(|(key, value)| (key.into(), code(&value.replace(',', ", "))))
        .collect()
}

#[test]
fn configuration_keys() {
    let mut defaults = defaults();
    let rows = spec::<Schema>("config.schema.json").keys("").into_iter().map(|mut key| {
        let default = defaults.remove(&key.path).map(|value| format!(" Default: {value}."));
        key.meaning.extend(default);
        key.row()
    });
    let blocks = [
        "# Configuration keys".into(),
        "[Configuration](configuration.md) explains where these keys go. A key with no stated \
         default is unset or empty. The schema is [config.schema.json](../../spec/config.schema.json)."
            .into(),
        table(["Key", "Meaning"], rows),
    ];
    assert_current("configuration-keys.md", "spec/config.schema.json and the defaults", &blocks);
}

#[test]
fn preset_keys() {
    let schema: Schema = spec("preset.schema.json");
    let blocks = [
        "# Preset keys".into(),
        "The guide has [an example](../guides/extend.md#write-a-preset). The schema is \
         [preset.schema.json](../../spec/preset.schema.json)."
            .into(),
        schema.table(&[]),
        "## An adapter".into(),
        schema.definitions["adapter"].table(&[]),
        "## A seat".into(),
        schema.definitions["seat"].table(&[]),
    ];
    assert_current("preset-keys.md", "spec/preset.schema.json", &blocks);
}

#[test]
fn plan_keys() {
    let schema: Schema = spec("plan.schema.json");
    let mut blocks = vec![
        "# Native plan keys".into(),
        "Each line of a [native plan](plans.md#native-plans) is a record whose `type` is one of \
         those below. Any record may have `allow`, a map from the rules to silence to their \
         reasons. The schema is [plan.schema.json](../../spec/plan.schema.json)."
            .into(),
    ];
    let records = schema.properties["type"].choices.iter().map(String::as_str);
    for name in records.chain(["criterion"]) {
        let record = &schema.definitions[name];
        let keys = record.table(&["type", "allow"]);
        blocks.extend([format!("## {name}"), record.description.clone(), keys]);
    }
    assert_current("plan-keys.md", "spec/plan.schema.json", &blocks);
}

/// The keys of a journal record, with a `?` after each optional one.
fn record_keys(record: &Schema) -> String {
    let required = record.required.iter().filter(|key| *key != "kind").map(|key| code(key));
    let optional = record.properties.keys().filter(|key| !record.required.contains(key));
    commas(required.chain(optional.map(|key| code(key) + "?")))
}

#[test]
fn journal_records() {
    let definitions = spec::<Schema>("journal-events.schema.json").definitions;
    let common = definitions["envelope"].keys("").into_iter();
    let lifecycle = &definitions["lifecycle"];
    let kinds = definitions.iter().filter(|(_, record)| record.properties.contains_key("kind"));
    let rows =
        kinds.map(|(kind, record)| [code(kind), record_keys(record), record.description.clone()]);
    let blocks = [
        "# Journal records".into(),
        "Each line of [the journal](runs.md#the-journal) is one JSON object with these keys. The \
         schema is [journal-events.schema.json](../../spec/journal-events.schema.json)."
            .into(),
        table(["Key", "Meaning"], common.map(|key| [code(&key.path), key.meaning])),
        "## Records without a kind".into(),
        format!("{} The keys are {}.", lifecycle.description, record_keys(lifecycle)),
        "## Kinds".into(),
        "Kinds are only ever added. A `?` marks an optional key.".into(),
        table(["Kind", "Keys", "Meaning"], rows),
    ];
    assert_current("journal-records.md", "spec/journal-events.schema.json", &blocks);
}

#[derive(Deserialize)]
struct Failures {
    classes: BTreeMap<String, FailureClass>,
}

#[derive(Deserialize)]
struct FailureClass {
    band: String,
    party: String,
    next: String,
    meaning: String,
}

#[test]
fn failure_classes() {
    let classes = spec::<Failures>("failures.json").classes.into_iter();
    let rows = classes.map(|(name, it)| [code(&name), it.band, it.party, it.next, it.meaning]);
    let blocks = [
        "# Failure classes".into(),
        "The band groups related classes, and the party is who the failure is attributed to. \
         \"Next\" names [what the run does about it](runs.md#retries)."
            .into(),
        table(["Class", "Band", "Party", "Next", "Meaning"], rows),
    ];
    assert_current("failure-classes.md", "spec/failures.json", &blocks);
}
