//! One task's story, attempt by attempt.
