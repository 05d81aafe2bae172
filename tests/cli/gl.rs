//! Replay on GL and GLES.
