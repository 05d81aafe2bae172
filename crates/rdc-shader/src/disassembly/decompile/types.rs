//! Types and scalar constants, as GLSL writes them.

use rspirv::{
    binary::Disassemble,
    dr::{Instruction, Operand},
    spirv::{Op, StorageClass, Word},
};

use super::{globals::Globals, operands::Operands};
use crate::names;

/// The value of an image's `Sampled` operand if it is used without a sampler.
const WITHOUT_SAMPLER: u32 = 2;

/// `None` if `declaration` is no type that GLSL has a name for.
pub fn name(globals: &Globals, declaration: &Instruction) -> Option<String> {
    Some(match declaration.op() {
        Op::TypeVoid => "void".into(),
        Op::TypeBool => "bool".into(),
        Op::TypeInt => match declaration.words() {
            [32, 0] => "uint".into(),
            [32, _] => "int".into(),
            [width, 0] => format!("uint{width}_t"),
            [width, _] => format!("int{width}_t"),
        },
        Op::TypeFloat => match declaration.word(0) {
            32 => "float".into(),
            64 => "double".into(),
            width => format!("float{width}_t"),
        },
        Op::TypeVector => {
            let [scalar, count] = declaration.words();
            format!("{}vec{count}", prefix(globals, scalar))
        }
        Op::TypeMatrix => {
            let [column, columns] = declaration.words();
            let [scalar, rows] = globals.index.definition(column)?.words();
            format!("{}mat{columns}x{rows}", prefix(globals, scalar))
        }
        Op::TypeArray => {
            let [element, length] = declaration.words();
            names::array(&globals.text(element), &array_length(globals, length))
        }
        Op::TypeRuntimeArray => names::array(&globals.text(declaration.word(0)), ""),
        // A variable is written as what it holds, so only a device address shows as a pointer.
        Op::TypePointer => {
            let pointee = globals.text(declaration.word(1));
            let device_address = Operand::StorageClass(StorageClass::PhysicalStorageBuffer);
            if declaration.operands.first() == Some(&device_address) { pointee + "*" } else { pointee }
        }
        Op::TypeFunction => "function".into(),
        Op::TypeSampler => "sampler".into(),
        Op::TypeImage => image(globals, declaration, "texture")?,
        Op::TypeSampledImage => image(globals, globals.index.definition(declaration.word(0))?, "sampler")?,
        _ => return None,
    })
}

/// What goes before `vec`, `mat` or `sampler` for a scalar type.
fn prefix(globals: &Globals, scalar: Word) -> String {
    let Some(scalar) = globals.index.definition(scalar) else { return String::new() };
    match (scalar.op(), scalar.words()) {
        (Op::TypeVoid, _) => "v".into(),
        (Op::TypeBool, _) => "b".into(),
        (Op::TypeInt, [32, 0]) => "u".into(),
        (Op::TypeInt, [32, _]) => "i".into(),
        (Op::TypeInt, [width, 0]) => format!("u{width}"),
        (Op::TypeInt, [width, _]) => format!("i{width}"),
        (Op::TypeFloat, [64, _]) => "d".into(),
        (Op::TypeFloat, [width, _]) if width != 32 => format!("f{width}"),
        _ => String::new(),
    }
}

/// A 32-bit length is written without the suffix of its type. A specialisation constant goes by its name.
fn array_length(globals: &Globals, length: Word) -> String {
    let is_unsigned_word = globals.index.type_of(length).is_some_and(|integer| matches!(integer.words(), [..=32, 0]));
    match globals.index.defined_by(Op::Constant, length) {
        Some(constant) if is_unsigned_word => constant.word(0).to_string(),
        _ => globals.text(length),
    }
}

/// `sampled_kind` is the word for an image that is not a storage image.
fn image(globals: &Globals, declaration: &Instruction, sampled_kind: &str) -> Option<String> {
    let [scalar, _dimensions, depth, arrayed, multisampled, sampled] = declaration.words();
    let prefix = prefix(globals, scalar);
    let kind = if sampled == WITHOUT_SAMPLER { "image" } else { sampled_kind };
    let dimensions = declaration.operands.get(1)?.disassemble();
    let dimensions = dimensions.trim_start_matches("Dim");
    let multisampled = if multisampled == 1 { "MS" } else { "" };
    let array = if arrayed == 1 { "Array" } else { "" };
    let shadow = if depth == 1 { "Shadow" } else { "" };
    Some(format!("{prefix}{kind}{dimensions}{multisampled}{array}{shadow}"))
}

/// The bits of a scalar constant, as a literal of `scalar_type`.
pub fn literal(globals: &Globals, constant: &Instruction, scalar_type: Word) -> String {
    let bits = match constant.operands[..] {
        [Operand::LiteralBit64(bits)] => bits,
        _ => constant.word(0).into(),
    };
    let scalar = globals.index.definition(scalar_type);
    let is_float = scalar.is_some_and(|scalar| scalar.op() == Op::TypeFloat);
    let [width, signedness] = scalar.map(Operands::words).unwrap_or_default();
    let is_signed = signedness == 1;
    match width {
        32 if is_float => format!("{:?}", f32::from_bits(bits as u32)),
        64 if is_float => format!("{:?}lf", f64::from_bits(bits)),
        _ if is_float => format!("floatFromBits({bits:#x})"),
        64 if is_signed => format!("{}l", bits.cast_signed()),
        64 => format!("{bits}ul"),
        _ if is_signed => (bits as i32).to_string(),
        _ => format!("{bits}u"),
    }
}

/// A scalar constant, or a vector of them, with its bits read as the type `to`.
pub fn reinterpreted(globals: &Globals, value: Word, to: Word) -> Option<String> {
    let index = &globals.index;
    let scalar = |id, scalar_type| Some(literal(globals, index.defined_by(Op::Constant, id)?, scalar_type));
    if matches!(index.definition(to)?.op(), Op::TypeInt | Op::TypeFloat) {
        return scalar(value, to);
    }
    let composite = index.definition(value)?;
    if !matches!(composite.op(), Op::ConstantComposite | Op::CompositeConstruct) || composite.operands.len() > 4 {
        return None;
    }
    let component_type = index.vector_of_operands(composite, to)?.word(0);
    let shown = if index.is_splat(composite) { 1 } else { composite.operands.len() };
    let components = composite.words_from(0).take(shown).map(|id| scalar(id, component_type));
    let components: Vec<_> = components.collect::<Option<_>>()?;
    Some(format!("{}({})", globals.text(to), components.join(", ")))
}
