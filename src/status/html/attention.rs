//! What needs a person, which comes first.

use std::fmt::{self, Formatter};

use super::Page;
use super::markup::{Prose, Safe, section, task_link};
use crate::journal::FailureClass;

/// Beyond this many, the rest are folded away.
const MOST_SHOWN: usize = 5;

pub struct Need {
    /// `None` if it concerns the run as a whole.
    pub task: Option<String>,
    pub class: Option<FailureClass>,
    pub headline: String,
    /// Output, or an agent's own words.
    pub detail: String,
    /// What can be done, each with the command for it, if there is one.
    pub steps: Vec<(String, Option<String>)>,
}

pub fn write(f: &mut Formatter, page: &Page) -> fmt::Result {
    if page.needs.is_empty() {
        return Ok(());
    }
    section(f, "attention", "Needs you", "")?;
    let (first, rest) = page.needs.split_at(MOST_SHOWN.min(page.needs.len()));
    first.iter().try_for_each(|need| card(f, page, need))?;
    if !rest.is_empty() {
        writeln!(f, "<details class=\"more\"><summary>{} more</summary>", rest.len())?;
        rest.iter().try_for_each(|need| card(f, page, need))?;
        writeln!(f, "</details>")?;
    }
    writeln!(f, "</section>")
}

fn card(f: &mut Formatter, page: &Page, need: &Need) -> fmt::Result {
    let is_waiting = need.class.is_none_or(|class| class == FailureClass::ProviderQuota);
    write!(
        f,
        "<article class=\"card need {}\">\n<h3>",
        if is_waiting { "parked" } else { "failed" }
    )?;
    match page.stories.iter().enumerate().find(|(_, story)| Some(story.id) == need.task.as_deref())
    {
        Some((index, story)) => write!(f, "{} {}", task_link(index, story), Prose(story.title()))?,
        None => write!(f, "The run")?,
    }
    need.class.iter().try_for_each(|class| write!(f, " <span class=\"pill\">{class}</span>"))?;
    writeln!(f, "</h3>\n<p>{}</p>", Prose(&need.headline))?;
    if !need.detail.trim().is_empty() {
        writeln!(f, "<pre tabindex=\"0\">{}</pre>", Safe(need.detail.trim_end()))?;
    }
    for (step, command) in &need.steps {
        write!(f, "<p class=\"step\"><span>{}</span>", Prose(step))?;
        command.iter().try_for_each(|it| write!(f, " <kbd>{}</kbd>", Safe(it)))?;
        writeln!(f, "</p>")?;
    }
    writeln!(f, "</article>")
}
