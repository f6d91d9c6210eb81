//! Rules for journal.

use crate::source::Rule;

pub static RULES: &[&Rule] = &[];
