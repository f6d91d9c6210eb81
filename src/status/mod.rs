//! Reports on a run.

pub mod html;
pub mod story;
