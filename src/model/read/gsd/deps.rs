//! Resolves `depends_on`, whose entries name plans in many ways: `02-01`, `01`, `2.1`, `02-01-PLAN.md`.

use std::path::Path;

use crate::model::Task;
use crate::model::read::siblings::{entries, name_of};
use crate::source::absolute;

/// The numbers with which a name starts, without their zeros: the phase's, then the plan's.
fn numbers(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words = words.map(str::to_ascii_lowercase).filter(|word| word != "plan" && word != "phase");
    let numbers = words.take_while(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    numbers.map(|number| number.trim_start_matches('0').to_owned()).collect()
}

/// Spells each dependency as its plan's id, and drops those on other phases. The rest stay as
/// written, to be reported as unknown.
pub fn resolve(tasks: &mut [Task], folder: &Path) {
    let plans: Vec<(String, Vec<String>)> =
        tasks.iter().map(|task| (task.id.value.clone(), numbers(&task.id))).collect();
    let phase = numbers(&name_of(&absolute(folder)));
    for task in tasks {
        task.deps.retain_mut(|dep| {
            let name = dep.rsplit('/').next().unwrap_or(dep).to_ascii_lowercase();
            let wanted = numbers(&name);
            let names_a_phase = wanted.len() == 1 && name.starts_with("phase");
            // A bare `01` in the first plan of phase 2 means phase 1.
            let is_itself =
                |id: &str| id == *task.id && wanted.len() == 1 && is_earlier(&wanted, &phase);
            let exact = plans.iter().find(|(id, _)| id.eq_ignore_ascii_case(&name));
            let found = exact.or_else(|| {
                plans.iter().find(|(id, own)| {
                    let in_full = [&phase[..], own].concat();
                    !wanted.is_empty()
                        && !names_a_phase
                        && !is_itself(id)
                        && (*own == wanted
                            || in_full == wanted
                            || wanted.len() == 1 && own.ends_with(&wanted))
                })
            });
            match found {
                Some((id, _)) => dep.value.clone_from(id),
                None if names_a_phase
                    || is_itself(&task.id)
                        && plans
                            .iter()
                            .any(|(id, own)| *id == *task.id && own.ends_with(&wanted)) =>
                {
                    return false;
                }
                None => return !is_elsewhere(&name, &wanted, &phase, folder),
            }
            true
        });
    }
}

fn is_earlier(other: &[String], phase: &[String]) -> bool {
    let key = |numbers: &[String]| {
        numbers.iter().map(|number| (number.len(), number.clone())).collect::<Vec<_>>()
    };
    key(other) < key(phase)
}

/// Whether it names another phase, or a plan there. An earlier phase that is gone was archived.
fn is_elsewhere(name: &str, wanted: &[String], phase: &[String], folder: &Path) -> bool {
    let others = entries(absolute(folder).parent().unwrap_or(folder));
    if others.iter().any(|other| name_of(other).eq_ignore_ascii_case(name)) {
        return true;
    }
    let Some((_, other_phase @ [_, ..])) = wanted.split_last() else { return false };
    if other_phase == phase {
        return false;
    }
    let folders: Vec<_> =
        others.iter().filter(|other| numbers(&name_of(other)) == other_phase).collect();
    let mut files = folders.iter().flat_map(|other| entries(other));
    files.any(|file| numbers(&name_of(&file)) == wanted)
        || folders.is_empty() && is_earlier(other_phase, phase)
}
