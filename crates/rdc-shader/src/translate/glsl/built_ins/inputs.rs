//! The built-in variables that are only read. Each is worked out, from the IR's own, where it is used.

use super::{constants::MAX_DRAW_BUFFERS, without_vendor};
use crate::{
    Scalar,
    glsl::qualifiers::Qualifiers,
    ir::{Binary, Builder, BuiltIn, Expression, Result, Slot, Unary, Value, library::Number},
    limits,
    translate::glsl::{
        compiler::Compiler,
        invalid,
        types::{Datum, FLOAT, INT, Member, Type, UINT},
        within,
    },
};

impl Compiler<'_> {
    pub(super) fn built_in_input(&mut self, name: &str) -> Result<Option<Datum>> {
        let name = without_vendor(name.trim_start_matches("gl_"));
        Ok(Some(match name {
            "VertexID" => self.input(BuiltIn::VertexIndex, INT, 1),
            "InstanceID" => {
                let index = self.input(BuiltIn::InstanceIndex, INT, 1);
                let first = self.input(BuiltIn::BaseInstance, INT, 1);
                self.binary("-", index, first)?
            }
            "BaseVertex" => {
                let [is_indexed, base] =
                    [BuiltIn::IsIndexed, BuiltIn::BaseVertex].map(|it| self.builder.built_in(it, 0));
                Datum::of_words(INT, &[self.builder.select(is_indexed, base, Builder::ZERO)])
            }
            "BaseInstance" => self.input(BuiltIn::BaseInstance, INT, 1),
            "DrawID" => self.input(BuiltIn::DrawIndex, INT, 1),
            "ViewID_" => self.input(BuiltIn::ViewIndex, UINT, 1),
            "PrimitiveIDIn" => self.input(BuiltIn::PrimitiveId, INT, 1),
            "InvocationID" => self.input(BuiltIn::InvocationId, INT, 1),
            "PatchVerticesIn" => self.input(BuiltIn::PatchVertices, INT, 1),
            "TessCoord" => self.input(BuiltIn::TessCoordinate, FLOAT, 3),
            "FragCoord" => self.fragment_coordinate(),
            "FrontFacing" => self.input(BuiltIn::IsFrontFacing, Scalar::Bool, 1),
            "PointCoord" => self.input(BuiltIn::PointCoordinate, FLOAT, 2),
            "SampleID" => self.input(BuiltIn::SampleId, INT, 1),
            "SamplePosition" => self.input(BuiltIn::SamplePosition, FLOAT, 2),
            "NumSamples" => self.input(BuiltIn::SampleCount, INT, 1),
            "SampleMaskIn" => {
                Datum { of: Type::vector(INT, 1).array(Some(1))?, ..self.input(BuiltIn::SampleMask, INT, 1) }
            }
            "HelperInvocation" => Datum::of_words(Scalar::Bool, &[self.builder.value(Expression::IsHelper)]),
            "BaryCoord" => self.input(BuiltIn::Barycentrics, FLOAT, 3),
            "LastFragColor" | "LastFragColorARM" => self.last_colours(&Type::vector(FLOAT, 4), 0)?,
            "LastFragData" => self.last_colours(&Type::vector(FLOAT, 4).array(Some(MAX_DRAW_BUFFERS))?, 0)?,
            "DepthRange" => self.depth_range()?,
            "NumWorkGroups" => self.input(BuiltIn::GroupCount, UINT, 3),
            "WorkGroupID" => self.input(BuiltIn::GroupId, UINT, 3),
            "WorkGroupSize" => {
                let size = self.builder.shader.modes.group_size;
                Datum::of_words(UINT, &size.map(|length| self.builder.constant(length)))
            }
            "LocalInvocationID" => self.input(BuiltIn::LocalId, UINT, 3),
            "LocalInvocationIndex" => self.input(BuiltIn::LocalIndex, UINT, 1),
            "GlobalInvocationID" => self.input(BuiltIn::GlobalId, UINT, 3),
            _ => return Ok(self.subgroup_variable(name)),
        }))
    }

    /// What the targets from `first_location` on hold, as a vector or an array of vectors.
    pub fn last_colours(&mut self, of: &Type, first_location: u32) -> Result<Datum> {
        let mut numbers = Vec::new();
        for (leaf, target) in self.leaves("", of)?.into_iter().zip(0..) {
            let Some(vector) = leaf.of.numeric().filter(|it| it.matrix.is_none() && it.scalar.size() <= 4) else {
                return invalid(format!("a target cannot hold a `{}`", leaf.of));
            };
            for component in 0..vector.columns {
                let slot = Slot {
                    built_in: Some(BuiltIn::LastColour),
                    location: Some(first_location.saturating_add(target)),
                    ..Slot::new("gl_LastFragData", vector.scalar, component.into())
                };
                numbers.push(Number::new(vector.scalar, self.read_slot(slot)?));
            }
        }
        Ok(Datum { of: of.clone(), numbers })
    }

    /// Reads an input, which is declared at its first use.
    fn read_slot(&mut self, wanted: Slot) -> Result<Value> {
        self.spend(self.builder.shader.inputs.len())?;
        let inputs = &mut self.builder.shader.inputs;
        let slot = inputs.iter().position(|slot| *slot == wanted).unwrap_or(inputs.len());
        if slot == inputs.len() {
            inputs.push(wanted);
            within(inputs.len(), limits::GLSL_SLOTS, "words of inputs or outputs")?;
        }
        Ok(self.builder.value(Expression::Input { slot: slot as u32, vertex: None }))
    }

    fn input(&mut self, built_in: BuiltIn, scalar: Scalar, components: u32) -> Datum {
        Datum::vector((0..components).map(|it| Number::new(scalar, self.builder.built_in(built_in, it))).collect())
    }

    fn fragment_coordinate(&mut self) -> Datum {
        let mut words = [0, 1, 2, 3].map(|component| self.builder.built_in(BuiltIn::FragmentCoordinate, component));
        if self.globals.has_upper_origin {
            let height = self.builder.built_in(BuiltIn::TargetSize, 1);
            let height = self.builder.unary(Unary::UnsignedToFloat, height);
            words[1] = self.builder.binary(Binary::FloatSubtract, height, words[1]);
        }
        if self.globals.has_integer_centres {
            for word in &mut words[..2] {
                *word = self.builder.binary_with(Binary::FloatSubtract, *word, 0.5_f32.to_bits());
            }
        }
        Datum::of_words(FLOAT, &words)
    }

    fn depth_range(&mut self) -> Result<Datum> {
        let [near, far] = [0, 1].map(|component| self.builder.built_in(BuiltIn::DepthRange, component));
        let difference = self.builder.binary(Binary::FloatSubtract, far, near);
        let member =
            |name: &str| Member { name: name.into(), of: Type::vector(FLOAT, 1), qualifiers: Qualifiers::default() };
        let of = Type::structure("gl_DepthRangeParameters", ["near", "far", "diff"].map(member).into())?;
        Ok(Datum { of, ..Datum::of_words(FLOAT, &[near, far, difference]) })
    }
}
