//! Settings in five layers, and presets.
