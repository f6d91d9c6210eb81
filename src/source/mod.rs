//! Text, spans and findings: what every other module speaks in.

mod file;
mod finding;
mod problem;
pub mod rule;
mod span;
pub mod text;

pub use file::{LoadError, Position, SourceFile};
pub use finding::{Edit, Finding, Fix, Related, Safety, Severity};
pub use problem::Problem;
pub use rule::{Blocks, Level, Rule};
pub use span::{Span, Spanned};
