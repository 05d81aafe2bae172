//! Event numbering.
