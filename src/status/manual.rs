//! Criteria that a person confirms, and the answers that `decisions` holds for them.

use std::collections::BTreeMap;

use crate::journal::{Run, State};
use crate::model::{Judge, Schedule, Unit, UnitCriterion};

const REFUSALS: [&str; 8] = ["no", "n", "not", "false", "fail", "failed", "reject", "rejected"];

pub struct ManualCriterion<'a> {
    pub task: &'a str,
    /// What `--decide` calls it: `TASK/ID`.
    pub key: String,
    pub text: &'a str,
    pub answer: Answer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Open,
    Confirmed,
    Refused,
}

/// Those of the tasks that are done. An answer may also name a criterion by its id alone, where
/// no other manual criterion has that id, or all of a task's by the task's id.
pub fn criteria<'a>(
    schedule: &'a Schedule,
    run: &Run,
    decisions: &BTreeMap<String, String>,
) -> Vec<ManualCriterion<'a>> {
    let of_unit = |unit: &'a Unit| {
        unit.criteria.iter().filter(|it| it.judge == Judge::Person).map(move |it| (unit, it))
    };
    let all: Vec<(&Unit, &UnitCriterion)> = schedule.units.iter().flat_map(of_unit).collect();
    let own_id = |criterion: &'a UnitCriterion| criterion.id.rsplit('/').next().unwrap_or_default();
    let done = all.iter().filter(|(unit, _)| run.task(&unit.id).state == State::Done);
    let manual = done.map(|&(unit, criterion)| {
        let key = if unit.tasks.len() == 1 {
            format!("{}/{}", unit.id, criterion.id)
        } else {
            criterion.id.clone()
        };
        let is_unique =
            all.iter().filter(|(_, other)| own_id(other) == own_id(criterion)).count() == 1;
        let member = key.rsplit_once('/').map(|(task, _)| task);
        let names =
            [Some(key.as_str()), is_unique.then(|| own_id(criterion)), member, Some(&unit.id)];
        let answer = names.into_iter().flatten().find_map(|name| decisions.get(name));
        let answer = answer.map_or(Answer::Open, |answer| Answer::of(answer));
        ManualCriterion { task: &unit.id, key, text: &criterion.text, answer }
    });
    manual.collect()
}

impl Answer {
    fn of(text: &str) -> Self {
        match text.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()) {
            None => Self::Open,
            Some(word) if REFUSALS.contains(&word.to_lowercase().as_str()) => Self::Refused,
            Some(_) => Self::Confirmed,
        }
    }
}
