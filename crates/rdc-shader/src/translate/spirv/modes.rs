//! The execution modes of an entry point.

use ::spirv::ExecutionMode;
use rdc_core::state::Topology;

use super::{Translator, invalid, unsupported};
use crate::{
    Stage,
    ir::{Domain, Result, Spacing},
    spirv::EntryPoint,
};

/// The modes that change how instructions are translated.
#[derive(Default)]
pub struct Conventions {
    pub is_for_gl: bool,
    pub has_upper_origin: bool,
    pub has_integer_centres: bool,
    pub has_feedback: bool,
    pub has_derivatives: bool,
}

impl Translator<'_> {
    pub fn read_modes(&mut self, entry_point: EntryPoint) -> Result<()> {
        let stage = self.builder.shader.stage;
        let modes = &mut self.builder.shader.modes;
        let conventions = &mut self.conventions;
        conventions.has_derivatives = stage == Stage::Fragment;
        if stage == Stage::Compute {
            let size = self.declarations.group_size(entry_point.function());
            modes.group_size = size.ok_or_else(|| invalid("it does not state the size of a workgroup"))?;
        }
        for instruction in &self.declarations.execution_modes {
            let [function, mode, operand] = instruction.operands();
            let Some(mode) = ExecutionMode::from_u32(mode).filter(|_| function == entry_point.function()) else {
                continue;
            };
            match mode {
                ExecutionMode::Invocations => modes.invocations = operand,
                ExecutionMode::OutputVertices => modes.output_vertices = operand,
                ExecutionMode::OutputPoints => modes.output_topology = Some(Topology::Points),
                ExecutionMode::OutputLineStrip => modes.output_topology = Some(Topology::LineStrip),
                ExecutionMode::OutputTriangleStrip => modes.output_topology = Some(Topology::TriangleStrip),
                ExecutionMode::Triangles if stage != Stage::Geometry => modes.domain = Some(Domain::Triangles),
                ExecutionMode::Quads => modes.domain = Some(Domain::Quads),
                ExecutionMode::Isolines => modes.domain = Some(Domain::Isolines),
                ExecutionMode::SpacingEqual => modes.spacing = Some(Spacing::Equal),
                ExecutionMode::SpacingFractionalEven => modes.spacing = Some(Spacing::FractionalEven),
                ExecutionMode::SpacingFractionalOdd => modes.spacing = Some(Spacing::FractionalOdd),
                ExecutionMode::VertexOrderCw => modes.is_clockwise = Some(true),
                ExecutionMode::VertexOrderCcw => modes.is_clockwise = Some(false),
                ExecutionMode::PointMode => modes.tessellates_to_points = true,
                ExecutionMode::EarlyFragmentTests => modes.has_early_tests = true,
                ExecutionMode::OriginUpperLeft => conventions.has_upper_origin = true,
                ExecutionMode::PixelCenterInteger => conventions.has_integer_centres = true,
                ExecutionMode::Xfb => conventions.has_feedback = true,
                ExecutionMode::DerivativeGroupLinearKHR => conventions.has_derivatives = true,
                ExecutionMode::DerivativeGroupQuadsKHR => {
                    return Err(unsupported("derivatives over a workgroup's quads"));
                }
                _ => {}
            }
        }
        Ok(())
    }
}
