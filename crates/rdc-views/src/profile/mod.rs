//! Measured counters as tables and downloads.
