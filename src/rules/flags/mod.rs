//! Rules for flags.

use crate::source::Rule;

pub static RULES: &[&Rule] = &[];
