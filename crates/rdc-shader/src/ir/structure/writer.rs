//! Writes the basic blocks where a plan has placed them.
//!
//! Whatever comes last in a statement is written by iteration, so a long chain of blocks costs no depth. Throughout,
//! `next` is the block that is reached by falling off the end of what is being written.

use std::collections::BTreeMap;

use super::{Blocks, Exit, plan::Plan};
use crate::ir::{Binary, Builder, Error, Label, Result, Statement, Unary, Value};

/// A side of a branch with more basic blocks than this is not nested in the `if`, but follows it.
const NESTED_BLOCKS: usize = 32;

/// How jumps reach a block that is not inline.
#[derive(Clone, Copy, Default)]
struct Arrival {
    label: Option<Label>,
    is_taken: bool,
    has_break: bool,
}

#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
}

struct Writer<'a> {
    plan: &'a Plan,
    blocks: &'a mut dyn Blocks,
    /// By block. Once a header has been reached, its entry is that of its back edges.
    arrivals: Vec<Arrival>,
}

pub fn write(plan: &Plan, blocks: &mut dyn Blocks) -> Result<()> {
    Writer { plan, blocks, arrivals: vec![Arrival::default(); plan.blocks.len()] }.chain(Some(0), None)
}

impl Writer<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.blocks.builder()
    }

    /// Writes a block and all that is placed under it.
    fn chain(&mut self, mut current: Option<usize>, next: Option<usize>) -> Result<()> {
        while let Some(block) = current {
            self.builder().check()?;
            let is_loop = self.plan.blocks[block].is_loop_header;
            current = if is_loop { self.repeat(block)? } else { self.once(block, next)? };
        }
        Ok(())
    }

    /// This and the methods like it give the block that is still to be written, if there is one.
    fn repeat(&mut self, header: usize) -> Result<Option<usize>> {
        let exits = &self.plan.blocks[header].exits;
        self.begin_blocks(exits.get(1..).unwrap_or_default());
        let label = self.builder().begin_loop();
        if let Some(&first) = exits.first() {
            self.arrivals[first].label = Some(label);
        }
        self.begin_blocks(&[header]);
        let rest = self.once(header, Some(header))?;
        self.chain(rest, Some(header))?;
        self.end_block(header);
        self.builder().end();
        // A loop that never goes back is only a block, and cheaper to run as one.
        if !self.arrivals[header].is_taken
            && let Some(last) = self.builder().shader.body.last_mut()
            && let Statement::Loop { label, body } = last
        {
            *last = Statement::Block { label: *label, function: None, body: std::mem::take(body) };
        }
        self.follow(exits)
    }

    fn once(&mut self, block: usize, next: Option<usize>) -> Result<Option<usize>> {
        let followers = &self.plan.blocks[block].followers;
        self.begin_blocks(followers);
        let exit = self.blocks.write(block)?;
        let Some(&first) = followers.first() else { return self.leave(block, exit, next) };
        let rest = self.leave(block, exit, Some(first))?;
        self.chain(rest, Some(first))?;
        self.end_block(first);
        self.follow(followers)
    }

    /// Writes all the followers but the last, each in the block that leads to the one after it.
    fn follow(&mut self, followers: &[usize]) -> Result<Option<usize>> {
        for pair in followers.windows(2) {
            self.chain(self.if_reached(pair[0]), Some(pair[1]))?;
            self.end_block(pair[1]);
        }
        Ok(followers.last().and_then(|&last| self.if_reached(last)))
    }

    fn if_reached(&self, block: usize) -> Option<usize> {
        self.arrivals[block].is_taken.then_some(block)
    }

    fn begin_blocks(&mut self, targets: &[usize]) {
        for &target in targets.iter().rev() {
            self.arrivals[target] = Arrival { label: Some(self.builder().begin_block()), ..Arrival::default() };
        }
    }

    /// A block that no break leaves gives way to its body.
    fn end_block(&mut self, target: usize) {
        self.builder().end();
        let Arrival { label, has_break, .. } = self.arrivals[target];
        let outer = &mut self.builder().shader.body;
        let is_needless = |last: &mut Statement| {
            !has_break && matches!(last, Statement::Block { label: own, .. } if label == Some(*own))
        };
        if let Some(Statement::Block { body, .. }) = outer.pop_if(is_needless) {
            outer.extend(body);
        }
    }

    fn leave(&mut self, from: usize, exit: Exit, next: Option<usize>) -> Result<Option<usize>> {
        let (cases, default) = match exit {
            Exit::None => return Ok(None),
            Exit::Jump(to) => (Vec::new(), to),
            Exit::Branch { condition, then, otherwise } => (vec![(condition, then)], otherwise),
            Exit::Switch { cases, default } => (cases, default),
        };
        let successors = &self.plan.blocks[from].successors;
        if cases.iter().map(|(_, to)| to).chain([&default]).any(|to| successors.binary_search(to).is_err()) {
            return Err(Error::Invalid("it jumps to a block that does not follow".into()));
        }
        let mut conditions = BTreeMap::new();
        for (condition, to) in cases {
            match self.builder().known(condition) {
                Some(0) => {}
                Some(_) => return self.jump(Edge { from, to }, next),
                None if to == default => {}
                None => {
                    let builder = self.builder();
                    let either = |known: &mut Value| *known = builder.binary(Binary::Or, *known, condition);
                    conditions.entry(to).and_modify(either).or_insert(condition);
                }
            }
        }
        let otherwise = Edge { from, to: default };
        if let Some((&to, &condition)) = conditions.first_key_value().filter(|_| conditions.len() == 1) {
            return self.branch(condition, Edge { from, to }, otherwise, next);
        }
        for (to, condition) in conditions {
            self.leave_if(condition, Edge { from, to })?;
        }
        self.jump(otherwise, next)
    }

    fn branch(&mut self, condition: Value, then: Edge, otherwise: Edge, next: Option<usize>) -> Result<Option<usize>> {
        let weight = |edge: Edge| if self.is_inline(edge) { self.plan.blocks[edge.to].weight } else { 0 };
        let is_break = |edge: Edge| !self.is_inline(edge) && next != Some(edge.to);
        let is_long = weight(then).max(weight(otherwise)) > NESTED_BLOCKS;
        if is_break(then) || is_long && weight(then) <= weight(otherwise) {
            self.leave_if(condition, then)?;
            return self.jump(otherwise, next);
        }
        if is_break(otherwise) || is_long {
            let opposite = self.builder().unary(Unary::Not, condition);
            self.leave_if(opposite, otherwise)?;
            return self.jump(then, next);
        }
        self.builder().begin_if(condition);
        self.side(then, next)?;
        self.builder().begin_else();
        self.side(otherwise, next)?;
        self.builder().end();
        Ok(None)
    }

    /// Writes an `if` that no invocation falls out of.
    fn leave_if(&mut self, condition: Value, edge: Edge) -> Result<()> {
        self.builder().begin_if(condition);
        self.side(edge, None)?;
        self.builder().end();
        Ok(())
    }

    fn side(&mut self, edge: Edge, next: Option<usize>) -> Result<()> {
        let rest = self.jump(edge, next)?;
        self.chain(rest, next)
    }

    fn is_inline(&self, edge: Edge) -> bool {
        let target = &self.plan.blocks[edge.to];
        target.is_inline && target.rank > self.plan.blocks[edge.from].rank
    }

    fn jump(&mut self, edge: Edge, next: Option<usize>) -> Result<Option<usize>> {
        self.blocks.take_edge(edge.from, edge.to)?;
        if self.is_inline(edge) {
            return Ok(Some(edge.to));
        }
        let arrival = &mut self.arrivals[edge.to];
        arrival.is_taken = true;
        if let Some(label) = arrival.label.filter(|_| next != Some(edge.to)) {
            arrival.has_break = true;
            self.builder().break_to(label);
        }
        Ok(None)
    }
}
