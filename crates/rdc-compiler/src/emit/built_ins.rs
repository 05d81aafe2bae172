//! The IR's built-in inputs and outputs, as SPIR-V's.

use rdc_shader::{
    Stage::{self, Compute, Fragment, Geometry, TessControl, TessEvaluation, Vertex},
    ir::{self, Result, Slot},
};
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, StorageClass};

use super::{
    Kind::{self, Bool, Float, Int, Uint},
    Writer,
    interface::Form::{self, Array, Vector},
    module::Id,
};
use crate::{invalid, unsupported};

const GRAPHICS: &[Stage] = &[Vertex, TessControl, TessEvaluation, Geometry, Fragment];
const BEFORE_FRAGMENTS: &[Stage] = &[Vertex, TessControl, TessEvaluation, Geometry];
const TESSELLATION: &[Stage] = &[TessControl, TessEvaluation];

pub struct Declared {
    built_in: BuiltIn,
    pub kind: Kind,
    pub form: Form,
    /// Each vertex of a patch or a primitive has its own.
    pub is_of_vertex: bool,
}

impl Writer<'_> {
    pub fn built_in(&self, class: StorageClass, slot: &Slot) -> Result<Declared> {
        use ir::BuiltIn as Ir;
        let (built_in, kind, form, stages): (_, _, _, &[_]) = match slot.built_in {
            Some(Ir::VertexIndex) => (BuiltIn::VertexIndex, Int, Vector(1), &[Vertex]),
            Some(Ir::InstanceIndex) => (BuiltIn::InstanceIndex, Int, Vector(1), &[Vertex]),
            Some(Ir::BaseVertex) => (BuiltIn::BaseVertex, Int, Vector(1), &[Vertex]),
            Some(Ir::BaseInstance) => (BuiltIn::BaseInstance, Int, Vector(1), &[Vertex]),
            Some(Ir::DrawIndex) => (BuiltIn::DrawIndex, Int, Vector(1), &[Vertex]),
            Some(Ir::ViewIndex) => (BuiltIn::ViewIndex, Int, Vector(1), GRAPHICS),
            Some(Ir::Position) => (BuiltIn::Position, Float, Vector(4), BEFORE_FRAGMENTS),
            Some(Ir::PointSize) => (BuiltIn::PointSize, Float, Vector(1), BEFORE_FRAGMENTS),
            Some(Ir::ClipDistance) => (BuiltIn::ClipDistance, Float, self.distances(class, slot), GRAPHICS),
            Some(Ir::CullDistance) => (BuiltIn::CullDistance, Float, self.distances(class, slot), GRAPHICS),
            Some(Ir::Layer) => (BuiltIn::Layer, Int, Vector(1), GRAPHICS),
            Some(Ir::ViewportIndex) => (BuiltIn::ViewportIndex, Int, Vector(1), GRAPHICS),
            Some(Ir::PrimitiveId) => (BuiltIn::PrimitiveId, Int, Vector(1), &GRAPHICS[1..]),
            Some(Ir::InvocationId) => (BuiltIn::InvocationId, Int, Vector(1), &[TessControl, Geometry]),
            Some(Ir::PatchVertices) => (BuiltIn::PatchVertices, Int, Vector(1), TESSELLATION),
            Some(Ir::OuterLevels) => (BuiltIn::TessLevelOuter, Float, Array(4), TESSELLATION),
            Some(Ir::InnerLevels) => (BuiltIn::TessLevelInner, Float, Array(2), TESSELLATION),
            Some(Ir::TessCoordinate) => (BuiltIn::TessCoord, Float, Vector(3), &[TessEvaluation]),
            Some(Ir::FragmentCoordinate) => (BuiltIn::FragCoord, Float, Vector(4), &[Fragment]),
            Some(Ir::IsFrontFacing) => (BuiltIn::FrontFacing, Bool, Vector(1), &[Fragment]),
            Some(Ir::PointCoordinate) => (BuiltIn::PointCoord, Float, Vector(2), &[Fragment]),
            Some(Ir::SampleId) => (BuiltIn::SampleId, Int, Vector(1), &[Fragment]),
            Some(Ir::SamplePosition) => (BuiltIn::SamplePosition, Float, Vector(2), &[Fragment]),
            Some(Ir::SampleMask) => (BuiltIn::SampleMask, Int, Array(1), &[Fragment]),
            Some(Ir::Barycentrics) => (BuiltIn::BaryCoordKHR, Float, Vector(3), &[Fragment]),
            Some(Ir::Depth) => (BuiltIn::FragDepth, Float, Vector(1), &[Fragment]),
            Some(Ir::StencilReference) => (BuiltIn::FragStencilRefEXT, Int, Vector(1), &[Fragment]),
            Some(Ir::GroupId) => (BuiltIn::WorkgroupId, Uint, Vector(3), &[Compute]),
            Some(Ir::GroupCount) => (BuiltIn::NumWorkgroups, Uint, Vector(3), &[Compute]),
            Some(Ir::LocalId) => (BuiltIn::LocalInvocationId, Uint, Vector(3), &[Compute]),
            Some(Ir::LocalIndex) => (BuiltIn::LocalInvocationIndex, Uint, Vector(1), &[Compute]),
            Some(Ir::GlobalId) => (BuiltIn::GlobalInvocationId, Uint, Vector(3), &[Compute]),
            _ => return unsupported(format!("the built-in `{}`", slot.name)),
        };
        if !stages.contains(&self.shader.stage) {
            return invalid(format!("this stage has no `gl_{built_in:?}`"));
        }
        let is_of_vertex =
            matches!(built_in, BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance);
        Ok(Declared { built_in, kind, form, is_of_vertex })
    }

    /// The array ends at the last distance that is used, as each one that is declared clips.
    fn distances(&self, class: StorageClass, slot: &Slot) -> Form {
        let used = if class == StorageClass::Input { &self.liveness.inputs } else { &self.liveness.outputs };
        let used = used.iter().map(|&index| &self.slots(class)[index as usize]);
        Array(used.filter(|it| it.built_in == slot.built_in).map(|it| it.component + 1).max().unwrap_or(1))
    }

    pub fn decorate_built_in(&mut self, variable: Id, class: StorageClass, declared: &Declared) {
        let built_in = declared.built_in;
        self.module.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
        for &capability in capabilities(built_in, self.shader.stage) {
            self.module.require(capability);
        }
        match built_in {
            BuiltIn::FragDepth => self.module.mode(ExecutionMode::DepthReplacing, &[]),
            BuiltIn::FragStencilRefEXT => self.module.mode(ExecutionMode::StencilRefReplacingEXT, &[]),
            BuiltIn::Position if class == StorageClass::Output && self.declarations.has_invariant => {
                self.module.decorate(variable, Decoration::Invariant, &[]);
            }
            _ => {}
        }
    }
}

fn capabilities(built_in: BuiltIn, stage: Stage) -> &'static [Capability] {
    match (built_in, stage) {
        (BuiltIn::BaseVertex | BuiltIn::BaseInstance | BuiltIn::DrawIndex, _) => &[Capability::DrawParameters],
        (BuiltIn::ViewIndex, _) => &[Capability::MultiView],
        (BuiltIn::PointSize, Geometry) => &[Capability::GeometryPointSize],
        (BuiltIn::PointSize, TessControl | TessEvaluation) => &[Capability::TessellationPointSize],
        (BuiltIn::ClipDistance, _) => &[Capability::ClipDistance],
        (BuiltIn::CullDistance, _) => &[Capability::CullDistance],
        (BuiltIn::Layer | BuiltIn::PrimitiveId, Fragment | Geometry) => &[Capability::Geometry],
        (BuiltIn::ViewportIndex, Fragment | Geometry) => &[Capability::MultiViewport],
        (BuiltIn::Layer | BuiltIn::ViewportIndex, _) => &[Capability::ShaderViewportIndexLayerEXT],
        (BuiltIn::SampleId | BuiltIn::SamplePosition, _) => &[Capability::SampleRateShading],
        (BuiltIn::BaryCoordKHR, _) => &[Capability::FragmentBarycentricKHR],
        (BuiltIn::FragStencilRefEXT, _) => &[Capability::StencilExportEXT],
        _ => &[],
    }
}
