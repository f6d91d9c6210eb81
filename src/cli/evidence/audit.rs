//! `harness audit`.

use std::path::PathBuf;

use crate::audit::{self, Audit, CommitAudit, Examined};
use crate::cli::shared::PlanArg;
use crate::cli::{Exit, Fatal, output};
use crate::config::{Config, Overrides};
use crate::model::Plan;
use crate::receipt::{ReceiptRef, Signers};
use crate::source::Problem;
use crate::store::Layout;
use crate::sys::git::{Git, Repository};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    plan: PlanArg,
    /// Audit this commit against the plan's receipts, with no journal
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// Accept only a receipt that is signed by a key in this allowed_signers file
    #[arg(long, value_name = "FILE", requires = "commit")]
    signers: Option<PathBuf>,
    /// Require all that the commit adds to this branch to be the run's work
    #[arg(long, value_name = "REV", requires = "commit")]
    base: Option<String>,
    /// How the audit is shown
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

impl Args {
    pub fn run(self) -> Result<Exit, Fatal> {
        let (reading, config) = self.plan.load(&Overrides::default())?;
        let repository = super::repository(&config)?;
        let audit = match &self.commit {
            Some(name) => self.of_commit(name, &reading.plan, &config, &repository)?,
            None => self.of_journal(&reading.plan, config, &repository.git())?,
        };
        match self.format {
            Format::Human => output::print(&audit)?,
            Format::Json => output::print(audit.to_json())?,
        }
        Ok(if audit.passes() { Exit::Success } else { Exit::Failure })
    }

    fn of_commit(
        &self,
        name: &str,
        plan: &Plan,
        config: &Config,
        repository: &Repository,
    ) -> Result<Audit, Fatal> {
        let resolve = |name| super::commit(repository, name, "fetch it, or name another commit");
        let git = &repository.git();
        let commit = git.commit(resolve(name)?.as_str()).map_err(Problem::from)?;
        let base = self.base.as_deref().map(resolve).transpose()?;
        let signers = self.signers.as_deref().map(Signers::read).transpose()?;
        Ok(CommitAudit { git, plan, config, name, commit, base, signers }.run()?)
    }

    fn of_journal(&self, plan: &Plan, config: Config, git: &Git) -> Result<Audit, Fatal> {
        let Layout { journal, branch, .. } = Layout::new(&config.project, &plan.slug);
        let Some(mut examined) = Examined::read(&journal)? else {
            let has_branch = git.branch_head(&branch).map_err(Problem::from)?.is_some();
            let receipt = ReceiptRef::new(git, &plan.slug).latest().map_err(Problem::from)?;
            return Err(self.without_journal(&branch, has_branch, receipt.is_some()));
        };
        audit::note_landing(&mut examined.run, git);
        let schedule = examined.run.schedule(plan, config);
        Audit::of_journal(examined, &schedule, git, &branch)
            .map_err(|error| Fatal::new(Exit::Failure, error.into()))
    }

    fn without_journal(&self, branch: &str, has_branch: bool, has_receipt: bool) -> Fatal {
        let plan = self.plan.typed();
        let help =
            format!("to audit a run from elsewhere, use `harness audit {plan} --commit REV`");
        if has_branch {
            let cause =
                format!("there is no journal here, so nothing on {branch} is accounted for");
            return Fatal::new(Exit::Failure, Problem::new("audit", cause, help));
        }
        let problem = self.plan.not_run().into_problem();
        let help = match has_receipt {
            true => format!("its receipt is here, so use `harness audit {plan} --commit HEAD`"),
            false => format!("{}; {help}", problem.help),
        };
        Problem { help, ..problem }.into()
    }
}
