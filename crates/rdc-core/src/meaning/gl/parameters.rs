//! The parameters of textures and samplers: their values, their defaults, and the calls that set them.

use alloc::{collections::BTreeMap, vec::Vec};

use super::first_four;
use crate::{
    ResourceId,
    api::gl::{Call, GLenum},
};

/// The parameters that choose the source of red, green, blue and alpha.
pub const SWIZZLES: [GLenum; 4] = [
    GLenum::GL_TEXTURE_SWIZZLE_R,
    GLenum::GL_TEXTURE_SWIZZLE_G,
    GLenum::GL_TEXTURE_SWIZZLE_B,
    GLenum::GL_TEXTURE_SWIZZLE_A,
];
/// The parameters that choose the wrap mode of U, V and W.
pub const WRAPS: [GLenum; 3] = [GLenum::GL_TEXTURE_WRAP_S, GLenum::GL_TEXTURE_WRAP_T, GLenum::GL_TEXTURE_WRAP_R];

/// What a parameter is set to, in the type that its call gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// A number or an enum.
    Integer(i32),
    /// A single number is the first.
    Floats([f32; 4]),
    /// The border of a signed integer texture, or a whole swizzle.
    Integers([i32; 4]),
    /// The border of an unsigned one, or a whole swizzle.
    Unsigned([u32; 4]),
}

impl Value {
    /// A single number.
    pub fn float(value: f32) -> Self {
        Self::Floats([value, 0.0, 0.0, 0.0])
    }

    /// An enum.
    pub fn symbol(value: GLenum) -> Self {
        Self::Integer(value.0.cast_signed())
    }

    /// All four. Unsigned values keep their bits.
    pub fn as_integers(self) -> [i32; 4] {
        match self {
            Self::Integer(value) => [value, 0, 0, 0],
            Self::Floats(values) => values.map(|value| value as i32),
            Self::Integers(values) => values,
            Self::Unsigned(values) => values.map(u32::cast_signed),
        }
    }

    /// The first.
    pub fn as_integer(self) -> i32 {
        self.as_integers()[0]
    }

    /// The first.
    pub fn as_symbol(self) -> GLenum {
        GLenum(self.as_integer().cast_unsigned())
    }

    /// The first.
    pub fn as_float(self) -> f32 {
        if let Self::Floats([value, ..]) = self { value } else { self.as_integer() as f32 }
    }
}

/// A parameter, and what it is set to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    /// Such as `GL_TEXTURE_MIN_FILTER`.
    pub name: GLenum,
    /// What it is set to.
    pub value: Value,
}

impl Parameter {
    /// One that is a whole number.
    pub fn integer(name: GLenum, value: i32) -> Self {
        Self { name, value: Value::Integer(value) }
    }

    /// One that is an enum.
    pub fn symbol(name: GLenum, value: GLenum) -> Self {
        Self { name, value: Value::symbol(value) }
    }

    /// One that is a single float.
    pub fn float(name: GLenum, value: f32) -> Self {
        Self { name, value: Value::float(value) }
    }

    fn floats(name: GLenum, values: &[f32]) -> Self {
        Self { name, value: Value::Floats(first_four(values)) }
    }

    /// As the `Iiv` and `Iuiv` calls set it. Only a border and a whole swizzle have four values.
    fn integers(name: GLenum, value: Value) -> Self {
        match name {
            GLenum::GL_TEXTURE_BORDER_COLOR | GLenum::GL_TEXTURE_SWIZZLE_RGBA => Self { name, value },
            _ => Self::integer(name, value.as_integer()),
        }
    }

    /// As the `iv` calls set it, which take a border as normalised.
    fn normalised_integers(name: GLenum, values: &[i32]) -> Self {
        let values = first_four(values);
        match name {
            GLenum::GL_TEXTURE_BORDER_COLOR => Self::floats(name, &values.map(|value| value as f32 / i32::MAX as f32)),
            _ => Self::integers(name, Value::Integers(values)),
        }
    }

    /// The parameters that it sets: four for a whole swizzle, and otherwise itself.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let is_whole_swizzle = self.name == GLenum::GL_TEXTURE_SWIZZLE_RGBA && !matches!(self.value, Value::Integer(_));
        let sources = SWIZZLES.into_iter().zip(self.value.as_integers()).filter(move |_| is_whole_swizzle);
        sources.map(|(name, source)| Self::integer(name, source)).chain((!is_whole_swizzle).then_some(self))
    }

    /// Whether every driver refuses it for a texture of `target`. RenderDoc records such a call like any other.
    pub fn is_refused(self, target: GLenum) -> bool {
        let is_rectangle = target == GLenum::GL_TEXTURE_RECTANGLE;
        let symbol = self.value.as_symbol();
        let uses_mips = (GLenum::GL_NEAREST_MIPMAP_NEAREST..=GLenum::GL_LINEAR_MIPMAP_LINEAR).contains(&symbol);
        match self.name {
            GLenum::GL_TEXTURE_MAG_FILTER => uses_mips,
            GLenum::GL_TEXTURE_MIN_FILTER => uses_mips && is_rectangle,
            GLenum::GL_TEXTURE_WRAP_S | GLenum::GL_TEXTURE_WRAP_T => {
                is_rectangle && matches!(symbol, GLenum::GL_REPEAT | GLenum::GL_MIRRORED_REPEAT)
            }
            GLenum::GL_TEXTURE_BASE_LEVEL if is_rectangle => self.value.as_integer() != 0,
            GLenum::GL_TEXTURE_BASE_LEVEL | GLenum::GL_TEXTURE_MAX_LEVEL => self.value.as_integer() < 0,
            GLenum::GL_TEXTURE_MAX_ANISOTROPY => self.value.as_float() < 1.0,
            GLenum::GL_TEXTURE_SWIZZLE_RGBA => matches!(self.value, Value::Integer(_)),
            _ => false,
        }
    }
}

/// What a parameter call edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// A texture.
    Texture {
        /// Null for the default texture, which is not captured.
        id: ResourceId,
        /// `GL_NONE` if the call has none.
        target: GLenum,
    },
    /// A sampler object.
    Sampler(ResourceId),
}

/// What a `glTexParameter` or `glSamplerParameter` call of any form sets. `None` for any other call.
pub fn parameter_set_by(call: &Call) -> Option<(Owner, Parameter)> {
    let texture = |id, target| Owner::Texture { id, target };
    let signed = |name, values: &[i32]| Parameter::integers(name, Value::Integers(first_four(values)));
    let unsigned = |name, values: &[u32]| Parameter::integers(name, Value::Unsigned(first_four(values)));
    Some(match call {
        Call::GlTextureParameteriEXT(c) => (texture(c.texture, c.target), Parameter::integer(c.pname, c.value)),
        Call::GlTextureParameterfEXT(c) => (texture(c.texture, c.target), Parameter::float(c.pname, c.param)),
        Call::GlTextureParameterfvEXT(c) => (texture(c.texture, c.target), Parameter::floats(c.pname, &c.params)),
        Call::GlTextureParameterivEXT(c) => {
            (texture(c.texture, c.target), Parameter::normalised_integers(c.pname, &c.params))
        }
        Call::GlTextureParameterIivEXT(c) => (texture(c.texture, c.target), signed(c.pname, &c.params)),
        Call::GlTextureParameterIuivEXT(c) => (texture(c.texture, c.target), unsigned(c.pname, &c.params)),

        Call::GlSamplerParameteri(c) => (Owner::Sampler(c.sampler), Parameter::integer(c.pname, c.value)),
        Call::GlSamplerParameterf(c) => (Owner::Sampler(c.sampler), Parameter::float(c.pname, c.param)),
        Call::GlSamplerParameterfv(c) => (Owner::Sampler(c.sampler), Parameter::floats(c.pname, &c.params)),
        Call::GlSamplerParameteriv(c) => {
            (Owner::Sampler(c.sampler), Parameter::normalised_integers(c.pname, &c.params))
        }
        Call::GlSamplerParameterIiv(c) => (Owner::Sampler(c.sampler), signed(c.pname, &c.params)),
        Call::GlSamplerParameterIuiv(c) => (Owner::Sampler(c.sampler), unsigned(c.pname, &c.params)),
        _ => return None,
    })
}

/// The parameters that have been set on one object. The others have GL's defaults, which depend on a texture's target.
/// A sampler's target is `GL_NONE`.
#[derive(Clone, Debug, Default)]
pub struct Parameters(BTreeMap<GLenum, Value>);

impl Parameters {
    /// What it has been set to, or its default.
    pub fn get(&self, name: GLenum, target: GLenum) -> Value {
        self.0.get(&name).copied().unwrap_or_else(|| default_value(name, target))
    }

    /// Gives whether that changes the parameter. One that [is refused](Parameter::is_refused) does not.
    pub fn set(&mut self, parameter: Parameter, target: GLenum) -> bool {
        let is_change = self.get(parameter.name, target) != parameter.value && !parameter.is_refused(target);
        if is_change {
            self.0.insert(parameter.name, parameter.value);
        }
        is_change
    }

    /// What must be set to turn `other` into these.
    pub fn changes_from(&self, other: &Self, target: GLenum) -> Vec<Parameter> {
        let names = self.0.keys().chain(other.0.keys());
        let wanted = names.map(|&name| Parameter { name, value: self.get(name, target) });
        wanted.filter(|wanted| other.get(wanted.name, target) != wanted.value).collect()
    }
}

fn default_value(name: GLenum, target: GLenum) -> Value {
    let is_rectangle = target == GLenum::GL_TEXTURE_RECTANGLE;
    match name {
        GLenum::GL_TEXTURE_MIN_FILTER if !is_rectangle => Value::symbol(GLenum::GL_NEAREST_MIPMAP_LINEAR),
        GLenum::GL_TEXTURE_MIN_FILTER | GLenum::GL_TEXTURE_MAG_FILTER => Value::symbol(GLenum::GL_LINEAR),
        GLenum::GL_TEXTURE_WRAP_S | GLenum::GL_TEXTURE_WRAP_T | GLenum::GL_TEXTURE_WRAP_R => {
            Value::symbol(if is_rectangle { GLenum::GL_CLAMP_TO_EDGE } else { GLenum::GL_REPEAT })
        }
        GLenum::GL_TEXTURE_SWIZZLE_R => Value::symbol(GLenum::GL_RED),
        GLenum::GL_TEXTURE_SWIZZLE_G => Value::symbol(GLenum::GL_GREEN),
        GLenum::GL_TEXTURE_SWIZZLE_B => Value::symbol(GLenum::GL_BLUE),
        GLenum::GL_TEXTURE_SWIZZLE_A => Value::symbol(GLenum::GL_ALPHA),
        GLenum::GL_TEXTURE_COMPARE_FUNC => Value::symbol(GLenum::GL_LEQUAL),
        GLenum::GL_DEPTH_STENCIL_TEXTURE_MODE => Value::symbol(GLenum::GL_DEPTH_COMPONENT),
        GLenum::GL_TEXTURE_SRGB_DECODE_EXT => Value::symbol(GLenum::GL_DECODE_EXT),
        GLenum::GL_TEXTURE_REDUCTION_MODE_EXT => Value::symbol(GLenum::GL_WEIGHTED_AVERAGE_EXT),
        GLenum::GL_TEXTURE_MAX_LEVEL => Value::Integer(1000),
        GLenum::GL_TEXTURE_MIN_LOD => Value::float(-1000.0),
        GLenum::GL_TEXTURE_MAX_LOD => Value::float(1000.0),
        GLenum::GL_TEXTURE_MAX_ANISOTROPY => Value::float(1.0),
        GLenum::GL_TEXTURE_BORDER_COLOR | GLenum::GL_TEXTURE_LOD_BIAS => Value::Floats([0.0; 4]),
        _ => Value::Integer(0),
    }
}
