//! Gathers the facts about a plan, and applies its rules.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::discover::Exclusions;
use super::file::Selection;
use super::folders::Folders;
use super::other_plans::OtherPlans;
use super::{Context, Kind, Memo, Report, finished, policy, preset, settings};
use crate::config::preset_file::PresetFile;
use crate::config::{CONFIG_FILE, Config, RUNS};
use crate::model::input::Input;
use crate::model::read::{self, Omission, Reading};
use crate::model::{Check, ClaimKind, Criterion, Plan, Task};
use crate::rules::plan::{ACCEPTANCE_MISSING, RepositoryFacts, Subject};
use crate::rules::{self, readiness, secret};
use crate::source::text::is_listed;
use crate::source::{Finding, LoadError, SourceFile, absolute};
use crate::toolchain::tree::Tree;

pub(super) fn check_path(
    path: &Path,
    selection: Selection,
    context: Context,
) -> Result<Report, LoadError> {
    let file = context.files.load(path)?;
    Ok(check_file(&file, selection, context))
}

fn check_file(file: &Arc<SourceFile>, selection: Selection, context: Context) -> Report {
    let is_forced = matches!(selection, Selection::Forced(_));
    let mut report = Report::default();
    let root = &context.config.project.root;
    let may_be_passed_over =
        || selection == Selection::Walked && !context.is_strict && secret::check(file).is_empty();
    match read::read_or_omit(file, is_forced, context.files, root) {
        Ok(all) if all.iter().all(read::is_not_understood) && may_be_passed_over() => {
            report.omitted.push((file.path().to_owned(), Omission::NOT_UNDERSTOOD))
        }
        Ok(readings) => readings.iter().for_each(|it| report.absorb(check(it, selection, context))),
        Err(omission) => report.omitted.push((file.path().to_owned(), omission)),
    }
    // An excluded file of a folder that is one plan still orders the others, and gets no finding.
    if report.findings.iter().any(|finding| finding.span.path() != file.path()) {
        let exclusions = Exclusions::of(context.config);
        let is_excluded = |path: &Path| exclusions.cover(&absolute(path));
        let is_sibling = |path: &Path| path.parent() == file.path().parent();
        report.findings.retain(|Finding { span, .. }| {
            is_excluded(file.path()) || !(is_sibling(span.path()) && is_excluded(span.path()))
        });
    }
    report
}

fn check(reading: &Reading, selection: Selection, context: Context) -> Report {
    let plan = &reading.plan;
    let config = plan.configure(context.config);
    let mut sign = (!context.includes_done).then(|| finished::sign(plan, &config)).flatten();
    let mut report = match sign {
        Some(_) if !context.is_strict => {
            Report::of(Kind::Plan, plan.files.iter().flat_map(secret::check).collect())
        }
        _ => examine_with_preset(reading, &config, context),
    };
    let blockers = context
        .is_strict
        .then(|| policy::for_preflight(report.findings.clone(), &plan.allows).blockers);
    let mut findings = policy::for_lint(report.findings, &plan.allows, &config);
    let excused = OnceCell::new();
    findings.retain(|finding| {
        let is_excused = |id: &String| {
            excused.get_or_init(|| tasks_excused_from_a_command(plan)).contains(id.as_str())
        };
        // An author who had no place for a command may never mean to run the plan here.
        finding.rule != &ACCEPTANCE_MISSING
            || plan.expects_commands && !finding.id.as_ref().is_some_and(is_excused)
    });
    if selection == Selection::Walked && !is_meant_to_run(plan, &config) {
        findings.retain(|finding| !finding.matters_only_to_runs);
    }
    if !context.includes_done {
        finished::drop_settled(&mut findings, plan);
    }
    if !context.includes_done && selection == Selection::Walked {
        let before = findings.len();
        finished::drop_passed_over(&mut findings, plan);
        let note = || format!("{}: open tasks above several done ones", plan.path.display());
        report.unsure.extend((findings.len() < before).then(note));
    }
    if !context.includes_done && sign.is_none() && !findings.is_empty() {
        let is_walked = selection == Selection::Walked;
        let weak = || is_walked.then(|| finished::weak_sign(plan, &config, context.memo))?;
        sign = finished::costly_sign(plan, &config, context.memo).or_else(weak);
    }
    if let Some(sign) = sign {
        findings.retain(|finding| finding.rule == &secret::RULE);
        report.finished.push((plan.path.clone(), sign));
    } else {
        report.live.push((plan.path.clone(), plan.notation.dialect));
    }
    // Of two findings for one fault, the job keeps the first.
    Report { findings: [blockers.unwrap_or_default(), findings].concat(), ..report }
}

/// What only a run would lack is no mistake in a repository that has never been set up for one.
fn is_meant_to_run(plan: &Plan, config: &Config) -> bool {
    let project = &config.project;
    let is_set_up = || [CONFIG_FILE, ".harness"].iter().any(|it| project.root.join(it).exists());
    plan.notation.is_native
        || !plan.settings.values().is_empty()
        || !project.is_repository
        || is_set_up()
}

/// A command that could not be taken as a gate, as in "run `make test` or look", was not forgotten.
/// Nor was one in a task such as "Create PR", or in one with a step that is checked by hand.
fn tasks_excused_from_a_command(plan: &Plan) -> HashSet<&str> {
    let is_delivery = |task: &Task| {
        let has = |text: &str, list| {
            text.split(|c: char| !c.is_alphabetic()).any(|word| is_listed(list, word))
        };
        task.claims.is_empty()
            && has(task.headline(), "PR Commit commit Merge Deploy deploy Release Manual manual")
            || task.steps.iter().any(|step| {
                has(&step.text, "Manual Manually manual manually browser visually Visually")
                    || step.text.contains("dev server")
            })
    };
    let names_one = |each: &Criterion| {
        matches!(each.check, Check::Review(None))
            && each.text.split('`').skip(1).step_by(2).any(read::is_check_command)
    };
    let tasks = plan.tasks.iter().filter(|task| {
        !plan.notation.is_native && (task.criteria.iter().any(names_one) || is_delivery(task))
    });
    tasks.map(|task| task.id.as_str()).collect()
}

fn examine_with_preset(reading: &Reading, config: &Config, context: Context) -> Report {
    let mut report = examine(reading, config, context.memo);
    if reading.plan.settings.values().contains_key("preset") || context.is_strict {
        report.findings.extend(preset_faults(&reading.plan, config));
    }
    report
}

/// What the readers and the plan rules find, before anything quiets it.
pub fn examine(reading: &Reading, config: &Config, memo: &Memo) -> Report {
    let plan = &reading.plan;
    let subject = Subject::new(plan, config, repository_facts(plan, config, memo));
    let mut findings = reading.findings.clone();
    findings.extend(rules::plan::check(&subject));
    findings.extend(plan.files.iter().flat_map(secret::check));
    findings.extend(settings::unknown_rules(&plan.settings));
    for series in findings.iter_mut().filter_map(|finding| finding.series.as_mut()) {
        *series = format!("{} {} {series}", plan.path.display(), plan.slug);
    }
    Report { unsure: subject.unsure(), ..Report::of(Kind::Plan, findings) }
}

fn preset_faults(plan: &Plan, config: &Config) -> Vec<Finding> {
    match PresetFile::find(&config.preset, &config.project) {
        Ok(Some(file)) => preset::findings(&file),
        _ => Vec::from_iter(preset::missing(
            &config.preset,
            &readiness::place_of("preset", config, &plan.head),
            &config.project,
        )),
    }
}

fn repository_facts<'a>(
    plan: &'a Plan,
    config: &'a Config,
    memo: &'a Memo,
) -> Option<RepositoryFacts<'a>> {
    let root = config.project.is_repository.then_some(&config.project.root)?;
    let folders = Folders::of(plan, root);
    let claims = plan.tasks.iter().flat_map(|task| &task.claims);
    let modified = claims.filter(|claim| claim.kind == ClaimKind::Modify && !claim.path.escapes());
    let paths: HashSet<&str> = modified.map(|claim| claim.path.fixed_part()).collect();
    let open = plan.tasks.iter().filter(|task| task.is_open());
    let inputs: HashSet<&str> =
        open.flat_map(|task| &task.inputs).map(|name| name.as_str()).collect();
    let others = OtherPlans::beside(plan, config, memo);
    Some(RepositoryFacts {
        tree: memo.trees.get(config.project.top.clone(), || Tree::new(&config.project.top)),
        is_claimed_elsewhere: Box::new(move |path| others.claim(path)),
        absent_paths: paths
            .into_iter()
            .filter(|path| !folders.have(path))
            .map(Into::into)
            .collect(),
        absent_inputs: inputs
            .into_iter()
            .filter(|name| Input::read(&config.project, name).content.is_none())
            .map(Into::into)
            .collect(),
        is_begun: plan
            .tasks
            .iter()
            .flat_map(|task| &task.creates)
            .any(|path| !path.escapes() && !path.is_folder() && folders.have(path.as_str()))
            || root.join(RUNS).join(&plan.slug).exists(),
    })
}
