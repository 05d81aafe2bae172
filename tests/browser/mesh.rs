//! The mesh panel.
