//! Runs acceptance commands and test suites, and judges their results.
