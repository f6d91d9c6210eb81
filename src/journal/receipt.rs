//! The one value that lets work onto the run branch.

use std::collections::BTreeMap;

use super::{CheckPassed, Checkpoint, CriterionEvidence, Oid, Review};

/// Proof that one tree passed both the checks and the review, under one contract. Only the fold
/// can make it, from records that are already in the journal.
#[derive(Clone, Debug)]
pub struct Receipt {
    task: String,
    digest: String,
    commit: Oid,
    tree: Oid,
}

impl Receipt {
    pub(super) fn issue(checked: &CheckPassed, approved: &Review) -> Option<Self> {
        let CheckPassed { task, digest, commit, tree, .. } = checked;
        (*tree == approved.tree && *digest == approved.digest).then(|| Self {
            task: task.clone(),
            digest: digest.clone(),
            commit: commit.clone(),
            tree: tree.clone(),
        })
    }

    pub fn task(&self) -> &str {
        &self.task
    }

    pub fn commit(&self) -> &Oid {
        &self.commit
    }

    pub fn checkpoint(
        self,
        fields: BTreeMap<String, String>,
        criteria: Vec<CriterionEvidence>,
    ) -> Checkpoint {
        let Self { task, digest, commit, tree } = self;
        Checkpoint { task, digest, fields, commit, tree, criteria }
    }

    pub(super) fn is_recorded_by(&self, checkpoint: &Checkpoint) -> bool {
        (&self.digest, &self.commit, &self.tree)
            == (&checkpoint.digest, &checkpoint.commit, &checkpoint.tree)
    }
}
