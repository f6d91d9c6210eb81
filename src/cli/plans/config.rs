//! `harness config --show`.

use crate::cli::shared::{PlanArg, SettingFlags};
use crate::cli::{Exit, Fatal, output};
use crate::config::{Config, Project};
use crate::source::text::printable;
use crate::source::{Problem, secret};

#[derive(clap::Args)]
pub struct Args {
    /// Print the settings in force
    #[arg(long, required = true)]
    show: bool,
    /// Include this plan's own settings
    #[arg(value_name = "PLAN")]
    plan: Option<String>,
    /// The tag to use, in a Taskmaster file that has several
    #[arg(long, value_name = "TAG", requires = "plan")]
    tag: Option<String>,
    #[command(flatten)]
    flags: SettingFlags,
}

pub fn run(args: Args) -> Result<Exit, Fatal> {
    let flags = args.flags.overrides();
    let config = match args.plan {
        None => Config::load(Project::current())?.with_flags(&flags),
        Some(plan) => {
            let (reading, config) = PlanArg::named(plan, args.tag).load(&flags)?;
            let written = reading.plan.settings.written("").map(|node| &node.span);
            if let Some(fault) = reading
                .findings
                .iter()
                .find(|each| written.is_some_and(|span| span.contains(&each.span)))
            {
                let cause = format!(
                    "the plan configuration is not valid\n{}: {}",
                    fault.span, fault.message
                );
                return Err(
                    Problem::new("config", cause, fault.help.clone().unwrap_or_default()).into()
                );
            }
            config
        }
    };
    let lines = config.provenance().into_iter().map(|(key, value, origin)| {
        let shown = match &value {
            serde_json::Value::Null => "none".to_owned(),
            serde_json::Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        format!("{}\n", printable(&secret::mask(&format!("{key}: {shown}  (from {origin})"))))
    });
    output::print(lines.collect::<String>())?;
    Ok(Exit::Success)
}
