//! Auditing a commit against the receipts in git, with no journal.

use super::inclusion::Comparison;
use super::outcome::ReceiptFacts;
use super::{Audit, BranchFacts, LandGate};
use crate::config::{Config, run_branch};
use crate::journal::NEWER;
use crate::model::{Plan, Schedule};
use crate::receipt::{ReceiptError, ReceiptRef, Signer, Signers, Statement, StoredReceipt};
use crate::source::Problem;
use crate::source::text::{count, quoted};
use crate::sys::git::{Commit, Git, GitError, Oid};

pub struct CommitAudit<'a> {
    pub git: &'a Git,
    pub plan: &'a Plan,
    pub config: &'a Config,
    /// The commit as the user named it.
    pub name: &'a str,
    pub commit: Commit,
    pub base: Option<Oid>,
    pub signers: Option<Signers>,
}

impl CommitAudit<'_> {
    /// A plan that has landed several times has a receipt for each, and any may be the commit's.
    /// If none passes, the audit is that of the latest whose work the commit has, or of the latest.
    pub fn run(&self) -> Result<Audit, Problem> {
        let receipts = ReceiptRef::new(self.git, &self.plan.slug);
        let mut best: Option<Audit> = None;
        for stored in receipts.all()? {
            let audit = self.against(&stored)?;
            if audit.passes() {
                return Ok(audit);
            }
            if best.as_ref().is_none_or(|best| audit.has_the_work() && !best.has_the_work()) {
                best = Some(audit);
            }
        }
        let fetch = receipts.fetch_command()?;
        let mut audit = match best {
            Some(mut audit) if !audit.has_the_work() && audit.help.is_empty() => {
                audit.help.push(format!("a receipt covers only what its run checked; if the plan has landed again since you fetched, run `{fetch}`"));
                audit
            }
            Some(audit) => audit,
            None => {
                let mut audit =
                    self.failing(format!("there is no receipt here: {} is missing", receipts.name));
                audit.help.push(format!("fetch it with `{fetch}`"));
                audit
            }
        };
        if self.git.is_shallow()? {
            audit
                .help
                .push("this clone lacks history, which `git fetch --unshallow` brings".into());
        }
        Ok(audit)
    }

    fn blank(&self) -> Audit {
        Audit::new(self.name, Some(self.commit.id.clone()))
    }

    fn failing(&self, fault: String) -> Audit {
        let mut audit = self.blank();
        audit.faults.push(fault);
        audit
    }

    fn against(&self, stored: &StoredReceipt) -> Result<Audit, Problem> {
        let about = |fault: String| format!("the receipt {} {fault}", stored.id().short());
        let (statement, signer) = match self.open(stored) {
            Ok(opened) => opened,
            Err(error @ ReceiptError::Newer(_)) => {
                return Err(Problem::new(NEWER, about(error.to_string()), "upgrade harness"));
            }
            Err(error) => {
                let mut audit = self.failing(about(error.to_string()));
                audit.help.extend(error.remedy().map(String::from));
                return Ok(audit);
            }
        };
        let judged = self.mismatch(stored, &statement).and_then(|misfit| match misfit {
            Some(fault) => Ok(self.failing(about(fault))),
            None => self.judge(stored, &statement, signer),
        });
        Ok(judged
            .unwrap_or_else(|error| self.failing(about(format!("cannot be checked: {error}")))))
    }

    /// The signature comes first, so that nothing of a stranger's statement is acted on.
    fn open(&self, stored: &StoredReceipt) -> Result<(Statement, Option<Signer>), ReceiptError> {
        let envelope = stored.envelope(self.git)?;
        let signer = self.signers.as_ref().map(|signers| signers.verify(&envelope)).transpose()?;
        Ok((Statement::parse(&envelope.payload)?, signer))
    }

    /// Why a sound statement does not belong where it was found.
    fn mismatch(
        &self,
        stored: &StoredReceipt,
        statement: &Statement,
    ) -> Result<Option<String>, GitError> {
        let (predicate, slug) = (&statement.predicate, &self.plan.slug);
        let head = &predicate.head;
        if predicate.plan != *slug {
            return Ok(Some(format!(
                "is for the plan {}, not {}",
                quoted(&predicate.plan),
                quoted(slug)
            )));
        }
        if stored.head() != Some(head) {
            return Ok(Some(format!(
                "is for commit {}, and was copied onto another",
                head.short()
            )));
        }
        if self.git.commit(head.as_str())?.tree != *statement.tree() {
            return Ok(Some(format!("is for another tree than that of {}", head.short())));
        }
        // The gate leaves out the history of every base, and all of it must lie below the latest.
        let mut later = head;
        for base in predicate.bases.iter().rev() {
            if !self.git.holds(later, base)? {
                return Ok(Some(format!(
                    "names the base {}, which {} lacks",
                    base.short(),
                    later.short()
                )));
            }
            later = base;
        }
        Ok(None)
    }

    fn judge(
        &self,
        stored: &StoredReceipt,
        statement: &Statement,
        signer: Option<Signer>,
    ) -> Result<Audit, GitError> {
        let (git, predicate, attestation) =
            (self.git, &statement.predicate, statement.attestation());
        let schedule = Schedule::of(self.plan, &statement.configure(self.config.clone()), false);
        let branch = run_branch(&self.plan.slug);
        let facts = BranchFacts::gather_at(git, &branch, attestation.head.clone(), &attestation)?;
        let mut audit = self.blank();
        audit.take_in(&LandGate::judge(&attestation, &schedule, &facts), &schedule, |_| None);
        audit.sandbox = Some(predicate.sandbox);
        if predicate.warnings > 0 {
            let warnings = count(predicate.warnings, "warning");
            audit
                .warnings
                .push(format!("the run gave {warnings}; see `harness status` where it ran"));
        }

        let tip = &git.commit(predicate.head.as_str())?;
        let start = predicate.bases.last().unwrap_or(&tip.id);
        let comparison = Comparison { git, commit: &self.commit, tip, start };
        let inclusion = comparison.inclusion(self.base.as_ref())?;
        let fault = inclusion.as_ref().err();
        audit.faults.extend(fault.map(|why| format!("commit {} {why}", self.commit.id.short())));
        let remarks = predicate.tasks.iter().map(|(id, task)| (id.clone(), task.remarks.clone()));
        audit.receipt = Some(ReceiptFacts {
            commit: stored.id().clone(),
            run: predicate.run.clone(),
            tip: tip.id.clone(),
            signer,
            inclusion: inclusion.ok(),
            remarks: remarks.collect(),
        });
        Ok(audit)
    }
}
