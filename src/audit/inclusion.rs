//! Whether a commit is some base, a run's work, and nothing else.

use serde::Serialize;

use crate::source::text::{count, list, quoted};
use crate::sys::git::{Commit, Git, GitError, Oid};

/// How far below a commit its base is looked for.
const DEEPEST_BASE: usize = 10_000;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Inclusion {
    pub relation: Relation,
    /// What the work was added to. The audit says nothing of this commit or its history.
    pub base: Oid,
    /// The tree is the one that passed the final check, and a stated base has nothing to add to it.
    pub tested: bool,
    /// Commits that the run started from and that come along, since `base` lacks them.
    pub unreviewed: usize,
    /// `base` is a part of the branch that the user named as the target.
    #[serde(skip)]
    pub is_on_target: bool,
}

/// What the commit is of the run's tip.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    Tip,
    Merge,
    Squash,
    Rebase,
}

/// A finding, or else why there is none. The reason continues a sentence about the commit.
type Found<T> = Result<Result<T, String>, GitError>;

pub struct Comparison<'a> {
    pub git: &'a Git,
    pub commit: &'a Commit,
    pub tip: &'a Commit,
    /// The latest commit of the base that the run took in.
    pub start: &'a Oid,
}

impl Comparison<'_> {
    /// `target` is the branch that the commit is to go into. Everything that the commit adds to
    /// that must then be the run's.
    pub fn inclusion(&self, target: Option<&Oid>) -> Found<Inclusion> {
        let found = match target {
            Some(target) => self.fork_from(target)?,
            None => self.own_base()?,
        };
        let base = match found {
            Ok(base) => base,
            Err(why) => return Ok(Err(why)),
        };
        let unreviewed = self.git.commits(self.start, std::slice::from_ref(&base))?.len();
        if unreviewed > 0 && target.is_some() {
            let (commits, start) = (count(unreviewed, "commit"), self.start.short());
            return Ok(Err(format!(
                "brings along what the run started from: {commits} up to {start}, which the base lacks and no task accounts for"
            )));
        }
        if let Some(why) = self.difference_on(&base)? {
            return Ok(Err(why));
        }
        let has_moved = match target {
            Some(target) => base != *target && base != self.commit.id,
            None => false,
        };
        let tested = self.commit.tree == self.tip.tree && !has_moved;
        let (relation, is_on_target) = (self.relation(&base), target.is_some());
        Ok(Ok(Inclusion { relation, base, tested, unreviewed, is_on_target }))
    }

    fn is_tip(&self) -> bool {
        self.commit.id == self.tip.id
    }

    /// The other parent, if the commit is a merge of the tip.
    fn merged_into(&self) -> Option<&Oid> {
        match self.commit.parents.as_slice() {
            [tip, other] | [other, tip] if *tip == self.tip.id => Some(other),
            _ => None,
        }
    }

    fn relation(&self, base: &Oid) -> Relation {
        match self.commit.parents.as_slice() {
            _ if self.is_tip() => Relation::Tip,
            [_, _, ..] => Relation::Merge,
            [parent] if parent == base => Relation::Squash,
            _ => Relation::Rebase,
        }
    }

    /// With several forks, a commit could match on one and undo what another has.
    fn fork_from(&self, other: &Oid) -> Found<Oid> {
        Ok(match self.git.merge_bases(other, &self.commit.id)?.as_slice() {
            [fork] => Ok(fork.clone()),
            [] => Err(format!("shares no history with {}", other.short())),
            _ => {
                Err(format!("parts from {} at several commits; merge that into it", other.short()))
            }
        })
    }

    /// A rebase leaves no mark of where it starts. So the work is taken out again, and the base is
    /// the commit that has the remaining tree. One that holds a part of the work is never taken.
    fn own_base(&self) -> Found<Oid> {
        if self.is_tip() {
            return Ok(Ok(self.start.clone()));
        }
        if let Some(other) = self.merged_into() {
            return Ok(Ok(other.clone()));
        }
        let fork = match self.fork_from(self.start)? {
            Ok(fork) => fork,
            unrelated => return Ok(unrelated),
        };
        let without = self.git.replay(&self.tip.id, &fork, &self.commit.id)?;
        let mut below = self.git.first_parents(&self.commit.id, DEEPEST_BASE)?.into_iter();
        if let Some(base) = below.find(|it| without.is_clean && it.tree == without.tree) {
            return Ok(Ok(base.id));
        }
        let on_parent = self.commit.parents.first().map(|it| self.difference_on(it)).transpose()?;
        Ok(Err(on_parent.flatten().unwrap_or_else(|| {
            "ends the run's work, but the commits that hold its first part hold more, or are older; `--base` says where to count from".into()
        })))
    }

    /// How the commit differs from the merge of the tip into `base`.
    fn difference_on(&self, base: &Oid) -> Result<Option<String>, GitError> {
        if self.is_tip() {
            return Ok(None);
        }
        let (merge, at) = (self.git.merge_tree(base, &self.tip.id)?, base.short());
        if !merge.is_clean {
            let paths = merge.conflicts.iter().map(|path| quoted(&path.to_string_lossy()));
            let paths = list(paths, "and");
            return Ok(Some(format!(
                "stands on {at}, which conflicts with the run's work in {paths}"
            )));
        }
        if merge.tree != self.commit.tree {
            let changes = self.git.changes(&merge.tree, &self.commit.tree)?;
            let paths = list(changes.iter().map(|change| quoted(&change.name())), "and");
            return Ok(Some(format!(
                "is not the run's work on top of {at}: it differs in {paths}"
            )));
        }
        let adds_nothing = self.git.commit(base.as_str())?.tree == self.commit.tree;
        Ok(adds_nothing.then(|| format!("adds nothing to {at}, so no receipt is about it")))
    }
}
