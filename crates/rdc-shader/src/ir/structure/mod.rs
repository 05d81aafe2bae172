//! Nests a graph of jumps, as SPIR-V and DXIL have them, into blocks and loops.
//!
//! The nesting follows the dominator tree, as in Ramsey's "Beyond Relooper". `plan` says where each basic block goes,
//! and `writer` writes them. Invocations run side by side, so they meet wherever two edges do, and what a loop leaves
//! to comes after the loop.

mod dominators;
mod plan;
#[cfg(test)]
mod tests;
mod writer;

use super::{Builder, Result, Value};

/// A basic block of one function. The first is its entry.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Every block that its [`Exit`] can name. An edge that is never taken only shapes the nesting.
    pub successors: Vec<usize>,
    /// Invocations must meet here even if one edge leads to it: SPIR-V's merge blocks and continue targets.
    pub is_meeting_point: bool,
}

/// How a basic block ends.
#[derive(Clone, Debug)]
pub enum Exit {
    Jump(usize),
    Branch {
        condition: Value,
        then: usize,
        otherwise: usize,
    },
    /// Each case has a condition, and at most one is true.
    Switch {
        cases: Vec<(Value, usize)>,
        default: usize,
    },
    /// The block has left its function by a break of its own, or its end is never reached.
    None,
}

/// A front end's side of the work.
pub trait Blocks {
    fn builder(&mut self) -> &mut Builder;

    /// Writes a block's instructions. It is called once for each that can be reached, after those that dominate it.
    /// A condition that is a constant leads only one way.
    fn write(&mut self, block: usize) -> Result<Exit>;

    /// Sets the variables that stand for the phis of `to`.
    fn take_edge(&mut self, from: usize, to: usize) -> Result<()>;
}

/// Writes one function's body. A graph with a loop that can be entered at two blocks is refused.
pub fn write(graph: &[Node], blocks: &mut dyn Blocks) -> Result<()> {
    writer::write(&plan::Plan::of(graph)?, blocks)
}
