//! Runs a plan that preflight has cleared.
