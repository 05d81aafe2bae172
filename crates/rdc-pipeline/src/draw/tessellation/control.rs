//! The control shader, and the patches that it makes.

use rdc_shader::ir::{BuiltIn, Slot};

use super::pattern::Levels;
use crate::{
    LANES, Lanes, Mask, Result,
    draw::{
        invocations::Invocations,
        vertices::{Context, Primitives, Shader},
    },
    lanes_of,
    machine::Host,
};

/// All that a control shader has written for a chunk.
pub struct Controlled {
    /// In each patch.
    pub points: usize,
    outputs: usize,
    /// By patch, then by output, then by control point. A patch's own outputs are at its first.
    words: Vec<u32>,
    /// The outputs that hold the outer levels, and then the inner.
    levels: [Option<usize>; 6],
}

impl Controlled {
    /// Zero where there is no such control point.
    pub fn word(&self, patch: usize, output: usize, point: u32) -> u32 {
        self.place(patch, output, point).map_or(0, |place| self.words[place])
    }

    pub fn levels(&self, patch: usize) -> Levels {
        let level = |index: usize| f32::from_bits(self.levels[index].map_or(0, |output| self.word(patch, output, 0)));
        Levels { outer: [0, 1, 2, 3].map(level), inner: [4, 5].map(level) }
    }

    fn place(&self, patch: usize, output: usize, point: u32) -> Option<usize> {
        ((point as usize) < self.points).then(|| (patch * self.outputs + output) * self.points + point as usize)
    }
}

/// Gives each patch so many control `points`, from 1 to [`LANES`].
pub fn run(shader: &Shader, patches: &Primitives, points: usize, context: &mut Context) -> Result<Controlled> {
    let outputs = &shader.bound.program.outputs;
    let levels = std::array::from_fn(|index| {
        let (built_in, component) =
            if index < 4 { (BuiltIn::OuterLevels, index) } else { (BuiltIn::InnerLevels, index - 4) };
        outputs.iter().position(|output| output.built_in == Some(built_in) && output.component as usize == component)
    });
    let total = patches.count() * points;
    let mut controlled = Controlled { points, outputs: outputs.len(), words: vec![0; total * outputs.len()], levels };

    // A patch's invocations are all in one batch, so they reach a barrier together.
    let step = LANES / points * points;
    let patch_vertices = Lanes::splat(patches.kind.corners() as u32);
    context.batch.load(&shader.bound);
    for first in (0..total).step_by(step) {
        let invocations = Invocations::starting_at(first, step.min(total - first), points);
        let mut host = ControlHost { shader, patches, invocations: &invocations, controlled: &mut controlled };
        let own_input =
            |_, input: &Slot| if input.built_in == Some(BuiltIn::PatchVertices) { patch_vertices } else { Lanes::ZERO };
        invocations.run(shader, patches, &own_input, &mut host, context)?;
    }
    context.statistics.control_patches += patches.count() as u64;
    Ok(controlled)
}

struct ControlHost<'a> {
    shader: &'a Shader<'a>,
    patches: &'a Primitives,
    invocations: &'a Invocations,
    controlled: &'a mut Controlled,
}

impl Host for ControlHost<'_> {
    fn vertex_input(&mut self, slot: usize, vertex: &Lanes) -> Lanes {
        self.invocations.corner_input(self.shader, self.patches, slot, vertex)
    }

    fn write_patch(&mut self, slot: usize, vertex: Option<&Lanes>, value: &Lanes, mask: Mask) {
        let points = vertex.unwrap_or(&Lanes::ZERO);
        for lane in lanes_of(mask) {
            if let Some(place) = self.controlled.place(self.invocations.primitives[lane] as usize, slot, points[lane]) {
                self.controlled.words[place] = value[lane];
            }
        }
    }

    fn read_patch(&mut self, slot: usize, vertex: Option<&Lanes>) -> Lanes {
        let points = vertex.unwrap_or(&Lanes::ZERO);
        self.invocations.words(|lane, patch| self.controlled.word(patch, slot, points[lane]))
    }
}
