//! The pipeline's state at any event, worked out from the stream.
