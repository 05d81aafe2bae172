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

/// The steps, entries and texels of a trace. The first are kept.
pub const TRACE_ROWS: usize = 100_000;
/// The statements that a trace follows.
pub const TRACE_STATEMENTS: usize = 1 << 22;
/// The entries that one value of a trace is said to come from. The latest are kept.
pub const ORIGINS: usize = 32;
/// The warnings of a trace.
pub const WARNINGS: usize = 100;
/// The elements of all the arrays of descriptors whose use one draw or dispatch records.
pub const WATCHED_DESCRIPTORS: u64 = 1 << 26;
/// The elements that an array with no bound is taken to have: more than the largest heap.
pub const UNBOUNDED_DESCRIPTORS: u32 = 1 << 20;
/// The pixels over which a variable is painted.
pub const PAINTED_PIXELS: u64 = 1 << 25;
