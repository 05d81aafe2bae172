//! The names of the uniforms that GL's calls set by location.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use rdc_core::{
    Api, Capture, Chunk, ResourceId,
    api::gl::{GlProgramUniformMatrix, GlProgramUniformVector, Layout},
    state::{LinkedProgram, ProgramHistory},
};
use rdc_shader::values;

use super::{Kind, Library};

type ByLocation = BTreeMap<i32, Rc<str>>;

pub struct UniformNames {
    history: ProgramHistory,
    /// By program, and the first chunk of its link.
    known: RefCell<BTreeMap<(ResourceId, u32), ByLocation>>,
}

/// Whether the chunks with an ID are `glUniform*` or `glProgramUniform*`.
pub fn sets_uniform(api: Api, chunk_id: u16) -> bool {
    api == Api::Gl
        && matches!(Layout::of(chunk_id), Some(Layout::GlProgramUniformVector | Layout::GlProgramUniformMatrix))
}

impl UniformNames {
    pub fn new(capture: &Capture) -> Self {
        Self { history: ProgramHistory::of(capture), known: RefCell::default() }
    }

    /// The uniform that a call sets, or the first of several elements. `None` for any other call, and where neither the
    /// driver's description nor the shaders' code names the location.
    pub fn set_by(&self, chunk: &Chunk, library: &Library) -> Option<Rc<str>> {
        let (program, location) = match Layout::of(chunk.id)? {
            Layout::GlProgramUniformVector => {
                chunk.read().map(|call: GlProgramUniformVector| (call.program, call.location)).ok()?
            }
            Layout::GlProgramUniformMatrix => {
                chunk.read().map(|call: GlProgramUniformMatrix| (call.program, call.location)).ok()?
            }
            _ => return None,
        };
        let linked = self.history.at(program, chunk.index)?;
        let mut known = self.known.borrow_mut();
        let names = known.entry((program, linked.first_chunk)).or_insert_with(|| names(chunk.capture, library, linked));
        names.get(&location).cloned()
    }
}

fn names(capture: &Capture, library: &Library, linked: &LinkedProgram) -> ByLocation {
    let is_spirv = linked.link.shaders.iter().any(|shader| shader.entry_point.is_some());
    if linked.program.is_described && !is_spirv {
        return linked.program.uniforms.iter().map(|(&location, uniform)| (location, uniform.name.clone())).collect();
    }
    let mut names = ByLocation::new();
    for reflection in linked.link.shaders.iter().filter_map(|shader| library.gl_reflection(capture, shader)) {
        let default_block = reflection.resources.iter().find(|resource| resource.kind == Kind::Uniforms);
        let values = default_block.and_then(|block| block.contents.as_ref());
        let parts = values.map(|block| values::uniform_locations(block, &reflection.uniform_locations));
        // Samplers and images are in no block. An element's name replaces that of its array.
        let declared = reflection.uniform_locations.iter().chain(parts.iter().flatten());
        names.extend(declared.map(|(name, location)| (location.cast_signed(), name.as_str().into())));
    }
    names
}
