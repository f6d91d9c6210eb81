//! Processes and git.

pub mod git;
