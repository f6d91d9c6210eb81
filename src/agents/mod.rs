//! Calls to coding agents.
