//! Declares a module's entry points, types, constants and variables.

use std::collections::HashMap;

use rspirv::{
    binary::Disassemble,
    dr::{Instruction, Module, Operand},
    spirv::{Op, Word},
};

use super::{
    LONGEST_INLINE, comma_separated,
    index::{Index, Target},
    operands::Operands,
    statement::Statement,
    types,
};
use crate::disassembly::names::Names;

pub struct Globals<'m> {
    pub names: Names,
    pub index: Index<'m>,
    /// The types and constants that are written out wherever they are used.
    inlined: HashMap<Word, String>,
}

impl<'m> Globals<'m> {
    /// Appends the declarations to `out`.
    pub fn declare(module: &'m Module, out: &mut Vec<Statement>) -> Self {
        let mut globals = Self { names: Names::of(module), index: Index::new(module), inlined: HashMap::new() };
        for entry_point in &module.entry_points {
            out.push(globals.comment_on(entry_point.word(1), entry_point));
        }
        for execution_mode in &module.execution_modes {
            out.push(globals.comment_on(execution_mode.word(0), execution_mode));
        }
        out.push(Statement::Line(String::new()));
        for instruction in module.types_global_values.iter().filter(|instruction| instruction.result_id.is_some()) {
            match instruction.op() {
                Op::TypeStruct => out.push(globals.structure(instruction)),
                Op::Variable => out.push(globals.variable(instruction)),
                Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {}
                _ => out.extend(globals.type_or_constant(instruction)),
            }
        }
        globals
    }

    /// How an ID is written where it is used.
    pub fn text(&self, id: Word) -> String {
        self.inlined.get(&id).cloned().unwrap_or_else(|| self.names.get(id))
    }

    /// The name of the result's type, or for a pointer, of the type that it points to.
    pub fn result_type(&self, instruction: &Instruction) -> String {
        self.text(instruction.type_id())
    }

    /// The result's type and name, such as `vec2 uv`.
    pub fn declarator(&self, instruction: &Instruction) -> String {
        format!("{} {}", self.result_type(instruction), self.names.get(instruction.id()))
    }

    /// A comment with the literals of an entry point or an execution mode.
    fn comment_on(&self, function: Word, instruction: &Instruction) -> Statement {
        let literals = instruction.operands.iter().filter(|operand| operand.id_ref_any().is_none());
        Statement::Line(format!("// {}: {}", self.names.get(function), space_separated(literals)))
    }

    fn structure(&self, declaration: &Instruction) -> Statement {
        let structure = declaration.id();
        let members = (0..).zip(declaration.words_from(0)).map(|(index, member_type)| {
            let layout = self.layout(Target::Member { structure, index });
            Statement::Line(format!("{layout}{} {};", self.text(member_type), self.names.member(structure, index)))
        });
        Statement::Braced { head: format!("struct {}", self.names.get(structure)), body: members.collect(), end: "};" }
    }

    fn variable(&self, variable: &Instruction) -> Statement {
        let layout = self.layout(Target::Whole(variable.id()));
        let storage_class = variable.operands.first().map(Operand::disassemble).unwrap_or_default();
        let initialiser = variable.words_from(1).next().map(|value| format!(" = {}", self.text(value)));
        let initialiser = initialiser.unwrap_or_default();
        Statement::Line(format!("{layout}{storage_class} {}{initialiser};", self.declarator(variable)))
    }

    /// `None` if the type or constant needs no declaration, as it is short enough to be written at each use.
    fn type_or_constant(&mut self, instruction: &Instruction) -> Option<Statement> {
        let id = instruction.id();
        let text = self.constant(instruction).or_else(|| types::name(self, instruction));
        let text = text.unwrap_or_else(|| self.as_call(instruction));
        // The grammar's names of specialisation constants all begin alike.
        let is_specialised = instruction.class.opname.starts_with("Spec");
        if text.len() <= LONGEST_INLINE && !is_specialised {
            self.inlined.insert(id, text);
            return None;
        }
        Some(Statement::Line(match instruction.result_type {
            Some(_) => format!("{}const {} = {text};", self.layout(Target::Whole(id)), self.declarator(instruction)),
            None => format!("using {} = {text};", self.names.get(id)),
        }))
    }

    fn constant(&self, constant: &Instruction) -> Option<String> {
        let constructor = |arguments: String| format!("{}({arguments})", self.result_type(constant));
        Some(match constant.op() {
            Op::Constant | Op::SpecConstant => types::literal(self, constant, constant.type_id()),
            Op::ConstantTrue | Op::SpecConstantTrue => "true".into(),
            Op::ConstantFalse | Op::SpecConstantFalse => "false".into(),
            Op::ConstantComposite if self.index.is_splat(constant) => constructor(self.text(constant.word(0))),
            Op::ConstantComposite | Op::SpecConstantComposite => {
                constructor(comma_separated(constant.words_from(0).map(|id| self.text(id))))
            }
            Op::ConstantNull => constructor("0".into()),
            Op::Undef => "undefined".into(),
            _ => return None,
        })
    }

    fn as_call(&self, instruction: &Instruction) -> String {
        let arguments = instruction.operands.iter().map(|operand| match operand.id_ref_any() {
            Some(id) => self.text(id),
            None => operand.disassemble(),
        });
        format!("{}({})", instruction.class.opname, comma_separated(arguments))
    }

    /// The target's decorations as a layout qualifier and a space, or nothing if it has none.
    fn layout(&self, target: Target) -> String {
        let decorations = self.index.decorations(target).map(|operands| space_separated(operands.iter()));
        let decorations = comma_separated(decorations);
        if decorations.is_empty() { decorations } else { format!("layout({decorations}) ") }
    }
}

fn space_separated<'a>(operands: impl Iterator<Item = &'a Operand>) -> String {
    operands.map(Operand::disassemble).collect::<Vec<_>>().join(" ")
}
