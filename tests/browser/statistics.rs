//! The statistics panel.
