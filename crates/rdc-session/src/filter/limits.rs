//! How large a filter may be. Links and other programs can send one.

/// In bytes.
pub const LENGTH: usize = 4096;
/// Of parentheses and `not`.
pub const NESTING: usize = 32;
/// Each can take a pass over the frame.
pub const TESTS: usize = 64;
/// The fields that are given beside each event.
pub const COLUMNS: usize = 64;
