//! The device's limits and budgets. `docs/cpu.md` lists them for users.

/// The size of one buffer, or of a run of buffers that overlap.
pub const STORE_BYTES: u64 = 1 << 30;
/// What snapshots may hold. The newest contents of each resource come on top.
pub const SNAPSHOT_BYTES: usize = 128 << 20;
/// The causes that are remembered for which a buffer or texture may be wrong.
pub const GAPS: usize = 8;

/// The rows of a pixel's history. The last are kept.
pub const TOUCHES: usize = 10_000;
/// The steps of a pixel's trail.
pub const HOPS: usize = 32;
/// The words in the rows of a transformed mesh.
pub const MESH_WORDS: usize = 1 << 25;
