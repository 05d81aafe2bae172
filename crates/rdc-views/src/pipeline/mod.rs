//! The pipeline's state as people read it.
