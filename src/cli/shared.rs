//! Arguments that several commands take.

use super::Fatal;
use crate::config::{Config, LandMode, Overrides, Project};
use crate::model::read::{self, Reading};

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

impl PlanArg {
    /// The plan, faults and all, and the configuration with all five layers.
    pub fn load(&self, flags: &Overrides) -> Result<(Reading, Config), Fatal> {
        let base = Config::load(Project::current())?.with_flags(flags);
        let found = read::locate(&self.plan, &base.project)?.into_iter().next();
        let reading =
            found.ok_or_else(|| Fatal::usage("the file holds no plan", "name another file"))?;
        let config = reading.plan.configure(&base);
        Ok((reading, config))
    }
}
