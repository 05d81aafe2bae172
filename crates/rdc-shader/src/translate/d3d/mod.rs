//! What DXBC and DXIL share: the slots of a signature's elements, system values as built-ins, and work on [`bits`].

pub mod bits;

use crate::{
    Scalar, Stage,
    ir::{
        Binary, Builder, BuiltIn, Domain, Error, Expression, Interpolation, Modes, Result, SampledAt, Slot, Spacing,
        Unary, Value,
    },
    locations::Direction,
};

/// One register's worth of an element of a signature.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub semantic: &'a str,
    /// The semantic's index.
    pub index: u32,
    pub register: u32,
    pub scalar: Scalar,
    /// A `D3D_INTERPOLATION_MODE`.
    pub interpolation_mode: u32,
    pub stream: u32,
    pub is_patch: bool,
}

impl Element<'_> {
    /// Declares the word at `component` of the register, and gives its slot.
    ///
    /// Clip and cull distances are numbered as they come, so declare all of them, in the order of their indices.
    pub fn declare(self, builder: &mut Builder, direction: Direction, component: u32) -> Result<u32> {
        let shader = &mut builder.shader;
        let semantic = self.semantic.to_ascii_lowercase();
        let built_in = built_in(&semantic, shader.stage, direction)?;
        let slots = if direction == Direction::In { &mut shader.inputs } else { &mut shader.outputs };

        let component = match built_in {
            None | Some(BuiltIn::Position | BuiltIn::FragmentCoordinate | BuiltIn::Barycentrics) => component,
            Some(BuiltIn::OuterLevels | BuiltIn::InnerLevels) => self.index,
            Some(BuiltIn::ClipDistance | BuiltIn::CullDistance) => {
                slots.iter().filter(|slot| slot.built_in == built_in && slot.stream == self.stream).count() as u32
            }
            Some(_) => 0,
        };
        let location = if semantic == "sv_target" { self.index } else { self.register };
        slots.push(Slot {
            built_in,
            location: built_in.is_none().then_some(location),
            interpolation: self.interpolation(),
            sampled_at: self.sampled_at(),
            is_patch: self.is_patch,
            stream: self.stream,
            ..Slot::new(format!("{}{}", self.semantic, self.index), self.scalar, component)
        });
        Ok(slots.len() as u32 - 1)
    }

    fn interpolation(self) -> Interpolation {
        match (self.interpolation_mode, self.scalar) {
            (4 | 5 | 7, Scalar::Float(_)) => Interpolation::Linear,
            (0 | 2 | 3 | 6, Scalar::Float(_)) => Interpolation::Perspective,
            _ => Interpolation::Flat,
        }
    }

    fn sampled_at(self) -> SampledAt {
        match self.interpolation_mode {
            3 | 5 => SampledAt::Centroid,
            6 | 7 => SampledAt::Sample,
            _ => SampledAt::Centre,
        }
    }
}

/// `semantic` is in lower case. Many are system values at some stages only, and ordinary data at the others.
fn built_in(semantic: &str, stage: Stage, direction: Direction) -> Result<Option<BuiltIn>> {
    let is_attribute = stage == Stage::Vertex && direction == Direction::In;
    let is_fragment_input = stage == Stage::Fragment && direction == Direction::In;
    Ok(Some(match semantic {
        "sv_vertexid" if is_attribute => BuiltIn::VertexIndex,
        "sv_instanceid" if is_attribute => BuiltIn::InstanceIndex,
        _ if is_attribute => return Ok(None),
        "sv_position" if is_fragment_input => BuiltIn::FragmentCoordinate,
        "sv_position" => BuiltIn::Position,
        "sv_clipdistance" => BuiltIn::ClipDistance,
        "sv_culldistance" => BuiltIn::CullDistance,
        "sv_rendertargetarrayindex" => BuiltIn::Layer,
        "sv_viewportarrayindex" => BuiltIn::ViewportIndex,
        "sv_primitiveid" => BuiltIn::PrimitiveId,
        "sv_tessfactor" => BuiltIn::OuterLevels,
        "sv_insidetessfactor" => BuiltIn::InnerLevels,
        "sv_isfrontface" if is_fragment_input => BuiltIn::IsFrontFacing,
        "sv_sampleindex" => BuiltIn::SampleId,
        "sv_barycentrics" => BuiltIn::Barycentrics,
        "sv_coverage" => BuiltIn::SampleMask,
        "sv_depth" | "sv_depthgreaterequal" | "sv_depthlessequal" => BuiltIn::Depth,
        "sv_stencilref" => BuiltIn::StencilReference,
        "sv_innercoverage" => return Err(Error::Unsupported("inner coverage".into())),
        "sv_shadingrate" => return Err(Error::Unsupported("variable-rate shading".into())),
        _ => return Ok(None),
    }))
}

/// An input's word as D3D means it: IDs leave out the draw's bases, and a fragment's position has w itself.
pub fn read_input(builder: &mut Builder, slot: u32, vertex: Option<Value>) -> Value {
    let value = builder.value(Expression::Input { slot, vertex });
    let Some(declared) = builder.shader.inputs.get(slot as usize) else { return value };
    let base = match (declared.built_in, declared.component) {
        (Some(BuiltIn::VertexIndex), _) => BuiltIn::BaseVertex,
        (Some(BuiltIn::InstanceIndex), _) => BuiltIn::BaseInstance,
        (Some(BuiltIn::FragmentCoordinate), 3) => {
            let one = builder.float(1.0);
            return builder.binary(Binary::FloatDivide, one, value);
        }
        _ => return value,
    };
    let base = builder.built_in(base, 0);
    builder.binary(Binary::Subtract, value, base)
}

/// An offset from a pixel's centre. The low four bits count sixteenths of a pixel, with a sign.
pub fn snapped_offset(builder: &mut Builder, word: Value) -> Value {
    let width = builder.constant(4);
    let sixteenths = bits::extract_signed(builder, width, Builder::ZERO, word);
    let sixteenths = builder.unary(Unary::SignedToFloat, sixteenths);
    builder.binary_with(Binary::FloatMultiply, sixteenths, (1.0_f32 / 16.0).to_bits())
}

/// Where an element starts. One that is far out of range stays so, and does not wrap round.
pub fn element_offset(builder: &mut Builder, index: Value, stride: u32) -> Value {
    let index = builder.binary_with(Binary::UnsignedMin, index, (u32::MAX / stride.max(1)).saturating_sub(1));
    builder.binary_with(Binary::Multiply, index, stride)
}

/// Takes a `D3D_TESSELLATOR_DOMAIN`.
pub fn domain(number: u32) -> Option<Domain> {
    match number {
        1 => Some(Domain::Isolines),
        2 => Some(Domain::Triangles),
        3 => Some(Domain::Quads),
        _ => None,
    }
}

/// Takes a `D3D_TESSELLATOR_PARTITIONING`.
pub fn spacing(number: u32) -> Option<Spacing> {
    match number {
        1 => Some(Spacing::Equal),
        2 => Some(Spacing::PowerOfTwo),
        3 => Some(Spacing::FractionalOdd),
        4 => Some(Spacing::FractionalEven),
        _ => None,
    }
}

/// Takes a `D3D_TESSELLATOR_OUTPUT_PRIMITIVE`.
pub fn set_tessellator_output(modes: &mut Modes, number: u32) {
    modes.tessellates_to_points = number == 1;
    modes.is_clockwise = matches!(number, 3 | 4).then_some(number == 3);
}
