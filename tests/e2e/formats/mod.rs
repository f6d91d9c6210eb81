//! Other tools' plans, `convert` and `tick`.
