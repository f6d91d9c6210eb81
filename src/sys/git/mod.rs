//! The one module that speaks to git.
