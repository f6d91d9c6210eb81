//! The suite on the base, and the classifier that holds a later run of it against that.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::results::{Names, Results};
use super::{Outcome, Status};
use crate::source::text;

/// Room for each list of names, so that a baseline fits on one line of the journal.
const LIST_BYTES: usize = 280 << 10;
const MOST_SHOWN: usize = 30;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Baseline {
    failed: Names,
    passed: Names,
    passes: usize,
    unnamed_failures: usize,
    /// Whether the suite reported tests. If not, its exit code is all there is to judge.
    readable: bool,
    open_ended: bool,
    exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    caveat: Option<String>,
    /// Failures that a person listed, who may have left out a name's file or group.
    #[serde(skip)]
    listed: BTreeSet<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Judgement {
    pub regressions: Vec<Regression>,
    pub no_tests: bool,
    pub vanished: Vanished,
}

#[derive(Clone, Debug)]
pub struct Regression {
    pub name: String,
    pub message: String,
}

/// Tests that passed on the base, and are now skipped or not reported.
#[derive(Clone, Debug, Default)]
pub struct Vanished {
    names: Vec<String>,
    /// By how many the count fell, for runners that do not name passing tests.
    count: usize,
}

impl Baseline {
    /// Fails, with the reason, if the run on the base cannot tell old failures from new ones.
    pub fn of(base: &Outcome) -> Result<Self, String> {
        if let Some(why) = breakdown(base) {
            return Err(why);
        }
        let Some(results) = &base.results else { return Ok(Self::default()) };
        let failed = within_limit(&results.failed);
        if failed.len() < results.failed.len() || results.failed.is_full() {
            return Err(format!("has {} failing tests, too many to track", results.failures));
        }
        let caveat = results.stopped_early.map(|advice| {
            format!(
                "the suite stops at a failure on the base, so later tests may go unseen: {advice}"
            )
        });
        Ok(Self {
            failed,
            passed: within_limit(&results.passed),
            passes: results.passes,
            unnamed_failures: results.unnamed(),
            readable: true,
            open_ended: results.open_ended,
            exit_code: base.code,
            caveat,
            listed: BTreeSet::new(),
        })
    }

    /// Known failures, one name a line.
    pub fn listed(names: &str) -> Self {
        let names = names.lines().map(str::trim).filter(|name| !name.is_empty());
        let listed: BTreeSet<String> = names.map(String::from).collect();
        Self { readable: !listed.is_empty(), listed, ..Self::default() }
    }

    pub fn known_failures(&self) -> usize {
        self.failed.len() + self.listed.len()
    }

    pub fn caveat(&self) -> Option<&str> {
        self.caveat.as_deref()
    }

    pub fn judge(&self, now: &Outcome) -> Judgement {
        let mut judgement = Judgement::default();
        if let Some(results) = &now.results {
            let new = results.failed.iter().filter(|&(scope, name)| !self.excuses(scope, name));
            let names: BTreeSet<&str> = new.map(|(_, name)| name).collect();
            let regression = |name: &str| Regression::new(name, results.message(name));
            judgement.regressions = names.into_iter().map(regression).collect();
            judgement.vanished = self.vanished(results, judgement.regressions.len());
        }
        let unexplained = || self.unexplained(now).filter(|_| judgement.regressions.is_empty());
        if let Some(why) = breakdown(now).or_else(unexplained) {
            judgement.regressions.push(Regression::of_suite(&why));
        }
        let none_ran = now.results.as_ref().is_some_and(|results| results.ran() == 0);
        judgement.no_tests = none_ran && judgement.regressions.is_empty();
        judgement
    }

    fn excuses(&self, scope: &str, name: &str) -> bool {
        if self.listed.is_empty() {
            return self.failed.contains(scope, name);
        }
        let tails = ["::", " > ", " › "].into_iter().flat_map(|separator| {
            name.match_indices(separator).filter_map(|(at, found)| name.get(at + found.len()..))
        });
        let qualified = [" ", "::", "."].map(|separator| format!("{scope}{separator}{name}"));
        let whole = [name.to_owned(), name.replace("::", ".")];
        let mut spellings = whole.iter().chain(&qualified).map(String::as_str).chain(tails);
        spellings.any(|spelling| self.listed.contains(spelling))
    }

    /// Signs of a new failure that has no name, which an old failure could otherwise cover.
    fn unexplained(&self, now: &Outcome) -> Option<String> {
        let Some(results) = &now.results else {
            return self.readable.then(|| "printed no test results, unlike on the base".into());
        };
        let more = results.unnamed().saturating_sub(self.unnamed_failures);
        if more > 0 {
            return Some(format!(
                "counted {} with no name of its own",
                text::count(more, "failure")
            ));
        }
        let then = self.exit_code?;
        if results.open_ended && !self.open_ended {
            return Some("ended before its TAP plan".into());
        }
        let same_failures = results.failed.len() == self.failed.len();
        let differs = same_failures && now.code != Some(0) && now.code != Some(then);
        differs
            .then(|| format!("{}, where the same failures gave {then} on the base", now.ending()))
    }

    fn vanished(&self, now: &Results, regressions: usize) -> Vanished {
        let reported =
            |scope, name| now.passed.contains(scope, name) || now.failed.contains(scope, name);
        let gone = self.passed.iter().filter(|&(scope, name)| !reported(scope, name));
        let names = gone.filter(|_| !now.passed.is_full()).map(|(_, name)| name.into()).collect();
        Vanished {
            names,
            count: self.passes.saturating_sub(now.passes.saturating_add(regressions)),
        }
    }
}

/// Why a run of the suite says nothing reliable about its tests, whatever the base did.
fn breakdown(run: &Outcome) -> Option<String> {
    let results = run.results.as_deref();
    if let Some(fault) = results.and_then(|results| results.fault.as_ref())
        && run.status != Status::Timeout
    {
        return Some(format!("{}: {fault}", run.ending()));
    }
    let named = results.is_some_and(|results| !results.failed.is_empty());
    // Shells report a signal as 128 and its number; 124 is from `timeout`, 126 and 127 mean
    // that a program did not start.
    if run.code.is_none_or(|code| (124..=192).contains(&code)) {
        return Some(run.ending());
    }
    let failed = run.status == Status::Red || results.is_some_and(Results::any_failed);
    (failed && !named).then(|| format!("{} and named no failing test", run.ending()))
}

fn within_limit(names: &Names) -> Names {
    let json_bytes = |text: &str| serde_json::to_string(text).map_or(0, |json| json.len()) + 3;
    let (mut bytes, mut last_scope) = (0, String::new());
    names.filter_map(|scope, name| {
        if scope != last_scope {
            bytes += json_bytes(scope);
            scope.clone_into(&mut last_scope);
        }
        bytes += json_bytes(name);
        (bytes <= LIST_BYTES).then(|| name.to_owned())
    })
}

impl Regression {
    /// A failure that belongs to no one test.
    pub fn of_suite(why: &str) -> Self {
        Self::new("(suite)", why)
    }

    fn new(name: &str, message: &str) -> Self {
        Self { name: name.into(), message: message.into() }
    }
}

impl std::fmt::Display for Regression {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let message = if self.message.is_empty() { "failed" } else { &self.message };
        write!(f, "{}: {message}", self.name)
    }
}

impl Judgement {
    pub fn passed(&self) -> bool {
        self.regressions.is_empty() && !self.no_tests
    }

    pub fn names(&self) -> Vec<String> {
        self.regressions.iter().map(|regression| regression.name.clone()).collect()
    }

    pub fn summary(&self) -> String {
        match self.regressions.len() {
            0 if self.no_tests => "The suite ran no tests.".into(),
            0 => "The suite has no new failure.".into(),
            _ => format!("These did not fail on the base:\n{}", bullets(&self.regressions)),
        }
    }
}

impl Vanished {
    pub fn describe(&self) -> Option<String> {
        if !self.names.is_empty() {
            let names = bullets(&self.names);
            return Some(format!(
                "These passed on the base, and are now skipped or gone:\n{names}"
            ));
        }
        let tests = text::count(self.count, "test");
        (self.count > 0).then(|| format!("The suite passed {tests} fewer than on the base."))
    }
}

fn bullets(items: &[impl std::fmt::Display]) -> String {
    let shown = items.iter().take(MOST_SHOWN);
    let mut lines: Vec<_> =
        shown.map(|i| format!("- {}", text::clip(&i.to_string(), 250))).collect();
    if items.len() > MOST_SHOWN {
        lines.push(format!("- and {} more", items.len() - MOST_SHOWN));
    }
    lines.join("\n")
}
