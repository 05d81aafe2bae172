//! The profiler panel.
