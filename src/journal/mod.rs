//! Journal records, failure classes, and the fold from records to state.
