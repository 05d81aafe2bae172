//! SPIR-V's built-in variables, in terms of the IR's.

use ::spirv::BuiltIn as Spirv;

use super::{Translator, ports::Port, unsupported};
use crate::ir::{
    Binary, Builder, BuiltIn, Error, Expression, Interpolation, Result, SUBGROUP_SIZE, Slot, Unary, Value,
};

/// More than any device gives to one built-in.
const COMPONENTS: u32 = 32;

/// The IR's built-in that has the same meaning.
fn namesake(built_in: Spirv) -> Option<BuiltIn> {
    Some(match built_in {
        Spirv::Position => BuiltIn::Position,
        Spirv::PointSize => BuiltIn::PointSize,
        Spirv::ClipDistance => BuiltIn::ClipDistance,
        Spirv::CullDistance => BuiltIn::CullDistance,
        Spirv::VertexId | Spirv::VertexIndex => BuiltIn::VertexIndex,
        Spirv::InstanceIndex => BuiltIn::InstanceIndex,
        Spirv::BaseVertex => BuiltIn::BaseVertex,
        Spirv::BaseInstance => BuiltIn::BaseInstance,
        Spirv::DrawIndex => BuiltIn::DrawIndex,
        Spirv::ViewIndex => BuiltIn::ViewIndex,
        Spirv::PrimitiveId => BuiltIn::PrimitiveId,
        Spirv::InvocationId => BuiltIn::InvocationId,
        Spirv::Layer => BuiltIn::Layer,
        Spirv::ViewportIndex => BuiltIn::ViewportIndex,
        Spirv::TessLevelOuter => BuiltIn::OuterLevels,
        Spirv::TessLevelInner => BuiltIn::InnerLevels,
        Spirv::TessCoord => BuiltIn::TessCoordinate,
        Spirv::PatchVertices => BuiltIn::PatchVertices,
        Spirv::FragCoord => BuiltIn::FragmentCoordinate,
        Spirv::PointCoord => BuiltIn::PointCoordinate,
        Spirv::FrontFacing => BuiltIn::IsFrontFacing,
        Spirv::SampleId => BuiltIn::SampleId,
        Spirv::SamplePosition => BuiltIn::SamplePosition,
        Spirv::SampleMask => BuiltIn::SampleMask,
        Spirv::FragDepth => BuiltIn::Depth,
        Spirv::FragStencilRefEXT => BuiltIn::StencilReference,
        Spirv::BaryCoordKHR | Spirv::BaryCoordNoPerspKHR => BuiltIn::Barycentrics,
        Spirv::NumWorkgroups => BuiltIn::GroupCount,
        Spirv::WorkgroupId => BuiltIn::GroupId,
        Spirv::LocalInvocationId => BuiltIn::LocalId,
        Spirv::LocalInvocationIndex => BuiltIn::LocalIndex,
        Spirv::GlobalInvocationId => BuiltIn::GlobalId,
        Spirv::SubgroupLocalInvocationId => BuiltIn::SubgroupInvocation,
        _ => return None,
    })
}

/// Makes `slot` that of a built-in. Gives the port instead, if the built-in has no slot of its own.
pub fn qualify(number: u32, slot: &mut Slot, needs_slot: bool) -> Option<Port> {
    let built_in = Spirv::from_u32(number);
    slot.built_in = built_in.and_then(namesake);
    slot.is_patch |= matches!(slot.built_in, Some(BuiltIn::OuterLevels | BuiltIn::InnerLevels));
    if built_in == Some(Spirv::BaryCoordNoPerspKHR) {
        slot.interpolation = Interpolation::Linear;
    }
    let has_slot = slot.built_in.is_some_and(|it| needs_slot || slot.is_patch || it == BuiltIn::Barycentrics);
    (!has_slot).then_some(Port::Derived { built_in: number, component: slot.component })
}

pub fn unknown(number: u32) -> Error {
    match Spirv::from_u32(number) {
        Some(Spirv::PrimitiveShadingRateKHR) => unsupported("variable shading rates"),
        Some(Spirv::FullyCoveredEXT) => unsupported("conservative rasterisation"),
        _ => Error::Unsupported(format!("SPIR-V's built-in {number}")),
    }
}

impl Translator<'_> {
    pub fn derive(&mut self, number: u32, component: u32) -> Result<Value> {
        let built_in = Spirv::from_u32(number).ok_or_else(|| unknown(number))?;
        if component >= COMPONENTS {
            return Err(Error::TooLarge { what: "components in a built-in", limit: COMPONENTS as usize });
        }
        let builder = &mut self.builder;
        let group_size = builder.shader.modes.group_size;
        Ok(match built_in {
            Spirv::FragCoord if self.conventions.is_for_gl && component < 2 => self.window_coordinate(component),
            Spirv::InstanceId => {
                let index = builder.built_in(BuiltIn::InstanceIndex, 0);
                let base = builder.built_in(BuiltIn::BaseInstance, 0);
                builder.binary(Binary::Subtract, index, base)
            }
            Spirv::BaseVertex if self.conventions.is_for_gl => {
                let base = builder.built_in(BuiltIn::BaseVertex, 0);
                let is_indexed = builder.built_in(BuiltIn::IsIndexed, 0);
                builder.select(is_indexed, base, Builder::ZERO)
            }
            Spirv::HelperInvocation => builder.value(Expression::IsHelper),
            Spirv::DeviceIndex | Spirv::ShadingRateKHR => Builder::ZERO,
            Spirv::FragSizeEXT | Spirv::FragInvocationCountEXT => builder.constant(1),
            Spirv::WorkgroupSize => builder.constant(group_size[component as usize % 3]),
            Spirv::SubgroupSize => builder.constant(SUBGROUP_SIZE),
            Spirv::NumSubgroups => {
                builder.constant(group_size.into_iter().fold(1, u32::saturating_mul).div_ceil(SUBGROUP_SIZE))
            }
            Spirv::SubgroupId => {
                let index = builder.built_in(BuiltIn::LocalIndex, 0);
                builder.binary_with(Binary::UnsignedShiftRight, index, SUBGROUP_SIZE.ilog2())
            }
            Spirv::SubgroupEqMask
            | Spirv::SubgroupGeMask
            | Spirv::SubgroupGtMask
            | Spirv::SubgroupLeMask
            | Spirv::SubgroupLtMask => {
                if component == 0 {
                    self.subgroup_mask(built_in)
                } else {
                    Builder::ZERO
                }
            }
            _ => builder.built_in(namesake(built_in).ok_or_else(|| unknown(number))?, component),
        })
    }

    pub fn subgroup_mask(&mut self, mask: Spirv) -> Value {
        let builder = &mut self.builder;
        let invocation = builder.built_in(BuiltIn::SubgroupInvocation, 0);
        let bits = builder.constant(match mask {
            Spirv::SubgroupEqMask => 1,
            Spirv::SubgroupGeMask | Spirv::SubgroupLtMask => u32::MAX,
            _ => u32::MAX - 1,
        });
        let upwards = builder.binary(Binary::ShiftLeft, bits, invocation);
        let is_downwards = matches!(mask, Spirv::SubgroupLtMask | Spirv::SubgroupLeMask);
        if is_downwards { builder.unary(Unary::Not, upwards) } else { upwards }
    }

    /// GL's rows are stored from the bottom, and a shader can ask for another origin and other centres.
    fn window_coordinate(&mut self, axis: u32) -> Value {
        let builder = &mut self.builder;
        let mut coordinate = builder.built_in(BuiltIn::FragmentCoordinate, axis);
        if axis == 1 && self.conventions.has_upper_origin {
            let rows = builder.built_in(BuiltIn::TargetSize, 1);
            let height = builder.unary(Unary::UnsignedToFloat, rows);
            coordinate = builder.binary(Binary::FloatSubtract, height, coordinate);
        }
        if self.conventions.has_integer_centres {
            coordinate = builder.binary_with(Binary::FloatSubtract, coordinate, 0.5_f32.to_bits());
        }
        coordinate
    }
}
