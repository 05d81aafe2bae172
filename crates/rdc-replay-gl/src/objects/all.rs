//! The tables of all objects, and the few changes that span several of them.

use std::mem;

use glow as gl;
use rdc_core::{
    ResourceId,
    meaning::gl::{BufferRange, Unpack, VertexEdit},
};
use rdc_replay::Result;

use super::{
    Env,
    buffers::{Buffers, IndexedBinding},
    feedback::Feedback,
    framebuffers::{Framebuffer, Framebuffers},
    programs::Programs,
    queries::Queries,
    samplers::Samplers,
    shaders::Shaders,
    textures::{Texture, Textures},
    vertex_arrays::{VertexArrays, check_edit},
    windows::{self, Windows},
};
use crate::{
    driver::Gl,
    plan::{self, WindowList},
};

pub struct Objects {
    pub buffers: Buffers,
    pub textures: Textures,
    pub samplers: Samplers,
    pub framebuffers: Framebuffers,
    pub vertex_arrays: VertexArrays,
    pub feedback: Feedback,
    pub shaders: Shaders,
    pub programs: Programs,
    pub queries: Queries,
    pub unpack: Unpack,
}

impl Objects {
    /// Starts with every window that the capture describes, so that all exist before the frame.
    pub fn new(env: &Env) -> Result<Self> {
        let list = WindowList::read(&env.capture, env.is_es_capture, &env.journal);
        let mut textures = Textures::new(list.renderer == env.gl.renderer);
        let mut framebuffers = Framebuffers::new(Windows::new(&list));
        for window in list.all.values() {
            let framebuffer = windows::create(env, &mut textures, window);
            let framebuffer = framebuffer.map_err(|fault| fault.about("the capture's window cannot be made"))?;
            framebuffers.records.create(window.framebuffer, || Ok(framebuffer))?;
        }
        Ok(Self {
            buffers: Buffers::new(),
            textures,
            samplers: Samplers::new(),
            framebuffers,
            vertex_arrays: VertexArrays::new(),
            feedback: Feedback::new(),
            shaders: Shaders::new(),
            programs: Programs::new(),
            queries: Queries::new(plan::consumes_queries(&env.capture)),
            unpack: Unpack::default(),
        })
    }

    /// Ends what is active, and gives every object the storage and parameters that the frame found it with.
    pub fn roll_back(&mut self, gl: &Gl) -> Result<()> {
        self.queries.end_all(gl)?;
        self.feedback.roll_back(gl)?;
        self.buffers.roll_back(gl)?;
        self.textures.roll_back(gl, &self.buffers, |name| self.framebuffers.forget(gl, name))?;
        self.samplers.roll_back(gl)?;
        self.programs.roll_back(gl)?;
        self.shaders.roll_back();
        // The driver's copies of these catch up when they are next bound.
        self.framebuffers.roll_back();
        self.vertex_arrays.records.roll_back();
        Ok(())
    }

    /// Whether a draw could write to something new since the last call.
    pub fn take_output_changes(&mut self) -> bool {
        let buffers = mem::take(&mut self.buffers.has_new_outputs);
        let textures = mem::take(&mut self.textures.has_new_outputs);
        let framebuffers = mem::take(&mut self.framebuffers.has_new_outputs);
        buffers || textures || framebuffers
    }

    pub fn bind_buffer_range(&mut self, env: &Env, binding: IndexedBinding, range: BufferRange) -> Result<()> {
        if binding.target == gl::TRANSFORM_FEEDBACK_BUFFER {
            return self.feedback.set_range(self.feedback.bound(), binding.index, range);
        }
        self.buffers.bind_range(env, binding, range)
    }

    /// Puts a new object of the driver's behind a texture's ID, wherever that is bound or attached.
    pub fn replace_texture(&mut self, env: &Env, id: ResourceId, fresh: Texture) -> Result<()> {
        if let Some(unused) = self.textures.replace(&env.gl, id, fresh)? {
            self.framebuffers.forget(&env.gl, unused.name);
            unused.delete(&env.gl);
        }
        if env.is_in_frame() {
            self.textures.rebind(&env.gl, id)?;
            self.rebind_framebuffers(env)?;
        }
        Ok(())
    }

    pub fn rebind_framebuffers(&mut self, env: &Env) -> Result<()> {
        self.framebuffers.rebind(env, &self.textures)
    }

    /// Edits a framebuffer's record, and the driver's object if it is bound. A null ID is the current window.
    pub fn edit_framebuffer(&mut self, env: &Env, id: ResourceId, edit: impl FnOnce(&mut Framebuffer)) -> Result<()> {
        edit(self.framebuffers.edit(id)?);
        if self.framebuffers.is_bound(id) {
            self.rebind_framebuffers(env)?;
        }
        Ok(())
    }

    /// Edits a vertex array's record, and the driver's object if it is bound. A null ID is the default array.
    pub fn edit_vertex_array(&mut self, env: &Env, id: ResourceId, edits: &[VertexEdit]) -> Result<()> {
        edits.iter().try_for_each(|&edit| check_edit(&env.gl, edit))?;
        let id = self.vertex_arrays.resolve(id);
        let array = self.vertex_arrays.records.edit(id)?;
        edits.iter().for_each(|&edit| array.apply(edit));
        if id == self.vertex_arrays.bound() {
            self.vertex_arrays.bind(env, &self.buffers, id)?;
        }
        Ok(())
    }
}
