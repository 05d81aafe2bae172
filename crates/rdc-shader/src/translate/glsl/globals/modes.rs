//! Statements that have only qualifiers, such as `layout(triangles) in;`.

use rdc_core::state::Topology;

use crate::{
    Stage,
    glsl::qualifiers::{Qualifiers, Storage},
    ir::{Domain, Result, Spacing},
    translate::glsl::{built_ins::MAX_PATCH_VERTICES, compiler::Compiler, unsupported},
};

/// The qualifiers that would change what a shader does, in ways that the IR cannot state.
const UNSUPPORTED: [&str; 2] = ["local_size_variable", "post_depth_coverage"];

impl Compiler<'_> {
    /// The length of the arrays that have an element for each input vertex.
    pub fn input_vertices(&self) -> u32 {
        self.globals.primitive_vertices.unwrap_or(MAX_PATCH_VERTICES)
    }

    pub(super) fn set_defaults(&mut self, qualifiers: &Qualifiers) -> Result<()> {
        if let Some(name) = UNSUPPORTED.into_iter().find(|&name| qualifiers.others.contains_key(name)) {
            return unsupported(format!("`layout({name})`"));
        }
        match qualifiers.storage {
            Storage::In if self.stage == Stage::Geometry => self.set_primitive(qualifiers),
            Storage::In => {
                self.set_input_modes(qualifiers);
                self.specialise_group_size(qualifiers)?;
            }
            Storage::Out => self.set_output_modes(qualifiers),
            storage => {
                let default = self.globals.default_layouts.entry(storage).or_default();
                *default = qualifiers.layout.or(*default);
            }
        }
        Ok(())
    }

    fn set_primitive(&mut self, qualifiers: &Qualifiers) {
        for (name, value) in &qualifiers.others {
            match name.as_str() {
                "points" => self.globals.primitive_vertices = Some(1),
                "lines" => self.globals.primitive_vertices = Some(2),
                "triangles" => self.globals.primitive_vertices = Some(3),
                "lines_adjacency" => self.globals.primitive_vertices = Some(4),
                "triangles_adjacency" => self.globals.primitive_vertices = Some(6),
                "invocations" => self.builder.shader.modes.invocations = value.unwrap_or(1),
                _ => {}
            }
        }
    }

    fn set_input_modes(&mut self, qualifiers: &Qualifiers) {
        let modes = &mut self.builder.shader.modes;
        if qualifiers.local_size.iter().any(Option::is_some) {
            for (length, stated) in modes.group_size.iter_mut().zip(qualifiers.local_size) {
                *length = stated.unwrap_or(*length).max(1);
            }
        }
        for name in qualifiers.others.keys() {
            match name.as_str() {
                "isolines" => modes.domain = Some(Domain::Isolines),
                "triangles" => modes.domain = Some(Domain::Triangles),
                "quads" => modes.domain = Some(Domain::Quads),
                "equal_spacing" => modes.spacing = Some(Spacing::Equal),
                "fractional_even_spacing" => modes.spacing = Some(Spacing::FractionalEven),
                "fractional_odd_spacing" => modes.spacing = Some(Spacing::FractionalOdd),
                "cw" => modes.is_clockwise = Some(true),
                "ccw" => modes.is_clockwise = Some(false),
                "point_mode" => modes.tessellates_to_points = true,
                "early_fragment_tests" => modes.has_early_tests = true,
                _ => {}
            }
        }
    }

    fn set_output_modes(&mut self, qualifiers: &Qualifiers) {
        self.globals.feedback.set_defaults(qualifiers);
        let modes = &mut self.builder.shader.modes;
        for (name, value) in &qualifiers.others {
            match name.as_str() {
                "points" => modes.output_topology = Some(Topology::Points),
                "line_strip" => modes.output_topology = Some(Topology::LineStrip),
                "triangle_strip" => modes.output_topology = Some(Topology::TriangleStrip),
                "vertices" | "max_vertices" => modes.output_vertices = value.unwrap_or(0),
                "stream" => self.globals.stream = value.unwrap_or(0),
                _ => {}
            }
        }
    }
}
