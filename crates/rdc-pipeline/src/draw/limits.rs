//! The bounds on a draw's work and memory.

/// The shaded vertices of one chunk, however much tessellation and geometry shaders multiply them.
pub const CHUNK_BYTES: usize = 256 << 20;
