//! The diff panel.
