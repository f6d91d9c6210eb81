//! Rules for manifest.

use crate::source::Rule;

pub static RULES: &[&Rule] = &[];
