//! Where a run's time went.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::clock::Clock;
use super::story::length_of_time;
use crate::journal::{Activity, History};

/// In seconds. Each moment is shared equally among the calls and steps that were then under way,
/// so the parts add up to the total however many ran at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct TimeSpent {
    pub total: f64,
    pub agents: f64,
    /// Every step of the engine's own: set-up, commands, commits and merges.
    pub checks: f64,
    /// Nothing was under way.
    pub waiting: f64,
}

/// Seconds of running time at which a call or a step began and ended.
struct Period {
    start: f64,
    end: f64,
    is_call: bool,
}

impl TimeSpent {
    pub fn of(history: &History, is_live: bool) -> Self {
        let mut clock = Clock::new(&history.records);
        if is_live && history.run.end.is_none() {
            clock = clock.running_until(Timestamp::now());
        }
        let at = |moment| clock.elapsed(moment).as_secs_f64();
        let periods = history.spans().into_iter().map(|span| Period {
            start: at(span.start),
            end: at(span.end.unwrap_or_else(|| clock.end_of_sitting(span.start))),
            is_call: matches!(span.activity, Activity::Call(_)),
        });
        Self::share(periods, clock.total().as_secs_f64())
    }

    fn share(periods: impl Iterator<Item = Period>, total: f64) -> Self {
        let edges = |it: Period| [(it.start, it.is_call, 1.0), (it.end, it.is_call, -1.0)];
        let mut edges: Vec<_> = periods.filter(|it| it.end > it.start).flat_map(edges).collect();
        edges.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut agents, mut checks, mut calls, mut steps, mut since) = (0.0, 0.0, 0.0, 0.0, 0.0);
        for (moment, is_call, change) in edges {
            let each = (moment - since) / f64::max(calls + steps, 1.0);
            (agents, checks, since) = (agents + each * calls, checks + each * steps, moment);
            *if is_call { &mut calls } else { &mut steps } += change;
        }
        let [total, agents, checks, waiting] = [total, agents, checks, total - agents - checks]
            .map(|seconds: f64| (seconds.abs() * 1000.0).round() / 1000.0);
        Self { total, agents, checks, waiting }
    }
}

impl fmt::Display for TimeSpent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [total, agents, checks, waiting] = [self.total, self.agents, self.checks, self.waiting]
            .map(|it| length_of_time(SignedDuration::try_from_secs_f64(it).unwrap_or_default()));
        write!(out, "Time: {total} (agents {agents}, checks {checks}, git and waiting {waiting})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_that_several_things_take_at_once_is_shared() {
        let periods =
            [(0.0, 10.0, true), (4.0, 10.0, true), (7.0, 12.0, false), (15.0, 16.0, false)];
        let periods = periods.map(|(start, end, is_call)| Period { start, end, is_call });
        assert_eq!(
            TimeSpent::share(periods.into_iter(), 20.0),
            TimeSpent { total: 20.0, agents: 9.0, checks: 4.0, waiting: 7.0 }
        );
    }
}
