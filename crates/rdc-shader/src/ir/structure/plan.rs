//! Where each basic block goes: at the one edge that leads to it, or after a block or a loop that dominates it.

use super::{Node, dominators::Dominators};
use crate::{
    ir::{Error, Result},
    limits,
};

#[derive(Clone, Default)]
pub struct Placement {
    /// Sorted, and each once.
    pub successors: Vec<usize>,
    /// The block is written at the one edge that enters it.
    pub is_inline: bool,
    pub is_loop_header: bool,
    /// The blocks that are written after it, in order. A header's lie inside its loop.
    pub followers: Vec<usize>,
    /// Those that are written after its loop, in order.
    pub exits: Vec<usize>,
    /// How many blocks are placed under it, itself included.
    pub weight: usize,
    /// Its place in reverse postorder. Only a loop's back edges lead to a rank that is no higher.
    pub rank: usize,
    predecessors: Vec<usize>,
    latches: Vec<usize>,
    /// The header of the innermost loop around it. A header's own loop does not count.
    enclosing_loop: Option<usize>,
}

pub struct Plan {
    pub blocks: Vec<Placement>,
    /// The blocks that can be reached, by rank.
    order: Vec<usize>,
}

impl Plan {
    pub fn of(graph: &[Node]) -> Result<Self> {
        if graph.is_empty() || graph.iter().flat_map(|node| &node.successors).any(|&block| block >= graph.len()) {
            return Err(Error::Invalid("it jumps to a block that it lacks".into()));
        }
        let placement = |node: &Node| {
            let mut successors = node.successors.clone();
            successors.sort_unstable();
            successors.dedup();
            Placement { successors, ..Placement::default() }
        };
        let mut plan = Self { blocks: graph.iter().map(placement).collect(), order: Vec::new() };
        plan.rank();
        plan.link();
        let dominators = plan.dominators()?;
        plan.find_loops();
        plan.place(graph, &dominators)?;
        Ok(plan)
    }

    /// The search takes the last successor first, which keeps blocks in the order of the code where it can.
    fn rank(&mut self) {
        let mut is_seen = vec![false; self.blocks.len()];
        is_seen[0] = true;
        let mut path = vec![(0, self.blocks[0].successors.iter())];
        while let Some((block, successors)) = path.last_mut() {
            if let Some(&next) = successors.rfind(|&&next| !is_seen[next]) {
                is_seen[next] = true;
                path.push((next, self.blocks[next].successors.iter()));
            } else {
                self.order.push(*block);
                path.pop();
            }
        }
        self.order.reverse();
        for (rank, &block) in self.order.iter().enumerate() {
            self.blocks[block].rank = rank;
        }
    }

    fn link(&mut self) {
        for (rank, &from) in self.order.iter().enumerate() {
            for index in 0..self.blocks[from].successors.len() {
                let to = self.blocks[from].successors[index];
                let to = &mut self.blocks[to];
                if to.rank > rank {
                    to.predecessors.push(from);
                } else {
                    to.latches.push(from);
                    to.is_loop_header = true;
                }
            }
        }
    }

    /// Back edges change no dominator of a reducible graph, so one pass finds them all.
    fn dominators(&self) -> Result<Dominators> {
        let mut tree = Dominators::new(self.blocks.len());
        for &block in &self.order {
            let predecessors = self.blocks[block].predecessors.iter().copied();
            if let Some(parent) = predecessors.reduce(|first, second| tree.common(first, second)) {
                tree.add(block, parent);
            }
        }
        for &header in &self.order {
            if self.blocks[header].latches.iter().any(|&latch| tree.common(header, latch) != header) {
                return Err(Error::Unsupported("irreducible control flow".into()));
            }
        }
        Ok(tree)
    }

    /// A loop is all that reaches a latch without passing the header. Inner loops come first, and then count as one block.
    fn find_loops(&mut self) {
        let mut outermost: Vec<usize> = (0..self.blocks.len()).collect();
        for &header in self.order.iter().rev() {
            let mut pending = self.blocks[header].latches.clone();
            while let Some(mut block) = pending.pop() {
                while outermost[block] != block {
                    outermost[block] = outermost[outermost[block]];
                    block = outermost[block];
                }
                if block != header {
                    outermost[block] = header;
                    self.blocks[block].enclosing_loop = Some(header);
                    pending.extend(&self.blocks[block].predecessors);
                }
            }
        }
    }

    fn place(&mut self, graph: &[Node], dominators: &Dominators) -> Result<()> {
        let mut hosts = vec![0; self.blocks.len()];
        for &block in &self.order[1..] {
            let dominator = dominators.parent(block);
            let left_loop = self.outermost_loop_left(dominator, block)?;
            hosts[block] = left_loop.unwrap_or(dominator);
            if let Some(header) = left_loop {
                self.blocks[header].exits.push(block);
            } else if self.blocks[block].predecessors.len() > 1 || graph[block].is_meeting_point {
                self.blocks[dominator].followers.push(block);
            } else {
                self.blocks[block].is_inline = true;
            }
        }
        for &block in self.order[1..].iter().rev() {
            self.blocks[block].weight += 1;
            self.blocks[hosts[block]].weight += self.blocks[block].weight;
        }
        Ok(())
    }

    /// The header of the outermost loop that holds `dominator` and not `block`.
    fn outermost_loop_left(&self, dominator: usize, block: usize) -> Result<Option<usize>> {
        let start = &self.blocks[dominator];
        let mut around = if start.is_loop_header { Some(dominator) } else { start.enclosing_loop };
        let mut left = None;
        for _ in 0..limits::NESTING {
            let Some(header) = around.filter(|_| around != self.blocks[block].enclosing_loop) else { return Ok(left) };
            left = Some(header);
            around = self.blocks[header].enclosing_loop;
        }
        Err(Error::TooLarge { what: "levels of nested loops", limit: limits::NESTING })
    }
}
