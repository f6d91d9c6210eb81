//! Binds a command from a document to what the author expects of it.
//!
//! A command is a gate only if the author expects it to exit 0 on the finished work.

use crate::model::shell::{self, Call, Role, Script, Stage, is_known_program, is_program_path};
use crate::model::{Check, Command, Criterion};
use crate::source::Spanned;
use crate::source::text::is_listed;

/// A command, with the words around it.
pub struct Mention {
    pub command: Command,
    /// Such as "PASS, 8 tests".
    pub expected: Option<Spanned<String>>,
    /// The title of the step that holds it.
    pub step: String,
}

pub enum Meaning {
    Criteria(Vec<Criterion>),
    /// The red step of test-first work.
    Red(Command),
}

/// Lower-case words, without punctuation.
pub fn words(text: &str) -> Vec<String> {
    let words =
        text.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
    words.take(200).map(str::to_lowercase).collect()
}

pub fn has_any(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

/// Whether text in a code span is a command, rather than a name, a path or a piece of code.
pub fn looks_like_command(text: &str) -> bool {
    let is_assignment = |word: &&str| {
        word.split_once('=')
            .is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_uppercase() || c == '_'))
    };
    let mut words =
        text.trim_start_matches(['!', '(', ' ']).split_whitespace().skip_while(is_assignment);
    let (program, argument) = (words.next().unwrap_or_default(), words.next());
    match program {
        "make" | "pytest" | "tox" | "tsc" | "jest" | "vitest" | "rspec" | "mypy" => true,
        // Keywords of other languages, too.
        "if" | "for" => text.contains("; then") || text.contains("; do"),
        "export" | "set" | "command" | "time" | "true" | "false" => {
            text.contains([';', '&', '|']) && !text.contains('{')
        }
        _ => {
            is_known_program(program) && argument.is_some()
                || is_program_path(program) && !is_source(program, argument)
        }
    }
}

fn is_source(path: &str, argument: Option<&str>) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    argument.is_none() && (name.contains('.') && !name.ends_with(".sh") || path.starts_with('$'))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passes,
    Fails,
    /// It may go either way, or is expected to end in an error for good.
    Other,
}

const PASSING: [&str; 10] = [
    "pass",
    "passes",
    "passing",
    "passed",
    "green",
    "succeeds",
    "success",
    "successful",
    "clean",
    "ok",
];
const FAILING: [&str; 7] = ["fail", "fails", "failed", "failing", "failure", "failures", "red"];
const NEGATIONS: [&str; 11] =
    ["no", "not", "zero", "0", "none", "nothing", "empty", "without", "never", "gone", "absent"];

/// Further on, a sentence is usually about what the tests cover.
const OPENING_WORDS: usize = 16;

/// What the words say of the exit status, if anything. The first word that speaks decides.
pub fn outcome(text: &str) -> Option<Outcome> {
    // "fail-closed" and "red-black" say nothing of the status.
    let words = words(
        &text.to_lowercase().replace("fail-", "fail_").replace("red-", "red_").replace('_', ""),
    );
    let said = |index: usize| {
        let before = &words[index.saturating_sub(3)..index];
        let next = words.get(index + 1).map_or("", String::as_str);
        let is_negated = has_any(before, &NEGATIONS) || has_any(before, &["if"]);
        match words[index].as_str() {
            word if PASSING.contains(&word) && !is_negated => Some(Outcome::Passes),
            word if FAILING.contains(&word) && has_any(before, &["may", "might"]) => {
                Some(Outcome::Other)
            }
            word if FAILING.contains(&word) && !is_negated => Some(Outcome::Fails),
            "error" | "errors" if !is_negated && index < 4 && next != "0" => Some(Outcome::Other),
            "yet" if words[..index].iter().any(|word| word.starts_with("exist")) => {
                Some(Outcome::Fails)
            }
            "such" if is_negated => Some(Outcome::Other),
            "non" | "nonzero" if index < 4 && (next == "zero" || words[index] == "nonzero") => {
                Some(Outcome::Other)
            }
            "exit" | "exits" | "code" | "status"
                if has_any(&words[..=index], &["exit", "exits"]) =>
            {
                next.parse::<u8>()
                    .ok()
                    .map(|code| if code == 0 { Outcome::Passes } else { Outcome::Other })
            }
            _ => None,
        }
    };
    let first = (0..words.len().min(OPENING_WORDS)).find_map(said)?;
    // "The new tests pass; the old ones may still fail" does not promise exit 0.
    let hedges = words.iter().enumerate().any(|(index, word)| {
        FAILING.contains(&word.as_str())
            && has_any(&words[index.saturating_sub(4)..index], &["may", "will"])
    });
    Some(if first == Outcome::Passes && hedges { Outcome::Other } else { first })
}

impl Mention {
    pub fn meaning(self) -> Meaning {
        let Self { command, expected, step } = self;
        if command.is_bare && !looks_like_command(&command.text) {
            // Whatever is expected of it, it cannot be run, and a rule says so.
            return Meaning::Criteria(vec![Criterion::command(command)]);
        }
        let Some((command, script)) = without_commits(command) else {
            return Meaning::Criteria(Vec::new());
        };
        let wording = expected.as_deref().map_or(step.as_str(), String::as_str);
        let step_fails = outcome(&step).filter(|&said| said == Outcome::Fails);
        let stated = expected.as_deref().and_then(|text| outcome(text));
        let said = if stated == Some(Outcome::Passes) { stated } else { step_fails.or(stated) };
        let roles: Vec<Role> = script.calls().map(Call::role).collect();
        let only =
            |wanted: &[Role]| !roles.is_empty() && roles.iter().all(|role| wanted.contains(role));
        let is_quiet =
            script.calls().any(|call| call.words.iter().any(|word| is_quiet_flag(&word.text)));
        let is_look =
            only(&[Role::Look, Role::Inert, Role::Search, Role::Preparation, Role::History]);
        let asserts = is_quiet || script.all_lists().iter().any(|list| has_assertion(list));

        let for_review = |shown: bool| {
            let text = match &expected {
                Some(expected) => format!("`{}`: {expected}", command.text),
                None => format!("{step}: `{}`", command.text),
            };
            let text = Spanned::new(text, command.text.span.clone());
            Meaning::Criteria(vec![Criterion {
                id: None,
                text,
                check: Check::Review(shown.then(|| command.clone())),
            }])
        };
        let is_no_check =
            only(&[Role::Action, Role::Preparation]) || (is_look && !asserts && expected.is_none());
        let may_exit_non_zero = expects_absence(&script, wording)
            || (matches!(said, Some(Outcome::Other | Outcome::Fails)) && !is_look);
        if is_no_check {
            Meaning::Criteria(Vec::new())
        } else if said == Some(Outcome::Fails) && !is_look {
            Meaning::Red(command)
        } else if is_before_the_work(wording, &step) && said != Some(Outcome::Passes) {
            Meaning::Criteria(Vec::new())
        } else if changes_the_repository(&script) || is_by_hand(&step) {
            for_review(false)
        } else if roles.contains(&Role::History) || may_exit_non_zero {
            for_review(true)
        } else {
            let beyond = expected.filter(|text| says_more_than_passing(text)).map(|text| {
                Criterion::review(Spanned::new(format!("`{}`: {text}", command.text), text.span))
            });
            Meaning::Criteria(std::iter::once(Criterion::command(command)).chain(beyond).collect())
        }
    }
}

/// Such steps tend to need a running server or a person at the keyboard.
fn is_by_hand(step: &str) -> bool {
    let step = words(step);
    has_any(&step, &["manual", "manually"]) && !has_any(&step[..1], &["run", "verify"])
}

fn is_quiet_flag(word: &str) -> bool {
    word == "--quiet"
        || word.strip_prefix('-').is_some_and(|flags| flags.len() < 5 && flags.contains('q'))
}

fn has_assertion(list: &shell::List) -> bool {
    list.pipelines.iter().any(|(_, pipeline)| pipeline.is_negated)
        || list.stages().any(|stage| matches!(stage, Stage::Test))
}

/// A probe of the state before the change would not hold after it.
fn is_before_the_work(expected: &str, step: &str) -> bool {
    let opening = words(expected).into_iter().take(3).collect::<Vec<_>>();
    let step = words(step);
    has_any(&opening, &["current", "currently", "before"])
        || has_any(&step, &["baseline"]) && has_any(&step, &["capture", "record"])
}

/// A scratch repository that the command makes for itself is its own business.
fn changes_the_repository(script: &Script) -> bool {
    let changes = |call: &Call| {
        let is_versioned = matches!(
            call.argv()[..],
            ["git" | "gh" | "mv" | "sed" | "perl", ..] | [_, "publish", ..]
        );
        matches!(call.role(), Role::Commit | Role::Action) && is_versioned
    };
    script.calls().any(changes) && !makes_a_repository(script)
}

fn makes_a_repository(script: &Script) -> bool {
    script.calls().any(|call| matches!(call.argv()[..], ["git", "init" | "clone", ..]))
}

/// "No matches" from a search is exit 1, as is "No such file" from a look.
fn expects_absence(script: &Script, expected: &str) -> bool {
    let clause = expected.split_once(['(', '—', ';']).filter(|(head, _)| words(head).len() > 1);
    let words = words(clause.map_or(expected, |(head, _)| head));
    let is_denial = has_any(&words, &NEGATIONS) && outcome(expected) != Some(Outcome::Passes)
        || has_any(&words, &["only", "removed"]);
    let is_exit_zero = words.windows(2).any(|pair| pair[0].starts_with("exit") && pair[1] == "0");
    let pipelines = script.all_lists().into_iter().flat_map(|list| &list.pipelines);
    let mut calls = pipelines
        .filter(|(_, each)| !each.is_negated)
        .flat_map(|(_, each)| &each.stages)
        .filter_map(Stage::call);
    let wanted = |call: &Call| match call.role() {
        Role::Search => true,
        Role::Look => has_any(&words, &["such", "exist", "gone", "removed", "found"]),
        _ => false,
    };
    is_denial && !is_exit_zero && calls.any(wanted)
}

fn says_more_than_passing(expected: &str) -> bool {
    const PLAIN: &str = "all test tests the and should must still exit exits code 0 no errors error with build \
        before next task command existing new stay succeed output full suite it is";
    let is_plain = |word: &String| PASSING.contains(&word.as_str()) || is_listed(PLAIN, word);
    let words = words(expected);
    let ends_with_task_number = matches!(&words[..], [.., task, _] if task == "task");
    !words[..words.len() - usize::from(ends_with_task_number)].iter().all(is_plain)
}

/// The engine makes the commits, so a command ends where it starts to stage or commit.
fn without_commits(command: Command) -> Option<(Command, Script)> {
    // Nearly every task ends with one, and then nothing would be left.
    if command.text.starts_with("git add ") {
        return None;
    }
    let script = shell::parse(&command.text).unwrap_or_default();
    let top_level = script.lists.iter().flat_map(|list| list.stages()).filter_map(Stage::call);
    let first =
        top_level.into_iter().find(|call| call.role() == Role::Commit).and_then(Call::range);
    let Some(commit) = first.filter(|_| !makes_a_repository(&script)) else {
        return Some((command, script));
    };
    let kept =
        command.text.get(..commit.start)?.trim_end_matches([' ', '\t', '\n', '&', ';', '\\']);
    let is_comment = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    if kept.lines().all(is_comment) {
        return None;
    }
    let script = shell::parse(kept).unwrap_or_default();
    Some((Command { text: Spanned::new(kept.to_owned(), command.text.span), ..command }, script))
}
