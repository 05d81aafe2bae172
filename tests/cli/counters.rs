//! Counters and their boundaries.
