//! mocha: `3 passing`, `1 failing`, then each failure with its groups on lines of their own.

use super::{Line, Reader, Results, Summary};

const DEEPEST: usize = 32;

#[derive(Default)]
pub struct Mocha {
    results: Results,
    seen: bool,
    /// The number of the next failure in the list, and how many it holds.
    next: usize,
    listed: usize,
    /// The groups of the failure whose name is being read.
    path: Option<Vec<String>>,
    last_failed: Option<String>,
}

impl Reader for Mocha {
    fn read(&mut self, Line { indent, text }: Line) {
        if let Some(name) = self.last_failed.take() {
            self.results.explain(&name, text);
        }
        if let Some(path) = self.path.take() {
            return self.read_name(path, text);
        }
        let Some((first, rest)) = text.split_once(' ').filter(|_| indent == 2) else { return };
        if rest.starts_with("passing (") && first.parse::<usize>().is_ok() {
            self.results.add_counts(Summary(text).count(&["passing"]), 0, 0);
            self.seen = true;
        } else if rest == "failing" {
            (self.next, self.listed) = (1, Summary(text).count(&["failing"]));
            self.results.add_counts(0, self.listed, 0);
        } else if self.next <= self.listed && first == format!("{})", self.next) {
            self.next += 1;
            self.read_name(Vec::new(), rest);
        }
    }

    fn finish(self: Box<Self>) -> Option<Results> {
        self.seen.then_some(self.results)
    }
}

impl Mocha {
    /// The test's own name ends in a colon.
    fn read_name(&mut self, mut path: Vec<String>, part: &str) {
        path.push(part.trim_end_matches(':').into());
        if part.ends_with(':') {
            let name = path.join(" > ");
            self.results.failed.insert("", &name);
            self.last_failed = Some(name);
        } else if path.len() < DEEPEST {
            self.path = Some(path);
        }
    }
}
