//! The requirements that a document beside the plan defines, and the plan's references to them.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::source::Spanned;

#[derive(Clone, Debug)]
pub struct Requirements {
    /// The document that defines them.
    pub document: PathBuf,
    pub citations: Vec<Citation>,
    defined: HashSet<String>,
    /// The defined ids without their last number: `fr` for `FR-007`, `2.` for `2.4`.
    families: HashSet<String>,
}

#[derive(Clone, Debug)]
pub struct Citation {
    pub task: String,
    pub requirement: Spanned<String>,
}

impl Requirements {
    pub fn new(document: PathBuf, defined: &[String], citations: Vec<Citation>) -> Self {
        let defined: HashSet<String> = defined.iter().map(|id| spelling(id)).collect();
        let families = defined.iter().map(|id| family(id).to_owned()).collect();
        Self { document, citations, defined, families }
    }

    /// Whether the document surely lacks it: it defines others of that kind, and not this one.
    pub fn lacks(&self, id: &str) -> bool {
        let id = spelling(id);
        let parents = std::iter::successors(Some(&*id), |id| Some(id.rsplit_once('.')?.0));
        let mut known = parents.filter(|id| self.families.contains(family(id)));
        known.next().is_some_and(|id| !self.defined.contains(id))
    }
}

/// `FR-007a` and `fr7` are one id, as are `R2.4` and `2.4`.
fn spelling(id: &str) -> String {
    let id = id.to_ascii_lowercase();
    let (prefix, numbers) = id.split_at(family(id.split('.').next().unwrap_or(&id)).len());
    let numbers = numbers.split('.').map(|number| {
        number.trim_end_matches(|c: char| !c.is_ascii_digit()).trim_start_matches('0')
    });
    let prefix = match prefix.trim_end_matches(['-', '_', ' ']) {
        "r" | "req" => "",
        other => other,
    };
    format!("{prefix}{}", numbers.collect::<Vec<_>>().join("."))
}

fn family(id: &str) -> &str {
    let numbered = id.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let stem = if numbered.ends_with(|c: char| c.is_ascii_digit()) { numbered } else { id };
    stem.trim_end_matches(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_gap_among_ids_of_the_same_kind_is_sure() {
        let defined = ["1", "1.1", "1.2", "2", "FR-001", "FR-002a"].map(String::from);
        let all = Requirements::new(PathBuf::new(), &defined, Vec::new());
        for id in ["1.3", "R1.3", "3", "3.1", "FR-003", "fr3.1"] {
            assert!(all.lacks(id), "{id}");
        }
        for id in ["1.2", "R1.1", "1.2.9", "2.7", "FR-1", "FR-002", "FR-001b", "SC-001"] {
            assert!(!all.lacks(id), "{id}");
        }
    }
}
