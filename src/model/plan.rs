//! A plan, whatever format it was written in.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Requirements, Task};
use crate::config::{Config, Layer, Origin, UnitSize};
use crate::source::{Allow, Edit, SourceFile, Span, Spanned};

#[derive(Clone)]
pub struct Plan {
    /// Safe as one part of a git ref, and as a folder's name.
    pub slug: String,
    /// The file or folder that names this plan.
    pub path: PathBuf,
    pub notation: &'static Notation,
    /// Where a finding about the plan as a whole points.
    pub head: Span,
    pub files: Vec<Arc<SourceFile>>,
    pub settings: Layer,
    pub context: Vec<Context>,
    pub gates: Vec<Gate>,
    /// As written: in document order, and with any duplicates.
    pub tasks: Vec<Task>,
    /// Steps with ids, states and dependencies of their own; `group` names the task that holds
    /// each. They are checked, and never scheduled.
    pub subtasks: Vec<Task>,
    pub groups: Vec<Group>,
    pub wave_table: Option<WaveTable>,
    pub requirements: Option<Requirements>,
    pub allows: Vec<Allow>,
    /// Where it asks for a stub in place of real checks.
    pub stub_mode: Option<Span>,
    /// Parts that could not be read, so that what follows from their absence can stay quiet.
    pub unread: Vec<Span>,
    /// What its text says of the plan as a whole. Only the linter acts on it.
    pub finished: Option<Finished>,
    /// Its author knew where a task's command belongs, so that a task without one is a slip.
    pub expects_commands: bool,
}

/// Why a plan looks finished or superseded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finished {
    Tasks,
    Boxes,
    Status,
    Summary,
    Folder,
    Run,
    Files,
    Code,
    Age,
    Later,
    Records,
    Begun,
    Leftovers,
    Commits,
    Named,
    Untouched,
}

impl Finished {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Tasks => "all its tasks are done",
            Self::Boxes => "its boxes are ticked",
            Self::Status => "its status says so",
            Self::Summary => "a summary of it lies beside it",
            Self::Folder => "it is a backup, or lies in a folder of finished work",
            Self::Run => "a run of it has landed",
            Self::Code => "the code that it spells out is already in its files",
            Self::Age => "the plans beside it have long moved on",
            Self::Later => "later plans have followed it",
            Self::Records => "a record of its results lies beside it",
            Self::Begun => "much of its work is in the files, though nothing is ticked",
            Self::Leftovers => "nearly all its boxes are ticked or optional",
            Self::Commits => "commits have changed several of the files that it names",
            Self::Named => "commits of code are headed by the ids of its open tasks",
            Self::Untouched => "the project has long gone on without changing it",
            Self::Files => "the files that it would create exist",
        }
    }
}

/// What differs between formats. Rules and the engine ask this, never which format it is.
#[derive(Debug)]
pub struct Notation {
    /// The format's name. Only output depends on it.
    pub dialect: &'static str,
    /// It was written for this program, so heuristic findings are errors.
    pub is_native: bool,
    /// Its tasks state their fields with labels such as `**Blocked by:**`.
    pub has_labels: bool,
    pub unit: UnitSize,
    /// What it calls a task's dependencies.
    pub deps: &'static str,
    /// What it calls a task's file claims.
    pub claims: &'static str,
    /// How a task is added, as a next step.
    pub add_task: &'static str,
    /// How a command is added to a task. `None` if the format has no place for one.
    pub add_command: Option<&'static str>,
}

/// Something that every agent is told. It is no part of any digest.
#[derive(Clone, Debug)]
pub struct Context {
    pub kind: ContextKind,
    pub text: Spanned<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ContextKind {
    Goal,
    Methodology,
    Intent,
    /// A person's own words.
    Direction,
    /// A path in the repository; the text says what is found there.
    Anchor(String),
}

/// A decision that a person must make.
#[derive(Clone, Debug)]
pub struct Gate {
    pub id: Spanned<String>,
    pub question: String,
    pub is_open: bool,
    pub answer: Option<String>,
    pub span: Span,
}

impl Gate {
    pub fn open(id: Spanned<String>, question: String, span: Span) -> Self {
        Self { id, question, is_open: true, answer: None, span }
    }

    /// An answer in `decisions` comes before the plan's own.
    pub fn answer<'a>(&'a self, config: &'a Config) -> Option<&'a str> {
        let own = self.answer.as_ref().filter(|_| !self.is_open);
        let mut answers = config.decisions.get(&*self.id).into_iter().chain(own);
        answers.find(|answer| !answer.trim().is_empty()).map(String::as_str)
    }
}

#[derive(Clone, Debug)]
pub struct Group {
    pub id: Spanned<String>,
    pub title: String,
    /// `None` unless the group has a box of its own.
    pub own_box: Option<GroupBox>,
}

/// A box that stands for several tasks.
#[derive(Clone, Debug)]
pub struct GroupBox {
    /// As indices.
    pub tasks: Vec<usize>,
    /// What ticks it. `None` if it is ticked.
    pub tick: Option<Edit>,
}

impl Group {
    pub fn new(id: Spanned<String>, title: &str) -> Self {
        Self { id, title: title.to_owned(), own_box: None }
    }
}

/// A summary of the waves that the author keeps beside the tasks.
#[derive(Clone, Debug)]
pub struct WaveTable {
    /// What the format calls it: a table, or a block.
    pub noun: &'static str,
    pub span: Span,
    pub rows: Vec<WaveRow>,
}

#[derive(Clone, Debug)]
pub struct WaveRow {
    pub wave: Spanned<u32>,
    pub tasks: Vec<Spanned<String>>,
}

impl Plan {
    /// An empty plan, named after its file.
    pub fn new(file: &Arc<SourceFile>, notation: &'static Notation) -> Self {
        Self {
            slug: slug(&file.path().file_stem().unwrap_or_default().to_string_lossy()),
            path: file.path().to_owned(),
            notation,
            head: file.head(),
            files: vec![Arc::clone(file)],
            settings: Layer::default(),
            context: Vec::new(),
            gates: Vec::new(),
            tasks: Vec::new(),
            subtasks: Vec::new(),
            groups: Vec::new(),
            wave_table: None,
            requirements: None,
            allows: Vec::new(),
            stub_mode: None,
            unread: Vec::new(),
            finished: None,
            expects_commands: notation.add_command.is_some(),
        }
    }

    /// `base` with this plan's own settings.
    pub fn configure(&self, base: &Config) -> Config {
        base.clone().with(Origin::Plan, self.settings.clone())
    }

    /// An allow covers the task that it stands in, or the whole file if it stands above the first
    /// task. One between or after tasks covers the text there.
    pub(super) fn add_comment_allows(&mut self, file: &Arc<SourceFile>) {
        let spans =
            self.tasks.iter().map(|task| &task.span).filter(|span| Arc::ptr_eq(span.file(), file));
        let ranges: Vec<_> = spans.map(Span::range).collect();
        for mut allow in Allow::in_comments(file) {
            let at = allow.span.range().start;
            let next = ranges.partition_point(|range| range.start <= at);
            if let Some(last) = next.checked_sub(1).map(|index| &ranges[index]) {
                let gap = last.end..ranges.get(next).map_or(file.text().len(), |range| range.start);
                allow.scope = file.span(if last.contains(&at) { last.clone() } else { gap });
            }
            self.allows.push(allow);
        }
    }

    /// The ids that a task depends on: those that it states, then those that its format implies.
    pub fn dep_ids(&self, task: usize) -> Vec<&str> {
        let implied = self.tasks[task].follows.iter().map(|&earlier| &self.tasks[earlier].id);
        let mut seen = HashSet::new();
        self.tasks[task]
            .deps
            .iter()
            .chain(implied)
            .map(|id| id.as_str())
            .filter(|id| seen.insert(*id))
            .collect()
    }

    pub fn gate(&self, id: &str) -> Option<&Gate> {
        self.gates.iter().find(|gate| *gate.id == id)
    }
}

/// Makes a name safe as one part of a git ref and as a folder's name.
pub fn slug(name: &str) -> String {
    let is_kept = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    let words: Vec<&str> = name.split(|c| !is_kept(c)).filter(|word| !word.is_empty()).collect();
    let joined = words.join("-");
    let joined = &joined[..joined.floor_char_boundary(120)];
    let dotted: Vec<&str> = joined.split('.').filter(|part| !part.is_empty()).collect();
    match dotted.join(".").trim_start_matches(['-', '.']) {
        "" => "plan".to_owned(),
        safe => safe.strip_suffix(".lock").map_or(safe.to_owned(), |stem| format!("{stem}-lock")),
    }
}
