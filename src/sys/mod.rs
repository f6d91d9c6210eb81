//! Processes and git.

pub mod git;
pub mod process;
