//! Skills, flag parity, manifests, presets and journals.
