//! `harness convert`.

use crate::cli::shared::PlanArg;
use crate::cli::{Exit, Fatal, output};
use crate::config::Overrides;
use crate::model::convert::to_native;
use crate::source::text::printable;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plan: PlanArg,
}

pub fn run(args: &Args) -> Result<Exit, Fatal> {
    let (reading, config) = args.plan.load(&Overrides::default())?;
    output::print(to_native(&reading.plan))?;
    // The output cannot show what was left out of it.
    for finding in reading.findings.iter().filter(|finding| !finding.is_error()) {
        output::note(printable(&format!("{}: {}", finding.span, finding.message)));
    }
    Ok(if super::note_errors(&reading, &config) { Exit::Failure } else { Exit::Success })
}
