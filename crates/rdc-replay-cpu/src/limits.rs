//! The device's limits and budgets. `docs/cpu.md` lists them for users.

/// The size of one buffer, or of a run of buffers that overlap.
pub const STORE_BYTES: u64 = 1 << 30;
/// What snapshots may hold. The newest contents of each resource come on top.
pub const SNAPSHOT_BYTES: usize = 128 << 20;
/// The causes that are remembered for which a buffer or texture may be wrong.
pub const GAPS: usize = 8;
