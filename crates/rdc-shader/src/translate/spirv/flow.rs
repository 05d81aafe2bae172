//! A function's basic blocks, and the graph that nests them as its merge instructions intend.

use std::collections::{HashMap, HashSet};

use ::spirv::Op;

use super::{Translator, invalid, items::Item};
use crate::{
    ir::{Result, structure::Node},
    spirv::binary::{Id, Instruction},
};

pub struct Function<'a> {
    pub parameters: Vec<Id>,
    pub blocks: Vec<Block<'a>>,
    pub graph: Vec<Node>,
    /// How many of its blocks return a value.
    pub returns: usize,
}

pub struct Block<'a> {
    pub label: Id,
    pub phis: Vec<Instruction<'a>>,
    /// All but its label and its terminator.
    pub body: &'a [Instruction<'a>],
    pub terminator: Instruction<'a>,
    /// The blocks that the terminator names, in its order.
    pub targets: Vec<usize>,
    /// The value of each case of a switch.
    pub literals: Vec<u64>,
}

impl Block<'_> {
    /// The `OpSelectionMerge` or `OpLoopMerge` that it has.
    fn merge(&self, op: Op) -> Option<Instruction<'_>> {
        self.body.iter().rfind(|instruction| instruction.is(op)).copied()
    }

    fn discards(&self) -> bool {
        self.terminator.is(Op::Kill) || self.terminator.is(Op::TerminateInvocation)
    }
}

fn is_terminator(instruction: &Instruction) -> bool {
    let is_plain = (Op::Branch as u32..=Op::Unreachable as u32).contains(&instruction.opcode());
    is_plain || instruction.is(Op::TerminateInvocation)
}

impl<'a> Translator<'a> {
    pub fn read_function(&self, id: Id) -> Result<Function<'a>> {
        let instructions = self.declarations.function_body(id);
        let parameters = instructions.iter().filter(|it| it.is(Op::FunctionParameter)).map(|it| it.operand(1));
        let mut blocks = Vec::new();
        for run in instructions.split_inclusive(is_terminator) {
            let Some(start) = run.iter().position(|it| it.is(Op::Label)) else { continue };
            let Some((&terminator, body)) = run[start + 1..].split_last() else { continue };
            let phis = body.iter().filter(|it| it.is(Op::Phi)).copied().collect();
            let label = run[start].operand(0);
            blocks.push(Block { label, phis, body, terminator, targets: Vec::new(), literals: Vec::new() });
        }
        if blocks.is_empty() {
            return Err(invalid("it calls a function that it does not define"));
        }
        let places: HashMap<_, _> = blocks.iter().enumerate().map(|(place, block)| (block.label, place)).collect();
        let place = |label| places.get(&label).copied().ok_or_else(|| invalid("it names a block that it lacks"));
        let wide = self.wide_selectors(instructions);
        for block in &mut blocks {
            let labels = read_targets(block, wide.contains(&block.terminator.operand(0)));
            block.targets = labels.into_iter().map(place).collect::<Result<_>>()?;
        }
        rejoin_discards(&mut blocks, &place)?;
        Ok(Function {
            parameters: parameters.collect(),
            graph: graph(&blocks, &place)?,
            returns: blocks.iter().filter(|block| block.terminator.is(Op::ReturnValue)).count(),
            blocks,
        })
    }

    /// The selectors of 64 bits, whose cases take two words each.
    fn wide_selectors(&self, instructions: &[Instruction]) -> HashSet<Id> {
        let selectors: HashSet<_> =
            instructions.iter().filter(|it| it.is(Op::Switch)).map(|it| it.operand(0)).collect();
        if selectors.is_empty() {
            return selectors;
        }
        let is_wide_constant = |id: &Id| match self.items.get(id) {
            Some(Item::Numbers { of, .. }) => of.words == 2,
            Some(Item::Deferred(pointer)) => pointer.of.words == 2,
            _ => false,
        };
        let definitions = instructions.iter().map(|it| it.operands()).filter(|[_, id]| selectors.contains(id));
        let results = definitions.filter(|&[of, _]| self.types.get(of).words == 2).map(|[_, id]| id);
        results.chain(selectors.iter().copied().filter(is_wide_constant)).collect()
    }
}

/// Gives the labels that a terminator names, and notes the values of its cases.
fn read_targets(block: &mut Block, is_wide: bool) -> Vec<Id> {
    let terminator = block.terminator;
    match terminator.op() {
        Some(Op::Branch) => vec![terminator.operand(0)],
        Some(Op::BranchConditional) => vec![terminator.operand(1), terminator.operand(2)],
        Some(Op::Switch) => {
            let mut labels = vec![terminator.operand(1)];
            for case in (2..terminator.operand_count()).step_by(2 + usize::from(is_wide)) {
                let [low, second, third] = terminator.skip(case).operands();
                let (high, label) = if is_wide { (second, third) } else { (0, second) };
                block.literals.push(u64::from(high) << 32 | u64::from(low));
                labels.push(label);
            }
            labels
        }
        _ => Vec::new(),
    }
}

/// After `if (…) discard;` the fragment goes on as a helper. GPUs do the same, and shaders rely on it for derivatives.
fn rejoin_discards(blocks: &mut [Block], place: &dyn Fn(Id) -> Result<usize>) -> Result<()> {
    let mut entries = vec![0; blocks.len()];
    for &target in blocks.iter().flat_map(|block| &block.targets) {
        entries[target] += 1;
    }
    for header in 0..blocks.len() {
        let (Some(merge), &[one, other]) = (blocks[header].merge(Op::SelectionMerge), &*blocks[header].targets) else {
            continue;
        };
        let merge = place(merge.operand(0))?;
        for (side, opposite) in [(one, other), (other, one)] {
            let is_empty = blocks[opposite].body.is_empty() && blocks[opposite].targets == [merge];
            if blocks[side].discards() && entries[side] == 1 && side != merge && (opposite == merge || is_empty) {
                blocks[side].targets = vec![merge];
            }
        }
    }
    Ok(())
}

fn graph(blocks: &[Block], place: &dyn Fn(Id) -> Result<usize>) -> Result<Vec<Node>> {
    let node = |block: &Block| Node { successors: block.targets.clone(), is_meeting_point: false };
    let mut graph: Vec<_> = blocks.iter().map(node).collect();
    let mut headers = HashMap::new();
    for (header, block) in blocks.iter().enumerate() {
        if let Some(selection) = block.merge(Op::SelectionMerge) {
            graph[place(selection.operand(0))?].is_meeting_point = true;
        }
        if let Some(repetition) = block.merge(Op::LoopMerge) {
            let merge = place(repetition.operand(0))?;
            graph[merge].is_meeting_point = true;
            graph[place(repetition.operand(1))?].is_meeting_point = true;
            headers.insert(merge, header);
        }
    }
    // What leads up to a `break` runs in its own turn of the loop, which subgroup operations can tell. An edge back to
    // the header, which is never taken, keeps it inside.
    for (node, block) in graph.iter_mut().zip(blocks) {
        node.successors.extend(block.targets.iter().filter_map(|target| headers.get(target)));
    }
    Ok(graph)
}
