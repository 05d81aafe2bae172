//! Shader objects. New code changes nothing until it is compiled, and a program takes that when it is next linked.

use alloc::rc::Rc;

use super::{STAGES, stage_index};
use crate::{
    ResourceId,
    api::gl::{Call, GLenum},
    state::{Objects, Origin, Shader},
};

#[derive(Clone, Default)]
struct ShaderObject {
    shader_type: GLenum,
    /// The chunk that last gave it source or a binary.
    code_chunk: Option<u32>,
    /// What its last compilation or specialisation made.
    compiled: Option<Shader>,
}

impl ShaderObject {
    fn compile(&mut self, id: ResourceId) -> Option<&mut Shader> {
        self.compiled = self.code_chunk.and_then(|chunk| compiled(self.shader_type, id, chunk));
        self.compiled.as_mut()
    }
}

#[derive(Clone, Default)]
pub struct Shaders(Objects<ShaderObject>);

impl Shaders {
    pub fn apply(&mut self, call: &Call, origin: Origin) {
        match call {
            Call::GlCreateShader(c) => self.0.edit(c.shader).shader_type = c.type_,
            Call::GlShaderSource(c) => self.0.edit(c.shader).code_chunk = Some(origin.chunk),
            Call::GlShaderBinary(c) => self.0.edit(c.shader).code_chunk = Some(origin.chunk),
            Call::GlCompileShader(c) => _ = self.0.edit(c.shader).compile(c.shader),
            Call::GlCompileShaderIncludeARB(c) => _ = self.0.edit(c.shader).compile(c.shader),
            Call::GlSpecializeShader(c) => {
                if let Some(shader) = self.0.edit(c.shader).compile(c.shader) {
                    let values = c.values.iter().map(|&bits| bits.into());
                    shader.entry_point = Some(c.entry_point.as_str().into());
                    shader.specialisation = Rc::new(c.indices.iter().copied().zip(values).collect());
                }
            }
            _ => {}
        }
    }

    /// `None` if there is no such shader, or it has not been compiled.
    pub fn last_compiled(&self, id: ResourceId) -> Option<&Shader> {
        self.0.get(id)?.compiled.as_ref()
    }

    pub fn weight(&self) -> usize {
        self.0.weight(|_| 0)
    }
}

/// `None` for a type of shader that we do not know.
pub fn compiled(shader_type: GLenum, id: ResourceId, code_chunk: u32) -> Option<Shader> {
    let stage = STAGES[stage_index(shader_type)?].stage;
    Some(Shader { code_chunk: Some(code_chunk), ..Shader::new(stage, id, Origin::default()) })
}
