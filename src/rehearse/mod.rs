//! Tries a plan's commands on the base.
