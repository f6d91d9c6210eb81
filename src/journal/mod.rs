//! The journal: its records, the failure classes, and the fold from records to state.

mod failure;
mod oid;
mod redact;
mod values;

pub use failure::{FailureClass, Next};
pub use oid::Oid;
pub use redact::{Redactor, Text};
pub use values::{
    AttemptKind, Evidence, Marker, Reason, ReviewFinding, State, Step, Totals, Usage,
};
