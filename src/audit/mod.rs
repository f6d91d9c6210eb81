//! Proves from journal and git that a run branch was checked and reviewed.

pub mod gate;
