//! The report: one page that loads nothing and runs no script.

mod attention;
mod cost;
mod graph;
mod layout;
mod markup;
mod overview;
mod tasks;
mod timeline;

use std::fmt::{self, Display, Formatter};

pub use attention::Need;

use super::story::{self, Story};
use crate::journal::History;
use crate::model::Unit;
use markup::Safe;

const STYLE: &str = include_str!("report.css");
/// Even text that escaped its quoting could neither run nor fetch anything.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
/// With more tasks than this, each is drawn small and folded away.
const MANY_TASKS: usize = 40;

pub struct Page<'a> {
    slug: &'a str,
    /// The run's state, as `status` names it.
    state: String,
    history: &'a History,
    /// A task is linked to by its index here. Units come first, at their own indices.
    stories: Vec<Story<'a>>,
    needs: Vec<Need>,
}

impl<'a> Page<'a> {
    pub fn new(
        slug: &'a str,
        state: String,
        history: &'a History,
        units: &'a [Unit],
        needs: Vec<Need>,
    ) -> Self {
        Self { slug, state, history, stories: story::stories(history, units), needs }
    }

    fn is_crowded(&self) -> bool {
        self.stories.len() > MANY_TASKS
    }
}

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(
            f,
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{}: {}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>",
            Safe(self.slug),
            Safe(&self.state),
        )?;
        overview::header(f, self)?;
        writeln!(f, "<main>")?;
        attention::write(f, self)?;
        overview::figures(f, self)?;
        graph::write(f, self)?;
        timeline::write(f, self)?;
        cost::write(f, self)?;
        tasks::write(f, self)?;
        writeln!(
            f,
            "</main>\n<footer>Drawn from the run's journal. <code>harness audit {}</code> \
             holds it against git.</footer>\n</body>\n</html>",
            Safe(self.slug)
        )
    }
}
