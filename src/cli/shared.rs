//! Arguments that several commands take.

use std::io::IsTerminal;

use super::{Fatal, output};
use crate::config::{Config, LandMode, Overrides, Project};
use crate::lint::format::{self, Format};
use crate::model::read::{self, Reading};
use crate::source::Finding;

#[derive(clap::Args)]
pub struct PlanArg {
    /// A plan's path, or its slug
    #[arg(value_name = "PLAN")]
    pub plan: String,
}

#[derive(clap::Args, Default)]
pub struct SettingFlags {
    /// Who fills each seat
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// How finished work lands
    #[arg(long, value_name = "MODE")]
    land_mode: Option<LandMode>,
    /// Tasks at once
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    jobs: Option<u32>,
    /// Agent calls for each task, all roles together
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    budget: Option<u32>,
    /// Answer an open gate or a manual criterion; may be repeated
    #[arg(long, value_name = "ID=ANSWER", value_parser = decision)]
    decide: Vec<(String, String)>,
}

fn decision(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=').map(|(id, answer)| (id.trim(), answer.trim())) {
        Some((id, answer)) if !id.is_empty() && !answer.is_empty() => {
            Ok((id.into(), answer.into()))
        }
        _ => Err("write it as ID=ANSWER"),
    }
}

impl SettingFlags {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            preset: self.preset.clone(),
            land_mode: self.land_mode,
            jobs: self.jobs,
            budget: self.budget,
            decisions: self.decide.iter().cloned().collect(),
        }
    }
}

#[derive(clap::Args)]
pub struct BlockerFormat {
    /// How blockers are printed [default: human on a terminal, json elsewhere]
    #[arg(long)]
    format: Option<Format>,
}

impl BlockerFormat {
    pub fn print(&self, blockers: &[Finding]) -> Result<(), Fatal> {
        let is_terminal = std::io::stdout().is_terminal();
        let format = self.format.unwrap_or(if is_terminal { Format::Human } else { Format::Json });
        output::print(format::render(blockers, format, output::colour(is_terminal)))
    }
}

impl PlanArg {
    pub fn named(plan: String) -> Self {
        Self { plan }
    }

    /// Every plan that the argument stands for.
    pub fn all(&self, project: &Project) -> Result<Vec<Reading>, Fatal> {
        Ok(read::locate(&self.plan, project)?)
    }

    /// The plan, faults and all, and the configuration with all five layers.
    pub fn load(&self, flags: &Overrides) -> Result<(Reading, Config), Fatal> {
        let base = Config::load(Project::current())?.with_flags(flags);
        let found = self.all(&base.project)?.into_iter().next();
        let reading =
            found.ok_or_else(|| Fatal::usage("the file holds no plan", "name another file"))?;
        let config = reading.plan.configure(&base);
        Ok((reading, config))
    }
}
