//! A plan with everything that its rules need, worked out once.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::acceptance_prose;
use crate::config::Config;
use crate::model::shell::{self, Script, Unparsed};
use crate::model::{Command, Grouping, Order, Plan, Task};
use crate::source::{Finding, PathPattern, Rule, Severity, Span, rule};
use crate::toolchain::tree::Tree;

pub struct Subject<'a> {
    pub plan: &'a Plan,
    pub config: &'a Config,
    pub order: Order,
    pub subtask_order: Order,
    pub grouping: Grouping,
    /// `None` outside a repository, where rules that need one are silent.
    pub repository: Option<RepositoryFacts<'a>>,
    /// Each command once, wherever it was written.
    pub commands: Vec<ParsedCommand<'a>>,
}

pub struct RepositoryFacts<'a> {
    /// Of the paths that the plan means to modify, those that are not on disk.
    pub absent_paths: HashSet<String>,
    /// Of the plan's inputs, those that cannot be read.
    pub absent_inputs: HashSet<String>,
    /// It has been run, or some file that it would create exists.
    pub is_begun: bool,
    pub tree: Arc<Tree>,
    /// Whether another open plan claims a path, which counts from the top. Asking is costly.
    pub is_claimed_elsewhere: Box<dyn Fn(&PathPattern) -> bool + 'a>,
}

pub struct ParsedCommand<'a> {
    /// `None` for the configured `gates` and `suite`.
    pub task: Option<&'a Task>,
    pub command: Command,
    pub script: Result<Script, Unparsed>,
    pub prose: Option<acceptance_prose::ProseFault>,
}

impl<'a> Subject<'a> {
    pub fn new(
        plan: &'a Plan,
        config: &'a Config,
        repository: Option<RepositoryFacts<'a>>,
    ) -> Self {
        let order = Order::of(&plan.tasks);
        let grouping = Grouping::of(plan, &order, config);
        let of_tasks = plan
            .tasks
            .iter()
            .flat_map(|task| task.commands().map(move |each| (Some(task), each.clone())));
        let relying = unchecked_tasks(plan, &grouping).next();
        let fallback =
            configured(config, "/verify").filter_map(|command| Some((Some(relying?), command)));
        let shared = configured(config, "/gates")
            .chain(configured(config, "/suite"))
            .map(|command| (None, command));
        let mut all: Vec<_> = of_tasks.chain(fallback).chain(shared).collect();
        // A command that several tasks share is charged to an open one, if there is any.
        all.sort_by_key(|(task, _)| task.is_some_and(|task| !task.is_open()));
        let mut seen = HashSet::new();
        all.retain(|(_, Command { text, .. })| {
            seen.insert((Arc::as_ptr(text.span.file()), text.span.range()))
        });
        let commands = all.into_iter().map(|(task, command)| {
            let script = shell::parse(&command.text);
            ParsedCommand {
                task,
                prose: acceptance_prose::fault(&command, &script, &config.shell),
                command,
                script,
            }
        });
        let subtask_order = Order::of(&plan.subtasks);
        Self {
            plan,
            config,
            order,
            subtask_order,
            grouping,
            repository,
            commands: commands.collect(),
        }
    }

    pub fn tasks(&self) -> impl Iterator<Item = (usize, &'a Task)> + use<'a> {
        self.plan.tasks.iter().enumerate()
    }

    pub fn tasks_and_subtasks(&self) -> impl Iterator<Item = &'a Task> + use<'a> {
        self.plan.tasks.iter().chain(&self.plan.subtasks)
    }

    /// The first task or subtask with this id.
    pub fn find(&self, id: &str) -> Option<&'a Task> {
        let task = self.order.index_of(id).map(|index| &self.plan.tasks[index]);
        task.or_else(|| Some(&self.plan.subtasks[self.subtask_order.index_of(id)?]))
    }

    /// The task that holds this one, if it is a subtask.
    pub fn parent(&self, task: &Task) -> Option<&'a Task> {
        let parent = self.find(task.group.as_ref()?)?;
        (parent.span.contains(&task.span) && parent.span != task.span).then_some(parent)
    }

    /// A fault among the subtasks of a task that will not be run stops nothing.
    pub fn charged_to(&self, task: &Task, finding: Finding) -> Finding {
        Finding {
            is_advisory: self.parent(task).is_some_and(|parent| !parent.is_open()),
            ..finding.id(&task.id)
        }
    }

    pub fn open_tasks(&self) -> impl Iterator<Item = &'a Task> + use<'a> {
        self.plan.tasks.iter().filter(|task| task.is_open())
    }

    /// The commands that are real shell.
    pub fn scripts(&self) -> impl Iterator<Item = (&ParsedCommand<'a>, &Script)> {
        self.commands
            .iter()
            .filter(|each| each.prose.is_none())
            .filter_map(|each| Some((each, each.script.as_ref().ok()?)))
    }

    /// Whether this name may have been defined in a part of the plan that could not be read.
    pub fn may_be_unread(&self, id: &str) -> bool {
        let quoted = format!("\"{id}\"");
        self.plan.unread.len() > 100
            || self.plan.unread.iter().any(|span| span.text().contains(&quoted))
    }

    /// Where a plan written for another tool has a habit, one finding says so.
    pub fn as_habit(&self, findings: Vec<Finding>) -> Vec<Finding> {
        const HABIT: usize = 4;
        let is_habit = findings.len() >= HABIT && !self.plan.notation.is_native;
        findings
            .into_iter()
            .map(|finding| if is_habit { finding.series("habit") } else { finding })
            .collect()
    }

    pub(super) fn too_deep(&self) -> impl Iterator<Item = Finding> {
        let deep =
            self.commands.iter().filter(|each| matches!(each.script, Err(Unparsed::TooDeep)));
        deep.map(|each| {
            each.finding(
                &rule::LIMIT,
                None,
                "the command is nested deeper than the limit of 10 levels",
            )
            .help("close the open brackets, or move it into a script")
        })
    }

    /// What was left unjudged, for `--verbose`.
    pub fn unsure(&self) -> Vec<String> {
        let long =
            self.commands.iter().filter(|each| matches!(each.script, Err(Unparsed::TooLong)));
        let mut notes: Vec<_> = long
            .map(|each| format!("{}: the command is too long to judge", each.command.text.span))
            .collect();
        notes.extend(self.repository.iter().flat_map(|facts| facts.tree.take_notes()));
        if self.repository.is_none() {
            notes.push(format!(
                "{}: not in a repository, so its paths were not looked for",
                self.plan.path.display()
            ));
        }
        notes
    }
}

/// The last open task of each unit that needs a command and has none of its own.
pub fn unchecked_tasks<'a>(plan: &'a Plan, grouping: &Grouping) -> impl Iterator<Item = &'a Task> {
    grouping.units.iter().filter_map(|members| {
        let open = || members.iter().map(|&task| &plan.tasks[task]).filter(|task| task.is_open());
        let is_excused = open().any(|task| task.malformed || task.commands().next().is_some())
            || open().all(Task::is_manual);
        open().next_back().filter(|_| !is_excused)
    })
}

fn configured(config: &Config, pointer: &str) -> impl Iterator<Item = Command> {
    let items = config.written(pointer).into_iter().flat_map(|(_, node)| node.items());
    items.filter_map(|item| item.text()).filter(|text| !text.is_empty()).map(Command::new)
}

impl ParsedCommand<'_> {
    pub fn text(&self, part: Range<usize>) -> &str {
        self.command.text.get(part).unwrap_or(&self.command.text)
    }

    /// Where a part of the command was written, if that can be told exactly.
    pub fn locate(&self, part: Range<usize>) -> Option<Span> {
        self.command.text.locate(part)
    }

    /// A finding at a part of the command, or at all of it.
    pub fn finding(
        &self,
        rule: &'static Rule,
        part: Option<Range<usize>>,
        message: impl Into<String>,
    ) -> Finding {
        let span = part
            .and_then(|part| self.locate(part))
            .unwrap_or_else(|| self.command.text.span.clone());
        let finding = Finding::new(rule, &span, message);
        let Some(task) = self.task else {
            // A gate only adds to each task's own check, so a weak one is no reason to refuse a run.
            return Finding { is_advisory: true, ..finding.severity(Severity::Warning) };
        };
        let finding = Finding { is_advisory: !task.is_open(), ..finding.id(&task.id) };
        match span.path() == task.span.path() {
            true => finding,
            false => finding.related(&task.id.span, "this task relies on it"),
        }
    }
}
