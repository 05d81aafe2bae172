//! Nests a function's blocks as `if`, `switch` and `loop`, as its merge instructions say.

use std::collections::{HashMap, HashSet};

use rspirv::{
    binary::Disassemble,
    dr::{Block, Function, Instruction},
    spirv::{Op, Word},
};

use super::{expressions::Folder, globals::Globals, indented, list, word};
use crate::{Error, unreadable};

const DEEPEST: usize = 128;

type Lines = Vec<String>;

/// The labels that mean something from inside a construct. 0 is no label.
#[derive(Clone, Copy, Default)]
struct Exits {
    /// Reaching it needs no statement.
    end: Word,
    loop_merge: Word,
    loop_continue: Word,
    switch_merge: Word,
    depth: usize,
}

impl Exits {
    fn statement(self, to: Word) -> Option<&'static str> {
        match to {
            _ if to == self.end => None,
            _ if to == self.switch_merge || to == self.loop_merge && self.switch_merge == 0 => Some("break;"),
            _ if to == self.loop_merge => Some("break loop;"),
            _ => (to == self.loop_continue).then_some("continue;"),
        }
    }
}

struct Flow<'g, 'm> {
    globals: &'g Globals<'m>,
    folder: Folder<'g, 'm>,
    /// Those that are not written yet.
    blocks: HashMap<Word, &'m Block>,
    /// For each edge, the phis that it sets and their values.
    copies: HashMap<(Word, Word), Vec<(Word, Word)>>,
}

pub fn function<'m>(globals: &Globals<'m>, function: &'m Function) -> Result<Lines, Error> {
    let declare =
        |it: &Instruction| format!("{} {}", globals.result_type(it), globals.names.get(it.result_id.unwrap_or(0)));
    let blocks = function.blocks.iter().filter_map(|block| Some((block.label_id()?, block))).collect();
    let mut flow = Flow { globals, folder: Folder::new(globals, function), blocks, copies: HashMap::new() };
    let mut body = Vec::new();
    for block in &function.blocks {
        for phi in block.instructions.iter().filter(|it| it.class.opcode == Op::Phi) {
            body.push(format!("{};", declare(phi)));
            for at in (0..phi.operands.len()).step_by(2) {
                let edge = (word(phi, at + 1), block.label_id().unwrap_or(0));
                flow.copies.entry(edge).or_default().push((phi.result_id.unwrap_or(0), word(phi, at)));
            }
        }
    }
    flow.run(function.blocks.first().and_then(Block::label_id), Exits::default(), &mut body)?;
    body.pop_if(|last| last == "return;");
    let head = format!("{}({})", list(function.def.iter().map(declare)), list(function.parameters.iter().map(declare)));
    Ok(braced(&head, body))
}

fn braced(head: &str, body: Lines) -> Lines {
    [format!("{head} {{")].into_iter().chain(indented(body)).chain(["}".into()]).collect()
}

impl Flow<'_, '_> {
    fn run(&mut self, mut next: Option<Word>, exits: Exits, lines: &mut Lines) -> Result<(), Error> {
        if exits.depth > DEEPEST {
            return Err(unreadable("its blocks are nested more than 128 deep"));
        }
        let exits = Exits { depth: exits.depth + 1, ..exits };
        while let Some(label) = next {
            let Some(block) = self.blocks.remove(&label) else {
                lines.push(format!("goto _{label};"));
                break;
            };
            next = match merge(block, Op::LoopMerge) {
                Some(merge) => self.repeat(label, block, merge, exits, lines)?,
                None => self.block(label, block, exits, lines)?,
            };
        }
        Ok(())
    }

    /// Follows an edge, and gives its end unless that leaves the construct.
    fn follow(&mut self, from: Word, to: Word, exits: Exits, lines: &mut Lines) -> Option<Word> {
        // All at once, as one phi can feed another.
        let copies = self.copies.get(&(from, to)).cloned().unwrap_or_default();
        let phis: HashSet<_> = copies.iter().map(|&(phi, _)| phi).collect();
        let is_crossed = copies.iter().any(|(phi, value)| phi != value && phis.contains(value));
        for group in copies.chunks(if is_crossed { copies.len() } else { 1 }) {
            let names = list(group.iter().map(|&(phi, _)| self.globals.names.get(phi)));
            lines.push(format!("{names} = {};", list(group.iter().map(|&(_, value)| self.folder.take(value).text))));
        }
        let statement = exits.statement(to);
        lines.extend(statement.map(String::from));
        (statement.is_none() && to != exits.end).then_some(to)
    }

    fn arm(&mut self, from: Word, to: Word, exits: Exits) -> Result<Lines, Error> {
        let mut lines = Vec::new();
        let next = self.follow(from, to, exits, &mut lines);
        self.run(next, exits, &mut lines)?;
        Ok(lines)
    }
}

impl<'m> Flow<'_, 'm> {
    fn repeat(
        &mut self,
        header: Word,
        block: &'m Block,
        merge: &Instruction,
        outer: Exits,
        lines: &mut Lines,
    ) -> Result<Option<Word>, Error> {
        let (loop_merge, loop_continue) = (word(merge, 0), word(merge, 1));
        let exits = Exits { end: loop_continue, loop_merge, loop_continue, switch_merge: 0, ..outer };
        let (mut body, mut tail) = (Vec::new(), Vec::new());
        let next = self.block(header, block, exits, &mut body)?;
        self.run(next, exits, &mut body)?;
        self.run(Some(loop_continue).filter(|&label| label != header), Exits { end: header, ..exits }, &mut tail)?;
        if !tail.is_empty() {
            body.extend(braced("continuing", tail));
        }
        lines.extend(braced("loop", body));
        Ok(self.follow(0, loop_merge, outer, lines))
    }

    /// Writes one block with the construct that it heads, and gives the block after that.
    fn block(&mut self, label: Word, block: &'m Block, exits: Exits, lines: &mut Lines) -> Result<Option<Word>, Error> {
        let Some((last, before)) = block.instructions.split_last() else { return Ok(None) };
        before.iter().for_each(|it| self.folder.instruction(it, lines));
        let op = last.class.opcode;
        let value = self.folder.take(word(last, 0));
        self.folder.flush(lines);
        let selection = merge(block, Op::SelectionMerge).map(|merge| word(merge, 0));
        match op {
            Op::Branch => return Ok(self.follow(label, word(last, 0), exits, lines)),
            Op::BranchConditional => {
                let (then, otherwise) = (word(last, 1), word(last, 2));
                let arms = [(value.text.clone(), then, otherwise), (value.negated(), otherwise, then)];
                let leaving = arms.iter().find(|(_, to, _)| selection.is_none() && exits.statement(*to).is_some());
                if let Some((condition, out, on)) = leaving {
                    lines.extend(braced(&format!("if ({condition})"), self.arm(label, *out, exits)?));
                    return Ok(self.follow(label, *on, exits, lines));
                }
                let inner = Exits { end: selection.unwrap_or(exits.end), ..exits };
                let (then, otherwise) = (self.arm(label, then, inner)?, self.arm(label, otherwise, inner)?);
                let (condition, then, otherwise) =
                    if then.is_empty() { (&arms[1].0, otherwise, then) } else { (&arms[0].0, then, otherwise) };
                lines.extend(braced(&format!("if ({condition})"), then));
                if !otherwise.is_empty() {
                    lines.pop();
                    lines.extend(braced("} else", otherwise));
                }
            }
            Op::Switch => {
                let inner = Exits { switch_merge: selection.unwrap_or(0), ..exits };
                lines.extend(braced(&format!("switch ({})", value.text), self.cases(label, last, inner)?));
            }
            Op::ReturnValue => lines.push(format!("return {};", value.text)),
            Op::Kill | Op::TerminateInvocation => lines.push("discard;".into()),
            _ => lines.push(format!("{};", last.class.opname.to_ascii_lowercase())),
        }
        Ok(selection.and_then(|merge| self.follow(0, merge, exits, lines)))
    }

    /// In the order of their blocks' first mention, in which a case that falls through comes just before its target.
    fn cases(&mut self, from: Word, switch: &Instruction, exits: Exits) -> Result<Lines, Error> {
        let (mut order, mut heads) = (Vec::new(), HashMap::<Word, Lines>::new());
        let cases = (2..switch.operands.len()).step_by(2);
        let cases = cases.map(|at| (word(switch, at + 1), format!("case {}:", switch.operands[at].disassemble())));
        for (to, head) in cases.chain([(word(switch, 1), "default:".into())]) {
            order.extend((!heads.contains_key(&to)).then_some(to));
            heads.entry(to).or_default().push(head);
        }
        let mut lines = Vec::new();
        for (at, to) in order.iter().enumerate() {
            let end = order.get(at + 1).copied().filter(|&next| next != exits.switch_merge).unwrap_or(0);
            lines.append(heads.entry(*to).or_default());
            lines.extend(indented(self.arm(from, *to, Exits { end, ..exits })?));
        }
        Ok(lines)
    }
}

fn merge(block: &Block, kind: Op) -> Option<&Instruction> {
    block.instructions.iter().rev().nth(1).filter(|it| it.class.opcode == kind)
}
