//! Nests a function's blocks as `if`, `switch` and `loop`, as its merge instructions say.

use std::collections::{HashMap, HashSet};

use rspirv::{
    binary::Disassemble,
    dr::{Block, Function, Instruction},
    spirv::{Op, Word},
};

use super::{
    comma_separated, expression::Expression, fold::Folder, globals::Globals, operands::Operands, statement::Statement,
};
use crate::{
    disassembly::{Error, unreadable},
    limits,
    translate::spirv::Site,
};

/// The ID of a block.
type Label = Word;

pub fn function<'m>(globals: &Globals<'m>, function: &'m Function) -> Result<Statement, Error> {
    let mut flow = Flow {
        globals,
        folder: Folder::new(globals, function),
        unwritten: function.blocks.iter().filter_map(|block| Some((block.label_id()?, block))).collect(),
        phi_copies: HashMap::new(),
    };
    let mut body = Vec::new();
    for block in &function.blocks {
        flow.declare_phis(block, &mut body);
    }
    let entry = function.blocks.first().and_then(Block::label_id);
    flow.sequence(entry, Construct::default(), &mut body)?;
    body.pop_if(|last| matches!(last, Statement::Return));

    let name = function.def.as_ref().map(|definition| globals.declarator(definition)).unwrap_or_default();
    let parameters = comma_separated(function.parameters.iter().map(|parameter| globals.declarator(parameter)));
    Ok(Statement::braced(format!("{name}({parameters})"), body))
}

/// The place that is being written, by the labels that lead out of it.
#[derive(Clone, Copy, Default)]
struct Construct {
    /// The block that control reaches by running off the end, with no statement.
    end: Option<Label>,
    loop_merge: Option<Label>,
    loop_continue: Option<Label>,
    /// The merge block of a `switch` that is inside the innermost loop.
    switch_merge: Option<Label>,
    depth: usize,
}

impl Construct {
    /// The statement that a branch to `target` is written as, if it needs one.
    fn jump_to(self, target: Label) -> Option<&'static str> {
        let target = Some(target);
        if target == self.end {
            None
        } else if target == self.switch_merge.or(self.loop_merge) {
            Some("break;")
        } else if target == self.loop_merge {
            Some("break loop;")
        } else if target == self.loop_continue {
            Some("continue;")
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Edge {
    from: Label,
    to: Label,
}

/// A phi is written as a variable, which each edge into its block assigns.
#[derive(Clone, Copy)]
struct PhiCopy {
    phi: Word,
    value: Word,
}

/// The labels of a `switch` that lead to one block.
struct Case {
    target: Label,
    labels: Vec<String>,
}

struct Flow<'g, 'm> {
    globals: &'g Globals<'m>,
    folder: Folder<'g, 'm>,
    /// Each block is taken out when it is written, so that none is written twice.
    unwritten: HashMap<Label, &'m Block>,
    phi_copies: HashMap<Edge, Vec<PhiCopy>>,
}

/// The block to go on with, if control stays in the construct.
type Next = Option<Label>;

impl<'m> Flow<'_, 'm> {
    fn declare_phis(&mut self, block: &Block, out: &mut Vec<Statement>) {
        for phi in block.instructions.iter().filter(|instruction| instruction.op() == Op::Phi) {
            out.push(Statement::Line(format!("{};", self.globals.declarator(phi))));
            // The operands are pairs of a value and the block that it comes from.
            for pair in (0..phi.operands.len()).step_by(2) {
                let edge = Edge { from: phi.word(pair + 1), to: label_of(block) };
                self.phi_copies.entry(edge).or_default().push(PhiCopy { phi: phi.id(), value: phi.word(pair) });
            }
        }
    }

    /// Writes one block after another, until control leaves `construct`.
    fn sequence(&mut self, mut next: Next, mut construct: Construct, out: &mut Vec<Statement>) -> Result<(), Error> {
        if construct.depth > limits::CONTROL_FLOW_DEPTH {
            return Err(unreadable(format!("its blocks are nested more than {} deep", limits::CONTROL_FLOW_DEPTH)));
        }
        construct.depth += 1;
        while let Some(label) = next {
            let Some(block) = self.unwritten.remove(&label) else {
                out.push(Statement::Line(format!("goto _{label};")));
                break;
            };
            next = match merge_instruction(block, Op::LoopMerge) {
                Some(merge) => self.write_loop(block, merge, construct, out)?,
                None => self.write_block(block, construct, out)?,
            };
        }
        Ok(())
    }

    /// The statements from an edge to the end of `construct`.
    fn arm(&mut self, edge: Edge, construct: Construct) -> Result<Vec<Statement>, Error> {
        let mut statements = Vec::new();
        let next = self.follow(edge, construct, &mut statements);
        self.sequence(next, construct, &mut statements)?;
        Ok(statements)
    }

    fn follow(&mut self, edge: Edge, construct: Construct, out: &mut Vec<Statement>) -> Next {
        self.assign_phis(edge, out);
        if construct.jump_to(edge.to).is_some() {
            out.push(Statement::at(Site::Jump { from: edge.from, to: edge.to }));
        }
        go_to(edge.to, construct, out)
    }

    fn assign_phis(&mut self, edge: Edge, out: &mut Vec<Statement>) {
        let Some(copies) = self.phi_copies.get(&edge) else { return };
        // If one phi feeds another, they are all assigned in one statement.
        let phis: HashSet<_> = copies.iter().map(|copy| copy.phi).collect();
        let is_simultaneous = copies.iter().any(|copy| copy.value != copy.phi && phis.contains(&copy.value));
        for group in copies.chunks(if is_simultaneous { copies.len() } else { 1 }) {
            let names = comma_separated(group.iter().map(|copy| self.globals.names.get(copy.phi)));
            let values = comma_separated(group.iter().map(|copy| self.folder.take(copy.value).text));
            out.extend(group.iter().map(|copy| Statement::at(Site::Copy { from: edge.from, phi: copy.phi })));
            out.push(Statement::Line(format!("{names} = {values};")));
        }
    }

    fn write_loop(
        &mut self,
        header: &'m Block,
        merge: &Instruction,
        outer: Construct,
        out: &mut Vec<Statement>,
    ) -> Result<Next, Error> {
        let [merge_block, continue_target] = merge.words();
        let inner = Construct {
            end: Some(continue_target),
            loop_merge: Some(merge_block),
            loop_continue: Some(continue_target),
            switch_merge: None,
            depth: outer.depth,
        };
        let mut body = Vec::new();
        let next = self.write_block(header, inner, &mut body)?;
        self.sequence(next, inner, &mut body)?;

        let mut continuing = Vec::new();
        if continue_target != label_of(header) {
            let until_header = Construct { end: Some(label_of(header)), ..inner };
            self.sequence(Some(continue_target), until_header, &mut continuing)?;
        }
        if !continuing.is_empty() {
            body.push(Statement::braced("continuing".into(), continuing));
        }
        out.extend([Statement::at(Site::Head(label_of(header))), Statement::braced("loop".into(), body)]);
        Ok(go_to(merge_block, outer, out))
    }

    /// Writes one block, with the `if` or `switch` that it heads.
    fn write_block(&mut self, block: &'m Block, construct: Construct, out: &mut Vec<Statement>) -> Result<Next, Error> {
        let Some((terminator, instructions)) = block.instructions.split_last() else { return Ok(None) };
        let from = label_of(block);
        for (index, instruction) in instructions.iter().enumerate() {
            self.folder.instruction(instruction, Site::Instruction { block: from, index }, out);
        }
        // The condition, the selector or the returned value is taken before the flush, so that it needs no variable.
        let operand = self.folder.take(terminator.word(0));
        self.folder.flush(out);

        if terminator.op() != Op::Branch {
            out.push(Statement::at(Site::Instruction { block: from, index: instructions.len() }));
        }
        let selection_merge = merge_instruction(block, Op::SelectionMerge).map(|merge| merge.word(0));
        match terminator.op() {
            Op::Branch => return Ok(self.follow(Edge { from, to: terminator.word(0) }, construct, out)),
            Op::BranchConditional => {
                let [_condition, if_true, if_false] = terminator.words();
                let branch = Branch {
                    condition: operand,
                    if_true: Edge { from, to: if_true },
                    if_false: Edge { from, to: if_false },
                };
                if selection_merge.is_none()
                    && let Some(exit) = branch.as_exit(construct)
                {
                    let then = self.arm(exit.leaving, construct)?;
                    out.extend((exit.leaving != branch.if_true).then_some(Statement::at(Site::Negation(from))));
                    out.push(Statement::If { condition: exit.condition, then, otherwise: Vec::new() });
                    return Ok(self.follow(exit.staying, construct, out));
                }
                let inner = Construct { end: selection_merge.or(construct.end), ..construct };
                self.select(branch, inner, out)?;
            }
            Op::Switch => {
                let cases = self.cases(from, terminator, Construct { switch_merge: selection_merge, ..construct })?;
                out.push(Statement::braced(format!("switch ({})", operand.text), cases));
            }
            Op::Return => out.push(Statement::Return),
            Op::ReturnValue => out.push(Statement::Line(format!("return {};", operand.text))),
            Op::Kill | Op::TerminateInvocation => out.push(Statement::Line("discard;".into())),
            _ => out.push(Statement::Line(format!("{};", terminator.class.opname.to_ascii_lowercase()))),
        }
        Ok(selection_merge.and_then(|merge_block| go_to(merge_block, construct, out)))
    }

    fn select(&mut self, branch: Branch, construct: Construct, out: &mut Vec<Statement>) -> Result<(), Error> {
        let if_true = self.arm(branch.if_true, construct)?;
        let if_false = self.arm(branch.if_false, construct)?;
        if if_true.is_empty() {
            out.push(Statement::at(Site::Negation(branch.if_true.from)));
            out.push(Statement::If { condition: branch.condition.into_negation(), then: if_false, otherwise: if_true });
        } else {
            out.push(Statement::If { condition: branch.condition.text, then: if_true, otherwise: if_false });
        }
        Ok(())
    }

    fn cases(&mut self, from: Label, switch: &Instruction, construct: Construct) -> Result<Vec<Statement>, Error> {
        let mut statements = Vec::new();
        let mut cases = cases_of(switch).into_iter().peekable();
        while let Some(Case { target, labels }) = cases.next() {
            let next_case = cases.peek().map(|next| next.target);
            let falls_through_to = next_case.filter(|&next| Some(next) != construct.switch_merge);
            let body = self.arm(Edge { from, to: target }, Construct { end: falls_through_to, ..construct })?;
            statements.push(Statement::Case { labels, body });
        }
        Ok(statements)
    }
}

/// An `OpBranchConditional`.
struct Branch {
    condition: Expression,
    if_true: Edge,
    if_false: Edge,
}

/// A branch that is written as `if (condition) break;` or the like, with the other side after it, not nested.
struct Exit {
    condition: String,
    leaving: Edge,
    staying: Edge,
}

impl Branch {
    /// `None` unless one side jumps out of `construct`.
    fn as_exit(&self, construct: Construct) -> Option<Exit> {
        let condition = self.condition.clone();
        if construct.jump_to(self.if_true.to).is_some() {
            Some(Exit { condition: condition.text, leaving: self.if_true, staying: self.if_false })
        } else if construct.jump_to(self.if_false.to).is_some() {
            Some(Exit { condition: condition.into_negation(), leaving: self.if_false, staying: self.if_true })
        } else {
            None
        }
    }
}

/// Writes the jump to `target`, if it needs one.
fn go_to(target: Label, construct: Construct, out: &mut Vec<Statement>) -> Next {
    if let Some(jump) = construct.jump_to(target) {
        out.push(Statement::Line(jump.into()));
        return None;
    }
    (Some(target) != construct.end).then_some(target)
}

/// The cases in the order of their blocks' first mention, in which a case that falls through is just before its target.
fn cases_of(switch: &Instruction) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut positions = HashMap::new();
    let mut add = |target: Label, label: String| {
        let position = *positions.entry(target).or_insert(cases.len());
        if position == cases.len() {
            cases.push(Case { target, labels: Vec::new() });
        }
        cases[position].labels.push(label);
    };
    // After the selector and the default come pairs of a literal and a block.
    for pair in (2..switch.operands.len()).step_by(2) {
        add(switch.word(pair + 1), format!("case {}:", switch.operands[pair].disassemble()));
    }
    add(switch.word(1), "default:".into());
    cases
}

fn label_of(block: &Block) -> Label {
    block.label_id().unwrap_or(0)
}

/// A block's merge instruction is just before its terminator.
fn merge_instruction(block: &Block, op: Op) -> Option<&Instruction> {
    block.instructions.iter().nth_back(1).filter(|instruction| instruction.op() == op)
}
