//! The journal: its records, the failure classes, and the fold from records to state.

mod failure;
mod redact;
mod values;

pub use crate::source::Oid;
pub use failure::{FailureClass, Next};
pub use redact::{Redactor, Text};
pub use values::{
    AttemptKind, Evidence, Marker, Reason, ReviewFinding, State, Step, Totals, Usage,
};
