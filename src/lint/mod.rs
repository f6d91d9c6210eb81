//! Finds files, gathers facts, applies the rules and reports.

mod artifacts;
mod context;

pub use context::{Context, Kind, Report};
