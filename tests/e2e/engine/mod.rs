//! `run`, `status` and `clean`.
