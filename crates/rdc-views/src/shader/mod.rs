//! Shaders as text, with their reflection and constants.
