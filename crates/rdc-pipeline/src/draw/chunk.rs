//! Cuts a draw into chunks, and takes each through the vertex stages.

use std::ops::Range;

use rdc_core::state::Topology;
use rdc_shader::{
    Stage,
    ir::{Domain, Slot},
};

use super::{
    Draw, Statistics,
    assembly::{Assembled, Assembler, Part, kind_of},
    feedback, geometry_shader, limits,
    tessellation::{self, Controlled},
    vertex_fetch::VertexInputs,
    vertex_shader,
    vertices::{Context, Kind, Primitives, Shader, Vertices},
    workers::Worker,
};
use crate::{Error, Result, Storage, lanes_of, machine::Watch};

/// The primitives in a chunk. Its vertices stay in cache, and few are shaded again for the next.
const PRIMITIVES: u32 = 2048;
/// The patches in a chunk. Each can become thousands of triangles.
const PATCHES: u32 = 16;

/// Some primitives of some instances, for one view.
pub struct Chunk<'a> {
    pub part: &'a Part,
    pub instances: Range<u32>,
    pub view: u32,
    /// About how many primitives it will make.
    pub weight: u32,
}

/// A draw's stages before the rasteriser.
pub struct VertexStages<'a> {
    draw: &'a Draw,
    /// Of the primitives that are assembled.
    pub kind: Kind,
    inputs: VertexInputs<'a>,
    vertex: Shader<'a>,
    control: Option<Shader<'a>>,
    evaluation: Option<Shader<'a>>,
    geometry: Option<Shader<'a>>,
    /// The most primitives that are assembled for a chunk.
    chunk_size: u32,
    /// Of one instance.
    pub parts: Vec<Part>,
    /// In one instance.
    vertices: u32,
}

impl<'a> VertexStages<'a> {
    pub fn new(draw: &'a Draw, storage: &Storage) -> Result<Self> {
        let views = u64::from(draw.view_mask.count_ones().max(1));
        let vertices = u64::from(draw.work.vertices) * u64::from(draw.work.instances.max(1));
        if vertices.saturating_mul(views) > limits::VERTICES {
            return Err(Error::TooLarge { what: "vertices", limit: limits::VERTICES });
        }
        let vertex = draw.shader(Stage::Vertex).ok_or(Error::Invalid("it has no vertex shader".into()))?;
        let inputs = VertexInputs::new(draw, vertex.bound.program)?;
        let control = draw.shader(Stage::TessControl);
        let evaluation = draw.shader(Stage::TessEvaluation);
        let geometry = draw.shader(Stage::Geometry);

        let kind = kind_of(draw.topology, geometry.is_some());
        match kind {
            Kind::Patches(size) if size > limits::PATCH_VERTICES => {
                return Err(Error::TooLarge { what: "vertices in a patch", limit: limits::PATCH_VERTICES.into() });
            }
            Kind::Patches(_) => {}
            _ if evaluation.is_some() => return Err(Error::Invalid("it tessellates, and draws no patches".into())),
            _ => {}
        }
        let emitted = geometry.as_ref().map(|shader| {
            let modes = &shader.bound.program.modes;
            modes.output_vertices.saturating_mul(modes.invocations.max(1))
        });
        let chunk_size = match (&evaluation, emitted) {
            (Some(_), Some(_)) => 1,
            (Some(_), None) => PATCHES,
            (None, Some(emitted)) => (4 * PRIMITIVES / emitted.max(4)).max(PATCHES),
            (None, None) => PRIMITIVES,
        };
        let limit = limits::CHUNKS * chunk_size;
        if draw.topology.primitives(draw.work.vertices) > limit {
            return Err(Error::TooLarge { what: "primitives in an instance", limit: limit.into() });
        }
        let (parts, vertices) = Assembler::new(draw, kind, storage).parts(chunk_size);
        Ok(Self { draw, kind, inputs, vertex, control, evaluation, geometry, chunk_size, parts, vertices })
    }

    /// Of the primitives that leave the last stage.
    pub fn last_kind(&self) -> Kind {
        let tessellators = || self.control.iter().chain(&self.evaluation).map(|shader| &shader.bound.program.modes);
        match self.geometry.as_ref().map(|shader| shader.bound.program.modes.output_topology) {
            Some(topology) => kind_of(topology.unwrap_or(Topology::Points), false),
            None if self.evaluation.is_none() => self.kind,
            None if tessellators().any(|modes| modes.tessellates_to_points) => Kind::Points,
            None if tessellators().any(|modes| modes.domain == Some(Domain::Isolines)) => Kind::Lines,
            None => Kind::Triangles,
        }
    }

    /// What input assembly counts.
    pub fn input_statistics(&self) -> Statistics {
        let repeats = u64::from(self.draw.work.instances) * u64::from(self.draw.view_mask.count_ones().max(1));
        let primitives = self.parts.last().map_or(0, |part| part.ids.end);
        Statistics {
            input_vertices: u64::from(self.vertices) * repeats,
            input_primitives: u64::from(primitives) * repeats,
            ..Statistics::default()
        }
    }

    /// In the order in which they are drawn. Small instances share one.
    pub fn chunks(&self) -> impl Iterator<Item = Chunk<'_>> {
        let instances = if self.parts.is_empty() { 0 } else { self.draw.work.instances };
        let step = match &self.parts[..] {
            [only] => self.chunk_size / only.ids.len() as u32,
            _ => 1,
        };
        let chunks_of = move |view: u32, first: u32| {
            let instances = first..instances.min(first.saturating_add(step));
            self.parts.iter().map(move |part| {
                let primitives = (part.ids.len() * instances.len()) as u32;
                Chunk { part, instances: instances.clone(), view, weight: primitives * (PRIMITIVES / self.chunk_size) }
            })
        };
        lanes_of(self.draw.view_mask.max(1).into()).flat_map(move |view| {
            (0..instances).step_by(step as usize).flat_map(move |first| chunks_of(view as u32, first))
        })
    }

    pub fn assembler<'s>(&'s self, storage: &'s Storage) -> Assembler<'s> {
        Assembler::new(self.draw, self.kind, storage)
    }

    /// Runs the vertex shader alone, on some indices.
    pub fn shade(&self, indices: Vec<u32>, instance: u32, view: u32, worker: &mut Worker) -> Result<Vertices> {
        let assembled = Assembled { indices, corners: Vec::new(), sources: Vec::new() };
        let Worker { batch, storage, .. } = worker;
        let context = &mut Context { draw: self.draw, view, batch, storage, statistics: &mut Statistics::default() };
        Ok(vertex_shader::run(&self.inputs, &self.vertex, self.kind, assembled, instance..instance + 1, context)?
            .vertices)
    }

    /// As [`shade`](Self::shade), for at most one batch, and tells `watch` what one of its vertices does.
    pub fn trace(
        &self,
        indices: &[u32],
        instance: u32,
        view: u32,
        worker: &mut Worker,
        watch: &mut Watch,
    ) -> Result<()> {
        let Worker { batch, storage, .. } = worker;
        let context = &mut Context { draw: self.draw, view, batch, storage, statistics: &mut Statistics::default() };
        vertex_shader::trace(&self.inputs, &self.vertex, indices, instance, context, watch)
    }

    /// Runs as far as the control shader, if there is one. Gives its patches, what it made of them, and its outputs.
    pub fn control(&self, chunk: &Chunk, worker: &mut Worker) -> Result<Option<(Primitives, Controlled, &[Slot])>> {
        let Some(control) = &self.control else { return Ok(None) };
        let Worker { batch, storage, .. } = worker;
        let statistics = &mut Statistics::default();
        let context = &mut Context { draw: self.draw, view: chunk.view, batch, storage, statistics };
        let patches = self.shade_chunk(chunk, context)?;
        let controlled = tessellation::control(control, &patches, context)?;
        Ok(Some((patches, controlled, &control.bound.program.outputs)))
    }

    fn shade_chunk(&self, chunk: &Chunk, context: &mut Context) -> Result<Primitives> {
        let assembled = self.assembler(context.storage).assemble(chunk.part);
        vertex_shader::run(&self.inputs, &self.vertex, self.kind, assembled, chunk.instances.clone(), context)
    }

    /// Gives the primitives of the stream that is rasterised, if there are any.
    pub fn run(&self, chunk: &Chunk, worker: &mut Worker, statistics: &mut Statistics) -> Result<Option<Primitives>> {
        let Worker { batch, storage, .. } = worker;
        let context = &mut Context { draw: self.draw, view: chunk.view, batch, storage, statistics };
        let mut last = &self.vertex;
        let mut primitives = self.shade_chunk(chunk, context)?;
        if let Some(evaluation) = &self.evaluation {
            last = evaluation;
            primitives = tessellation::run(self.control.as_ref(), evaluation, &primitives, context)?;
        }
        let streams = match &self.geometry {
            Some(geometry) => {
                last = geometry;
                geometry_shader::run(geometry, &primitives, context)?
            }
            None => vec![primitives],
        };

        context.statistics.generated_primitives += streams.iter().map(|stream| stream.count() as u64).sum::<u64>();
        if let Some(recording) = &self.draw.feedback {
            feedback::record(recording, &last.bound.program.outputs, &streams, context)?;
        }
        Ok(streams.into_iter().nth(self.draw.fixed_function.rasteriser.stream.value as usize))
    }
}
