//! `harness lint`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::cli::{Exit, Fatal, output, own_parser};
use crate::config::Config;
use crate::lint::baseline::Baseline;
use crate::lint::fix::{self, Change};
use crate::lint::format::{self, Format, summary};
use crate::lint::{BaselineChoice, Job, Kind, Options, Report, policy};
use crate::source::text::{count, list, printable, printable_lines};
use crate::source::{Files, Problem, Safety, SourceFile, secret};
use crate::sys::process;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("fixing").args(["fix", "diff"]))]
pub struct Args {
    /// Files and folders; `-` reads standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How findings are printed
    #[arg(long, default_value = "human")]
    format: Format,
    /// Read the named files as this kind; in a folder, check only this kind
    #[arg(long)]
    kind: Option<ForcedKind>,
    /// Apply the safe fixes
    #[arg(long)]
    fix: bool,
    /// Print what --fix would change, and change nothing
    #[arg(long)]
    diff: bool,
    /// Include fixes that change meaning, such as moving a task to a later wave
    #[arg(long, requires = "fixing")]
    unsafe_fixes: bool,
    /// Show whatever in a plan would block a run as an error
    #[arg(long)]
    strict: bool,
    /// Check finished plans and done tasks too
    #[arg(long)]
    include_done: bool,
    /// Exit 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Say which plans were read, and what was skipped and why
    #[arg(long, short)]
    verbose: bool,
    /// Hide the findings that this file lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the findings to a baseline file instead of printing them
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "fixing"])]
    write_baseline: Option<PathBuf>,
    /// The path that standard input stands for
    #[arg(long, value_name = "PATH", conflicts_with = "fix")]
    stdin_filename: Option<PathBuf>,
    /// Let a declared tool's `helpCommand` run
    #[arg(long)]
    allow_exec: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ForcedKind {
    Plan,
    Skill,
    Preset,
    Journal,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    let mut files = Files::default();
    let paths = args.paths_with_stdin(&mut files)?;
    let job = Job::new(&paths, &files, args.options())?;
    let mut report = job.run(&files);
    if let Some(path) = &args.write_baseline {
        Baseline::of(&report.findings, &job.project()).write(path)?;
        report.known = std::mem::take(&mut report.findings).len();
        output::note(printable(&format!(
            "Wrote {} to {}.",
            count(report.known, "finding"),
            path.display()
        )));
    }
    let up_to = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    if args.fix {
        report = apply_fixes(&job, &mut files, report, up_to);
    }
    let shown = policy::present(report.findings.clone());
    if args.diff {
        print_diff(&fix::converge(&job, &mut files, report.clone(), up_to).0)?;
    } else {
        output::print(format::render(
            &shown,
            args.format,
            output::colour(io::stdout().is_terminal()),
        ))?;
    }
    let is_alone = matches!(&paths[..], [only] if !only.is_dir());
    for (path, dialect) in report.live.iter().filter(|_| args.verbose) {
        output::note(printable(&format!("read: {}: a plan, as {dialect}", path.display())));
    }
    for note in skipped(&report, args.verbose, is_alone) {
        output::note(format!("skipped: {}", printable(&note)));
    }
    report.problems.extend(nothing_recognised(&paths, &report));
    for problem in &report.problems {
        Fatal::from(problem.clone()).report();
    }
    output::note(summary::render(&report, &shown));
    let has_failed = shown.iter().any(|finding| finding.is_error() || args.deny_warnings);
    Ok(match report.problems.is_empty() {
        false => Exit::Usage,
        true if has_failed => Exit::Failure,
        true => Exit::Success,
    })
}

impl Args {
    fn options(&self) -> Options {
        let kind = self.kind.map(|kind| match kind {
            ForcedKind::Plan => Kind::Plan,
            ForcedKind::Skill => Kind::Skill,
            ForcedKind::Preset => Kind::Preset,
            ForcedKind::Journal => Kind::Journal,
        });
        let baseline = match (&self.baseline, &self.write_baseline) {
            (Some(path), _) => BaselineChoice::File(path.clone()),
            (None, Some(_)) => BaselineChoice::None,
            (None, None) => BaselineChoice::Configured,
        };
        Options {
            kind,
            is_strict: self.strict,
            includes_done: self.include_done,
            baseline,
            own_parser,
            exec: self.allow_exec.then_some(help_text),
        }
    }

    /// The paths, with `-` replaced by the name under which standard input is laid over the files.
    fn paths_with_stdin(&self, files: &mut Files) -> Result<Vec<PathBuf>, Fatal> {
        let is_stdin = |path: &PathBuf| path.as_os_str() == "-";
        match (&self.stdin_filename, self.paths.iter().any(is_stdin)) {
            (None, false) => Ok(self.paths.clone()),
            (None, true) => Err(Fatal::usage(
                "standard input has no name to tell its kind by",
                "add `--stdin-filename PATH`",
            )),
            (Some(_), false) => Err(Fatal::usage(
                "`--stdin-filename` is given, but standard input is not read",
                "pass `-` as the path",
            )),
            (Some(name), true) => {
                files.insert(
                    SourceFile::read(name, io::stdin().lock())
                        .map_err(|error| Problem::unreadable(name, error))?,
                );
                Ok(self
                    .paths
                    .iter()
                    .map(|path| if is_stdin(path) { name } else { path }.clone())
                    .collect())
            }
        }
    }
}

/// What was left out, and why. Someone who names a single file is always told.
fn skipped(report: &Report, is_verbose: bool, is_alone: bool) -> Vec<String> {
    let omitted = report.omitted.iter().filter(|(_, omission)| match is_alone {
        true => report.checked.is_empty(),
        false => is_verbose && omission.is_notable,
    });
    let omitted = omitted.map(|(path, omission)| {
        format!("{}: not read as a plan, since {}", path.display(), omission.reason)
    });
    let finished = report.finished.iter().filter(|_| is_verbose || is_alone);
    let finished = finished.map(|(path, sign)| {
        format!("{}: it looks finished, since {}", path.display(), sign.reason())
    });
    report.unsure.iter().filter(|_| is_verbose).cloned().chain(omitted).chain(finished).collect()
}

/// The report of the files as they are on disk afterwards.
fn apply_fixes(job: &Job, files: &mut Files, report: Report, up_to: Safety) -> Report {
    let (changes, remaining) = fix::converge(job, files, report, up_to);
    let mut problems = Vec::new();
    for Change { after, fixes, .. } in &changes {
        match after.save() {
            Ok(()) => output::note(printable(&format!(
                "Fixed {} in {}.",
                count(*fixes, "finding"),
                after.path().display()
            ))),
            Err(problem) => {
                files.remove(after.path());
                problems.push(problem);
            }
        }
    }
    let mut report = if problems.is_empty() { remaining } else { job.run(files) };
    report.problems.extend(problems);
    report
}

fn print_diff(changes: &[Change]) -> Result<(), Fatal> {
    let diff: String = changes.iter().map(Change::diff).collect();
    let lines: Vec<String> =
        secret::mask(&diff).split("\r\n").map(|text| printable_lines(text).into_owned()).collect();
    output::print(lines.join("\r\n"))
}

/// A hook may name only files that are not ours, but a folder with none is surely a mistake.
fn nothing_recognised(paths: &[PathBuf], report: &Report) -> Option<Problem> {
    let folders: Vec<_> =
        paths.iter().filter(|path| path.is_dir()).map(|path| path.display()).collect();
    (report.checked.is_empty() && report.findings.is_empty() && !folders.is_empty()).then(|| {
        let cause = format!("found no plan, skill or other file to check in {}", list(folders, "or"));
        Problem::new("usage", cause, "check the path, `.gitignore` and `lint.exclude`; to force a file, name it with `--kind`")
    })
}

fn help_text(config: &Config, command: &str, folder: &Path) -> Result<String, String> {
    let (shell, arguments) = config.shell.split_first().ok_or("`shell` is empty")?;
    let child = process::Command::new(shell).args(arguments).arg(command).dir(folder);
    let child = child.timeout(config.command_timeout.duration()).merge_stderr().keep(1 << 20);
    let finished = child.run().map_err(|error| error.to_string())?;
    // Many programs print their help and then exit with a usage error.
    match finished.end.code() {
        Some(0..=2 | 64) => Ok(finished.stdout.text()),
        _ => Err(format!("it {}", finished.end)),
    }
}
