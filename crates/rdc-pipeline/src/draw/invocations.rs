//! Runs the stages that take whole primitives: tessellation's two, and the geometry shader.

use rdc_shader::ir::{BuiltIn, Slot};

use super::{
    vertex_shader::depth_range,
    vertices::{Context, Primitives, Shader},
};
use crate::{
    Lanes, Result, first_lanes,
    machine::{Active, Host},
};

/// The invocations of one batch.
pub struct Invocations {
    pub count: usize,
    /// Each one's primitive, by its place in the chunk.
    pub primitives: Lanes,
    /// Each one's `InvocationId`.
    pub ids: Lanes,
}

impl Invocations {
    pub const NONE: Self = Self { count: 0, primitives: Lanes::ZERO, ids: Lanes::ZERO };

    /// So many, from the `first` of a chunk whose primitives have `each`.
    pub fn starting_at(first: usize, count: usize, each: usize) -> Self {
        let primitives = Lanes::from_fn(|lane| ((first + lane) / each) as u32);
        Self { count, primitives, ids: Lanes::from_fn(|lane| ((first + lane) % each) as u32) }
    }

    /// A word for each, from its lane and its primitive.
    #[inline]
    pub fn words(&self, word: impl Fn(usize, usize) -> u32) -> Lanes {
        Lanes::from_fn(|lane| if lane < self.count { word(lane, self.primitives[lane] as usize) } else { 0 })
    }

    /// Supplies the inputs that have no vertex index, and runs the shader. `own_input` gives those of the stage itself.
    pub fn run(
        &self,
        shader: &Shader,
        primitives: &Primitives,
        own_input: &dyn Fn(usize, &Slot) -> Lanes,
        host: &mut dyn Host,
        context: &mut Context,
    ) -> Result<()> {
        for (slot, input) in shader.bound.program.inputs.iter().enumerate() {
            let Some(lanes) = context.batch.input(&shader.bound, slot) else { continue };
            *lanes = match input.built_in {
                Some(BuiltIn::InvocationId) => self.ids,
                Some(BuiltIn::PrimitiveId) => self.words(|_, primitive| primitives.sources[primitive].id),
                Some(BuiltIn::ViewIndex) => Lanes::splat(context.view),
                Some(BuiltIn::DepthRange) => Lanes::splat(depth_range(context.draw, input.component as usize)),
                _ => own_input(slot, input),
            };
        }
        let active = Active { live: first_lanes(self.count), helpers: 0 };
        context.batch.run(&shader.bound, active, context.storage, host).map(drop)
    }

    /// An input of one corner of each invocation's primitive. It is zero past the last corner.
    pub fn corner_input(&self, shader: &Shader, primitives: &Primitives, slot: usize, corners: &Lanes) -> Lanes {
        let Some(source) = shader.link.sources[slot] else { return Lanes::ZERO };
        self.words(|lane, primitive| {
            let vertex = primitives.corners_of(primitive).get(corners[lane] as usize);
            vertex.map_or(0, |&vertex| primitives.vertices.word(vertex, source))
        })
    }
}
