//! The journal's writer and lock.
