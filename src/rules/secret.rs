//! A credential in a file that agents read and that is usually committed.

use std::sync::Arc;

use crate::source::rule::rule;
use crate::source::{Finding, Rule, SourceFile, secret};

pub static RULE: Rule = rule!("secret", Error, UnlessAllowed);

pub fn check(file: &Arc<SourceFile>) -> Vec<Finding> {
    let real = secret::find(file.text()).into_iter().filter(|token| token.looks_real);
    real.map(|token| {
        Finding::new(
            &RULE,
            &file.span(token.range),
            format!("the file holds what looks like {}", token.kind),
        )
        .help("revoke it, and name an environment variable here instead")
    })
    .collect()
}
