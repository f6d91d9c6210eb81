//! The gate before a run.
