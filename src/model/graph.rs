//! A plan's order drawn as text, Mermaid, DOT or JSON.

use std::collections::BTreeMap;

use serde::Serialize;

use super::order::Position;
use super::{Order, Plan, Progress, Task};
use crate::source::secret::mask;
use crate::source::text::{clip, count, json_line, printable};

pub struct Graph<'a> {
    plan: &'a Plan,
    order: Order,
}

#[derive(Serialize)]
struct PlanLine<'a> {
    slug: &'a str,
    dialect: &'a str,
    groups: Vec<&'a str>,
    tasks: Vec<TaskLine<'a>>,
}

#[derive(Serialize)]
struct TaskLine<'a> {
    id: &'a str,
    title: &'a str,
    path: String,
    line: usize,
    wave: Option<u32>,
    deps: Vec<&'a str>,
    files: Vec<String>,
    commands: Vec<&'a str>,
    steps: Vec<&'a str>,
    done: bool,
}

impl<'a> Graph<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        Self { plan, order: Order::of(&plan.tasks) }
    }

    fn id(&self, task: usize) -> &'a str {
        &self.plan.tasks[task].id
    }

    /// Each position's name and tasks. Those that a cycle leaves without one come last.
    fn stages(&self) -> Vec<(String, Vec<usize>)> {
        let mut stages: BTreeMap<(bool, Option<Position>), Vec<usize>> = BTreeMap::new();
        for task in 0..self.plan.tasks.len() {
            let position = self.order.position(task);
            stages.entry((position.is_none(), position)).or_default().push(task);
        }
        let name = |position| match position {
            Some(Position { wave, phase: 0 }) => format!("Wave {wave}"),
            Some(Position { wave, phase }) => format!("Wave {wave}, phase {phase}"),
            None => "In or after a cycle".to_owned(),
        };
        stages.into_iter().map(|((_, position), tasks)| (name(position), tasks)).collect()
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.plan.tasks.len())
            .flat_map(|task| self.order.deps(task).iter().map(move |&dep| (dep, task)))
    }

    pub fn text(&self) -> String {
        let stages = self.stages();
        let (tasks, waves) = (count(self.plan.tasks.len(), "task"), count(stages.len(), "wave"));
        let mut lines = vec![format!(
            "{} ({}): {tasks} in {waves}",
            self.plan.slug, self.plan.notation.dialect
        )];
        let width =
            self.plan.tasks.iter().map(|task| task.id.chars().count()).max().unwrap_or(0).min(24);
        for (name, members) in stages {
            lines.extend([String::new(), name]);
            for index in members {
                let task = &self.plan.tasks[index];
                let deps = self.plan.dep_ids(index).join(", ");
                let after = if deps.is_empty() { deps } else { format!("  (after {deps})") };
                let done = state(task).map(|state| format!("  [{state}]")).unwrap_or_default();
                lines.push(format!("  {:<width$}  {}{after}{done}", task.id.value, title(task)));
            }
        }
        let path: Vec<&str> =
            self.order.critical_path().into_iter().map(|task| self.id(task)).collect();
        if !path.is_empty() {
            lines.extend([
                String::new(),
                format!("Critical path ({}): {}", count(path.len(), "task"), path.join(" → ")),
            ]);
        }
        lines.iter().map(|line| format!("{}\n", printable(line))).collect()
    }

    pub fn mermaid(&self) -> String {
        let entity = |c: char| {
            if c.is_alphanumeric() || " .,:-_/".contains(c) {
                c.into()
            } else {
                format!("#{};", u32::from(c))
            }
        };
        let mut lines = vec!["flowchart LR".to_owned()];
        for (stage, (name, members)) in self.stages().into_iter().enumerate() {
            lines.push(format!("  subgraph w{stage}[\"{name}\"]"));
            let escaped = |task: usize| self.label(task).chars().map(entity).collect::<String>();
            lines.extend(members.iter().map(|&task| format!("    t{task}[\"{}\"]", escaped(task))));
            lines.push("  end".to_owned());
        }
        let critical = self.critical_edges();
        lines.extend(self.edges().map(|edge| {
            format!(
                "  t{} {} t{}",
                edge.0,
                if critical.contains(&edge) { "==>" } else { "-->" },
                edge.1
            )
        }));
        lines.join("\n") + "\n"
    }

    pub fn dot(&self) -> String {
        let quoted = |text: &str| {
            format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
        };
        let mut lines = vec![
            format!("digraph {} {{", quoted(&self.plan.slug)),
            "  rankdir=LR;".into(),
            "  node [shape=box];".into(),
        ];
        for (stage, (name, members)) in self.stages().into_iter().enumerate() {
            lines.extend([
                format!("  subgraph cluster_{stage} {{"),
                format!("    label={};", quoted(&name)),
            ]);
            lines.extend(
                members
                    .iter()
                    .map(|&task| format!("    t{task} [label={}];", quoted(&self.label(task)))),
            );
            lines.push("  }".to_owned());
        }
        let critical = self.critical_edges();
        lines.extend(self.edges().map(|edge| {
            format!(
                "  t{} -> t{}{};",
                edge.0,
                edge.1,
                if critical.contains(&edge) { " [penwidth=3]" } else { "" }
            )
        }));
        lines.join("\n") + "\n}\n"
    }

    fn label(&self, index: usize) -> String {
        let task = &self.plan.tasks[index];
        printable(&format!(
            "{}: {}{}",
            task.id,
            title(task),
            state(task).map(|state| format!(" ({state})")).unwrap_or_default()
        ))
        .into_owned()
    }

    fn critical_edges(&self) -> std::collections::HashSet<(usize, usize)> {
        self.order.critical_path().windows(2).map(|pair| (pair[0], pair[1])).collect()
    }

    pub fn json(&self) -> String {
        let line = |(index, task): (usize, &'a Task)| {
            let mut seen = std::collections::HashSet::new();
            TaskLine {
                id: &task.id,
                title: task.headline(),
                path: task.span.path().to_string_lossy().into_owned(),
                line: task.span.line(),
                wave: self.order.position(index).map(|position| position.wave),
                deps: self.plan.dep_ids(index),
                files: task
                    .claims
                    .iter()
                    .map(|claim| claim.path.to_string())
                    .filter(|path| seen.insert(path.clone()))
                    .collect(),
                commands: task.commands().map(|command| command.text.as_str()).collect(),
                steps: task.steps.iter().map(|step| step.text.as_str()).collect(),
                done: !task.is_open(),
            }
        };
        json_line(&PlanLine {
            slug: &self.plan.slug,
            dialect: self.plan.notation.dialect,
            groups: self.plan.groups.iter().map(|group| group.id.as_str()).collect(),
            tasks: self.plan.tasks.iter().enumerate().map(line).collect(),
        })
    }
}

fn state(task: &Task) -> Option<&'static str> {
    match task.progress {
        Progress::Open | Progress::Started => None,
        Progress::Done => Some("done"),
        Progress::Dropped => Some("dropped"),
    }
}

fn title(task: &Task) -> String {
    clip(&mask(task.headline()), 70).into_owned()
}
