//! The sections beside the frame.
