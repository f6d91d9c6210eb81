//! The `SUMMARY.md` by which GSD knows that a plan is done.

use crate::model::{Plan, Task};
use crate::source::json;

/// `provenance` is a paragraph on who did the work.
pub fn summary(plan: &Plan, task: &Task, provenance: &str) -> String {
    let (phase, id, headline) = (&plan.slug, &task.id, task.headline());
    let number = json::escape(id.rsplit('-').next().unwrap_or(id));
    let steps: String = task.steps.iter().map(|step| format!("- {}\n", step.text)).collect();
    format!(
        "---\nphase: {phase}\nplan: \"{number}\"\nstatus: complete\n---\n\n\
         # {id} Summary\n\n**{headline}**\n\n{provenance}\n\n{steps}"
    )
}
