//! A script, target, package, folder, file or test that a check names, and that nothing makes.

use super::commands::{Demand, Examined};
use super::view::{View, Writer};
use super::wording::{has_word, words};
use crate::model::Task;
use crate::source::rule::rule;
use crate::source::text::{is_listed, nearest, quoted};
use crate::source::{Finding, Rule, Span};
use crate::toolchain::lookup::{Absent, FaultKind, LookupFault, TargetKind};
use crate::toolchain::tree::{child, file_name, parent};
use crate::toolchain::untracked;

pub static RULE: Rule = rule!("acceptance-not-found", Warning, Never);

pub fn check(view: &View, commands: &[Examined]) -> Vec<Finding> {
    let faults = commands.iter().flat_map(|each| each.faults.iter().map(move |it| (each, it)));
    let report = |(each, fault): (&Examined, &LookupFault)| match &fault.kind {
        FaultKind::Outside(path) if !is_meant_outside(view, path) => {
            Some(outside(each, fault, path))
        }
        FaultKind::Absent(absent) if is_missing(view, each, fault, absent) => {
            let (message, help) = (message(view, absent), help(view, absent));
            let finding = each.command.finding(&RULE, Some(fault.range.clone()), message);
            Some(finding.help(help).series(format!("{} {}", absent.place, absent.name)))
        }
        _ => None,
    };
    faults.filter_map(report).collect()
}

/// A plan that also speaks of the other folder means to work there.
fn is_meant_outside(view: &View, path: &str) -> bool {
    let name = file_name(path.trim_end_matches('/'));
    !view.plan.notation.is_native
        && name.contains(char::is_alphanumeric)
        && (!view.can_search() || view.lines_with(name).any(|it| !it.text().contains("cd ")))
}

fn outside(each: &Examined, fault: &LookupFault, path: &str) -> Finding {
    let message = format!("{} lies outside the repository", quoted(path));
    each.command
        .finding(&RULE, Some(fault.range.clone()), message)
        .help("every check starts in the project's folder, in a checkout of its own: write the path from there")
        .series(path)
}

fn is_missing(view: &View, each: &Examined, fault: &LookupFault, absent: &Absent) -> bool {
    let is_unaccounted = match absent.thing {
        TargetKind::Operand => false,
        TargetKind::File | TargetKind::Folder => {
            view.writer(each.task, &fault.sources) == Writer::Nobody
                && is_stray_path(view, each, absent)
        }
        TargetKind::Test => view.can_search() && is_undefined_test(view, each, fault, absent),
        _ => {
            view.writer(each.task, &fault.sources) != Writer::InTime
                && !may_mean_another_package(view, each, absent)
                && definitions(view, absent).next().is_none()
        }
    };
    is_unaccounted && !view.is_claimed_elsewhere(&fault.sources)
}

/// Prose leaves it to the reader to run a script in the package of which the task speaks.
fn may_mean_another_package(view: &View, each: &Examined, absent: &Absent) -> bool {
    let Some(manifest) = &absent.elsewhere else { return false };
    let folder = format!("{}/", view.shown(parent(manifest)));
    let speaks_of_it = |task: &Task| task.desc.contains(&folder);
    each.demand == Demand::Quoted
        || !view.plan.notation.is_native
            && parent(&absent.place) == view.base
            && (each.command.task.is_some_and(speaks_of_it)
                || is_the_subject(view, &folder)
                || counts_paths_from(view, parent(manifest)))
}

/// Whether the plan writes `src/a.ts` where only that package has a `src`.
fn counts_paths_from(view: &View, package: &str) -> bool {
    const SAMPLE: usize = 20;
    let claims = view.plan.tasks.iter().flat_map(|task| &task.claims).take(SAMPLE);
    claims.filter_map(|claim| claim.path.as_str().split_once('/')).any(|(top, _)| {
        view.tree.is_absent(&child(&view.base, top)) && view.tree.is_folder(&child(package, top))
    })
}

/// Whether the plan names the folder again and again.
fn is_the_subject(view: &View, folder: &str) -> bool {
    const OFTEN: usize = 5;
    let lines = || view.lines_with(file_name(folder.trim_end_matches('/')));
    view.can_search() && lines().filter(|it| it.text().contains(folder)).nth(OFTEN - 1).is_some()
}

/// Whether nothing suggests that the path is the task's to make, is built, or lies elsewhere.
fn is_stray_path(view: &View, each: &Examined, absent: &Absent) -> bool {
    let (path, name) = (absent.name.as_str(), file_name(&absent.name));
    let is_folder = absent.thing == TargetKind::Folder;
    // A task that lists no files may write any.
    let lists_its_files = each.task.map(|task| &view.plan.tasks[task]).is_some_and(|task| {
        task.claims.iter().any(|claim| !claim.is_guessed())
            && !writes_unlisted_test(view, task, name)
    });
    let is_placed = match is_folder {
        true => view.tree.is_folder(parent(path)) && !view.tree.top().ends_with(name),
        false => {
            view.tree.is_folder(path.split('/').next().unwrap_or_default()) || !path.contains('/')
        }
    };
    let program = each.script.calls().filter_map(|call| call.words.first());
    let programs: Vec<&str> = program.map(|word| word.text.as_str()).collect();
    let is_command =
        |line: &str| line.split([' ', '`', '>', '"', '(']).any(|it| programs.contains(&it));
    let is_named_elsewhere = || {
        view.lines_with(name).any(|line| !is_command(line.text()) || has_word(line.text(), MAKING))
    };
    lists_its_files
        && is_placed
        && untracked::exclusion(view.tree, path, is_folder).is_none()
        && !is_named_elsewhere()
        && !view.builds_on_uncommitted_work()
}

/// Authors often leave the test that they ask for off the list of files, above all that of a listed
/// file. A slip is told from that by a listed test of nearly the same name.
pub fn writes_unlisted_test(view: &View, task: &Task, name: &str) -> bool {
    let is_test = |name: &&str| has_word(name, "test tests spec") && name.contains('.');
    let listed = || task.claims.iter().map(|claim| file_name(claim.path.as_str())).filter(is_test);
    let asks_for_one = |line: &str| {
        has_word(line, "tdd") || has_word(line, "write create add") && has_word(line, "test tests")
    };
    let is_run_red = task.red_runs.iter().any(|run| run.text.contains(name));
    let is_of_claim = || {
        let mut claimed = task.claims.iter().map(|claim| file_name(claim.path.as_str()));
        is_test(&name) && claimed.any(|own| !is_test(&own) && subject(own) == subject(name))
    };
    nearest(name, listed()).is_none()
        && (is_run_red
            || !view.plan.notation.is_native && is_of_claim()
            || listed().next().is_none() && task.desc.lines().any(asks_for_one))
}

/// `cart`, for `cart.ts`, `cart.test.ts` and `test_cart.py` alike.
fn subject(file: &str) -> Vec<String> {
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    words(stem).filter(|word| !is_listed("test tests spec", word)).collect()
}

const MAKING: &str = "create creates mkdir touch generate generates scaffold clone";

/// A task that writes the test's file is trusted, unless it spells out other tests and not this one.
fn is_undefined_test(view: &View, each: &Examined, fault: &LookupFault, absent: &Absent) -> bool {
    let is_only_run =
        |line: &str| line.contains(&format!("::{}", absent.name)) || line.contains("-run");
    let mut writers = view.open_tasks().filter(|(other, _)| {
        view.claims()[*other].iter().any(|claim| fault.sources.iter().any(|it| claim.overlaps(it)))
    });
    let spells_out_tests = |text: &str| text.contains("def test_") || text.contains("func Test");
    let lists_files = each.task.is_some_and(|task| !view.plan.tasks[task].claims.is_empty());
    lists_files
        && writers.all(|(_, task)| spells_out_tests(&task.desc))
        && !view.plan.files.iter().any(|file| {
            file.text().lines().any(|line| line.contains(&absent.name) && !is_only_run(line))
        })
}

/// The lines on which the plan's text adds it, whether or not a task claims the manifest.
pub fn definitions(view: &View, absent: &Absent) -> impl Iterator<Item = Span> {
    const ADDING: &str =
        "add adds adding added create creates define defines introduce introduces new rename wire";
    let name = &absent.name;
    let forms = [
        format!("\"{name}\":"),
        format!("\\\"{name}\\\":"),
        format!("scripts.{name}"),
        format!("tests/{name}.rs"),
        format!("= \"{name}\""),
    ];
    view.lines_with(name).filter(move |line| {
        let text = line.text();
        let nouns = "script scripts target targets recipe recipes crate package makefile justfile dependency plugin";
        // A line of JSON holds a whole task, and so only one of its strings counts.
        let says_so = |part: &str| part.contains(name) && has_word(part, ADDING) && has_word(part, nouns);
        forms.iter().any(|form| text.contains(form))
            || text.trim_start().strip_prefix(name).is_some_and(|rest| rest.starts_with(':'))
            || text.split("\",").any(says_so)
    })
}

fn message(view: &View, absent: &Absent) -> String {
    let (noun, place) = (absent.thing.noun(), view.shown(&absent.place));
    match absent.thing {
        TargetKind::CargoTarget if absent.name == "--lib" => {
            format!("the package in {place} has no library, and no task up to this one adds one")
        }
        thing if thing.is_path() => {
            format!(
                "the {noun} {} does not exist, and no task makes it",
                quoted(view.shown(&absent.name))
            )
        }
        _ => format!(
            "{place} has no {noun} {}, and no task up to this one adds it",
            quoted(&absent.name)
        ),
    }
}

fn help(view: &View, absent: &Absent) -> String {
    if let Some((folder, path)) = counted_from_the_top(view, absent) {
        return format!("{} exists, but this command runs in {}", quoted(path), quoted(folder));
    }
    let names = || absent.candidates.iter().map(String::as_str);
    // `test` is the likely meaning of `test:run`.
    let shorter = || names().find(|name| absent.name.split(':').next() == Some(name));
    let meant = match absent.thing.is_path() {
        true => view.nearest_path(&absent.name),
        false => nearest(&absent.name, names()).or_else(shorter).map(Into::into),
    };
    match (&absent.elsewhere, meant) {
        _ if absent.name == "--lib" => "leave `--lib` out, or use `--bins`".to_owned(),
        _ if absent.thing == TargetKind::Plugin => {
            "leave the option out, or have the task add the plugin".to_owned()
        }
        (_, Some(meant)) => format!("did you mean {}?", quoted(&meant)),
        (Some(other), None) => {
            format!(
                "use one that exists here; or, if that of {} is meant, run it there",
                view.shown(other)
            )
        }
        _ if absent.thing.is_path() => {
            "correct the path, or list it among the task's files".to_owned()
        }
        _ => format!(
            "use one that exists, or have the task add it and claim {}",
            view.shown(&absent.place)
        ),
    }
}

/// After `cd web`, the path `web/a.test.ts` leads to `web/web/a.test.ts`.
fn counted_from_the_top<'a>(view: &View, absent: &'a Absent) -> Option<(&'a str, &'a str)> {
    let name = absent.name.as_str();
    let mut splits = name.match_indices('/').map(|(at, _)| (&name[..at], &name[at + 1..]));
    splits.find(|(folder, path)| {
        path.starts_with(&format!("{folder}/")) && !view.tree.is_absent(path)
    })
}
