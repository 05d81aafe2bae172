//! How each stage asks to be run.

use rdc_core::state::Topology;
use rdc_shader::{
    Stage,
    ir::{Domain, Result, Spacing},
};
use rspirv::spirv::{Capability, ExecutionMode as Mode, ExecutionModel};

use super::Writer;
use crate::{invalid, unsupported};

impl Writer<'_> {
    pub fn declare_modes(&mut self) -> Result<ExecutionModel> {
        let modes = &self.shader.modes;
        Ok(match self.shader.stage {
            Stage::Vertex => ExecutionModel::Vertex,
            Stage::TessControl => {
                if modes.output_vertices == 0 {
                    return invalid("it needs a `layout(vertices = …) out`");
                }
                self.module.mode(Mode::OutputVertices, &[modes.output_vertices]);
                self.declare_tessellation();
                ExecutionModel::TessellationControl
            }
            Stage::TessEvaluation => {
                self.declare_tessellation();
                ExecutionModel::TessellationEvaluation
            }
            Stage::Geometry => {
                self.declare_geometry()?;
                ExecutionModel::Geometry
            }
            Stage::Fragment => {
                self.module.mode(Mode::OriginUpperLeft, &[]);
                if modes.has_early_tests {
                    self.module.mode(Mode::EarlyFragmentTests, &[]);
                }
                ExecutionModel::Fragment
            }
            Stage::Compute => {
                self.module.mode(Mode::LocalSize, &modes.group_size.map(|length| length.max(1)));
                ExecutionModel::GLCompute
            }
            _ => return unsupported("mesh shading"),
        })
    }

    fn declare_tessellation(&mut self) {
        self.module.require(Capability::Tessellation);
        let modes = &self.shader.modes;
        let Some(domain) = modes.domain else { return };
        let domain = match domain {
            Domain::Isolines => Mode::Isolines,
            Domain::Triangles => Mode::Triangles,
            Domain::Quads => Mode::Quads,
        };
        let spacing = match modes.spacing {
            Some(Spacing::FractionalEven) => Mode::SpacingFractionalEven,
            Some(Spacing::FractionalOdd) => Mode::SpacingFractionalOdd,
            _ => Mode::SpacingEqual,
        };
        let order = if modes.is_clockwise == Some(true) { Mode::VertexOrderCw } else { Mode::VertexOrderCcw };
        for mode in [domain, spacing, order].into_iter().chain(modes.tessellates_to_points.then_some(Mode::PointMode)) {
            self.module.mode(mode, &[]);
        }
    }

    fn declare_geometry(&mut self) -> Result<()> {
        self.module.require(Capability::Geometry);
        let modes = &self.shader.modes;
        let input = match self.declarations.input_vertices {
            1 => Mode::InputPoints,
            2 => Mode::InputLines,
            3 => Mode::Triangles,
            4 => Mode::InputLinesAdjacency,
            6 => Mode::InputTrianglesAdjacency,
            _ => return invalid("it needs the kind of its input, as in `layout(triangles) in`"),
        };
        let output = match modes.output_topology {
            Some(Topology::Points) => Mode::OutputPoints,
            Some(Topology::LineStrip) => Mode::OutputLineStrip,
            Some(_) => Mode::OutputTriangleStrip,
            None => return invalid("it needs the kind of its output, as in `layout(triangle_strip) out`"),
        };
        self.module.mode(input, &[]);
        self.module.mode(output, &[]);
        self.module.mode(Mode::Invocations, &[modes.invocations.max(1)]);
        self.module.mode(Mode::OutputVertices, &[modes.output_vertices.max(1)]);
        Ok(())
    }
}
