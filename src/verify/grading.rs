//! Running a task's commands, the gates and the suite on a scratch copy of the working tree.

use std::collections::HashMap;

use super::contract::Contract;
use super::verdict::{Decision, Mark};
use super::{Request, ignored};
use crate::checks::{self, Baseline, CheckError, Outcome, Recipe, Regression, Scratch, Status};
use crate::model::{Judge, UnitCriterion};
use crate::source::{Problem, text};
use crate::sys::git::{Git, Oid};

const LINES_SHOWN: usize = 20;

#[derive(Default)]
pub struct Grades {
    pub criteria: Vec<Graded>,
    pub missing_artifacts: Vec<String>,
    pub regressions: Vec<Regression>,
    /// The runs that show the regressions.
    pub regressed_runs: Vec<Fault>,
    pub notes: Vec<String>,
}

pub struct Graded {
    pub criterion: UnitCriterion,
    pub mark: Mark,
    pub fault: Option<Fault>,
}

/// Why something did not pass.
#[derive(Clone)]
pub struct Fault {
    pub reason: String,
    pub output: String,
}

impl Grades {
    pub fn decision(&self) -> Decision {
        let any = |mark| self.criteria.iter().any(|graded| graded.mark == mark);
        if any(Mark::Fail) || !self.missing_artifacts.is_empty() {
            Decision::CriterionUnmet
        } else if any(Mark::NoTest) {
            Decision::CoverageHole
        } else if !self.regressions.is_empty() {
            Decision::Regressions
        } else {
            Decision::Resolved
        }
    }
}

type Grade = (Mark, Option<Fault>);

pub struct Grader<'a> {
    request: &'a Request<'a>,
    contract: &'a Contract,
    progress: &'a dyn Fn(&str),
    scratch: Scratch,
    recipe: Recipe,
    grades: Grades,
    /// Each distinct command runs once.
    known: HashMap<&'a str, Grade>,
}

impl<'a> Grader<'a> {
    pub fn new(
        request: &'a Request,
        contract: &'a Contract,
        progress: &'a dyn Fn(&str),
    ) -> Result<Self, CheckError> {
        let Request { config, repository, .. } = *request;
        let source = repository.root.clone();
        let mut recipe = Recipe { source, copy: config.copy.clone(), setup: config.setup.clone() };
        let mut grades = Grades::default();
        // Nothing says how to make a fresh checkout work, so it gets what the user's has.
        if recipe.setup.is_empty() {
            let found = ignored::in_checkout(&repository.git())?;
            recipe.copy.extend(found.to_copy);
            let note = |path| format!("{path} was not copied: it is unreadable or over 1 GiB.");
            grades.notes.extend(found.left_out.iter().map(note));
        }
        let scratch = Scratch::new(repository, &config.project.home, request.base)?;
        Ok(Self { request, contract, progress, scratch, recipe, grades, known: HashMap::new() })
    }

    pub fn grade(mut self, patched: &Oid) -> Result<Grades, CheckError> {
        let config = self.request.config;
        let suite = config.suite.as_deref();
        let baseline = suite.map(|suite| self.baseline(suite)).transpose()?;
        self.switch(patched, "the working tree")?;
        self.check_artifacts(patched)?;
        // In the engine's order: a later command may need what an earlier one built.
        for criterion in &self.contract.criteria {
            if let Judge::Command(command) = &criterion.judge
                && !config.is_suite(command)
            {
                self.grade_command(command, patched)?;
            }
        }
        for gate in &config.gates {
            self.grade_command(gate, patched)?;
        }
        let gates = config.gates.iter();
        let red_gates: Vec<_> = gates
            .filter_map(|gate| Some((gate, self.known.get(gate.as_str())?.1.clone()?)))
            .collect();
        if let Some((suite, baseline)) = suite.zip(baseline) {
            self.grade_suite(suite, &baseline, patched)?;
        }
        for (gate, fault) in red_gates {
            self.blame_gate(gate, fault)?;
        }
        self.grades.criteria =
            self.contract.criteria.iter().map(|each| self.graded(each)).collect();
        Ok(self.grades)
    }

    fn switch(&self, commit: &Oid, name: &str) -> Result<(), CheckError> {
        (self.progress)(&format!("preparing a copy of {name}"));
        self.recipe.switch(self.scratch.path(), commit, self.request.runner)
    }

    fn run(&self, command: &str, place: &str) -> Result<Outcome, CheckError> {
        (self.progress)(&format!("running {}{place}", text::quoted(command)));
        self.request.runner.run(self.scratch.path(), command)
    }

    fn baseline(&mut self, suite: &str) -> Result<Baseline, CheckError> {
        if let Some(given) = &self.request.known_failures {
            return Ok(given.clone());
        }
        if self.contract.bootstrap {
            return Ok(Baseline::default());
        }
        self.switch(self.request.base, "the base")?;
        let outcome = self.run(suite, " on the base")?;
        let baseline = Baseline::of(&outcome).map_err(|why| {
            let output = outcome.last_lines(LINES_SHOWN);
            let cause = format!("on the base, the suite {} {why}\n{output}", text::quoted(suite));
            let help = "mend `suite` or `setup`, or list the known failures in $BASELINE_FAILS";
            Problem::new("environment", cause.trim_end(), help)
        })?;
        self.grades.notes.extend(baseline.caveat().map(|caveat| format!("Beware: {caveat}.")));
        if baseline.known_failures() > 0 {
            let old = text::count(baseline.known_failures(), "test");
            self.grades.notes.push(format!("{old} already failed on the base."));
        }
        Ok(baseline)
    }

    fn check_artifacts(&mut self, patched: &Oid) -> Result<(), CheckError> {
        let tracked = Git::at(self.scratch.path()).tracked_paths(patched)?;
        let artifacts = self.contract.artifacts.iter();
        let missing = artifacts.filter(|a| !tracked.iter().any(|p| a.covers(&p.to_string_lossy())));
        self.grades.missing_artifacts = missing.map(ToString::to_string).collect();
        Ok(())
    }

    /// If the command altered tracked files, says so and puts them back.
    fn alteration(&self, outcome: &Outcome, patched: &Oid) -> Result<Option<String>, CheckError> {
        let altered = checks::altered(self.scratch.path())?;
        if altered.is_empty() {
            return Ok(None);
        }
        self.switch(patched, "the working tree")?;
        let files = text::list(altered.iter().map(|path| path.display()), "and");
        Ok(Some(format!("{} changed tracked files: {files}", text::quoted(&outcome.command))))
    }

    fn grade_command(&mut self, command: &'a str, patched: &Oid) -> Result<(), CheckError> {
        if self.known.contains_key(command) {
            return Ok(());
        }
        let outcome = self.run(command, "")?;
        let grade = match (outcome.status, self.alteration(&outcome, patched)?) {
            (Status::Green, None) => (Mark::Pass, None),
            (Status::Green, Some(reason)) => (Mark::Fail, Some(Fault::new(reason, &outcome))),
            (Status::NoTests, _) => (Mark::NoTest, Some(Fault::new(outcome.headline(), &outcome))),
            _ => (Mark::Fail, Some(Fault::new(outcome.headline(), &outcome))),
        };
        self.known.insert(command, grade);
        Ok(())
    }

    fn grade_suite(&mut self, suite: &'a str, base: &Baseline, at: &Oid) -> Result<(), CheckError> {
        let outcome = self.run(suite, "")?;
        let judgement = base.judge(&outcome);
        self.grades.notes.extend(judgement.vanished.describe());
        let mut regressions = judgement.regressions;
        let other = self.alteration(&outcome, at)?.or(judgement.no_tests.then(|| outcome.ending()));
        if regressions.is_empty() {
            regressions.extend(other.map(|why| Regression::of_suite(&why)));
        }
        let mark = match regressions.as_slice() {
            [] => Mark::Pass,
            _ if judgement.no_tests => Mark::NoTest,
            _ => Mark::Fail,
        };
        let fault =
            |reason: &str| (mark != Mark::Pass).then(|| Fault::new(reason.into(), &outcome));
        self.known.insert(suite, (mark, fault("it is the suite").map(Fault::without_output)));
        self.grades.regressed_runs.extend(fault(&outcome.headline()));
        self.grades.regressions.extend(regressions);
        Ok(())
    }

    /// A gate that is red is a regression, unless it was red before.
    fn blame_gate(&mut self, gate: &str, fault: Fault) -> Result<(), CheckError> {
        if !self.contract.bootstrap {
            self.switch(self.request.base, "the base")?;
            if !self.run(gate, " on the base")?.passed() {
                let note = format!("The gate {} fails on the base too.", text::quoted(gate));
                self.grades.notes.push(note);
                return Ok(());
            }
        }
        let message = fault.reason.clone();
        self.grades.regressions.push(Regression { name: format!("(gate) {gate}"), message });
        self.grades.regressed_runs.push(fault);
        Ok(())
    }

    fn graded(&self, criterion: &UnitCriterion) -> Graded {
        let unchecked = |reason: &str| {
            (Mark::NoTest, Some(Fault { reason: reason.into(), output: String::new() }))
        };
        let (mark, fault) = match &criterion.judge {
            Judge::Command(command) => self
                .known
                .get(command.as_str())
                .cloned()
                .unwrap_or_else(|| unchecked("it did not run")),
            Judge::Reviewer(_) => unchecked("no command checks it"),
            Judge::Person => unchecked("only a person can check it"),
        };
        Graded { criterion: criterion.clone(), mark, fault }
    }
}

impl Fault {
    fn new(reason: String, outcome: &Outcome) -> Self {
        Self { reason, output: outcome.last_lines(LINES_SHOWN).into() }
    }

    fn without_output(self) -> Self {
        Self { output: String::new(), ..self }
    }
}
