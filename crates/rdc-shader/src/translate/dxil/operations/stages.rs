//! What each stage knows of its place in the work, and what only some stages can do.

use super::{Call, FLOAT, Translator, boolean, unsigned};
use crate::ir::{Axis, Binary, Builder, BuiltIn, Error, Expression, Result, Value, library::Number};

/// The flag, in any barrier's mode, that makes a group's threads wait for each other.
const SYNCHRONISE_GROUP: u32 = 1;

/// The operations that read a built-in of one word.
fn built_in(name: &str) -> Option<BuiltIn> {
    Some(match name {
        "SampleIndex" => BuiltIn::SampleId,
        "Coverage" => BuiltIn::SampleMask,
        "RenderTargetGetSampleCount" => BuiltIn::SampleCount,
        "GSInstanceID" | "OutputControlPointID" => BuiltIn::InvocationId,
        "PrimitiveID" => BuiltIn::PrimitiveId,
        "ViewID" => BuiltIn::ViewIndex,
        "StartVertexLocation" => BuiltIn::BaseVertex,
        "StartInstanceLocation" => BuiltIn::BaseInstance,
        "WaveGetLaneIndex" => BuiltIn::SubgroupInvocation,
        _ => return None,
    })
}

impl Translator<'_> {
    pub(super) fn stage_operation(&mut self, call: &mut Call) -> Result<Vec<Number>> {
        let builder = &mut self.builder;
        if let Some(built_in) = built_in(call.name) {
            return Ok(unsigned(&[builder.built_in(built_in, 0)]));
        }
        let word = match call.name {
            "DomainLocation" => builder.built_in(BuiltIn::TessCoordinate, call.choice(&[0, 1, 2])?),
            "GroupId" => builder.built_in(BuiltIn::GroupId, call.choice(&[0, 1, 2])?),
            "ThreadId" | "ThreadIdInGroup" | "FlattenedThreadIdInGroup" => self.thread_id(call)?,
            "DerivCoarseX" | "DerivCoarseY" | "DerivFineX" | "DerivFineY" => {
                let axis = if call.name.ends_with('X') { Axis::X } else { Axis::Y };
                builder.value(Expression::Derivative { axis, is_fine: call.name.contains("Fine"), value: call.word()? })
            }
            "IsHelperLane" => return Ok(boolean(builder.value(Expression::IsHelper))),
            "RenderTargetGetSamplePosition" => {
                let samples = builder.built_in(BuiltIn::SampleCount, 0);
                return Ok(sample_offset(builder, samples, call.word()?));
            }
            "InnerCoverage" => return Err(Error::Unsupported("inner coverage".into())),
            "CycleCounterLegacy" => return Err(Error::Unsupported("the cycle counter".into())),
            "TempRegLoad" | "TempRegStore" => return self.temporary(call),
            _ => return self.stage_effect(call),
        };
        Ok(call.typed(&[word]))
    }

    fn stage_effect(&mut self, call: &mut Call) -> Result<Vec<Number>> {
        let builder = &mut self.builder;
        match call.name {
            "Discard" => {
                builder.begin_if(call.word()?);
                builder.effect(Expression::Discard);
                builder.end();
            }
            "Barrier" | "BarrierByMemoryType" | "BarrierByMemoryHandle" => {
                if call.name != "Barrier" {
                    let _memory = call.argument()?;
                }
                if call.constant()? & SYNCHRONISE_GROUP != 0 {
                    builder.effect(Expression::Barrier);
                }
            }
            "EmitStream" | "CutStream" | "EmitThenCutStream" => {
                let stream = call.choice(&[0, 1, 2, 3])?;
                if call.name != "CutStream" {
                    builder.effect(Expression::EmitVertex { stream });
                }
                if call.name != "EmitStream" {
                    builder.effect(Expression::EndPrimitive { stream });
                }
            }
            _ => return self.signature_operation(call),
        }
        Ok(Vec::new())
    }

    fn temporary(&mut self, call: &mut Call) -> Result<Vec<Number>> {
        let builder = &mut self.builder;
        let number = call.constant()?;
        let variable = *self.temporaries.entry(number).or_insert_with(|| builder.variable(format!("r{number}")));
        if call.name == "TempRegStore" {
            builder.set(variable, call.word()?);
            return Ok(Vec::new());
        }
        Ok(call.typed(&[builder.get(variable)]))
    }

    fn thread_id(&mut self, call: &mut Call) -> Result<Value> {
        let builder = &mut self.builder;
        let axis = if call.name == "FlattenedThreadIdInGroup" { None } else { Some(call.choice(&[0, 1, 2])?) };
        let is_global = call.name == "ThreadId";
        if !self.interface.has_square_quads {
            return Ok(match axis {
                Some(axis) => builder.built_in(if is_global { BuiltIn::GlobalId } else { BuiltIn::LocalId }, axis),
                None => builder.built_in(BuiltIn::LocalIndex, 0),
            });
        }
        let index = index_by_squares(builder);
        let Some(axis) = axis else { return Ok(index) };
        let size = builder.shader.modes.group_size;
        let stride = size[..axis as usize].iter().fold(1, |stride: u32, &side| stride.wrapping_mul(side));
        let steps = builder.binary_with(Binary::UnsignedDivide, index, stride);
        let local = builder.binary_with(Binary::UnsignedRemainder, steps, size[axis as usize]);
        let group = if is_global { builder.built_in(BuiltIn::GroupId, axis) } else { Builder::ZERO };
        let origin = builder.binary_with(Binary::Multiply, group, size[axis as usize]);
        Ok(builder.binary(Binary::Add, origin, local))
    }
}

/// The flattened ID of the thread that an invocation plays, such that four in a row make a square.
fn index_by_squares(builder: &mut Builder) -> Value {
    let [width, ..] = builder.shader.modes.group_size;
    let invocation = builder.built_in(BuiltIn::LocalIndex, 0);
    let in_two_rows = builder.binary_with(Binary::UnsignedRemainder, invocation, width.wrapping_mul(2));
    let rows_start = builder.binary(Binary::Subtract, invocation, in_two_rows);

    let pair = builder.binary_with(Binary::UnsignedShiftRight, in_two_rows, 1);
    let square_column = builder.binary_with(Binary::And, pair, !1);
    let inner_column = builder.binary_with(Binary::And, in_two_rows, 1);
    let inner_row = builder.binary_with(Binary::And, pair, 1);
    let row_start = builder.binary_with(Binary::Multiply, inner_row, width);
    [row_start, square_column, inner_column]
        .into_iter()
        .fold(rows_start, |sum, it| builder.binary(Binary::Add, sum, it))
}

/// D3D places samples from the centre of their pixel.
pub fn sample_offset(builder: &mut Builder, samples: Value, sample: Value) -> Vec<Number> {
    let from_corner = builder.sample_position(samples, sample);
    from_corner.map(|it| Number::new(FLOAT, builder.binary_with(Binary::FloatSubtract, it, 0.5_f32.to_bits()))).into()
}
