//! Folds the instructions of a block into statements.
//!
//! A value that is used once waits to be written where it is used. Whatever still waits at a write to memory, or at
//! the end of the block, gets a variable first, so that no read moves past a write.

use std::collections::{BTreeMap, HashMap};

use rspirv::{
    binary::Disassemble,
    dr::{Function, Instruction, Operand},
    grammar::GLSL_STD_450_INSTRUCTION_TABLE,
    spirv::{Op, Word},
};

use super::{
    globals::{Globals, LONGEST_INLINE},
    list, word, words,
};

const UNARY: u8 = 12;
const ATOM: u8 = 13;

#[derive(Clone)]
pub struct Expression {
    pub text: String,
    /// How tightly its outermost operator binds.
    rank: u8,
    /// Of a bitcast, what is cast, with its type.
    cast_from: Option<Box<(Word, Expression)>>,
}

impl Expression {
    fn atom(text: String) -> Self {
        Self { rank: if text.starts_with('-') { UNARY } else { ATOM }, text, cast_from: None }
    }

    fn within(self, rank: u8) -> String {
        if self.rank < rank { format!("({})", self.text) } else { self.text }
    }

    pub fn negated(self) -> String {
        format!("!{}", self.within(UNARY))
    }
}

pub struct Folder<'g, 'm> {
    globals: &'g Globals<'m>,
    uses: HashMap<Word, usize>,
    waiting: BTreeMap<Word, (&'m Instruction, Expression)>,
    /// Paths and reads that mean the same anywhere.
    aliases: HashMap<Word, Expression>,
}

impl<'g, 'm> Folder<'g, 'm> {
    pub fn new(globals: &'g Globals<'m>, function: &'m Function) -> Self {
        let mut uses = HashMap::new();
        let instructions = function.blocks.iter().flat_map(|block| &block.instructions);
        for it in instructions.filter(|it| !is_debug(globals, it)) {
            for id in it.operands.iter().filter_map(Operand::id_ref_any) {
                *uses.entry(id).or_default() += 1;
            }
        }
        Self { globals, uses, waiting: BTreeMap::new(), aliases: HashMap::new() }
    }

    pub fn take(&mut self, id: Word) -> Expression {
        let known = self.waiting.remove(&id).map(|(_, value)| value).or_else(|| self.aliases.get(&id).cloned());
        known.unwrap_or_else(|| Expression::atom(self.globals.text(id)))
    }

    pub fn flush(&mut self, lines: &mut Vec<String>) {
        let waiting = std::mem::take(&mut self.waiting);
        lines.extend(waiting.into_iter().map(|(id, (it, value))| self.declaration(id, it, &value)));
    }

    fn declaration(&self, id: Word, it: &Instruction, value: &Expression) -> String {
        let reference = if is_path(it) { "&" } else { "" };
        format!("{}{reference} {} = {};", self.globals.result_type(it), self.globals.names.get(id), value.text)
    }

    pub fn instruction(&mut self, it: &'m Instruction, lines: &mut Vec<String>) {
        let (op, of) = (it.class.opcode, self.globals.result_type(it));
        if is_debug(self.globals, it) || matches!(op, Op::Phi | Op::SelectionMerge | Op::LoopMerge) {
            return;
        }
        if op == Op::Variable && it.operands.len() == 1 {
            return lines.push(format!("{of} {};", self.globals.names.get(it.result_id.unwrap_or(0))));
        }
        // What is cast gets the variable, so that each cast back to it cancels.
        if op == Op::Bitcast
            && self.uses.get(&it.result_id.unwrap_or(0)) != Some(&1)
            && let Some((inner, value)) = self.waiting.remove(&word(it, 0))
        {
            lines.push(self.declaration(word(it, 0), inner, &value));
        }
        let is_stable = !words(it, 0).any(|id| self.waiting.contains_key(&id))
            && (is_path(it) || op == Op::Bitcast || op == Op::Load && self.globals.is_read_only(word(it, 0)));
        let value = self.expression(it);
        let id = it.result_id.filter(|_| of != "void");
        let is_short = value.text.len() <= LONGEST_INLINE;
        match id {
            Some(id) if self.is_pure(it) && is_short && is_stable => _ = self.aliases.insert(id, value),
            Some(id) if self.is_pure(it) && is_short && self.uses.get(&id) == Some(&1) => {
                self.waiting.insert(id, (it, value));
            }
            _ => {
                if !self.is_pure(it) {
                    self.flush(lines);
                }
                lines.push(id.map_or_else(|| format!("{};", value.text), |id| self.declaration(id, it, &value)));
            }
        }
    }

    /// Whatever takes a pointer and is not known to leave memory alone is taken to write it.
    fn is_pure(&self, it: &Instruction) -> bool {
        let is_pointer = |id| self.globals.type_of(id).is_some_and(|of| of.class.opcode == Op::TypePointer);
        match it.class.opcode {
            Op::FunctionCall | Op::Variable => false,
            _ if it.result_id.is_none() => false,
            Op::Load | Op::ArrayLength => true,
            _ => is_path(it) || !it.operands.iter().filter_map(Operand::id_ref_any).any(is_pointer),
        }
    }

    fn expression(&mut self, it: &Instruction) -> Expression {
        let [first, second, third] = [0, 1, 2].map(|index| word(it, index));
        let (op, name) = (it.class.opcode, it.class.opname);
        let (text, rank) = match (op, operator(op)) {
            (_, Some((sign, UNARY))) => (format!("{sign}{}", self.take(first).within(ATOM)), UNARY),
            (_, Some((sign, rank))) => {
                (format!("{} {sign} {}", self.take(first).within(rank), self.take(second).within(rank + 1)), rank)
            }
            (Op::Load | Op::CopyObject | Op::CopyLogical, _) => return self.take(first),
            (Op::Variable, _) => return self.take(second),
            (Op::Select, _) => {
                let [condition, then, otherwise] = [first, second, third].map(|id| self.take(id).within(2));
                (format!("{condition} ? {then} : {otherwise}"), 1)
            }
            (Op::AccessChain | Op::InBoundsAccessChain | Op::CompositeExtract | Op::VectorExtractDynamic, _) => {
                (self.path(it), ATOM)
            }
            (Op::VectorShuffle, _) => (self.shuffle(it), ATOM),
            (Op::FunctionCall, _) => return self.call(&self.globals.names.get(first), it, 1),
            (Op::ExtInst, _) => return self.call(&extended_name(self.globals, it), it, 2),
            (Op::Bitcast, _) => return self.bitcast(it),
            (Op::CompositeConstruct, _) if self.globals.is_splat(it) => {
                (format!("{}({})", self.globals.result_type(it), self.take(first).text), ATOM)
            }
            _ if matches!(op, Op::CompositeConstruct | Op::SampledImage) || name.contains("Convert") => {
                return self.call(&self.globals.result_type(it), it, 0);
            }
            (Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod, _) => return self.call("texture", it, 0),
            (Op::ImageFetch, _) => return self.call("texelFetch", it, 0),
            _ => return self.call(&lower_first(name), it, 0),
        };
        Expression { text, rank, cast_from: None }
    }

    /// Mesa's compiler keeps every value as integers, and casts it for each use.
    fn bitcast(&mut self, it: &Instruction) -> Expression {
        let (id, to) = (word(it, 0), it.result_type.unwrap_or(0));
        if let Some(text) = self.globals.constant_as(id, to) {
            return Expression::atom(text);
        }
        let (own_type, mut value) = (self.globals.type_of(id).and_then(|of| of.result_id).unwrap_or(0), self.take(id));
        let (from, value) = value.cast_from.take().map_or((own_type, value), |source| *source);
        if from == to {
            return value;
        }
        let text = format!("bitcast<{}>({})", self.globals.text(to), value.text);
        Expression { text, rank: ATOM, cast_from: Some(Box::new((from, value))) }
    }

    fn call(&mut self, name: &str, it: &Instruction, from: usize) -> Expression {
        let argument = |operand: &Operand| operand.id_ref_any().map_or(operand.disassemble(), |id| self.take(id).text);
        Expression::atom(format!("{name}({})", list(it.operands.iter().skip(from).map(argument))))
    }

    /// Members, elements and components, one after another.
    fn path(&mut self, it: &Instruction) -> String {
        let globals = self.globals;
        let (mut text, mut of) = (self.take(word(it, 0)).within(ATOM), globals.type_of(word(it, 0)));
        if is_path(it) {
            of = of.and_then(|pointer| globals.definition(word(pointer, 1)));
        }
        for step in words(it, 1) {
            let constant = globals.definition(step).filter(|index| index.class.opcode == Op::Constant);
            let is_literal = it.class.opcode == Op::CompositeExtract;
            let index = if is_literal { Some(step) } else { constant.map(|index| word(index, 0)) };
            let mut inner = 0;
            text += &match (of.map(|of| (of.class.opcode, of.result_id.unwrap_or(0))), index) {
                (Some((Op::TypeStruct, id)), Some(index)) => {
                    inner = index as usize;
                    format!(".{}", globals.names.member(id, index))
                }
                (Some((Op::TypeVector, _)), Some(index)) => format!(".{}", component(index)),
                (_, Some(index)) => format!("[{index}]"),
                (_, None) => format!("[{}]", self.take(step).text),
            };
            of = of.and_then(|of| globals.definition(word(of, inner)));
        }
        text
    }

    fn shuffle(&mut self, it: &Instruction) -> String {
        let length = self.globals.type_of(word(it, 0)).map_or(4, |of| word(of, 1));
        let [first, second] = [0, 1].map(|index| self.take(word(it, index)).within(ATOM));
        if words(it, 2).all(|index| index < length) {
            return format!("{first}.{}", words(it, 2).map(component).collect::<String>());
        }
        let pick = |index: Word| match index.checked_sub(length) {
            Some(index) => format!("{second}.{}", component(index)),
            None => format!("{first}.{}", component(index)),
        };
        format!("{}({})", self.globals.result_type(it), list(words(it, 2).map(pick)))
    }
}

fn component(index: Word) -> char {
    "xyzw".chars().nth(index as usize).unwrap_or('_')
}

fn is_path(it: &Instruction) -> bool {
    matches!(it.class.opcode, Op::AccessChain | Op::InBoundsAccessChain)
}

fn set_name<'m>(globals: &Globals<'m>, it: &Instruction) -> &'m str {
    match globals.definition(word(it, 0)).and_then(|set| set.operands.first()) {
        Some(Operand::LiteralString(name)) => name,
        _ => "",
    }
}

fn is_debug(globals: &Globals, it: &Instruction) -> bool {
    let op = it.class.opcode;
    matches!(op, Op::Line | Op::NoLine) || op == Op::ExtInst && set_name(globals, it).ends_with("DebugInfo.100")
}

fn extended_name(globals: &Globals, it: &Instruction) -> String {
    let (set, number) = (set_name(globals, it), word(it, 1));
    match GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number).filter(|_| set == "GLSL.std.450") {
        // GLSL has one name for the float and the signed forms, such as FMax and SMax.
        Some(known) => match known.opname.as_bytes() {
            [b'F' | b'S', b'A'..=b'Z', ..] => lower_first(&known.opname[1..]),
            _ => lower_first(known.opname),
        },
        None => format!("{}_{number}", set.chars().filter(char::is_ascii_alphanumeric).take(64).collect::<String>()),
    }
}

fn lower_first(name: &str) -> String {
    name[..1].to_ascii_lowercase() + &name[1..]
}

fn operator(op: Op) -> Option<(&'static str, u8)> {
    Some(match op {
        Op::Store | Op::CopyMemory => ("=", 0),
        Op::LogicalOr => ("||", 2),
        Op::LogicalAnd => ("&&", 3),
        Op::BitwiseOr => ("|", 4),
        Op::BitwiseXor => ("^", 5),
        Op::BitwiseAnd => ("&", 6),
        Op::IEqual | Op::FOrdEqual | Op::LogicalEqual => ("==", 7),
        Op::INotEqual | Op::FOrdNotEqual | Op::FUnordNotEqual | Op::LogicalNotEqual => ("!=", 7),
        Op::SLessThan | Op::ULessThan | Op::FOrdLessThan => ("<", 8),
        Op::SGreaterThan | Op::UGreaterThan | Op::FOrdGreaterThan => (">", 8),
        Op::SLessThanEqual | Op::ULessThanEqual | Op::FOrdLessThanEqual => ("<=", 8),
        Op::SGreaterThanEqual | Op::UGreaterThanEqual | Op::FOrdGreaterThanEqual => (">=", 8),
        Op::ShiftLeftLogical => ("<<", 9),
        Op::ShiftRightLogical | Op::ShiftRightArithmetic => (">>", 9),
        Op::IAdd | Op::FAdd => ("+", 10),
        Op::ISub | Op::FSub => ("-", 10),
        Op::IMul | Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => ("*", 11),
        Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix => ("*", 11),
        Op::SDiv | Op::UDiv | Op::FDiv => ("/", 11),
        Op::UMod | Op::SMod => ("%", 11),
        Op::SNegate | Op::FNegate => ("-", UNARY),
        Op::LogicalNot => ("!", UNARY),
        Op::Not => ("~", UNARY),
        _ => return None,
    })
}
