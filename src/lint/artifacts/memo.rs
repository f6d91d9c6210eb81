//! Facts that several files need, gathered once in a run.

/// Make a new one for each run: it never looks at the disk twice.
#[derive(Default)]
pub struct Memo {}
