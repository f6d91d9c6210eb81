//! `harness graph`.

use crate::cli::shared::PlanArg;
use crate::cli::{Exit, Fatal, output};
use crate::config::{Config, Project};
use crate::model::graph::Graph;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plan: PlanArg,
    /// How the schedule is drawn
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "human")]
    Text,
    Mermaid,
    Dot,
    Json,
}

pub fn run(args: &Args) -> Result<Exit, Fatal> {
    let base = Config::load(Project::current())?;
    for reading in args.plan.all(&base.project)? {
        let graph = Graph::of(&reading.plan);
        output::print(match args.format {
            Format::Text => graph.text(),
            Format::Mermaid => graph.mermaid(),
            Format::Dot => graph.dot(),
            Format::Json => graph.json(),
        })?;
        super::note_errors(&reading, &reading.plan.configure(&base));
    }
    Ok(Exit::Success)
}
