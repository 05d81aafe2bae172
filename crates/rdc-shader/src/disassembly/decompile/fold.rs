//! Folds the instructions of a block into statements.
//!
//! A value that is used once waits to be written where it is used. Whatever still waits at a write to memory, or at
//! the end of the block, gets a variable first, so that no read moves past a write.

use std::collections::{BTreeMap, HashMap};

use rspirv::{
    binary::Disassemble,
    dr::{Function, Instruction},
    grammar::GLSL_STD_450_INSTRUCTION_TABLE,
    spirv::{Op, Word},
};

use super::{
    LONGEST_INLINE, comma_separated,
    expression::{BinaryOperator, CastSource, Expression, unary_sign},
    globals::Globals,
    operands::Operands,
    statement::Statement,
    types,
};
use crate::translate::spirv::Site;

/// The characters that are shown of the name of an extended instruction set.
const SET_NAME_CHARACTERS: usize = 64;

/// An instruction's result, as an expression.
struct Folded<'m> {
    instruction: &'m Instruction,
    site: Site,
    value: Expression,
}

pub struct Folder<'g, 'm> {
    globals: &'g Globals<'m>,
    use_counts: HashMap<Word, usize>,
    /// The results that wait for their one use.
    waiting: BTreeMap<Word, Folded<'m>>,
    /// The results that mean the same anywhere, and so are written out at each use.
    aliases: HashMap<Word, Expression>,
}

impl<'g, 'm> Folder<'g, 'm> {
    pub fn new(globals: &'g Globals<'m>, function: &'m Function) -> Self {
        let mut use_counts = HashMap::new();
        let instructions = function.blocks.iter().flat_map(|block| &block.instructions);
        for instruction in instructions.filter(|instruction| !globals.index.is_debug(instruction)) {
            for id in instruction.ids() {
                *use_counts.entry(id).or_default() += 1;
            }
        }
        Self { globals, use_counts, waiting: BTreeMap::new(), aliases: HashMap::new() }
    }

    /// The expression for one use of `id`.
    pub fn take(&mut self, id: Word) -> Expression {
        if let Some(folded) = self.waiting.remove(&id) {
            return folded.value;
        }
        self.aliases.get(&id).cloned().unwrap_or_else(|| Expression::primary(self.globals.text(id)))
    }

    /// Gives a variable to each result that still waits.
    pub fn flush(&mut self, out: &mut Vec<Statement>) {
        for folded in std::mem::take(&mut self.waiting).into_values() {
            out.extend(self.declaration(&folded));
        }
    }

    pub fn instruction(&mut self, instruction: &'m Instruction, site: Site, out: &mut Vec<Statement>) {
        match instruction.op() {
            // These belong to the flow of control.
            Op::Phi | Op::SelectionMerge | Op::LoopMerge => {}
            _ if self.globals.index.is_debug(instruction) => {}
            // The one operand is the storage class, so there is no initialiser.
            Op::Variable if instruction.operands.len() == 1 => {
                out.push(Statement::Line(format!("{};", self.globals.declarator(instruction))));
            }
            Op::Bitcast if !self.is_used_once(instruction.id()) => {
                // The operand gets the variable, not the cast, so that each cast back to the operand's type cancels.
                if let Some(operand) = self.waiting.remove(&instruction.word(0)) {
                    out.extend(self.declaration(&operand));
                }
                self.fold(instruction, site, out);
            }
            _ => self.fold(instruction, site, out),
        }
    }

    /// Keeps an instruction's result for its uses, or else writes the instruction as a statement.
    fn fold(&mut self, instruction: &'m Instruction, site: Site, out: &mut Vec<Statement>) {
        // This is asked first, as building the expression takes the operands that wait.
        let is_stable = self.is_stable(instruction);
        let folded = Folded { instruction, site, value: self.expression(instruction) };
        let is_pure = self.is_pure(instruction);
        if !is_pure {
            self.flush(out);
        }
        let is_void = self.globals.index.defined_by(Op::TypeVoid, instruction.type_id()).is_some();
        let Some(id) = instruction.result_id.filter(|_| !is_void) else {
            out.extend([Statement::at(site), Statement::Line(format!("{};", folded.value.text))]);
            return;
        };
        let can_inline = is_pure && folded.value.text.len() <= LONGEST_INLINE;
        if can_inline && is_stable {
            self.aliases.insert(id, folded.value);
        } else if can_inline && self.is_used_once(id) {
            self.waiting.insert(id, folded);
        } else {
            out.extend(self.declaration(&folded));
        }
    }

    fn declaration(&self, folded: &Folded) -> [Statement; 2] {
        let type_name = self.globals.result_type(folded.instruction);
        let reference = if folded.instruction.is_access_chain() { "&" } else { "" };
        let name = self.globals.names.get(folded.instruction.id());
        [Statement::at(folded.site), Statement::Line(format!("{type_name}{reference} {name} = {};", folded.value.text))]
    }

    fn is_used_once(&self, id: Word) -> bool {
        self.use_counts.get(&id) == Some(&1)
    }

    /// Whether the instruction's expression has the same value wherever it is written.
    fn is_stable(&self, instruction: &Instruction) -> bool {
        let is_stable_itself = match instruction.op() {
            Op::AccessChain | Op::InBoundsAccessChain | Op::Bitcast => true,
            Op::Load => self.globals.index.is_read_only(instruction.word(0)),
            _ => false,
        };
        is_stable_itself && !instruction.words_from(0).any(|id| self.waiting.contains_key(&id))
    }

    /// Whether the instruction leaves memory alone. Whatever takes a pointer, and is not known to, is taken to write.
    fn is_pure(&self, instruction: &Instruction) -> bool {
        let is_pointer = |id| self.globals.index.type_of(id).is_some_and(|of| of.op() == Op::TypePointer);
        match instruction.op() {
            Op::FunctionCall | Op::Variable => false,
            Op::Load | Op::ArrayLength | Op::AccessChain | Op::InBoundsAccessChain => true,
            _ => instruction.result_id.is_some() && !instruction.ids().any(is_pointer),
        }
    }

    fn expression(&mut self, instruction: &Instruction) -> Expression {
        let globals = self.globals;
        let [first, second, third] = instruction.words();
        let op = instruction.op();
        if let Some(sign) = unary_sign(op) {
            return Expression::unary(sign, self.take(first));
        }
        if let Some(operator) = BinaryOperator::of(op) {
            let left = self.take(first);
            let right = self.take(second);
            return Expression::binary(left, operator, right);
        }
        let op_name = instruction.class.opname;
        match op {
            Op::Load | Op::CopyObject | Op::CopyLogical => self.take(first),
            Op::Variable => self.take(second),
            Op::Select => Expression::conditional([first, second, third].map(|id| self.take(id))),
            Op::AccessChain | Op::InBoundsAccessChain | Op::CompositeExtract | Op::VectorExtractDynamic => {
                self.path(instruction)
            }
            Op::VectorShuffle => self.shuffle(instruction),
            Op::Bitcast => self.bitcast(instruction),
            Op::FunctionCall => self.call(&globals.names.get(first), instruction, 1),
            Op::ExtInst => self.call(&extended_name(globals.index.extended_set(instruction), second), instruction, 2),
            Op::ImageSampleImplicitLod | Op::ImageSampleExplicitLod => self.call("texture", instruction, 0),
            Op::ImageFetch => self.call("texelFetch", instruction, 0),
            Op::CompositeConstruct if globals.index.is_splat(instruction) => {
                Expression::primary(format!("{}({})", globals.result_type(instruction), self.take(first).text))
            }
            Op::CompositeConstruct | Op::SampledImage => self.call(&globals.result_type(instruction), instruction, 0),
            // The grammar's names of conversions all have this word.
            _ if op_name.contains("Convert") => self.call(&globals.result_type(instruction), instruction, 0),
            _ => self.call(&lower_first(op_name), instruction, 0),
        }
    }

    /// Casts of constants and casts of casts are folded: Mesa's compiler keeps every value as integers, and casts it
    /// for each use.
    fn bitcast(&mut self, instruction: &Instruction) -> Expression {
        let operand = instruction.word(0);
        let to = instruction.type_id();
        if let Some(constant) = types::reinterpreted(self.globals, operand, to) {
            return Expression::primary(constant);
        }
        let value = self.take(operand);
        let source = match value.cast_source {
            Some(source) => *source,
            None => CastSource { type_id: self.globals.index.type_of(operand).map_or(0, Operands::id), value },
        };
        if source.type_id == to {
            return source.value;
        }
        let mut cast = Expression::primary(format!("bitcast<{}>({})", self.globals.text(to), source.value.text));
        cast.cast_source = Some(Box::new(source));
        cast
    }

    fn call(&mut self, function: &str, instruction: &Instruction, first_argument: usize) -> Expression {
        let arguments = instruction.operands.iter().skip(first_argument).map(|operand| match operand.id_ref_any() {
            Some(id) => self.take(id).text,
            None => operand.disassemble(),
        });
        Expression::primary(format!("{function}({})", comma_separated(arguments)))
    }

    /// A composite with its members, elements and components, such as `lights[i].colour.x`.
    fn path(&mut self, instruction: &Instruction) -> Expression {
        let globals = self.globals;
        let base = instruction.word(0);
        let mut text = self.take(base).into_primary();
        let mut current_type = globals.index.type_of(base);
        if instruction.is_access_chain() {
            current_type = current_type.and_then(|pointer| globals.index.definition(pointer.word(1)));
        }
        for step in instruction.words_from(1) {
            let constant_index = match instruction.op() {
                Op::CompositeExtract => Some(step),
                _ => globals.index.defined_by(Op::Constant, step).map(|constant| constant.word(0)),
            };
            // A structure has an operand for each member's type. In any other composite the element's type is first.
            let mut type_operand = 0;
            text += &match (current_type, constant_index) {
                (Some(structure), Some(index)) if structure.op() == Op::TypeStruct => {
                    type_operand = index as usize;
                    format!(".{}", globals.names.member(structure.id(), index))
                }
                (Some(vector), Some(index)) if vector.op() == Op::TypeVector => format!(".{}", component(index)),
                (_, Some(index)) => format!("[{index}]"),
                (_, None) => format!("[{}]", self.take(step).text),
            };
            current_type = current_type.and_then(|composite| globals.index.definition(composite.word(type_operand)));
        }
        Expression::primary(text)
    }

    /// A swizzle of the first vector, or else a constructor with components of both.
    fn shuffle(&mut self, instruction: &Instruction) -> Expression {
        let first_length = self.globals.index.type_of(instruction.word(0)).map_or(4, |vector| vector.word(1));
        let [first, second] = instruction.words().map(|id| self.take(id).into_primary());
        if instruction.words_from(2).all(|index| index < first_length) {
            let swizzle: String = instruction.words_from(2).map(component).collect();
            return Expression::primary(format!("{first}.{swizzle}"));
        }
        let components = instruction.words_from(2).map(|index| match index.checked_sub(first_length) {
            Some(index) => format!("{second}.{}", component(index)),
            None => format!("{first}.{}", component(index)),
        });
        Expression::primary(format!("{}({})", self.globals.result_type(instruction), comma_separated(components)))
    }
}

fn component(index: u32) -> char {
    "xyzw".chars().nth(index as usize).unwrap_or('_')
}

/// The name of instruction `number` of an extended set.
fn extended_name(set: &str, number: u32) -> String {
    if set == "GLSL.std.450"
        && let Some(known) = GLSL_STD_450_INSTRUCTION_TABLE.lookup_opcode(number)
    {
        // GLSL has one name for the float and the signed forms, such as FMax and SMax.
        let has_type_prefix = matches!(known.opname.as_bytes(), [b'F' | b'S', b'A'..=b'Z', ..]);
        return lower_first(if has_type_prefix { &known.opname[1..] } else { known.opname });
    }
    let set: String = set.chars().filter(char::is_ascii_alphanumeric).take(SET_NAME_CHARACTERS).collect();
    format!("{set}_{number}")
}

/// `name` is from the grammar, so it is ASCII and not empty.
fn lower_first(name: &str) -> String {
    name[..1].to_ascii_lowercase() + &name[1..]
}
