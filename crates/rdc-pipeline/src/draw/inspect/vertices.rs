//! What the vertex stages make of one instance.

use rdc_shader::Stage;

use super::Focus;
use crate::{
    LANES, Result,
    draw::{
        Draw, Statistics, Workers,
        assembly::Assembler,
        chunk::{Chunk, VertexStages},
        vertex_fetch::base_vertex,
        vertices::Vertices,
        workers::Worker,
    },
};

/// The places that the vertex shader takes at once.
const PLACES: u32 = 64 * LANES as u32;

/// Rows of outputs. After the vertex shader there is one for each place in the draw, and later one for each corner.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Transformed {
    /// By row: the vertex shader's index, or later the row's number. `None` for a restart.
    pub indices: Vec<Option<u32>>,
    /// By row, and then by output.
    pub words: Vec<u32>,
    /// Of each primitive.
    pub corners: usize,
    /// For each primitive, its ID and then the rows of its corners.
    pub primitives: Vec<u32>,
    /// There were more rows than were asked for.
    pub is_cut: bool,
}

/// `stage` is the draw's last before the rasteriser, or its control shader. `focus` names an instance and a view.
pub fn transform(
    draw: &Draw,
    stage: Stage,
    focus: Focus,
    most_rows: u32,
    workers: &mut Workers,
) -> Result<Transformed> {
    let stages = VertexStages::new(draw, workers.storage)?;
    let program = draw.pipeline.programs.iter().find(|program| program.stage == stage);
    let outputs = program.map_or(0, |program| program.outputs.len());
    let mut table = Table { made: Transformed::default(), outputs, most_rows };
    workers.alone(|worker| {
        if stage == Stage::Vertex {
            return table.add_places(draw, &stages, focus, worker);
        }
        for chunk in stages.chunks().filter(|chunk| focus.reaches(chunk)) {
            match stage {
                _ if table.made.is_cut => break,
                Stage::TessControl => table.add_patches(&stages, &chunk, focus, worker)?,
                _ => table.add_primitives(&stages, &chunk, focus, worker)?,
            }
            (worker.tick)();
        }
        Ok(())
    })?;
    Ok(table.made)
}

struct Table {
    made: Transformed,
    outputs: usize,
    most_rows: u32,
}

impl Table {
    fn add_places(&mut self, draw: &Draw, stages: &VertexStages, focus: Focus, worker: &mut Worker) -> Result<()> {
        let rows = draw.work.vertices.min(self.most_rows);
        self.made.is_cut = rows < draw.work.vertices;
        for first in (0..rows).step_by(PLACES as usize) {
            let indices = stages.assembler(worker.storage).indices(first..rows.min(first + PLACES));
            let shaded = indices.iter().flatten().copied().collect();
            let vertices = stages.shade(shaded, focus.instance.unwrap_or(0), focus.view.unwrap_or(0), worker)?;
            let mut next = 0;
            for index in indices {
                self.made.indices.push(index.map(|index| index.wrapping_add(base_vertex(draw))));
                self.add_words(&vertices, index.map(|_| next));
                next += u32::from(index.is_some());
            }
            (worker.tick)();
        }
        self.list_primitives(stages, &stages.assembler(worker.storage), rows);
        Ok(())
    }

    fn list_primitives(&mut self, stages: &VertexStages, assembler: &Assembler, rows: u32) {
        self.made.corners = stages.kind.corners();
        for part in &stages.parts {
            let assembled = assembler.places(part);
            for (corners, source) in assembled.corners.chunks(self.made.corners).zip(&assembled.sources) {
                if corners.iter().any(|&corner| corner >= rows) {
                    return;
                }
                self.made.primitives.push(source.id);
                self.made.primitives.extend(corners);
            }
        }
    }

    fn add_primitives(
        &mut self,
        stages: &VertexStages,
        chunk: &Chunk,
        focus: Focus,
        worker: &mut Worker,
    ) -> Result<()> {
        let Some(primitives) = stages.run(chunk, worker, &mut Statistics::default())? else { return Ok(()) };
        for (index, source) in primitives.sources.iter().enumerate().filter(|&(_, &source)| focus.has(source)) {
            let corners = primitives.corners_of(index);
            if self.begin_primitive(source.id, corners.len()) {
                corners.iter().for_each(|&vertex| self.add_words(&primitives.vertices, Some(vertex)));
            }
        }
        Ok(())
    }

    fn add_patches(&mut self, stages: &VertexStages, chunk: &Chunk, focus: Focus, worker: &mut Worker) -> Result<()> {
        let Some((patches, controlled, outputs)) = stages.control(chunk, worker)? else { return Ok(()) };
        for (patch, source) in patches.sources.iter().enumerate().filter(|&(_, &source)| focus.has(source)) {
            if self.begin_primitive(source.id, controlled.points) {
                for point in 0..controlled.points as u32 {
                    let word =
                        |slot: usize| controlled.word(patch, slot, if outputs[slot].is_patch { 0 } else { point });
                    self.made.words.extend((0..self.outputs).map(word));
                }
            }
        }
        Ok(())
    }

    /// Lists a primitive and its rows, whose words must follow. Gives whether there was room.
    fn begin_primitive(&mut self, id: u32, corners: usize) -> bool {
        let first = self.made.indices.len() as u32;
        let rows = first..first + corners as u32;
        self.made.is_cut |= rows.end > self.most_rows;
        if !self.made.is_cut {
            self.made.corners = corners;
            self.made.primitives.extend([id].into_iter().chain(rows.clone()));
            self.made.indices.extend(rows.map(Some));
        }
        !self.made.is_cut
    }

    fn add_words(&mut self, vertices: &Vertices, vertex: Option<u32>) {
        self.made.words.extend((0..self.outputs).map(|slot| vertex.map_or(0, |vertex| vertices.word(vertex, slot))));
    }
}
