//! Shaders and constants.
