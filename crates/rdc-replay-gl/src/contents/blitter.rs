//! Draws texels from one texture into another: the only way to reach single samples, and on ES most formats.
//!
//! It expects a context in its first state: the spare one, or the main one before the frame.
//!
//! # Safety
//!
//! Its draws use an empty vertex array and no indices, so they fetch nothing.

use std::collections::{HashMap, hash_map::Entry};

use glow::{self as gl, HasContext};
use rdc_core::{
    api::gl::GLenum,
    format::{Format, Numeric},
    meaning::gl::Parameter,
};
use rdc_replay::Result;

use crate::{
    driver::{Gl, checks::fit, refused},
    objects::{
        render_target::RenderTarget,
        shaders::{compile_glsl, link},
        textures::{Texture, is_multisampled},
    },
};

/// One triangle that covers the target.
const VERTEX_SHADER: &str =
    "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";

/// What is taken from each texel, and where it goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Blit {
    Colour,
    /// The bits of colour or depth, into four unsigned integers.
    Bits,
    /// Stencil, into an unsigned integer.
    StencilBits,
    Depth,
    /// Stencil, into stencil that is 0.
    Stencil,
}

/// The type of a GLSL sampler's or vector's components.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Component {
    Float,
    Signed,
    Unsigned,
}

impl Component {
    fn of(format: Format) -> Self {
        match format.numeric {
            Numeric::Uint => Self::Unsigned,
            Numeric::Sint => Self::Signed,
            _ => Self::Float,
        }
    }

    /// What GLSL puts before `sampler2D` and `vec4`.
    fn prefix(self) -> &'static str {
        match self {
            Self::Float => "",
            Self::Signed => "i",
            Self::Unsigned => "u",
        }
    }
}

/// All that decides which program a blit takes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    blit: Blit,
    stored: Component,
    is_multisampled: bool,
}

impl Variant {
    fn fragment_shader(self, unit: u32) -> String {
        let fetched = match self.blit {
            Blit::Colour | Blit::Bits => self.stored,
            Blit::Depth => Component::Float,
            Blit::Stencil | Blit::StencilBits => Component::Unsigned,
        };
        let written = match self.blit {
            Blit::Colour => self.stored,
            Blit::Bits | Blit::StencilBits => Component::Unsigned,
            Blit::Depth | Blit::Stencil => Component::Float,
        };
        let statement = match self.blit {
            Blit::Colour | Blit::StencilBits => "result = texel",
            Blit::Bits if self.stored == Component::Float => "result = floatBitsToUint(texel)",
            Blit::Bits => "result = uvec4(texel)",
            Blit::Depth => "gl_FragDepth = texel.r",
            Blit::Stencil => "if ((int(texel.r) & bit) == 0) discard",
        };
        let from = fetched.prefix();
        let to = written.prefix();
        let sampler = if self.is_multisampled { "sampler2DMS" } else { "sampler2D" };
        format!(
            "layout(binding = {unit}) uniform highp {from}{sampler} source;
            uniform int index, bit;
            out {to}vec4 result;
            void main() {{ {from}vec4 texel = texelFetch(source, ivec2(gl_FragCoord.xy), index); {statement}; }}"
        )
    }

    fn link(self, gl: &Gl) -> Result<gl::Program> {
        let version = if gl.is_es { "310 es\nprecision highp float; precision highp int;" } else { "430 core" };
        let compile = |stage, text: &str| compile_glsl(gl, stage, &format!("#version {version}\n{text}"), &[]);
        let vertex = compile(gl::VERTEX_SHADER, VERTEX_SHADER)?;
        let fragment = compile(gl::FRAGMENT_SHADER, &self.fragment_shader(gl.limits.spare_unit))?;
        link(gl, &[vertex, fragment], |_| Ok(()))
    }
}

#[derive(Default)]
pub struct Blitter {
    programs: HashMap<Variant, gl::Program>,
}

impl Blitter {
    fn program(&mut self, gl: &Gl, variant: Variant) -> Result<gl::Program> {
        match self.programs.entry(variant) {
            Entry::Occupied(program) => Ok(*program.get()),
            Entry::Vacant(place) => Ok(*place.insert(variant.link(gl)?)),
        }
    }

    /// Covers `target` with a flat `source`, or with one `sample` of it.
    pub(super) fn blit(&mut self, target: &RenderTarget, source: &Texture, sample: u32, blit: Blit) -> Result<()> {
        let gl = target.gl;
        let format = source.shape.level(0)?.texels.format;
        let variant =
            Variant { blit, stored: Component::of(format), is_multisampled: is_multisampled(source.shape.target) };
        let program = self.program(gl, variant)?;
        let sample = fit(sample)?;
        if format.has_depth() && format.has_stencil() {
            let is_stencil = matches!(blit, Blit::Stencil | Blit::StencilBits);
            let mode = if is_stencil { gl::STENCIL_INDEX } else { gl::DEPTH_COMPONENT };
            source.apply_parameter(gl, Parameter::symbol(GLenum::GL_DEPTH_STENCIL_TEXTURE_MODE, GLenum(mode)));
        }
        let capability = match blit {
            Blit::Depth => Some(gl::DEPTH_TEST),
            Blit::Stencil => Some(gl::STENCIL_TEST),
            // Fetching decodes sRGB, so drawing has to encode it again, as ES always does.
            _ => (!gl.is_es).then_some(gl::FRAMEBUFFER_SRGB),
        };

        let array = unsafe { gl.create_vertex_array() }.map_err(refused)?;
        unsafe {
            gl.bind_vertex_array(Some(array));
            gl.use_program(Some(program));
            gl.uniform_1_i32(gl.get_uniform_location(program, "index").as_ref(), sample);
            gl.depth_func(gl::ALWAYS);
            gl.stencil_func(gl::ALWAYS, 0xFF, 0xFF);
            gl.stencil_op(gl::REPLACE, gl::REPLACE, gl::REPLACE);
        }
        if let Some(capability) = capability {
            gl.set_enabled(capability, true);
        }
        // A shader cannot write stencil, so each bit is a draw of its own.
        let draws = if blit == Blit::Stencil { 8 } else { 1 };
        source.while_complete(gl, 0, || {
            source.bind_to_edit(gl);
            for bit in 0..draws {
                unsafe {
                    gl.uniform_1_i32(gl.get_uniform_location(program, "bit").as_ref(), 1 << bit);
                    gl.stencil_mask(1 << bit);
                    gl.draw_arrays(gl::TRIANGLES, 0, 3);
                }
            }
        });
        if let Some(capability) = capability {
            gl.set_enabled(capability, false);
        }
        unsafe {
            gl.stencil_mask(u32::MAX);
            gl.delete_vertex_array(array);
        }
        Ok(())
    }
}
