//! The units of work that the engine pays for, and when each may start.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::input::Input;
use super::order::Position;
use super::{Check, Digest, Grouping, Order, Plan, Task};
use crate::config::Config;
use crate::config::preset::Seat;
use crate::source::PathPattern;

/// Units are named by their index. Each comes after those that it depends on.
pub struct Schedule {
    pub units: Vec<Unit>,
}

pub struct Unit {
    pub id: String,
    pub title: String,
    /// Its members, in the order in which they are to be done. Some may not be open.
    pub tasks: Vec<Task>,
    pub kind: UnitKind,
    /// Open units that must have succeeded.
    pub deps: Vec<usize>,
    /// Where the plan has barriers, every unit of a lower stage must have ended.
    pub stage: Option<usize>,
    /// Those of the open members, with each command once.
    pub criteria: Vec<UnitCriterion>,
    pub inputs: Vec<Input>,
    pub decisions: Vec<Decision>,
    pub bootstrap: bool,
    pub digest: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    Agent,
    /// It has only manual criteria, so it gets no agent.
    Manual,
    /// The plan marks every member as done, so it is not run.
    Done,
}

#[derive(Clone, Debug)]
pub struct UnitCriterion {
    /// Unique in its unit: `2`, or `TASK/2` where the unit has several tasks.
    pub id: String,
    pub text: String,
    pub judge: Judge,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judge {
    /// Exit 0 means met.
    Command(String),
    /// If there is a command, the reviewer is shown its output, whatever its exit status.
    Reviewer(Option<String>),
    Person,
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub id: String,
    pub question: String,
    pub answer: Option<String>,
}

/// How a unit stands in a run, as far as others depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Unfinished,
    Succeeded,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    Ready,
    Waiting,
    /// It needs this unit, which has failed.
    Blocked(usize),
}

impl Schedule {
    /// Reads each input once. `is_new_project` says that the base tracks no project manifest.
    pub fn of(plan: &Plan, config: &Config, is_new_project: bool) -> Self {
        let order = Order::of(&plan.tasks);
        let grouping = Grouping::of(plan, &order, config);
        let mut builder =
            Builder { plan, config, order: &order, grouping: &grouping, inputs: HashMap::new() };
        let mut units: Vec<Unit> = Vec::new();
        for stage in stages(&order, &grouping) {
            let unit = builder.unit(&units, stage);
            units.push(unit);
        }
        let needs_tools = !(config.setup.is_empty() && config.gates.is_empty());
        if is_new_project && needs_tools && !units.iter().any(|unit| unit.bootstrap) {
            let can_start = |unit: &&mut Unit| unit.kind == UnitKind::Agent && unit.deps.is_empty();
            let first = units.iter_mut().filter(can_start).min_by_key(|unit| unit.stage);
            first.into_iter().for_each(|unit| unit.bootstrap = true);
        }
        Self { units }
    }

    /// The unit with this id, or with a member of this id.
    pub fn find(&self, id: &str) -> Option<usize> {
        let has_member = |unit: &Unit| unit.tasks.iter().any(|task| *task.id == id);
        self.units
            .iter()
            .position(|unit| unit.id == id)
            .or_else(|| self.units.iter().position(has_member))
    }

    /// Whether a unit may start, as far as order goes. See also [`Unit::must_stay_apart`].
    pub fn readiness(&self, index: usize, standing: impl Fn(usize) -> Standing) -> Readiness {
        let unit = &self.units[index];
        let states_deps = unit.tasks.iter().any(|task| !task.deps.is_empty());
        let mut readiness = Readiness::Ready;
        for (other, candidate) in
            self.units.iter().enumerate().filter(|(_, each)| each.kind != UnitKind::Done)
        {
            let is_earlier = candidate.stage < unit.stage;
            let is_needed = unit.deps.binary_search(&other).is_ok()
                || (is_earlier && !states_deps)
                || (candidate.bootstrap && self.waits_for_bootstrap(index, other));
            match (is_needed || is_earlier).then(|| standing(other)) {
                Some(Standing::Failed) if is_needed => return Readiness::Blocked(other),
                Some(Standing::Unfinished) => readiness = Readiness::Waiting,
                _ => {}
            }
        }
        readiness
    }

    /// Everything waits for a bootstrap unit, except what that unit itself must wait for.
    fn waits_for_bootstrap(&self, index: usize, bootstrap: usize) -> bool {
        let (unit, first) = (&self.units[index], &self.units[bootstrap]);
        if unit.stage != first.stage || unit.bootstrap {
            return (first.stage, bootstrap) < (unit.stage, index);
        }
        let mut before = BTreeSet::from([bootstrap]);
        // Another bootstrap unit that comes before it brings its own dependencies.
        before.extend((0..bootstrap).filter(|&other| self.units[other].bootstrap));
        while let Some(latest) = before.pop_last() {
            if latest <= index {
                return latest != index;
            }
            before.extend(&self.units[latest].deps);
        }
        true
    }
}

impl Unit {
    pub fn open_tasks(&self) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(|task| task.is_open())
    }

    /// Stated and guessed.
    pub fn claims(&self) -> impl Iterator<Item = &PathPattern> {
        self.tasks.iter().flat_map(|task| &task.claims).map(|claim| &claim.path.value)
    }

    pub fn claims_path(&self, path: &str) -> bool {
        self.claims().any(|claim| claim.covers(path))
    }

    pub fn artifacts(&self) -> impl Iterator<Item = &PathPattern> {
        self.open_tasks().flat_map(|task| &task.artifacts).map(|artifact| &artifact.value)
    }

    /// The commands that must exit 0.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.criteria.iter().filter_map(|criterion| match &criterion.judge {
            Judge::Command(command) => Some(command.as_str()),
            _ => None,
        })
    }

    pub fn seat(&self) -> Seat {
        self.tasks.last().and_then(|task| task.seat.as_deref().copied()).unwrap_or_default()
    }

    pub fn tier(&self) -> Option<&str> {
        self.tasks.iter().rev().find_map(|task| Some(task.tier.as_ref()?.as_str()))
    }

    /// Whether the two may not run at once, because their claims overlap.
    pub fn must_stay_apart(&self, other: &Unit) -> bool {
        self.claims().any(|own| other.claims().any(|theirs| own.overlaps(theirs)))
    }
}

/// Each unit's stage. A unit of several tasks spans positions; where such spans interleave, the
/// barriers cannot all be kept, and those units take turns in the order of their dependencies.
fn stages(order: &Order, grouping: &Grouping) -> Vec<Option<usize>> {
    let mut stages = vec![None; grouping.units.len()];
    if !order.has_barriers() {
        return stages;
    }
    let mut by_span: BTreeMap<(Option<Position>, Option<Position>), Vec<usize>> = BTreeMap::new();
    for (unit, members) in grouping.units.iter().enumerate() {
        let ends = [members.first(), members.last()].map(|task| order.position(*task?));
        by_span.entry(ends.into()).or_default().push(unit);
    }
    let mut clusters: Vec<(Vec<usize>, bool)> = Vec::new();
    let mut reach = None;
    for ((first, last), units) in by_span {
        match clusters.last_mut().filter(|_| first < reach) {
            Some((cluster, _)) => cluster.extend(units),
            None => clusters.push((units, first != last)),
        }
        reach = reach.max(last);
    }
    let mut stage = 0;
    for (mut cluster, takes_turns) in clusters {
        cluster.sort_unstable();
        for unit in cluster {
            stages[unit] = Some(stage);
            stage += usize::from(takes_turns);
        }
        stage += usize::from(!takes_turns);
    }
    stages
}

struct Builder<'a> {
    plan: &'a Plan,
    config: &'a Config,
    order: &'a Order,
    grouping: &'a Grouping,
    inputs: HashMap<&'a str, Input>,
}

impl Builder<'_> {
    /// The unit that comes after `earlier`.
    fn unit(&mut self, earlier: &[Unit], stage: Option<usize>) -> Unit {
        let Self { plan, config, grouping, .. } = *self;
        let members = &grouping.units[earlier.len()];
        let tasks: Vec<Task> = members.iter().map(|&task| plan.tasks[task].clone()).collect();
        let id = grouping.id(plan, earlier.len());
        let group = plan.groups.iter().find(|group| *group.id == id && !group.title.is_empty());
        let open = || tasks.iter().filter(|task| task.is_open());
        let kind = match open().next() {
            None => UnitKind::Done,
            Some(_) if open().all(Task::is_manual) => UnitKind::Manual,
            Some(_) => UnitKind::Agent,
        };
        let (inputs, decisions) = (self.inputs(members), self.decisions(&tasks));
        Unit {
            id: id.to_owned(),
            title: group
                .map_or(tasks.last().map_or("", Task::headline), |group| &group.title)
                .into(),
            kind,
            deps: self.deps(members, earlier),
            stage,
            criteria: criteria(&tasks, kind, config.verify.as_deref()),
            bootstrap: tasks.iter().any(|task| task.bootstrap),
            digest: Digest::of(plan, members, &inputs, &decisions, config),
            inputs,
            decisions,
            tasks,
        }
    }

    /// Order passes through a unit that is done to whatever that one waits for.
    fn deps(&self, members: &[usize], earlier: &[Unit]) -> Vec<usize> {
        let mut deps = BTreeSet::new();
        for &task in members.iter().flat_map(|&member| self.order.deps(member)) {
            let index = self.grouping.unit_of[task];
            match earlier.get(index) {
                Some(unit) if unit.kind == UnitKind::Done => deps.extend(&unit.deps),
                Some(_) => _ = deps.insert(index),
                None => {}
            }
        }
        deps.into_iter().collect()
    }

    fn inputs(&mut self, members: &[usize]) -> Vec<Input> {
        let (plan, root) = (self.plan, &self.config.project.root);
        let names: BTreeSet<&str> = members
            .iter()
            .flat_map(|&task| &plan.tasks[task].inputs)
            .map(|name| name.as_str())
            .collect();
        let read =
            |name| self.inputs.entry(name).or_insert_with(|| Input::read(root, name)).clone();
        names.into_iter().map(read).collect()
    }

    fn decisions(&self, tasks: &[Task]) -> Vec<Decision> {
        let ids: BTreeSet<&str> =
            tasks.iter().flat_map(|task| &task.requires_decision).map(|id| id.as_str()).collect();
        let gates = ids.into_iter().filter_map(|id| self.plan.gate(id));
        gates
            .map(|gate| Decision {
                id: gate.id.value.clone(),
                question: gate.question.clone(),
                answer: gate.answer(self.config).map(str::to_owned),
            })
            .collect()
    }
}

fn criteria(tasks: &[Task], kind: UnitKind, fallback: Option<&str>) -> Vec<UnitCriterion> {
    let mut commands = BTreeSet::new();
    let mut all = Vec::new();
    for task in tasks.iter().filter(|task| task.is_open() || kind == UnitKind::Done) {
        for (id, criterion) in task.numbered_criteria() {
            let judge = match &criterion.check {
                Check::Run(command) => Judge::Command(command.text.value.clone()),
                Check::Review(look) => {
                    Judge::Reviewer(look.as_ref().map(|look| look.text.value.clone()))
                }
                Check::Unbound => Judge::Reviewer(None),
                Check::Manual => Judge::Person,
            };
            let is_new =
                !matches!(&judge, Judge::Command(command) if !commands.insert(command.clone()));
            if is_new || tasks.len() == 1 {
                let id = if tasks.len() == 1 { id } else { format!("{}/{id}", task.id) };
                all.push(UnitCriterion { id, text: criterion.text.value.clone(), judge });
            }
        }
    }
    let needs_command =
        commands.is_empty() && !tasks.iter().all(Task::is_manual) && kind != UnitKind::Manual;
    if let Some(command) = fallback.filter(|_| needs_command) {
        let free = (all.len() + 1..)
            .map(|n| n.to_string())
            .find(|id| all.iter().all(|each| each.id != *id));
        let judge = Judge::Command(command.to_owned());
        all.push(UnitCriterion { id: free.unwrap_or_default(), text: command.to_owned(), judge });
    }
    all
}
