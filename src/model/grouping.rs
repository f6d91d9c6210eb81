//! Joins tasks into units of work: groups, and red tasks with what follows them.
//!
//! It never looks at whether a task is done, so ticking a box changes no unit.

use std::collections::HashMap;

use petgraph::unionfind::UnionFind;

use super::order::components;
use super::{Order, Plan};
use crate::config::{Settings, UnitSize};

pub struct Grouping {
    /// Each unit's tasks, in the order in which they are to be done. Dependencies come first.
    pub units: Vec<Vec<usize>>,
    /// Each task's unit.
    pub unit_of: Vec<usize>,
    by_group: bool,
}

impl Grouping {
    pub fn of(plan: &Plan, order: &Order, settings: &Settings) -> Self {
        let by_group = settings.unit.unwrap_or(plan.notation.unit) == UnitSize::Group;
        let mut joined = UnionFind::new(plan.tasks.len());
        if by_group {
            let mut first_of_group = HashMap::new();
            for (index, task) in plan.tasks.iter().enumerate() {
                if let Some(group) = &task.group {
                    joined.union(index, *first_of_group.entry(group.as_str()).or_insert(index));
                }
            }
        }
        for (red, follower) in red_followers(plan, order, &sets(&joined)) {
            joined.union(red, follower);
        }
        // Joining can close a loop between units, and those can only be done as one.
        let Partition { sets, set_of } = sets(&joined);
        let deps_of = |set: &Vec<usize>| {
            let deps = set.iter().flat_map(|&task| order.deps(task)).map(|&dep| set_of[dep]);
            deps.filter(|&dep| dep != set_of[set[0]]).collect()
        };
        let mut unit_of = vec![0; plan.tasks.len()];
        let mut units = Vec::new();
        for component in components(&sets.iter().map(deps_of).collect::<Vec<_>>()) {
            let mut members: Vec<usize> =
                component.iter().flat_map(|&set| &sets[set]).copied().collect();
            members.sort_by_key(|&task| (order.position(task), task));
            members.iter().for_each(|&task| unit_of[task] = units.len());
            units.push(members);
        }
        Self { units, unit_of, by_group }
    }

    /// Its group's id, else its last task's.
    pub fn id<'a>(&self, plan: &'a Plan, unit: usize) -> &'a str {
        let Some(last) = self.units[unit].last().map(|&task| &plan.tasks[task]) else { return "" };
        last.group.as_ref().filter(|_| self.by_group).unwrap_or(&last.id)
    }
}

struct Partition {
    /// In document order.
    sets: Vec<Vec<usize>>,
    set_of: Vec<usize>,
}

fn sets(joined: &UnionFind<usize>) -> Partition {
    let mut by_root = HashMap::new();
    let mut partition = Partition { sets: Vec::new(), set_of: Vec::new() };
    for task in 0..joined.len() {
        let set = *by_root.entry(joined.find(task)).or_insert(partition.sets.len());
        if set == partition.sets.len() {
            partition.sets.push(Vec::new());
        }
        partition.sets[set].push(task);
        partition.set_of.push(set);
    }
    partition
}

/// For each set of nothing but red tasks: the first task that depends on it, else the next one.
fn red_followers(plan: &Plan, order: &Order, partition: &Partition) -> Vec<(usize, usize)> {
    let Partition { sets, set_of } = partition;
    let mut first_dependant = vec![None; sets.len()];
    for task in (0..plan.tasks.len()).rev() {
        for &dep in order.deps(task).iter().filter(|&&dep| set_of[dep] != set_of[task]) {
            first_dependant[set_of[dep]] = Some(task);
        }
    }
    let pair = |(set, dependant): (&Vec<usize>, Option<usize>)| {
        let last = *set.last().filter(|_| set.iter().all(|&task| plan.tasks[task].red))?;
        Some((last, dependant.or(Some(last + 1).filter(|&next| next < plan.tasks.len()))?))
    };
    sets.iter().zip(first_dependant).filter_map(pair).collect()
}
