//! Finds files, gathers facts, applies the rules and reports.
