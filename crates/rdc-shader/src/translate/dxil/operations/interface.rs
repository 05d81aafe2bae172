//! Reads and writes the elements of the signatures.

use super::{Call, Translator, invalid, register_word};
use crate::{
    Stage,
    d3d::{
        bitcode::Module,
        dxil::{
            entry::{Element, EntryPoint},
            operations::Opcode,
        },
    },
    ir::{Binary, Builder, BuiltIn, Expression, Result, SamplePlace, Unary, Value, library::Number},
    locations::Direction,
    translate::d3d,
};

/// The operations that compare an invocation with its neighbours in a quad.
const QUAD_OPERATIONS: [&str; 9] = [
    "Sample",
    "SampleBias",
    "SampleCmp",
    "SampleCmpBias",
    "CalculateLOD",
    "DerivCoarseX",
    "DerivCoarseY",
    "DerivFineX",
    "DerivFineY",
];

/// The slots of a signature, by element, column and row.
struct Signature(Vec<Vec<Vec<u32>>>);

pub struct Interface {
    inputs: Signature,
    outputs: Signature,
    /// They are a hull shader's outputs, and a domain shader's inputs.
    patch_constants: Signature,
    /// Whether a compute shader's threads are arranged in squares of four.
    pub(super) has_square_quads: bool,
}

impl Signature {
    fn declare(builder: &mut Builder, elements: &[Element], direction: Direction, is_patch: bool) -> Result<Self> {
        let mut slots: Vec<_> = elements.iter().map(|element| vec![Vec::new(); element.columns as usize]).collect();
        // Clip and cull distances are numbered in the order that they are declared in.
        let mut ordered: Vec<(&Element, &mut Vec<Vec<u32>>)> = elements.iter().zip(&mut slots).collect();
        ordered.sort_by_key(|(element, _)| element.indices.first().filter(|_| is_distance(element)).copied());
        for (element, columns) in ordered {
            for (&index, row) in element.indices.iter().zip(0..) {
                let declared = d3d::Element {
                    semantic: &element.semantic,
                    index,
                    register: element.first_register + row,
                    scalar: element.scalar,
                    interpolation_mode: element.interpolation_mode,
                    stream: element.stream,
                    is_patch,
                };
                for (rows, component) in columns.iter_mut().zip(element.first_column..) {
                    rows.push(declared.declare(builder, direction, component)?);
                }
            }
        }
        Ok(Self(slots))
    }

    /// Takes an element, a row and a column from the call. Gives each slot that the row can mean, with its condition.
    fn slots(&self, builder: &mut Builder, call: &mut Call) -> Result<Vec<(u32, Value)>> {
        let element = call.constant()?;
        let row = call.word()?;
        let column = call.constant()?;
        let rows = self.0.get(element as usize).and_then(|columns| columns.get(column as usize));
        let rows = rows.ok_or_else(|| invalid("it names an input or output that its signature lacks"))?;
        let all = rows.iter().zip(0..).map(|(&slot, index)| (slot, builder.binary_with(Binary::Equal, row, index)));
        Ok(all.filter(|&(_, is_meant)| is_meant != Builder::ZERO).collect())
    }
}

fn is_distance(element: &Element) -> bool {
    ["SV_ClipDistance", "SV_CullDistance"].iter().any(|name| element.semantic.eq_ignore_ascii_case(name))
}

impl Interface {
    pub fn declare(builder: &mut Builder, module: &Module, entry: &EntryPoint) -> Result<Self> {
        let is_hull = builder.shader.stage == Stage::TessControl;
        let patch_direction = if is_hull { Direction::Out } else { Direction::In };
        let [width, height, _] = builder.shader.modes.group_size;
        let is_even = [width, height].iter().all(|&side| side > 0 && side % 2 == 0);
        Ok(Self {
            inputs: Signature::declare(builder, &entry.inputs, Direction::In, false)?,
            outputs: Signature::declare(builder, &entry.outputs, Direction::Out, false)?,
            patch_constants: Signature::declare(builder, &entry.patch_constants, patch_direction, true)?,
            has_square_quads: is_even && uses_quads(module),
        })
    }

    /// Copies a hull shader's control point from its inputs to its outputs.
    pub fn pass_through(&self, builder: &mut Builder) {
        let vertex = Some(builder.built_in(BuiltIn::InvocationId, 0));
        let [inputs, outputs] = [&self.inputs, &self.outputs].map(|signature| signature.0.iter().flatten().flatten());
        for (&input, &slot) in inputs.zip(outputs) {
            let value = builder.value(Expression::Input { slot: input, vertex });
            builder.effect(Expression::Output { slot, vertex, value });
        }
    }
}

fn uses_quads(module: &Module) -> bool {
    module.functions.iter().any(|function| {
        let instructions = function.blocks.iter().flat_map(|block| &block.instructions);
        let mut opcodes = instructions.filter_map(|instruction| Opcode::of(module.scope_of(function), instruction));
        opcodes.any(|opcode| QUAD_OPERATIONS.contains(&opcode.name()) || opcode.name().starts_with("Quad"))
    })
}

impl Translator<'_> {
    pub(super) fn signature_operation(&mut self, call: &mut Call) -> Result<Vec<Number>> {
        let Interface { inputs, outputs, patch_constants, .. } = &self.interface;
        let signature = match call.name {
            "LoadInput" | "AttributeAtVertex" | "EvalCentroid" | "EvalSampleIndex" | "EvalSnapped" => inputs,
            "StoreOutput" | "LoadOutputControlPoint" => outputs,
            "StorePatchConstant" | "LoadPatchConstant" => patch_constants,
            _ => return self.buffer_operation(call),
        };
        let builder = &mut self.builder;
        let slots = signature.slots(builder, call)?;
        if call.name.starts_with("Store") {
            write(builder, call, &slots)?;
            return Ok(Vec::new());
        }
        let source = Source::of(builder, call)?;
        let word = slots.into_iter().fold(Builder::ZERO, |otherwise, (slot, is_meant)| {
            let value = source.read(builder, slot);
            builder.select(is_meant, value, otherwise)
        });
        Ok(call.typed(&[word]))
    }
}

fn write(builder: &mut Builder, call: &mut Call, slots: &[(u32, Value)]) -> Result<()> {
    let number = call.number()?;
    let is_control_point = builder.shader.stage == Stage::TessControl && call.name == "StoreOutput";
    let vertex = is_control_point.then(|| builder.built_in(BuiltIn::InvocationId, 0));
    for &(slot, is_meant) in slots {
        let declared = builder.shader.outputs.get(slot as usize).ok_or_else(|| invalid("it writes to an input"))?;
        let value = register_word(builder, number, declared.scalar);
        let is_certain = builder.known(is_meant).is_some();
        if !is_certain {
            builder.begin_if(is_meant);
        }
        builder.effect(Expression::Output { slot, vertex, value });
        if !is_certain {
            builder.end();
        }
    }
    Ok(())
}

/// Where a slot is read from.
#[derive(Clone, Copy)]
enum Source {
    Input { vertex: Option<Value> },
    Output { vertex: Option<Value> },
    Interpolated(SamplePlace),
}

impl Source {
    fn of(builder: &mut Builder, call: &mut Call) -> Result<Self> {
        let stage = builder.shader.stage;
        Ok(match call.name {
            "LoadInput" if matches!(stage, Stage::Vertex | Stage::Fragment) => Self::Input { vertex: None },
            "LoadInput" | "AttributeAtVertex" => Self::Input { vertex: call.optional()? },
            "LoadOutputControlPoint" => Self::Output { vertex: Some(call.word()?) },
            "LoadPatchConstant" if stage == Stage::TessControl => Self::Output { vertex: None },
            "LoadPatchConstant" => Self::Input { vertex: None },
            "EvalCentroid" => Self::Interpolated(SamplePlace::Centroid),
            "EvalSampleIndex" => Self::Interpolated(SamplePlace::Sample(call.word()?)),
            _ => Self::Interpolated(SamplePlace::Offset(call.words()?.map(|word| snapped_offset(builder, word)))),
        })
    }

    fn read(self, builder: &mut Builder, slot: u32) -> Value {
        match self {
            Self::Input { vertex } => d3d::read_input(builder, slot, vertex),
            Self::Output { vertex } => builder.value(Expression::ReadOutput { slot, vertex }),
            Self::Interpolated(at) => builder.value(Expression::Interpolate { slot, at }),
        }
    }
}

/// The low four bits count sixteenths of a pixel, with a sign.
fn snapped_offset(builder: &mut Builder, word: Value) -> Value {
    let raised = builder.binary_with(Binary::ShiftLeft, word, 28);
    let float = builder.unary(Unary::SignedToFloat, raised);
    builder.binary_with(Binary::FloatMultiply, float, 0.5_f32.powi(32).to_bits())
}
