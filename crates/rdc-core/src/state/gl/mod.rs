//! GL's state: that of the current context, and of the objects that it names.

mod bindings;
mod framebuffers;
mod programs;
mod settings;
mod uses;
mod vertices;

use alloc::{boxed::Box, rc::Rc, vec::Vec};

use self::{bindings::Bindings, framebuffers::Framebuffers, programs::Programs, vertices::Vertices};
use super::{Origin, Settings, State, Target, Tracker};
use crate::{
    Capture,
    api::gl::Call,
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
    fn apply(&mut self, capture: &Capture, origin: Origin, part: Part) -> Result<(), crate::Finding> {
        if part != Part::Call {
            return Ok(());
        }
        let call = Call::read(&capture.chunk(origin.chunk))?;
        self.programs.apply(&call, origin, capture);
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
        Ok(())
    }

    fn state(&self, _capture: &Capture, is_compute: bool) -> State {
        let mut state = State { is_compute, ..State::default() };
        self.programs.describe(&mut state);
        self.bindings.describe(&self.contents, &mut state);
        self.programs.describe_feedback(&mut state);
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

    fn snapshot(&self) -> Box<dyn Tracker> {
        Box::new(self.clone())
    }

    fn weight(&self) -> usize {
        let objects =
            [self.programs.weight(), self.vertices.weight(), self.bindings.weight(), self.framebuffers.weight()];
        size_of_val(self.settings.entries()) + objects.iter().sum::<usize>()
    }
}
