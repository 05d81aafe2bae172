//! The state panel.
