//! Criteria that a person confirms, and the answers that `decisions` holds for them.

use std::collections::{BTreeMap, HashMap};
use std::iter::once;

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

/// A manual criterion, with each name that answers it.
struct Question<'a> {
    unit: &'a Unit,
    text: &'a str,
    key: String,
    other_names: Vec<String>,
}

/// An answer may also name a criterion by its id alone, where no other manual criterion has that
/// id, or all of a task's by the task's id.
fn questions(schedule: &Schedule) -> Vec<Question<'_>> {
    let all: Vec<(&Unit, &UnitCriterion)> = (schedule.units.iter())
        .flat_map(|unit| unit.criteria.iter().map(move |criterion| (unit, criterion)))
        .filter(|(_, criterion)| criterion.judge == Judge::Person)
        .collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    all.iter().for_each(|(_, criterion)| *uses.entry(own_id(criterion)).or_default() += 1);
    let mut questions = Vec::new();
    for (unit, criterion) in all {
        let key = match unit.tasks.len() {
            1 => format!("{}/{}", unit.id, criterion.id),
            _ => criterion.id.clone(),
        };
        let alone = Some(own_id(criterion)).filter(|id| uses[id] == 1);
        let member = key.rsplit_once('/').map(|(task, _)| task);
        let other_names =
            [alone, member, Some(&unit.id)].into_iter().flatten().map(Into::into).collect();
        questions.push(Question { unit, text: &criterion.text, key, other_names });
    }
    questions
}

fn own_id(criterion: &UnitCriterion) -> &str {
    criterion.id.rsplit('/').next().unwrap_or_default()
}

/// Every name that answers some manual criterion.
pub fn names(schedule: &Schedule) -> Vec<String> {
    questions(schedule).into_iter().flat_map(|it| once(it.key).chain(it.other_names)).collect()
}

/// Those of the tasks that are done.
pub fn criteria<'a>(
    schedule: &'a Schedule,
    run: &Run,
    decisions: &BTreeMap<String, String>,
) -> Vec<ManualCriterion<'a>> {
    let done =
        questions(schedule).into_iter().filter(|it| run.task(&it.unit.id).state == State::Done);
    let answered = done.map(|Question { unit, text, key, other_names }| {
        let given = once(&key).chain(&other_names).find_map(|name| decisions.get(name));
        let answer = given.map_or(Answer::Open, |answer| Answer::of(answer));
        ManualCriterion { task: &unit.id, key, text, answer }
    });
    answered.collect()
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
