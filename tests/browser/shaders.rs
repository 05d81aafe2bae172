//! The shaders panel.
