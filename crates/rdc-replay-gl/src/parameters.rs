//! The parameters of textures and samplers, and sampler objects.

use super::{formats::UNSWIZZLED, prelude::*};

pub const SRGB_DECODE: u32 = GLenum::GL_TEXTURE_SRGB_DECODE_EXT.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Parameter {
    Integer(i32),
    Floats([f32; 4]),
    /// The border of an integer texture, signed or not.
    Bits([i32; 4]),
}

use Parameter::*;

impl Parameter {
    pub fn float(value: f32) -> Self {
        Floats([value, 0.0, 0.0, 0.0])
    }

    pub fn symbol(value: u32) -> Self {
        Integer(value.cast_signed())
    }

    pub fn as_integer(self) -> i32 {
        match self {
            Integer(value) | Bits([value, ..]) => value,
            Floats([value, ..]) => value as i32,
        }
    }

    /// To the bound texture. `stand_in` is the swizzle that its format needs under the program's own.
    pub fn give_texture(self, gl: &Gl, target: u32, name: u32, stand_in: [u32; 4]) {
        unsafe {
            match self {
                _ if (gl::TEXTURE_SWIZZLE_R..=gl::TEXTURE_SWIZZLE_A).contains(&name) => {
                    let source = self.as_integer().cast_unsigned();
                    let channel = UNSWIZZLED.iter().position(|&channel| channel == source);
                    gl.tex_parameter_i32(target, name, channel.map_or(source, |at| stand_in[at]).cast_signed());
                }
                Floats(values) => gl.tex_parameter_f32_slice(target, name, &values),
                Bits(values) if gl.ext.glTexParameterIiv(target, name, values.as_ptr()).is_ok() => {}
                _ => gl.tex_parameter_i32(target, name, self.as_integer()),
            }
        }
    }

    pub fn give_sampler(self, gl: &Gl, sampler: gl::Sampler, name: u32) {
        unsafe {
            match self {
                Floats(values) => gl.sampler_parameter_f32_slice(sampler, name, &values),
                Bits(values) if gl.ext.glSamplerParameterIiv(sampler.0.get(), name, values.as_ptr()).is_ok() => {}
                _ => gl.sampler_parameter_i32(sampler, name, self.as_integer()),
            }
        }
    }

    /// What an array of integers sets. Only a border and a whole swizzle have four.
    fn from_integers(name: u32, values: [i32; 4], is_raw: bool) -> Self {
        match name {
            gl::TEXTURE_BORDER_COLOR if !is_raw => Floats(values.map(|value| value as f32 / i32::MAX as f32)),
            gl::TEXTURE_BORDER_COLOR | gl::TEXTURE_SWIZZLE_RGBA => Bits(values),
            _ => Integer(values[0]),
        }
    }
}

/// Those that have been set.
#[derive(Clone, Default)]
pub struct Parameters(BTreeMap<u32, Parameter>);

impl Parameters {
    pub fn get(&self, name: u32, target: u32) -> Parameter {
        let is_rectangle = target == gl::TEXTURE_RECTANGLE;
        self.0.get(&name).copied().unwrap_or_else(|| match name {
            gl::TEXTURE_MIN_FILTER if !is_rectangle => Parameter::symbol(gl::NEAREST_MIPMAP_LINEAR),
            gl::TEXTURE_MIN_FILTER | gl::TEXTURE_MAG_FILTER => Parameter::symbol(gl::LINEAR),
            gl::TEXTURE_WRAP_S | gl::TEXTURE_WRAP_T | gl::TEXTURE_WRAP_R => {
                Parameter::symbol(if is_rectangle { gl::CLAMP_TO_EDGE } else { gl::REPEAT })
            }
            gl::TEXTURE_SWIZZLE_R..=gl::TEXTURE_SWIZZLE_A => {
                Parameter::symbol(gl::RED + (name - gl::TEXTURE_SWIZZLE_R))
            }
            gl::TEXTURE_COMPARE_FUNC => Parameter::symbol(gl::LEQUAL),
            gl::DEPTH_STENCIL_TEXTURE_MODE => Parameter::symbol(gl::DEPTH_COMPONENT),
            SRGB_DECODE => Parameter::symbol(GLenum::GL_DECODE_EXT.0),
            gl::TEXTURE_MAX_LEVEL => Integer(1000),
            gl::TEXTURE_MIN_LOD => Parameter::float(-1000.0),
            gl::TEXTURE_MAX_LOD => Parameter::float(1000.0),
            gl::TEXTURE_MAX_ANISOTROPY => Parameter::float(1.0),
            gl::TEXTURE_BORDER_COLOR | gl::TEXTURE_LOD_BIAS => Floats([0.0; 4]),
            _ => Integer(0),
        })
    }

    /// The calls that turn `other` into these.
    pub fn changes_from(&self, other: &Self, target: u32) -> Vec<(u32, Parameter)> {
        let names = self.0.keys().chain(other.0.keys()).copied();
        names.map(|name| (name, self.get(name, target))).filter(|&(name, to)| other.get(name, target) != to).collect()
    }
}

#[derive(Clone)]
pub struct Sampler {
    pub name: gl::Sampler,
    pub parameters: Parameters,
}

pub struct Samplers {
    pub objects: Store<Sampler>,
    /// By unit.
    pub bound: BTreeMap<u32, ResourceId>,
}

impl Default for Samplers {
    fn default() -> Self {
        Self { objects: Store::new("sampler"), bound: BTreeMap::new() }
    }
}

impl Player {
    pub fn set_texture_parameter(&mut self, id: ResourceId, target: u32, name: u32, value: Parameter) -> Result<()> {
        if name == gl::TEXTURE_SWIZZLE_RGBA {
            let sources = match value {
                Floats(values) => values.map(|value| value as i32),
                Bits(values) => values,
                Integer(_) => bail!("a whole swizzle needs four values"),
            };
            let mut channels = (gl::TEXTURE_SWIZZLE_R..).zip(sources);
            return channels
                .try_for_each(|(name, source)| self.set_texture_parameter(id, target, name, Integer(source)));
        }
        // The default texture is not captured.
        if !id.is_null() {
            let image = self.textures.typed(id, target)?;
            if image.parameters.get(name, image.shape.target) != value {
                image.parameters.0.insert(name, value);
                image.give_parameter(&self.gl, name, value);
            }
        }
        Ok(())
    }

    pub fn set_sampler_parameter(&mut self, id: ResourceId, name: u32, value: Parameter) -> Result<()> {
        let sampler = self.samplers.objects.edit(id)?;
        if sampler.parameters.get(name, 0) != value {
            sampler.parameters.0.insert(name, value);
            value.give_sampler(&self.gl, sampler.name, name);
        }
        Ok(())
    }

    pub fn bind_sampler(&mut self, unit: u32, id: ResourceId) {
        let name = self.samplers.objects.find(id).map(|sampler| sampler.name);
        self.samplers.bound.insert(unit, id);
        unsafe { self.gl.bind_sampler(unit, name) };
    }
}

calls! { |p, c|
    GlTextureParameteriEXT => p.set_texture_parameter(c.texture, c.target.0, c.pname.0, Integer(c.value))?,
    GlTextureParameterfEXT => p.set_texture_parameter(c.texture, c.target.0, c.pname.0, Parameter::float(c.param))?,
    GlTextureParameterfvEXT => p.set_texture_parameter(c.texture, c.target.0, c.pname.0, Floats(four(&c.params)))?,
    GlTextureParameterivEXT => {
        let value = Parameter::from_integers(c.pname.0, four(&c.params), false);
        p.set_texture_parameter(c.texture, c.target.0, c.pname.0, value)?;
    },
    GlTextureParameterIivEXT | GlTextureParameterIuivEXT => {
        let value = Parameter::from_integers(c.pname.0, four(&c.params).map(|value| value as i32), true);
        p.set_texture_parameter(c.texture, c.target.0, c.pname.0, value)?;
    },
    GlGenSamplers | GlCreateSamplers => p.samplers.objects.create(c.sampler, || {
        Ok(Sampler { name: p.gl.create_sampler().map_err(Error::msg)?, parameters: Parameters::default() })
    })?,
    GlSamplerParameteri => p.set_sampler_parameter(c.sampler, c.pname.0, Integer(c.value))?,
    GlSamplerParameterf => p.set_sampler_parameter(c.sampler, c.pname.0, Parameter::float(c.param))?,
    GlSamplerParameterfv => p.set_sampler_parameter(c.sampler, c.pname.0, Floats(four(&c.params)))?,
    GlSamplerParameteriv => {
        p.set_sampler_parameter(c.sampler, c.pname.0, Parameter::from_integers(c.pname.0, four(&c.params), false))?;
    },
    GlSamplerParameterIiv | GlSamplerParameterIuiv => {
        let value = Parameter::from_integers(c.pname.0, four(&c.params).map(|value| value as i32), true);
        p.set_sampler_parameter(c.sampler, c.pname.0, value)?;
    },
    GlBindSampler => p.bind_sampler(c.unit, c.sampler),
    GlBindSamplers => for (i, unit) in binding_points(c.first, c.count)? {
        p.bind_sampler(unit, at(&c.samplers, i));
    },
}
