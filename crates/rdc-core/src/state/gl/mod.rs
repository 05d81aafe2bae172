//! GL's state: that of the current context, and of the objects that it names.

mod attached;
mod bindings;
mod framebuffers;
mod operations;
mod programs;
mod queries;
mod reads;
mod scopes;
mod settings;
mod sizes;
mod textures;
mod transfers;
mod uses;
mod vertices;

use alloc::{rc::Rc, vec::Vec};

pub use self::programs::{LinkedProgram, ProgramHistory};
use self::{
    bindings::Bindings, framebuffers::Framebuffers, programs::Programs, queries::Queries, scopes::Scopes,
    settings::Settings, sizes::BufferSizes, textures::Textures, vertices::Vertices,
};
use super::{Origin, State, Target, Tracker};
use crate::{
    Capture,
    api::gl::Call,
    contents::Contents,
    frame::Part,
    meaning::gl::{is_es, saved_state},
};

#[derive(Clone, Default)]
pub struct Gl {
    contents: Rc<Contents>,
    programs: Programs,
    vertices: Vertices,
    textures: Textures,
    bindings: Bindings,
    scopes: Scopes,
    framebuffers: Framebuffers,
    settings: Settings,
    queries: Queries,
    sizes: BufferSizes,
}

impl Gl {
    pub fn new(contents: Rc<Contents>) -> Self {
        Self { contents, ..Self::default() }
    }
}

impl Tracker for Gl {
    fn apply(&mut self, capture: &Capture, origin: Origin, part: Part) -> Result<(), crate::Finding> {
        // A multi-draw's call has counted as its first draw.
        if matches!(part, Part::Draw(1..)) {
            self.scopes.count_draw();
        }
        if part != Part::Call {
            return Ok(());
        }
        let call = Call::read(&capture.chunk(origin.chunk))?;
        self.programs.apply(&call, origin, capture);
        self.vertices.apply(&call, origin);
        self.textures.apply(&call, origin, capture);
        self.bindings.apply(&call, &self.textures, origin);
        self.scopes.apply(&call, origin);
        self.framebuffers.apply(&call, origin);
        self.settings.apply(&call, origin);
        self.queries.apply(&call);
        self.sizes.apply(&call, &self.contents);
        if self.vertices.is_drawn_by(origin) {
            self.scopes.count_draw();
        }
        if let Some(state) = saved_state(&call) {
            self.programs.restore(state, origin);
            self.vertices.restore(state, origin);
            self.bindings.restore(state, origin);
            self.framebuffers.restore(state, origin);
            self.scopes.restore(state, origin);
            self.settings.restore(state, is_es(capture), origin);
        }
        Ok(())
    }

    fn state(&self, _capture: &Capture, is_compute: bool) -> State {
        let mut state = State { is_compute, ..State::default() };
        self.programs.describe(&mut state);
        self.describe_bindings(&mut state);
        self.scopes.describe(&mut state);
        self.programs.describe_feedback(&mut state);
        if !is_compute {
            self.vertices.describe(&self.settings, &mut state);
            self.settings.describe(&mut state);
            self.framebuffers.describe(&self.contents, &mut state);
        }
        state
    }

    fn targets(&self) -> Vec<Target> {
        self.framebuffers.targets(&self.contents)
    }

    fn weight(&self) -> usize {
        let weights = [
            self.programs.weight(),
            self.vertices.weight(),
            self.textures.weight(),
            self.bindings.weight(),
            self.scopes.weight(),
            self.framebuffers.weight(),
            self.settings.weight(),
            self.queries.weight(),
            self.sizes.weight(),
        ];
        weights.iter().sum()
    }
}
