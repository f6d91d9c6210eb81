//! Rules for skill.

use crate::source::Rule;

pub static RULES: &[&Rule] = &[];
