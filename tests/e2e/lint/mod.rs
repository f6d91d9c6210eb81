//! Plans, configuration, `lint` and `preflight`.
