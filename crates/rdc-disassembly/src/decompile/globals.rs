//! A module's types, constants and variables.

use std::collections::HashMap;

use rspirv::{
    binary::Disassemble,
    dr::{Instruction, Module, Operand},
    spirv::{Decoration, Op, StorageClass, Word},
};

use super::{list, word, words};
use crate::names::Names;

/// Longer text gets a name, which keeps lines readable and the output linear.
pub const LONGEST_INLINE: usize = 96;

pub struct Globals<'m> {
    pub names: Names,
    /// Of every ID, in functions too.
    definitions: HashMap<Word, &'m Instruction>,
    /// Types and constants, as they are written where they are used.
    texts: HashMap<Word, String>,
    decorations: HashMap<(Word, Option<Word>), Vec<&'m [Operand]>>,
}

impl<'m> Globals<'m> {
    pub fn declare(module: &'m Module) -> (Self, Vec<String>) {
        let definitions = module.all_inst_iter().filter_map(|it| Some((it.result_id?, it))).collect();
        let mut this =
            Self { names: Names::of(module), definitions, texts: HashMap::new(), decorations: HashMap::new() };
        for it in &module.annotations {
            let member = matches!(it.class.opcode, Op::MemberDecorate | Op::MemberDecorateString).then(|| word(it, 1));
            let decoration = it.operands.get(1 + usize::from(member.is_some())..);
            this.decorations.entry((word(it, 0), member)).or_default().extend(decoration);
        }
        let mut lines = Vec::new();
        for it in module.entry_points.iter().chain(&module.execution_modes) {
            let is_entry_point = it.class.opcode == Op::EntryPoint;
            let function = this.names.get(word(it, is_entry_point.into()));
            let about = it.operands.iter().filter(|operand| operand.id_ref_any().is_none()).map(Operand::disassemble);
            lines.push(format!("// {function}: {}", about.collect::<Vec<_>>().join(" ")));
        }
        lines.push(String::new());
        module.types_global_values.iter().for_each(|it| this.global(it, &mut lines));
        (this, lines)
    }

    pub fn definition(&self, id: Word) -> Option<&'m Instruction> {
        self.definitions.get(&id).copied()
    }

    pub fn type_of(&self, id: Word) -> Option<&'m Instruction> {
        self.definition(self.definition(id)?.result_type?)
    }

    pub fn text(&self, id: Word) -> String {
        self.texts.get(&id).cloned().unwrap_or_else(|| self.names.get(id))
    }

    /// The name of the type of a result. For a pointer, of what it points to.
    pub fn result_type(&self, it: &Instruction) -> String {
        self.text(it.result_type.unwrap_or(0))
    }

    /// Whether nothing can write through `pointer`. Before SPIR-V 1.3 storage buffers are in the uniform class too.
    pub fn is_read_only(&self, pointer: Word) -> bool {
        let bases = std::iter::successors(self.definition(pointer), |it| self.definition(word(it, 0)));
        let variable = bases.take(8).find(|it| !matches!(it.class.opcode, Op::AccessChain | Op::InBoundsAccessChain));
        let Some(of) = variable.and_then(|it| self.definition(it.result_type?)) else { return false };
        let has = |id, wanted| self.decorations_of(id, None).any(|it| it.first() == Some(&Operand::Decoration(wanted)));
        match of.operands.first() {
            Some(Operand::StorageClass(StorageClass::Uniform)) => has(word(of, 1), Decoration::Block),
            Some(Operand::StorageClass(class)) => {
                matches!(class, StorageClass::Input | StorageClass::UniformConstant | StorageClass::PushConstant)
            }
            _ => false,
        }
    }

    fn decorations_of(&self, id: Word, member: Option<Word>) -> impl Iterator<Item = &'m [Operand]> {
        const MOST: usize = 16;
        self.decorations.get(&(id, member)).into_iter().flatten().copied().take(MOST)
    }

    fn layout(&self, id: Word, member: Option<Word>) -> String {
        let spell = |operands: &[Operand]| operands.iter().map(Operand::disassemble).collect::<Vec<_>>().join(" ");
        let all = list(self.decorations_of(id, member).map(spell));
        if all.is_empty() { all } else { format!("layout({all}) ") }
    }

    fn global(&mut self, it: &Instruction, lines: &mut Vec<String>) {
        let Some(id) = it.result_id else { return };
        let (name, of, layout) = (self.names.get(id), self.result_type(it), self.layout(id, None));
        let arguments = |from| list(words(it, from).map(|id| self.text(id)));
        let text = match it.class.opcode {
            Op::TypeStruct => {
                lines.push(format!("struct {name} {{"));
                for (index, of) in (0..).zip(words(it, 0)) {
                    let (layout, member) = (self.layout(id, Some(index)), self.names.member(id, index));
                    lines.push(format!("  {layout}{} {member};", self.text(of)));
                }
                return lines.push("};".into());
            }
            Op::Variable => {
                let class = it.operands.first().map(Operand::disassemble).unwrap_or_default();
                let value = if it.operands.len() > 1 { format!(" = {}", arguments(1)) } else { String::new() };
                return lines.push(format!("{layout}{class} {of} {name}{value};"));
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => return,
            Op::Constant | Op::SpecConstant => self.number(it, it.result_type.unwrap_or(0)),
            Op::ConstantTrue | Op::SpecConstantTrue => "true".into(),
            Op::ConstantFalse | Op::SpecConstantFalse => "false".into(),
            Op::ConstantComposite if self.is_splat(it) => format!("{of}({})", self.text(word(it, 0))),
            Op::ConstantComposite | Op::SpecConstantComposite => format!("{of}({})", arguments(0)),
            Op::ConstantNull => format!("{of}(0)"),
            Op::Undef => "undefined".into(),
            _ => self.type_name(it).unwrap_or_else(|| {
                let operand =
                    |operand: &Operand| operand.id_ref_any().map_or(operand.disassemble(), |id| self.text(id));
                format!("{}({})", it.class.opname, list(it.operands.iter().map(operand)))
            }),
        };
        if text.len() <= LONGEST_INLINE && !it.class.opname.starts_with("Spec") {
            self.texts.insert(id, text);
        } else if it.result_type.is_some() {
            lines.push(format!("{layout}const {of} {name} = {text};"));
        } else {
            lines.push(format!("using {name} = {text};"));
        }
    }

    /// Whether it makes a vector of one scalar.
    pub fn is_splat(&self, it: &Instruction) -> bool {
        let of = it.result_type.and_then(|of| self.definition(of)).filter(|of| of.class.opcode == Op::TypeVector);
        of.is_some_and(|of| word(of, 1) as usize == it.operands.len()) && words(it, 1).all(|id| id == word(it, 0))
    }

    /// The bits of a scalar constant, or of a vector of them, as a type with as many components.
    pub fn constant_as(&self, id: Word, to: Word) -> Option<String> {
        let scalar = |id, to| Some(self.number(self.definition(id).filter(|it| it.class.opcode == Op::Constant)?, to));
        let (it, of) = (self.definition(id)?, self.definition(to)?);
        match (it.class.opcode, of.class.opcode) {
            (_, Op::TypeInt | Op::TypeFloat) => scalar(id, to),
            (Op::ConstantComposite | Op::CompositeConstruct, Op::TypeVector)
                if word(of, 1) as usize == it.operands.len() && it.operands.len() <= 4 =>
            {
                let ids = words(it, 0).take(if self.is_splat(it) { 1 } else { 4 });
                let parts: Vec<_> = ids.map(|id| scalar(id, word(of, 0))).collect::<Option<_>>()?;
                Some(format!("{}({})", self.text(to), parts.join(", ")))
            }
            _ => None,
        }
    }

    fn number(&self, it: &Instruction, of: Word) -> String {
        let of = self.definition(of);
        let bits = if let [Operand::LiteralBit64(bits)] = it.operands[..] { bits } else { word(it, 0).into() };
        match of.map(|of| (of.class.opcode, word(of, 0), word(of, 1))) {
            Some((Op::TypeFloat, 32, _)) => format!("{:?}", f32::from_bits(bits as u32)),
            Some((Op::TypeFloat, 64, _)) => format!("{:?}lf", f64::from_bits(bits)),
            Some((Op::TypeFloat, ..)) => format!("floatFromBits({bits:#x})"),
            Some((_, 64, 1)) => format!("{}l", bits.cast_signed()),
            Some((_, _, 1)) => (bits as i32).to_string(),
            Some((_, 64, _)) => format!("{bits}ul"),
            _ => format!("{bits}u"),
        }
    }

    fn type_name(&self, it: &Instruction) -> Option<String> {
        let [first, second] = [0, 1].map(|index| word(it, index));
        let prefix = |scalar| match self.text(scalar).as_str() {
            "float" => String::new(),
            name => name.chars().enumerate().filter(|(at, c)| *at == 0 || c.is_ascii_digit()).map(|(_, c)| c).collect(),
        };
        Some(match (it.class.opcode, first) {
            (Op::TypeVoid, _) => "void".into(),
            (Op::TypeBool, _) => "bool".into(),
            (Op::TypeInt, 32) => if second == 0 { "uint" } else { "int" }.into(),
            (Op::TypeInt, bits) => format!("{}int{bits}_t", if second == 0 { "u" } else { "" }),
            (Op::TypeFloat, 32) => "float".into(),
            (Op::TypeFloat, 64) => "double".into(),
            (Op::TypeFloat, bits) => format!("float{bits}_t"),
            (Op::TypeVector, scalar) => format!("{}vec{second}", prefix(scalar)),
            (Op::TypeMatrix, column) => {
                let column = self.definition(column)?;
                format!("{}mat{second}x{}", prefix(word(column, 0)), word(column, 1))
            }
            (Op::TypeArray | Op::TypeRuntimeArray, element) => {
                let (element, length) = (self.text(element), list(words(it, 1).map(|length| self.text(length))));
                let (base, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                format!("{base}[{}]{inner}", length.trim_end_matches('u'))
            }
            (Op::TypePointer, _) if it.operands[0] == Operand::StorageClass(StorageClass::PhysicalStorageBuffer) => {
                format!("{}*", self.text(second))
            }
            (Op::TypePointer, _) => self.text(second),
            (Op::TypeFunction, _) => "function".into(),
            (Op::TypeSampler, _) => "sampler".into(),
            (Op::TypeSampledImage, image) => self.text(image).replace("texture", "sampler"),
            (Op::TypeImage, scalar) => {
                let flag = |index, text| if word(it, index) == 1 { text } else { "" };
                let kind = if word(it, 5) == 2 { "image" } else { "texture" };
                let shape = it.operands.get(1)?.disassemble();
                let shape = shape.trim_start_matches("Dim");
                format!("{}{kind}{shape}{}{}{}", prefix(scalar), flag(4, "MS"), flag(3, "Array"), flag(2, "Shadow"))
            }
            _ => return None,
        })
    }
}
