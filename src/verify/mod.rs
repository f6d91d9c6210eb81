//! Grades the working tree against one task's criteria.
