//! What goes into the link of a program, and the executable that comes out.

use alloc::{collections::BTreeMap, rc::Rc, string::String, vec::Vec};

use super::shaders::Shaders;
use crate::{
    ResourceId,
    api::gl::GLenum,
    state::{BlockBinding, Class, FeedbackOutput, Link, Origin, Program, Rebindings, Shader},
};

/// More shaders, outputs or blocks than any driver lets a program have.
const MOST_PER_PROGRAM: usize = 256;

/// What a program has been told, which takes effect at its next link.
#[derive(Clone, Default)]
pub struct Inputs {
    attached: Vec<ResourceId>,
    inputs: BTreeMap<Rc<str>, u32>,
    outputs: BTreeMap<Rc<str>, u32>,
    second_colours: Vec<Rc<str>>,
    recorded: Rc<[FeedbackOutput]>,
}

impl Inputs {
    pub fn attach(&mut self, shader: ResourceId) {
        if self.attached.len() < MOST_PER_PROGRAM && !self.attached.contains(&shader) {
            self.attached.push(shader);
        }
    }

    pub fn detach(&mut self, shader: ResourceId) {
        self.attached.retain(|&id| id != shader);
    }

    pub fn bind_input(&mut self, name: &str, location: u32) {
        if self.inputs.len() < MOST_PER_PROGRAM {
            self.inputs.insert(name.into(), location);
        }
    }

    /// `index` is 1 for the second colour of dual-source blending.
    pub fn bind_output(&mut self, name: &str, colour: u32, index: u32) {
        if self.outputs.len() < MOST_PER_PROGRAM {
            self.outputs.insert(name.into(), colour);
            self.second_colours.retain(|second| **second != *name);
            self.second_colours.extend((index == 1).then(|| name.into()));
        }
    }

    /// Takes the arguments of `glTransformFeedbackVaryings`.
    pub fn record(&mut self, varyings: &[String], buffer_mode: GLenum) {
        let mut outputs = Vec::new();
        let mut slot = 0;
        for varying in varyings {
            if varying == "gl_NextBuffer" {
                slot += 1;
                continue;
            }
            let skipped = varying.strip_prefix("gl_SkipComponents").and_then(|count| count.parse().ok());
            let name = skipped.is_none().then(|| varying.as_str().into());
            outputs.push(FeedbackOutput { name, slot, stream: 0, component: 0, components: skipped });
            if buffer_mode == GLenum::GL_SEPARATE_ATTRIBS {
                slot += 1;
            }
        }
        self.recorded = outputs.into();
    }

    pub fn link(&self, program: ResourceId, origin: Origin, shaders: &Shaders) -> Executable {
        let compiled = self.attached.iter().filter_map(|&id| shaders.last_compiled(id));
        let mut executable = Executable::new(program, origin, compiled.cloned().collect());
        executable.recorded = self.recorded.clone();
        Rc::make_mut(&mut executable.program).outputs.clone_from(&self.outputs);
        let link = Rc::make_mut(&mut executable.link);
        link.bound_inputs.clone_from(&self.inputs);
        link.second_colours.clone_from(&self.second_colours);
        executable
    }
}

/// A program as one call linked it. Its uniforms and block bindings last until the next link.
#[derive(Clone, Default)]
pub struct Executable {
    pub link: Rc<Link>,
    pub program: Rc<Program>,
    pub rebindings: Rc<Rebindings>,
    /// What transform feedback records.
    pub recorded: Rc<[FeedbackOutput]>,
    /// The names of its uniform blocks by index, for calls that lack them.
    pub uniform_block_names: Rc<[Rc<str>]>,
    /// The same, for storage blocks.
    pub storage_block_names: Rc<[Rc<str>]>,
}

impl Executable {
    pub fn new(id: ResourceId, origin: Origin, mut shaders: Vec<Shader>) -> Self {
        shaders.sort_by_key(|shader| shader.stage);
        let link = Link { chunk: origin.chunk, shaders, ..Link::default() };
        Self { link: link.into(), program: Program { id, ..Program::default() }.into(), ..Self::default() }
    }

    /// Whether the driver's description lists every uniform and block. For SPIR-V it has only plain values.
    pub fn is_fully_described(&self) -> bool {
        self.program.is_described && self.link.shaders.iter().all(|shader| shader.entry_point.is_none())
    }

    /// `name` is empty where the capture lacks it.
    pub fn bind_block(&mut self, class: Class, index: u32, name: &str, binding: u32) {
        let is_storage = class == Class::Storage;
        let names = if is_storage { &self.storage_block_names } else { &self.uniform_block_names };
        let name = if name.is_empty() { names.get(index as usize).cloned() } else { Some(name.into()) };
        if let Some(name) = name.clone() {
            let program = Rc::make_mut(&mut self.program);
            let bindings = if is_storage { &mut program.storage_blocks } else { &mut program.uniform_blocks };
            bindings.insert(name, binding);
        }
        if !self.is_fully_described() && (index as usize) < MOST_PER_PROGRAM {
            let blocks = &mut Rc::make_mut(&mut self.rebindings).blocks;
            blocks.retain(|block| block.class != class || block.index != index);
            blocks.push(BlockBinding { class, index, name, binding });
        }
    }

    pub fn weight(&self) -> usize {
        1024 + 160 * self.program.uniforms.len()
    }
}
