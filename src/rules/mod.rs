//! Every rule: a pure function of the model and gathered facts.

pub mod flags;
pub mod journal;
pub mod manifest;
pub mod skill;
