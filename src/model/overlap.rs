//! Finds overlapping claims of tasks that may run together, without comparing every pair of tasks.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::{Claim, Order, Task};
use crate::source::PathPattern;

/// Claims on one path by tasks that may run together.
pub struct Conflict<'a> {
    pub path: &'a PathPattern,
    /// In document order. Each of these tasks may run together with at least one other.
    pub claims: Vec<(usize, &'a Claim)>,
}

/// The tasks that write one pattern, each after all that must precede it.
type Claimants<'a> = Vec<(usize, &'a Claim)>;

/// One conflict for each contested path, among the claims that `counts` picks.
pub fn conflicts<'a>(
    tasks: &'a [Task],
    order: &Order,
    counts: impl Fn(&Claim) -> bool,
) -> Vec<Conflict<'a>> {
    let mut by_pattern: BTreeMap<(&str, &str), Claimants> = BTreeMap::new();
    for (index, task) in tasks.iter().enumerate() {
        for claim in task.claims.iter().filter(|claim| counts(claim)) {
            let key = (claim.path.fixed_part(), claim.path.as_str());
            by_pattern.entry(key).or_default().push((index, claim));
        }
    }
    for claimants in by_pattern.values_mut() {
        claimants.sort_by_key(|&(task, _)| order.sort_key(task));
        claimants.dedup_by_key(|&mut (task, _)| task);
    }
    let mut found = Vec::new();
    for (&key, claimants) in &by_pattern {
        let mut claims = unordered_within(claimants, order);
        let pattern = &claimants[0].1.path;
        for others in near(&by_pattern, key) {
            let pairs = unordered_between(claimants, others, order);
            if !pairs.is_empty() && pattern.overlaps(&others[0].1.path) {
                claims.extend(pairs);
            }
        }
        claims.sort_by_key(|&(task, _)| task);
        claims.dedup_by_key(|&mut (task, _)| task);
        found.extend((!claims.is_empty()).then_some(Conflict { path: pattern, claims }));
    }
    found
}

/// The later patterns that start in the same folder as this one, or below it.
fn near<'m, 'a>(
    patterns: &'m BTreeMap<(&'a str, &'a str), Claimants<'a>>,
    key: (&'a str, &'a str),
) -> impl Iterator<Item = &'m Claimants<'a>> {
    let folder = key.0;
    let later = patterns.range((Bound::Excluded(key), Bound::Unbounded));
    later
        .take_while(move |((start, _), _)| start.starts_with(folder))
        .filter(move |((start, _), _)| {
            folder.is_empty() || matches!(start.as_bytes().get(folder.len()), None | Some(b'/'))
        })
        .map(|(_, claimants)| claimants)
}

/// A sorted list is fully ordered exactly when each task precedes its neighbour.
fn unordered_within<'a>(claimants: &Claimants<'a>, order: &Order) -> Claimants<'a> {
    let pairs = claimants.windows(2).filter(|pair| order.may_run_together(pair[0].0, pair[1].0));
    pairs.flatten().copied().collect()
}

/// Likewise, a task is ordered with a whole chain when it is with its two neighbours there.
fn unordered_between<'a>(
    chain: &Claimants<'a>,
    others: &Claimants<'a>,
    order: &Order,
) -> Claimants<'a> {
    let mut found = Vec::new();
    for &other in others {
        let place =
            chain.partition_point(|&(task, _)| order.sort_key(task) < order.sort_key(other.0));
        let mut neighbours = chain.iter().skip(place.saturating_sub(1)).take(3);
        if let Some(&rival) = neighbours.find(|(task, _)| order.may_run_together(*task, other.0)) {
            found.extend([rival, other]);
        }
    }
    found
}
