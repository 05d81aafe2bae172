//! GL's state: that of the current context, and of the objects that it names.

mod bindings;
mod framebuffers;
mod programs;
mod settings;
mod vertices;

use alloc::{boxed::Box, rc::Rc, vec, vec::Vec};

use self::{bindings::Bindings, framebuffers::Framebuffers, programs::Programs, vertices::Vertices};
use super::{Origin, Role, Settings, State, Target, Tracker};
use crate::{
    Capture, ResourceId,
    api::gl::{Call, GLenum},
    contents::Contents,
    frame::{Part, gl::snapshot},
};

#[derive(Clone)]
pub struct Gl {
    contents: Rc<Contents>,
    programs: Programs,
    vertices: Vertices,
    bindings: Bindings,
    framebuffers: Framebuffers,
    settings: Settings,
}

impl Gl {
    pub fn new(contents: Rc<Contents>) -> Self {
        let (programs, vertices, bindings, framebuffers, settings) = Default::default();
        Self { contents, programs, vertices, bindings, framebuffers, settings }
    }
}

impl Tracker for Gl {
    fn apply(&mut self, capture: &Capture, origin: Origin, part: Part) {
        if part != Part::Call {
            return;
        }
        let Ok(call) = Call::read(&capture.chunk(origin.chunk)) else { return };
        self.programs.apply(&call, origin, capture.version());
        self.vertices.apply(&call, origin);
        self.bindings.apply(&call, origin);
        self.framebuffers.apply(&call, origin);
        settings::apply(&mut self.settings.by(origin), &call);
        if let Some(state) = snapshot(capture, origin.chunk) {
            self.programs.restore(&state, origin);
            self.vertices.restore(&state, origin);
            self.bindings.restore(&state, origin);
            self.framebuffers.restore(&state, origin);
            settings::restore(&mut self.settings.by(origin), &state);
        }
    }

    fn state(&self, is_compute: bool) -> State {
        let mut state = State { is_compute, ..State::default() };
        self.programs.describe(&mut state);
        self.bindings.describe(&self.contents, &mut state);
        if !is_compute {
            self.vertices.describe(self.settings.patch_size(), &mut state);
            state.settings = self.settings.clone();
            state.targets = self.targets();
        }
        state
    }

    fn targets(&self) -> Vec<Target> {
        self.framebuffers.targets(&self.contents)
    }

    fn touched(&self, capture: &Capture, chunk: u32) -> Option<Vec<(ResourceId, Role)>> {
        let arguments = |target| (self.bindings.buffer(target), Role::Arguments);
        let draws = arguments(GLenum::GL_DRAW_INDIRECT_BUFFER);
        Some(match Call::read(&capture.chunk(chunk)).ok()? {
            Call::GlDrawArraysIndirect(_)
            | Call::GlDrawElementsIndirect(_)
            | Call::GlMultiDrawArraysIndirect(_)
            | Call::GlMultiDrawElementsIndirect(_) => vec![draws],
            Call::GlMultiDrawArraysIndirectCount(_) | Call::GlMultiDrawElementsIndirectCount(_) => {
                vec![draws, arguments(GLenum::GL_PARAMETER_BUFFER)]
            }
            Call::GlDispatchComputeIndirect(_) => vec![arguments(GLenum::GL_DISPATCH_INDIRECT_BUFFER)],
            Call::GlClearNamedBufferDataEXT(call) => vec![(call.buffer, Role::Clear)],
            Call::GlClearNamedBufferSubDataEXT(call) => vec![(call.buffer, Role::Clear)],
            call => {
                let uses = self.framebuffers.touched(&call)?;
                uses.into_iter().map(|(id, role)| (self.contents.resolve(id), role)).collect()
            }
        })
    }

    fn snapshot(&self) -> Box<dyn Tracker> {
        Box::new(self.clone())
    }

    fn weight(&self) -> usize {
        let objects =
            [self.programs.weight(), self.vertices.weight(), self.bindings.weight(), self.framebuffers.weight()];
        size_of_val(self.settings.entries()) + objects.iter().sum::<usize>()
    }
}
