//! Draws texels from one texture into another: the only way to reach single samples, and on ES most formats.
//!
//! It expects a context in its first state: the spare one, or the main one before the frame.

use super::{
    framebuffers::{DEPTH, Layers, STENCIL, attach},
    images::{Image, is_multisampled},
    parameters::Parameter,
    prelude::*,
    shaders::{compile, link},
};

const VERTEX: &str = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";

/// One layer of a texture's first mip, bound as the framebuffer for as long as this lives.
pub struct Canvas<'a> {
    gl: &'a Gl,
    pub name: gl::Framebuffer,
}

impl<'a> Canvas<'a> {
    pub fn new(gl: &'a Gl, image: &Image, layer: u32) -> Result<Self> {
        let level = image.shape.level(0)?;
        let (format, canvas) =
            (level.texels.format, Self { gl, name: unsafe { gl.create_framebuffer() }.map_err(Error::msg)? });
        unsafe { gl.bind_framebuffer(gl::FRAMEBUFFER, Some(canvas.name)) };
        for (slot, has) in [(0, format.has_colour()), (DEPTH, format.has_depth()), (STENCIL, format.has_stencil())] {
            if has {
                attach(gl, gl::FRAMEBUFFER, slot, Some(image), 0, Layers::One(layer))?;
            }
        }
        let is_complete = unsafe { gl.check_framebuffer_status(gl::FRAMEBUFFER) } == gl::FRAMEBUFFER_COMPLETE;
        ensure!(is_complete, "this driver cannot draw into {}", GLenum(level.texels.internal));
        unsafe { gl.viewport(0, 0, fit(level.size[0])?, fit(level.size[1])?) };
        Ok(canvas)
    }

    pub fn clear(&self) {
        unsafe {
            self.gl.clear_color(0.0, 0.0, 0.0, 1.0);
            self.gl.clear(gl::COLOR_BUFFER_BIT | gl::DEPTH_BUFFER_BIT | gl::STENCIL_BUFFER_BIT);
        }
    }
}

impl Drop for Canvas<'_> {
    fn drop(&mut self) {
        unsafe { self.gl.delete_framebuffer(self.name) };
    }
}

/// What is taken from each texel, and where it goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Stroke {
    Colour,
    /// The bits of colour or depth, into four unsigned integers.
    Bits,
    /// Stencil, into an unsigned integer.
    StencilBits,
    Depth,
    /// Into stencil that is 0.
    Stencil,
}

#[derive(Default)]
pub struct Painter {
    /// By their fragment shader.
    programs: HashMap<String, gl::Program>,
}

impl Painter {
    fn program(&mut self, gl: &Gl, source: &Image, stroke: Stroke) -> Result<gl::Program> {
        let own = source.shape.level(0)?.texels.glsl_prefix();
        let (from, to, body) = match stroke {
            Stroke::Colour => (own, own, "result = texel"),
            Stroke::Bits if own.is_empty() => (own, "u", "result = floatBitsToUint(texel)"),
            Stroke::Bits => (own, "u", "result = uvec4(texel)"),
            Stroke::StencilBits => ("u", "u", "result = texel"),
            Stroke::Depth => ("", "", "gl_FragDepth = texel.r"),
            Stroke::Stencil => ("u", "", "if ((int(texel.r) & bit) == 0) discard"),
        };
        let (samples, unit) = (if is_multisampled(source.shape.target) { "MS" } else { "" }, gl.limits.spare_unit);
        let fragment = format!(
            "layout(binding = {unit}) uniform highp {from}sampler2D{samples} source;
            uniform int index, bit;
            out {to}vec4 result;
            void main() {{ {from}vec4 texel = texelFetch(source, ivec2(gl_FragCoord.xy), index); {body}; }}"
        );
        if let Some(&program) = self.programs.get(&fragment) {
            return Ok(program);
        }
        let version = if gl.is_es { "310 es\nprecision highp float; precision highp int;" } else { "430 core" };
        let stage = |stage, text: &str| compile(gl, stage, &format!("#version {version}\n{text}"), &[]);
        let program =
            link(gl, &[stage(gl::VERTEX_SHADER, VERTEX)?, stage(gl::FRAGMENT_SHADER, &fragment)?], |_| Ok(()))?;
        Ok(*self.programs.entry(fragment).or_insert(program))
    }

    /// Covers the canvas with a flat `source`, or with one `sample` of it.
    pub fn paint(&mut self, canvas: &Canvas, source: &Image, sample: u32, stroke: Stroke) -> Result<()> {
        let gl = canvas.gl;
        let program = self.program(gl, source, stroke)?;
        let format = source.shape.level(0)?.texels.format;
        if format.has_depth() && format.has_stencil() {
            let is_stencil = matches!(stroke, Stroke::Stencil | Stroke::StencilBits);
            let mode = if is_stencil { gl::STENCIL_INDEX } else { gl::DEPTH_COMPONENT };
            source.give_parameter(gl, gl::DEPTH_STENCIL_TEXTURE_MODE, Parameter::symbol(mode));
        }
        let capability = match stroke {
            Stroke::Depth => Some(gl::DEPTH_TEST),
            Stroke::Stencil => Some(gl::STENCIL_TEST),
            // Fetching decodes sRGB, so drawing has to encode it again, as ES always does.
            _ => (!gl.is_es).then_some(gl::FRAMEBUFFER_SRGB),
        };
        unsafe {
            let array = gl.create_vertex_array().map_err(Error::msg)?;
            gl.bind_vertex_array(Some(array));
            gl.use_program(Some(program));
            gl.uniform_1_i32(gl.get_uniform_location(program, "index").as_ref(), fit(sample)?);
            gl.depth_func(gl::ALWAYS);
            gl.stencil_func(gl::ALWAYS, 0xFF, 0xFF);
            gl.stencil_op(gl::REPLACE, gl::REPLACE, gl::REPLACE);
            capability.inspect(|&capability| gl.enable(capability));
            source.while_complete(gl, 0, || {
                source.bind_to_edit(gl);
                // A shader cannot write stencil, so each bit is a draw of its own.
                for bit in 0..if stroke == Stroke::Stencil { 8 } else { 1 } {
                    gl.uniform_1_i32(gl.get_uniform_location(program, "bit").as_ref(), 1 << bit);
                    gl.stencil_mask(1 << bit);
                    gl.draw_arrays(gl::TRIANGLES, 0, 3);
                }
            });
            gl.stencil_mask(u32::MAX);
            capability.inspect(|&capability| gl.disable(capability));
            gl.delete_vertex_array(array);
        }
        Ok(())
    }
}
