//! The geometry shader.

use rdc_core::state::{ProvokingVertex, Topology};

use super::{
    invocations::Invocations,
    limits,
    vertices::{Context, Kind, Primitives, Shader, Source, strip_triangle},
};
use crate::{Error, LANES, Lanes, Mask, Result, lanes_of, machine::Host};

/// Gives the points, lines or triangles of each stream, from stream 0 to the last that has any.
pub fn run(shader: &Shader, primitives: &Primitives, context: &mut Context) -> Result<Vec<Primitives>> {
    let modes = &shader.bound.program.modes;
    let kind = match modes.output_topology {
        Some(Topology::Points) => Kind::Points,
        Some(Topology::LineStrip) => Kind::Lines,
        Some(Topology::TriangleStrip) => Kind::Triangles,
        _ => return Err(Error::Invalid("its geometry shader emits neither points nor strips".into())),
    };
    if modes.invocations > limits::GEOMETRY_INSTANCES {
        return Err(Error::TooLarge {
            what: "instances of its geometry shader",
            limit: limits::GEOMETRY_INSTANCES.into(),
        });
    }
    let provoking = context.draw.fixed_function.rasteriser.provoking_vertex.value;
    let mut streams: Vec<_> = (0..limits::STREAMS).map(|_| Stream::new(kind, shader)).collect();
    let instances = modes.invocations.max(1) as usize;
    let total = primitives.count() * instances;

    context.batch.load(&shader.bound);
    for first in (0..total).step_by(LANES) {
        let invocations = Invocations::starting_at(first, LANES.min(total - first), instances);
        let room = [modes.output_vertices; LANES];
        let mut emitter =
            Emitter { shader, primitives, invocations: &invocations, streams: &mut streams, room, outcome: Ok(()) };
        invocations.run(shader, primitives, &|_, _| Lanes::ZERO, &mut emitter, context)?;
        emitter.outcome?;
        for lane in 0..invocations.count {
            let Source { id, instance, .. } = primitives.sources[invocations.primitives[lane] as usize];
            let source = Source { id, instance, ..Source::default() };
            streams.iter_mut().for_each(|stream| stream.assemble(lane, source, provoking));
        }
    }

    let mut streams: Vec<_> = streams.into_iter().map(|stream| stream.primitives).collect();
    streams.truncate(1 + streams.iter().rposition(|stream| stream.count() > 0).unwrap_or(0));
    context.statistics.geometry_invocations += total as u64;
    context.statistics.geometry_primitives += streams.iter().map(|stream| stream.count() as u64).sum::<u64>();
    Ok(streams)
}

/// Among the indices of vertices, the end of a strip.
const CUT: u32 = u32::MAX;

struct Stream {
    primitives: Primitives,
    /// What each lane has emitted. Lanes emit side by side, but their primitives are drawn in turn.
    strips: [Vec<u32>; LANES],
}

impl Stream {
    fn new(kind: Kind, shader: &Shader) -> Self {
        Self { primitives: Primitives::new(kind, &shader.link.columns), strips: [const { Vec::new() }; LANES] }
    }

    fn emit<'a>(&mut self, mask: Mask, output: &dyn Fn(usize) -> &'a Lanes) -> Result<()> {
        let vertices = &mut self.primitives.vertices;
        if mask.count_ones() as usize >= LANES / 2 {
            let first = vertices.push_batch(LANES, output)?;
            lanes_of(mask).for_each(|lane| self.strips[lane].push(first + lane as u32));
        } else {
            for lane in lanes_of(mask) {
                self.strips[lane].push(vertices.push(|slot| output(slot)[lane])?);
            }
        }
        Ok(())
    }

    fn assemble(&mut self, lane: usize, source: Source, provoking: ProvokingVertex) {
        let kind = self.primitives.kind;
        for strip in self.strips[lane].split(|&vertex| vertex == CUT) {
            for (index, corners) in (0..).zip(strip.windows(kind.corners())) {
                if kind == Kind::Triangles {
                    self.primitives.push(&strip_triangle(index, provoking).map(|place| strip[place as usize]), source);
                } else {
                    self.primitives
                        .push(corners, Source { continues_strip: kind == Kind::Lines && index > 0, ..source });
                }
            }
        }
        self.strips[lane].clear();
    }
}

struct Emitter<'a> {
    shader: &'a Shader<'a>,
    primitives: &'a Primitives,
    invocations: &'a Invocations,
    streams: &'a mut [Stream],
    /// How many more vertices each lane can emit. Those past the shader's own bound are dropped.
    room: [u32; LANES],
    outcome: Result<()>,
}

impl Host for Emitter<'_> {
    fn vertex_input(&mut self, slot: usize, vertex: &Lanes) -> Lanes {
        self.invocations.corner_input(self.shader, self.primitives, slot, vertex)
    }

    fn emit_vertex<'a>(&mut self, stream: u32, mask: Mask, output: &dyn Fn(usize) -> &'a Lanes) {
        let mut emitting = 0;
        for lane in lanes_of(mask) {
            emitting |= Mask::from(self.room[lane] > 0) << lane;
            self.room[lane] = self.room[lane].saturating_sub(1);
        }
        if let Some(stream) = self.streams.get_mut(stream as usize).filter(|_| self.outcome.is_ok()) {
            self.outcome = stream.emit(emitting, output);
        }
    }

    fn end_primitive(&mut self, stream: u32, mask: Mask) {
        let Some(stream) = self.streams.get_mut(stream as usize) else { return };
        for lane in lanes_of(mask) {
            if stream.strips[lane].last().is_some_and(|&last| last != CUT) {
                stream.strips[lane].push(CUT);
            }
        }
    }
}
