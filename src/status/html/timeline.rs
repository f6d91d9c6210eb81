//! Calls and checks over time, a row for each task.

use std::collections::HashMap;
use std::fmt::{self, Formatter};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::Page;
use super::markup::{Safe, clipped, legend, section, task_link};
use crate::journal::{Activity, Event, Record, Span};
use crate::status::story::span;

/// Seconds between the marks of the axis.
const STEPS: [i64; 14] = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];
const MOST_MARKS: i64 = 7;

/// Time as the run spent it. The pauses between its starts are cut out, since one night's wait
/// would flatten everything else.
struct Clock {
    /// The first and last record of each start.
    sittings: Vec<(Timestamp, Timestamp)>,
}

impl Clock {
    fn new(records: &[Record]) -> Self {
        let sittings = records.chunk_by(|_, next| !matches!(next.event, Event::RunStarted(_)));
        Self {
            sittings: sittings.filter_map(|all| Some((all.first()?.ts, all.last()?.ts))).collect(),
        }
    }

    fn elapsed(&self, now: Timestamp) -> SignedDuration {
        let spent = self.sittings.iter().map(|&(start, end)| end.min(now).duration_since(start));
        spent
            .filter(SignedDuration::is_positive)
            .fold(SignedDuration::ZERO, SignedDuration::saturating_add)
    }

    /// How far along the axis a time lies, in percent.
    fn share(&self, elapsed: SignedDuration) -> f64 {
        100.0 * elapsed.as_secs_f64() / self.elapsed(Timestamp::MAX).as_secs_f64().max(0.001)
    }

    /// The last that was heard of the start in which something began.
    fn end_of_sitting(&self, began: Timestamp) -> Timestamp {
        self.sittings.iter().rfind(|(start, _)| *start <= began).map_or(began, |&(_, end)| end)
    }
}

pub fn running_time(page: &Page) -> SignedDuration {
    Clock::new(&page.history.records).elapsed(Timestamp::MAX)
}

pub fn write(f: &mut Formatter, page: &Page) -> fmt::Result {
    let mut rows: HashMap<Option<&str>, Vec<Span>> = HashMap::new();
    for span in page.history.spans() {
        rows.entry(span.task).or_default().push(span);
    }
    if rows.is_empty() {
        return Ok(());
    }
    let kinds = ["implement", "fix", "review", "checks", "failed"];
    section(f, "timeline", "Timeline", legend(kinds.map(|kind| (kind, kind.to_owned()))))?;
    writeln!(
        f,
        "<div class=\"card timeline{}\">",
        if page.is_crowded() { " crowded" } else { "" }
    )?;
    let clock = Clock::new(&page.history.records);
    axis(f, &clock)?;
    if let Some(spans) = rows.get(&None) {
        row(f, &clock, "<em>the run</em>", spans)?;
    }
    let stories = page.stories.iter().enumerate();
    let mut started: Vec<_> =
        stories.filter_map(|(i, s)| Some((i, s, rows.get(&Some(s.id))?))).collect();
    started.sort_by_key(|(_, _, spans)| spans.first().map(|first| first.start));
    for (index, story, spans) in started {
        row(f, &clock, &task_link(index, story), spans)?;
    }
    writeln!(f, "</div>")?;
    if clock.sittings.len() > 1 {
        let starts = clock.sittings.len();
        writeln!(
            f,
            "<p class=\"remark\">The run was started {starts} times. The pauses are left out.</p>"
        )?;
    }
    writeln!(f, "</section>")
}

fn axis(f: &mut Formatter, clock: &Clock) -> fmt::Result {
    let total = clock.elapsed(Timestamp::MAX).as_secs();
    let hours = (total / MOST_MARKS / 3600 + 1) * 3600;
    let step = STEPS.into_iter().find(|step| total / step < MOST_MARKS).unwrap_or(hours);
    let spacing = clock.share(SignedDuration::from_secs(step)).min(100.0);
    write!(
        f,
        "<style>.track {{ background-size: {spacing:.3}% }}</style><div class=\"row axis\"><span></span><div>"
    )?;
    for seconds in (0..=total / step).map(|mark| mark * step) {
        let left = clock.share(SignedDuration::from_secs(seconds));
        let label = match step {
            ..60 => format!("{seconds} s"),
            60..3600 => format!("{} min", seconds / 60),
            _ => format!("{} h", seconds / 3600),
        };
        write!(f, "<span style=\"left:{left:.2}%\">{label}</span>")?;
    }
    writeln!(f, "</div></div>")
}

fn row(f: &mut Formatter, clock: &Clock, label: &str, spans: &[Span]) -> fmt::Result {
    write!(f, "<div class=\"row\"><span>{label}</span><div class=\"track\">")?;
    for (position, each) in spans.iter().enumerate() {
        let next = spans.get(position + 1).map_or(Timestamp::MAX, |next| next.start);
        bar(f, clock, each, each.end.unwrap_or(clock.end_of_sitting(each.start).min(next)))?;
    }
    writeln!(f, "</div></div>")
}

fn bar(f: &mut Formatter, clock: &Clock, what: &Span, end: Timestamp) -> fmt::Result {
    let (class, name) = match what.activity {
        Activity::Call(call) => {
            (call.attempt_kind.to_string(), format!("{} by {}", call.attempt_kind, call.adapter))
        }
        Activity::Step(step) => ("checks".into(), step.to_string()),
    };
    let failure = what.outcome.iter().find_map(|event| match event {
        Event::AttemptFailed(failed) => Some(failed.failure_class.to_string()),
        Event::RunFailed(failed) if failed.suspects.is_some() => {
            Some(failed.failure_class.to_string())
        }
        Event::ReviewFailed(_) => Some("rejected".into()),
        _ => None,
    });
    let (mark, ending) = failure.map_or(("", String::new()), |why| (" flawed", format!(": {why}")));
    let commands = what.commands.iter().map(|(_, ran)| {
        let time = span(Duration::from_millis(ran.milliseconds).try_into().unwrap_or_default());
        format!("\n{}, {time}: {}", Safe(&ran.result), clipped(&ran.command, 80))
    });
    let ending = ending + &commands.collect::<String>();
    let [left, right] = [what.start, end].map(|time| clock.share(clock.elapsed(time)));
    write!(
        f,
        "<i class=\"{class}{mark}\" style=\"left:{left:.2}%;width:{:.2}%\" title=\"{}, {}{ending}\"></i>",
        (right - left).max(0.0),
        Safe(name),
        span(end.duration_since(what.start)),
    )
}
