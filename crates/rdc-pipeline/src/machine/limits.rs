//! Every limit on what a shader may ask of the machine.

use crate::Error;

/// A bound, and what it counts.
#[derive(Clone, Copy)]
pub struct Limit {
    pub most: u64,
    what: &'static str,
}

impl Limit {
    pub fn check(self, count: u64) -> Result<(), Error> {
        if count > self.most { Err(Error::TooLarge { what: self.what, limit: self.most }) } else { Ok(()) }
    }
}

/// The work of following variables to the places where paths meet.
pub const MERGES: Limit = Limit { most: 1 << 25, what: "changes of variables to follow" };
pub const REGISTERS: Limit = Limit { most: 1 << 16, what: "values in use at once" };
pub const SCALARS: Limit = Limit { most: 1 << 16, what: "constants and uniform values" };
pub const GROUP_SIZE: Limit = Limit { most: 1024, what: "invocations in a workgroup" };
pub const GROUP_BYTES: Limit = Limit { most: 1 << 27, what: "bytes in the variables of a workgroup" };
pub const SHARED_BYTES: Limit = Limit { most: 1 << 18, what: "bytes of shared memory" };
pub const INVOCATIONS: Limit = Limit { most: 1 << 30, what: "invocations" };

/// What a batch or a workgroup may run: about a second's work. A simple instruction is one step.
pub const STEPS: u64 = 1 << 28;
/// What one stage of a draw, or a dispatch, may run in all: some minutes' work.
pub const ALL_STEPS: u64 = 1 << 36;
/// A batch that runs fewer is not counted there, so that threads seldom meet. The limits on invocations bound those.
pub const UNCOUNTED_STEPS: u64 = 1 << 16;
/// The steps of a dispatch from one tick to the next.
pub const STEPS_PER_TICK: u64 = 1 << 23;

/// The turns of a loop that is unrolled.
pub const UNROLLED_TURNS: usize = 32;
/// The statements that one loop is unrolled to.
pub const UNROLLED_STATEMENTS: usize = 8192;
/// The levels of a nest of loops, from the innermost, that can be unrolled.
pub const UNROLLED_DEPTH: usize = 4;
/// No loop is unrolled once so many statements have been read.
pub const UNROLLING_WORK: usize = 500_000;
/// The words of an array whose elements are followed as variables.
pub const FORWARDED_WORDS: u32 = 256;
