//! pytest, at any verbosity.

use super::{Line, Reader, Results, Summary};

const OUTCOMES: [&str; 10] = [
    "passed",
    "failed",
    "error",
    "errors",
    "skipped",
    "deselected",
    "xfailed",
    "xpassed",
    "warning",
    "warnings",
];

#[derive(Default)]
pub struct Pytest {
    results: Results,
    seen: bool,
    running: bool,
}

impl Reader for Pytest {
    fn read(&mut self, Line { text, .. }: Line) {
        if text.starts_with('=') || text.starts_with(|c: char| c.is_ascii_digit() || c == 'n') {
            self.read_heading(text.trim_matches(['=', ' ']));
        }
        if let Some(banner) = text.strip_prefix("!!!") {
            self.read_interruption(banner);
        } else if let Some(test) = text.strip_prefix("FAILED ").or(text.strip_prefix("ERROR ")) {
            self.read_failure(test);
        } else if self.running && text.contains("::") {
            self.read_progress(text);
        }
    }

    fn finish(mut self: Box<Self>) -> Option<Results> {
        if self.running {
            self.results.set_fault("pytest ended before its summary");
        }
        // With `-qq` there is neither heading nor summary, only the list of failures.
        (self.seen || self.running || self.results.any_failed()).then_some(self.results)
    }
}

impl Pytest {
    fn read_heading(&mut self, heading: &str) {
        self.running |= heading == "test session starts";
        let Some((counts, time)) = heading.rsplit_once(" in ") else { return };
        if time.split(['s', ' ']).next().is_none_or(|seconds| seconds.parse::<f64>().is_err()) {
            return;
        }
        let summary = Summary(counts);
        if counts.contains(" collected") {
            // `--collect-only` is not meant to run any.
            self.running = false;
        } else if counts == "no tests ran" || is_summary(counts) {
            let passes = summary.count(&["passed", "xfailed", "xpassed"]);
            let errors = summary.count(&["error", "errors"]);
            self.results.add_counts(passes, summary.count(&["failed"]), errors);
            (self.seen, self.running) = (true, false);
        }
    }

    fn read_interruption(&mut self, banner: &str) {
        if banner.contains("during collection") {
            self.results.stopped_early = Some("add `--continue-on-collection-errors` to pytest");
        } else if banner.contains("stopping after") {
            self.results.stopped_early = Some("run pytest without `-x` and `--maxfail`");
        } else if banner.contains("KeyboardInterrupt") || banner.contains("outcomes.Exit") {
            self.results.set_fault("pytest was interrupted");
        }
    }

    /// `ID - MESSAGE`, where the id's parameters may hold a dash too.
    fn read_failure(&mut self, test: &str) {
        let mut splits = test.match_indices(" - ").filter_map(|(at, _)| test.split_at_checked(at));
        let balanced = |(name, _): &(&str, &str)| !name.contains('[') || name.ends_with(']');
        let (name, message) = splits.find(balanced).unwrap_or((test, ""));
        let file = name.split("::").next().unwrap_or(name);
        if file.ends_with(".py") && !file.contains(": ") || self.running && name.contains("::") {
            self.results.failed.insert("", name);
            self.results.explain(name, message.trim_start_matches(" - "));
        }
    }

    /// `ID PASSED [ 25%]`, or `[gw0] [ 25%] PASSED ID` from parallel workers.
    fn read_progress(&mut self, text: &str) {
        let named = |status: &str| match text.split_once(status)? {
            (worker, name) if worker.starts_with("[gw") => Some(name.trim()),
            (name, _) => Some(name).filter(|name| !name.starts_with("E ")),
        };
        if let Some(name) = named(" PASSED") {
            self.results.passed.insert("", name);
        } else if let Some(name) = named(" FAILED").filter(|_| text.contains("%]")) {
            self.results.failed.insert("", name);
        }
    }
}

/// Each part is a number and a label, and pytest itself knows at least one of the labels.
fn is_summary(counts: &str) -> bool {
    let numbered = |part: &str| part.split(' ').next().is_some_and(|n| n.parse::<usize>().is_ok());
    counts.split(", ").all(numbered) && Summary(counts).count(&OUTCOMES) > 0
}
