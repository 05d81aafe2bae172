//! The vertex shader.

use std::ops::Range;

use super::{
    assembly::Assembled,
    vertex_fetch::{Invocations, VertexInputs, base_vertex, fetch},
    vertices::{Context, Kind, Primitives, Shader, Source},
};
use crate::{
    LANES, Lanes, Result, first_lanes,
    machine::{Active, Watch},
};

/// Shades the vertices of some primitives, for each of some instances.
pub fn run(
    inputs: &VertexInputs,
    shader: &Shader,
    kind: Kind,
    assembled: Assembled,
    instances: Range<u32>,
    context: &mut Context,
) -> Result<Primitives> {
    let mut primitives = Primitives::new(kind, &shader.link.columns);
    let total = assembled.indices.len() * instances.len();
    primitives.vertices.reserve(total);
    context.batch.load(&shader.bound);

    let base = base_vertex(context.draw);
    let mut invocations = Invocations { vertices: Lanes::ZERO, instances: Lanes::ZERO, live: 0 };
    let mut channels = [Lanes::ZERO; 4];
    for first in (0..total).step_by(LANES) {
        let count = LANES.min(total - first);
        invocations.fill(&assembled.indices, base, instances.start, first..first + count);
        fetch(inputs, shader, &invocations, &mut channels, context);
        let active = Active { live: invocations.live, helpers: 0 };
        context.batch.run(&shader.bound, active, context.storage, &mut ())?;
        primitives.vertices.push_batch(count, |slot| context.batch.output(&shader.bound, slot))?;
    }
    context.statistics.vertex_invocations += total as u64;

    let Assembled { indices, corners, sources } = assembled;
    if instances.len() == 1 {
        primitives.corners = corners;
        primitives.sources = sources;
        primitives.sources.iter_mut().for_each(|source| source.instance = instances.start);
        return Ok(primitives);
    }
    for (instance, first) in instances.zip((0..).step_by(indices.len().max(1))) {
        primitives.corners.extend(corners.iter().map(|corner| first + corner));
        primitives.sources.extend(sources.iter().map(|&source| Source { instance, ..source }));
    }
    Ok(primitives)
}

/// Shades at most one batch of indices, and tells `watch` what one of them does.
pub fn trace(
    inputs: &VertexInputs,
    shader: &Shader,
    indices: &[u32],
    instance: u32,
    context: &mut Context,
    watch: &mut Watch,
) -> Result<()> {
    context.batch.load(&shader.bound);
    let mut invocations = Invocations { vertices: Lanes::ZERO, instances: Lanes::ZERO, live: 0 };
    invocations.fill(indices, base_vertex(context.draw), instance, 0..indices.len());
    fetch(inputs, shader, &invocations, &mut [Lanes::ZERO; 4], context);
    let active = Active { live: invocations.live, helpers: 0 };
    context.batch.trace(&shader.bound, active, context.storage, &mut (), Some(watch)).map(drop)
}

impl Invocations {
    /// `range` counts through `indices` once for each instance.
    fn fill(&mut self, indices: &[u32], base: u32, first_instance: u32, range: Range<usize>) {
        let mut lane = 0;
        while lane < range.len() {
            let instance = (range.start + lane) / indices.len();
            let rest = &indices[(range.start + lane) % indices.len()..];
            let end = range.len().min(lane + rest.len());
            for (vertex, index) in self.vertices[lane..end].iter_mut().zip(rest) {
                *vertex = index.wrapping_add(base);
            }
            self.instances[lane..end].fill(first_instance + instance as u32);
            lane = end;
        }
        self.live = first_lanes(range.len());
    }
}
