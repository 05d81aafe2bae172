//! The built-in variables that have slots as a shader's own do. Each is declared at its first use, unless the shader
//! has redeclared it.

use super::{
    constants::{MAX_DISTANCES, MAX_DRAW_BUFFERS, MAX_TEXTURE_COORDINATES},
    without_vendor,
};
use crate::{
    Scalar, Stage,
    glsl::qualifiers::Qualifiers,
    ir::{BuiltIn, Result, Slot},
    locations::Direction,
    translate::glsl::{
        compiler::Compiler,
        places::Place,
        scopes::Symbol,
        types::{FLOAT, INT, Member, Type},
    },
};

const PER_VERTEX: [&str; 4] = ["gl_Position", "gl_PointSize", "gl_ClipDistance", "gl_CullDistance"];

#[derive(Clone, Copy)]
pub struct Varying {
    scalar: Scalar,
    components: usize,
    /// `None` unless it is an array.
    length: Option<u32>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    BuiltIn(BuiltIn),
    /// A colour for each target.
    Colours,
    /// It passes to the next stage by its name, as in the compatibility profile.
    Named,
}

pub fn varying(name: &str) -> Option<Varying> {
    let one =
        |scalar, components, built_in| Varying { scalar, components, length: None, role: Role::BuiltIn(built_in) };
    let array = |scalar, length, built_in| Varying { length: Some(length), ..one(scalar, 1, built_in) };
    let vec4s = |length, role| Varying { scalar: FLOAT, components: 4, length: Some(length), role };
    Some(match without_vendor(name.strip_prefix("gl_")?) {
        "Position" => one(FLOAT, 4, BuiltIn::Position),
        "PointSize" => one(FLOAT, 1, BuiltIn::PointSize),
        "ClipDistance" => array(FLOAT, MAX_DISTANCES, BuiltIn::ClipDistance),
        "CullDistance" => array(FLOAT, MAX_DISTANCES, BuiltIn::CullDistance),
        "Layer" => one(INT, 1, BuiltIn::Layer),
        "ViewportIndex" => one(INT, 1, BuiltIn::ViewportIndex),
        "PrimitiveID" => one(INT, 1, BuiltIn::PrimitiveId),
        "TessLevelOuter" => array(FLOAT, 4, BuiltIn::OuterLevels),
        "TessLevelInner" => array(FLOAT, 2, BuiltIn::InnerLevels),
        "FragColor" => one(FLOAT, 4, BuiltIn::EveryColour),
        "FragData" => vec4s(MAX_DRAW_BUFFERS, Role::Colours),
        "SecondaryFragColor" => one(FLOAT, 4, BuiltIn::SecondColour),
        "SecondaryFragData" => vec4s(1, Role::BuiltIn(BuiltIn::SecondColour)),
        "FragDepth" => one(FLOAT, 1, BuiltIn::Depth),
        "FragStencilRef" => one(INT, 1, BuiltIn::StencilReference),
        "SampleMask" => array(INT, 1, BuiltIn::SampleMask),
        "TexCoord" => vec4s(MAX_TEXTURE_COORDINATES, Role::Named),
        "BoundingBox" => vec4s(2, Role::Named),
        "FogFragCoord" => Varying { scalar: FLOAT, components: 1, length: None, role: Role::Named },
        _ => return None,
    })
}

impl Varying {
    pub fn of(self) -> Result<Type> {
        let element = Type::vector(self.scalar, self.components);
        if self.length.is_some() { element.array(self.length) } else { Ok(element) }
    }

    /// Says what the variable's slot for a word is.
    pub fn mark(self, slot: &mut Slot, word: u32) {
        match self.role {
            Role::BuiltIn(built_in) => {
                slot.built_in = Some(built_in);
                slot.location = None;
                slot.component = word;
                slot.is_patch = matches!(built_in, BuiltIn::OuterLevels | BuiltIn::InnerLevels);
            }
            Role::Colours => slot.location = Some(word / 4),
            Role::Named => {}
        }
    }

    fn direction(self, stage: Stage) -> Direction {
        let is_input = match self.role {
            Role::BuiltIn(BuiltIn::PrimitiveId) => stage != Stage::Geometry,
            Role::BuiltIn(BuiltIn::OuterLevels | BuiltIn::InnerLevels) => stage != Stage::TessControl,
            Role::BuiltIn(BuiltIn::ClipDistance | BuiltIn::CullDistance | BuiltIn::Layer | BuiltIn::ViewportIndex)
            | Role::Named => stage == Stage::Fragment,
            _ => false,
        };
        if is_input { Direction::In } else { Direction::Out }
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn built_in_varying(&mut self, name: &'a str) -> Result<Option<Place>> {
        let place = match (name, varying(name)) {
            ("gl_in", _) => self.per_vertex_block(Direction::In)?,
            ("gl_out", _) => self.per_vertex_block(Direction::Out)?,
            (_, Some(found)) => self.varying(found.direction(self.stage), name, found.of()?, &Qualifiers::default())?,
            (_, None) => return Ok(None),
        };
        self.scopes.declare_global(name, Symbol::Variable(place.clone()));
        Ok(Some(place))
    }

    fn per_vertex_block(&mut self, direction: Direction) -> Result<Place> {
        let mut members = Vec::new();
        for (name, found) in PER_VERTEX.into_iter().filter_map(|name| Some((name, varying(name)?))) {
            members.push(Member { name: name.into(), of: found.of()?, qualifiers: Qualifiers::default() });
        }
        let of = Type::structure("gl_PerVertex", members)?.array(None)?;
        self.varying_block(direction, "gl_PerVertex", of, &Qualifiers::default())
    }
}
