//! Adapters, `init`, `probe` and `scout`.
