//! What rules can ask of a frame. The answers are those of the frame as it is replayed, with the user's edits.

use std::rc::Rc;

use rdc_core::{
    Capture, ResourceId,
    contents::Contents,
    frame::{self, Eid, Frame, Kind},
    state::{Access, Binding, Operation, Shader, State},
};
use rdc_protocol::explain::Funnel;
use rdc_replay::Result;
use rdc_shader::{Reflection, ir};

/// A stage's code. It is the same `Rc` for as long as it is the same code.
pub type Code = Rc<dyn AsRef<ir::Shader>>;

/// Each phase asks about events in their order.
pub trait Model {
    fn capture(&self) -> &Rc<Capture>;

    /// It is settled.
    fn frame(&self) -> &Rc<Frame>;

    fn contents(&self) -> &Rc<Contents>;

    /// The state of each draw and dispatch that an event runs.
    fn work(&mut self, eid: Eid) -> Result<Vec<State>>;

    /// What an event does besides drawing and dispatching.
    fn operations(&mut self, eid: Eid) -> Result<Vec<Operation>>;

    fn uses(&mut self, eid: Eid) -> Uses;

    fn reflection(&self, shader: &Shader) -> Option<Rc<Reflection>>;

    /// The code of a stage, in its own language.
    fn binary(&self, shader: &Shader) -> Option<Vec<u8>>;

    fn code(&mut self, state: &State, shader: &Shader) -> Result<Code>;

    /// At most `size` bytes of a buffer, as event `eid` finds them. `None` if it takes a shader to know them.
    fn bytes(&mut self, eid: Eid, buffer: ResourceId, offset: u64, size: u64) -> Result<Option<Vec<u8>>>;

    /// The first `size` bytes of a block of constants, or fewer if it ends sooner. With no `binding`, those of GL's loose
    /// uniforms, as [`ir::Shader::uniforms`] lays them out. `None` if it takes a shader to know them.
    fn constants(
        &mut self,
        work: Work,
        shader: &Shader,
        binding: Option<&Binding>,
        size: u64,
    ) -> Result<Option<Vec<u8>>>;

    /// Runs an event's draws. `None` if it has none.
    fn drawn(&mut self, event: &Event) -> Result<Option<Rc<Drawn>>>;
}

/// What an event's draws did.
pub struct Drawn {
    pub funnel: Funnel,
    /// The textures that it sampled at only one mip, and that no draw or dispatch has written.
    pub unmipped: Vec<Lookups>,
}

/// How one draw sampled one texture.
pub struct Lookups {
    pub texture: ResourceId,
    /// Those that choose their level by gradients.
    pub count: u64,
    /// Those of them in which a pixel spans 4 texels or more.
    pub minified: u64,
}

/// What an event reads and writes.
#[derive(Default)]
pub struct Uses {
    pub accesses: Vec<Access>,
    /// Those through long arrays of descriptors. Only the first event to reach an array lists them.
    pub through_arrays: Vec<Access>,
}

pub struct Event {
    pub eid: Eid,
    /// `None` for a call that is no action.
    pub kind: Option<Kind>,
    /// Only a D3D12 bundle has several.
    pub work: Vec<State>,
    /// Empty in the running phase.
    pub operations: Vec<Operation>,
    /// Empty in the running phase.
    pub uses: Uses,
}

/// One draw or dispatch.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub eid: Eid,
    /// Its place in [`Event::work`].
    pub index: usize,
    pub state: &'a State,
}

impl<'a> Work<'a> {
    /// The arguments of a draw, where they are known.
    pub fn draw(self) -> Option<frame::Draw> {
        match self.state.work {
            frame::Work::Draw(draw) => Some(draw),
            _ => None,
        }
    }

    /// Whether it has no vertices, instances or groups, and so does nothing whatever its state.
    pub fn is_empty(self) -> bool {
        match self.state.work {
            frame::Work::Draw(draw) => draw.vertices == 0 || draw.instances == 0,
            frame::Work::Groups(groups) => groups.contains(&0),
            _ => false,
        }
    }

    /// The first shader of each stage that runs.
    pub fn shaders(self) -> impl Iterator<Item = &'a Shader> {
        let stages = self.state.shaders.chunk_by(|a, b| a.stage == b.stage).map(|parts| &parts[0]);
        stages.filter(move |it| (it.stage == rdc_shader::Stage::Compute) == self.state.is_compute && !it.only_records)
    }
}
