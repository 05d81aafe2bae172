//! The resources panel.
