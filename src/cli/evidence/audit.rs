//! `harness audit`.

use crate::audit::{Audit, Examined};
use crate::cli::shared::PlanArg;
use crate::cli::{Exit, Fatal, output};
use crate::config::Overrides;
use crate::journal::NEWER;
use crate::model::Schedule;
use crate::source::Problem;
use crate::store::Layout;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plan: PlanArg,
}

impl Args {
    pub fn run(self) -> Result<Exit, Fatal> {
        let (reading, config) = self.plan.load(&Overrides::default())?;
        let git = super::repository(&config)?.git();
        let Layout { journal, branch, .. } =
            Layout::new(&config.project.root, &config.project.home, &reading.plan.slug);
        let examined = Examined::read(&journal).map_err(|problem| {
            Fatal::new(if problem.code == NEWER { Exit::Refused } else { Exit::Usage }, problem)
        })?;
        let Some(examined) = examined else {
            let has_branch = git.branch_head(&branch).map_err(Problem::from)?.is_some();
            return Err(self.without_journal(&branch, has_branch));
        };
        let config = config.with_answers(examined.run.decisions());
        let schedule = Schedule::of(&reading.plan, &config, false);
        let audit = Audit::of(examined, &schedule, &git, &branch)
            .map_err(|error| Fatal::new(Exit::Failure, error.into()))?;
        output::print(&audit)?;
        Ok(if audit.faults().is_empty() { Exit::Success } else { Exit::Failure })
    }

    fn without_journal(&self, branch: &str, has_branch: bool) -> Fatal {
        if has_branch {
            let cause =
                format!("there is no journal here, so nothing on {branch} is accounted for");
            let help =
                "audit in the checkout where the plan was run, or copy .harness/runs from there";
            return Fatal::new(Exit::Failure, Problem::new("audit", cause, help));
        }
        let help = format!("start it with `harness run {}`", self.plan.typed());
        Fatal::usage("the plan has not been run here", help)
    }
}
