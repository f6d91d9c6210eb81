//! The order in which tasks take turns, where a format implies one and tasks state dependencies too.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::model::{Order, Task};

/// `preferred`, except that a task waits for what it says it depends on: a stated dependency is
/// meant, and a place in a list may not be. Tasks in or after a cycle come last.
pub fn turns(tasks: &[Task], preferred: &[usize]) -> Vec<usize> {
    if tasks.iter().all(|task| task.deps.is_empty()) {
        return preferred.to_vec();
    }
    let stated = Order::of(tasks);
    let mut waits_for: Vec<usize> = (0..tasks.len()).map(|task| stated.deps(task).len()).collect();
    // Tasks are queued by their place in `preferred`.
    let mut dependants = vec![Vec::new(); tasks.len()];
    let mut ready = BinaryHeap::new();
    for (place, &task) in preferred.iter().enumerate() {
        stated.deps(task).iter().for_each(|&dep| dependants[dep].push(place));
        ready.extend((waits_for[task] == 0).then_some(Reverse(place)));
    }
    let mut turns = Vec::with_capacity(tasks.len());
    while let Some(Reverse(place)) = ready.pop() {
        turns.push(preferred[place]);
        for &next in &dependants[preferred[place]] {
            waits_for[preferred[next]] -= 1;
            ready.extend((waits_for[preferred[next]] == 0).then_some(Reverse(next)));
        }
    }
    turns.extend(preferred.iter().filter(|&&task| waits_for[task] > 0));
    turns
}
