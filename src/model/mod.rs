//! Plans of every format, read into one model; their order, units of work and digests.

mod digest;
pub mod graph;
mod grouping;
pub mod input;
pub mod order;
mod overlap;
mod plan;
pub mod read;
pub mod record;
mod schedule;
pub mod shell;
mod task;

pub use digest::{Digest, covered_fields};
pub use grouping::Grouping;
pub use order::Order;
pub use overlap::{Conflict, conflicts};
pub use plan::*;
pub use schedule::*;
pub use task::*;
