//! The share panel.
