//! Asks an agent about the repository, read-only.
