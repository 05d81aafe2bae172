//! The bounds on a draw's work and memory.

/// The vertices of one draw, in all its instances and views.
pub const VERTICES: u64 = 1 << 28;

/// The shaded vertices of one chunk, however much tessellation and geometry shaders multiply them.
pub const CHUNK_BYTES: usize = 256 << 20;

pub const PATCH_VERTICES: u32 = 32;

/// For each primitive.
pub const GEOMETRY_INSTANCES: u32 = 128;

/// Of a geometry shader.
pub const STREAMS: u32 = 4;

/// Of clip distances, and of cull distances.
pub const DISTANCES: usize = 8;

pub const COLOUR_TARGETS: usize = 8;

/// The width and the height that can be drawn to.
pub const TARGET_SIDE: u32 = 16384;

/// In each pixel.
pub const SAMPLES: usize = 16;

/// In pixels. Larger points and wider lines are clamped, as a GPU clamps them.
pub const POINT_SIZE: f32 = 2048.0;
