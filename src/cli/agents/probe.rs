//! `harness probe`.

use crate::cli::{Exit, Fatal, output};
use crate::config::{Config, Overrides, Project};
use crate::probe::{self, Grade, Point, Probe};
use crate::source::{Problem, text};
use crate::sys::process;

#[derive(clap::Args)]
pub struct Args {
    /// A built-in adapter, an adapter of a preset, or the path of a wrapper
    #[arg(value_name = "ADAPTER")]
    adapter: String,
    /// The model to call, in place of the one that the preset binds
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,
    /// The preset to look in first
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
}

pub fn run(Args { adapter, model, preset }: Args) -> Result<Exit, Fatal> {
    let config =
        Config::load(Project::current())?.with_flags(&Overrides { preset, ..Overrides::default() });
    let mut binding = probe::find(&adapter, &config)?;
    if model.is_some() {
        (binding.model, binding.effort) = (model, None);
    }
    let name = text::printable(&adapter);
    output::print(format!(
        "Probing {name} with three small calls in a scratch repository. Its provider may charge for them.\n\n"
    ))?;

    let temporary = std::env::temp_dir();
    let folder = tempfile::Builder::new().prefix("harness-probe-").tempdir();
    let folder = folder.map_err(|error| Problem::unwritable(&temporary, error))?;
    let (mut grades, mut printed) = (Vec::new(), Ok(()));
    Probe::run(&binding, &config, folder.path(), &mut |point| {
        grades.push(point.grade);
        if printed.is_ok() {
            printed = output::print(line(&point));
        }
    })?;
    printed?;
    if process::interrupted().is_some() {
        return Ok(Exit::Interrupted);
    }

    let failed = grades.contains(&Grade::Fail);
    output::print(format!(
        "\n{name} {}.\n",
        if failed { "cannot be used for a run yet" } else { "keeps the contract" }
    ))?;
    let made_calls = grades.len() > 1;
    if made_calls && grades.iter().any(|&grade| grade != Grade::Ok) {
        output::print(format!("The prompts and transcripts are in {}\n", folder.keep().display()))?;
    }
    Ok(if failed { Exit::Failure } else { Exit::Success })
}

fn line(point: &Point) -> String {
    let grade = match point.grade {
        Grade::Ok => "ok",
        Grade::Warn => "warn",
        Grade::Fail => "FAIL",
    };
    let seen = text::printable_lines(&point.seen).replace('\n', &format!("\n{:23}", ""));
    format!("{grade:4}  {:15}  {seen}\n", point.name)
}
