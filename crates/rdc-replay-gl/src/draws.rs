//! Direct draws and dispatches, and what every draw is checked against.

use super::{
    plan::Pace,
    prelude::*,
    programs::{COMPUTE, Linked, VERTEX},
    vertex_arrays::Reach,
};

/// Programs do read a little past their buffers, and get away with it. A draw of more vertices than this that does so
/// is taken for damage.
const MOST_OVERRUNNING_VERTICES: u64 = 1 << 22;

/// What one draw fetches.
#[derive(Clone, Copy)]
pub struct Draw {
    pub source: Source,
    pub count: i32,
    pub instances: i32,
    pub base_instance: u32,
}

#[derive(Clone, Copy)]
pub enum Source {
    Vertices { first: i32 },
    Indices { kind: GLenum, offset: u64, base_vertex: i32 },
}

pub fn index_bytes(kind: GLenum) -> Result<u64> {
    match kind.0 {
        gl::UNSIGNED_BYTE => Ok(1),
        gl::UNSIGNED_SHORT => Ok(2),
        gl::UNSIGNED_INT => Ok(4),
        _ => bail!("indices cannot be {kind}"),
    }
}

impl Draw {
    pub fn arrays(first: i32, count: i32) -> Self {
        Self { source: Source::Vertices { first }, count, instances: 1, base_instance: 0 }
    }

    pub fn elements(kind: GLenum, offset: u64, count: i32, base_vertex: i32) -> Self {
        Self { source: Source::Indices { kind, offset, base_vertex }, ..Self::arrays(0, count) }
    }

    pub fn instanced(self, instances: i32, base_instance: u32) -> Self {
        Self { instances, base_instance, ..self }
    }

    /// Through the plainest call that can express it, since ES lacks the fuller ones.
    unsafe fn issue(self, gl: &Gl, mode: u32) -> Result<()> {
        let (Self { source, count, instances, base_instance }, ext) = (self, &gl.ext);
        unsafe {
            match source {
                Source::Vertices { first } => match (instances, base_instance) {
                    (1, 0) => gl.draw_arrays(mode, first, count),
                    (_, 0) => gl.draw_arrays_instanced(mode, first, count, instances),
                    _ => ext.glDrawArraysInstancedBaseInstance(mode, first, count, instances, base_instance)?,
                },
                Source::Indices { kind: GLenum(kind), offset, base_vertex: base } => match (base, base_instance) {
                    (0, 0) => ext.glDrawElementsInstanced(mode, count, kind, fit(offset)?, instances)?,
                    (_, 0) => {
                        ext.glDrawElementsInstancedBaseVertex(mode, count, kind, fit(offset)?, instances, base)?
                    }
                    (_, first) => {
                        let offset = fit(offset)?;
                        ext.glDrawElementsInstancedBaseVertexBaseInstance(
                            mode, count, kind, offset, instances, base, first,
                        )?;
                    }
                },
            }
        }
        Ok(())
    }
}

impl Player {
    /// Saves what the stage's program could write. `None` if it is not to run.
    fn prepare(&mut self, stage: usize) -> Result<Option<Rc<Linked>>> {
        ensure!(self.is_in_frame(), "it belongs in the frame");
        let program = self.program_for(stage)?;
        self.save_outputs()?;
        self.buffers.refresh_stand_ins(&self.gl)?;
        Ok(program.filter(|_| self.is_drawing()))
    }

    /// Checks `draws`, which are those of the call that are known, and gives the program if the call is to run.
    pub fn prepare_draw(
        &mut self,
        is_indexed: bool,
        draws: impl IntoIterator<Item = Draw>,
    ) -> Result<Option<Rc<Linked>>> {
        let Some(program) = self.prepare(VERTEX)? else { return Ok(None) };
        self.check_sources(program.attributes)?;
        if is_indexed {
            // With no buffer, a driver would take the offset for a pointer.
            self.element_buffer()?;
        }
        for draw in draws {
            if let Source::Indices { kind, .. } = draw.source {
                index_bytes(kind)?;
            }
            let vertices = fit::<u64, _>(draw.count)? * fit::<u64, _>(draw.instances)?;
            match self.check_reach(&program, draw) {
                _ if vertices == 0 => {}
                Err(error) if self.gl.is_robust && vertices <= MOST_OVERRUNNING_VERTICES => {
                    if self.pace != Pace::Measured {
                        self.note_call(NoteKind::Pixels, format!("reads what the driver makes up: {error}"));
                    }
                }
                checked => checked?,
            }
        }
        Ok(Some(program))
    }

    fn element_buffer(&self) -> Result<(ResourceId, u64)> {
        let id = self.vertex_arrays.current()?.elements;
        Ok((id, self.buffers.objects.find(id).context("it has no index buffer")?.size))
    }

    fn check_reach(&self, program: &Linked, draw: Draw) -> Result<()> {
        let [count, instances] = [draw.count, draw.instances].map(|number| u64::from(number.unsigned_abs()));
        let vertex = match draw.source {
            Source::Vertices { first } => Some(fit::<u64, _>(first)? + count.saturating_sub(1)),
            Source::Indices { kind, offset, .. } => {
                let (id, size) = self.element_buffer()?;
                inside(offset, count * index_bytes(kind)?, size, format_args!("the index buffer, {id}"))?;
                None
            }
        };
        let reach =
            Reach { vertex, base_instance: draw.base_instance.into(), more_instances: instances.saturating_sub(1) };
        self.check_vertices(program.attributes, reach)
    }

    fn draw(&mut self, mode: api::GLdrawmode, draw: Draw) -> Result<()> {
        match self.prepare_draw(matches!(draw.source, Source::Indices { .. }), [draw])? {
            Some(_) => unsafe { draw.issue(&self.gl, mode.0) },
            None => Ok(()),
        }
    }

    fn dispatch_indirect(&mut self, offset: u64) -> Result<()> {
        if self.prepare(COMPUTE)?.is_some() {
            let buffer = self.buffers.bound_to(gl::DISPATCH_INDIRECT_BUFFER)?;
            inside(offset, 12, buffer.size, "the buffer of arguments")?;
            unsafe {
                self.gl.bind_buffer(gl::DISPATCH_INDIRECT_BUFFER, Some(buffer.name));
                self.gl.ext.glDispatchComputeIndirect(fit(offset)?)?;
            }
        }
        Ok(())
    }
}

// The range of a ranged draw is a hint that nothing checks, so the driver does not get it.
calls! { |p, c|
    GlDrawArrays => p.draw(c.mode, Draw::arrays(c.first, c.count))?,
    GlDrawArraysInstanced => p.draw(c.mode, Draw::arrays(c.first, c.count).instanced(c.instances, 0))?,
    GlDrawArraysInstancedBaseInstance => {
        p.draw(c.mode, Draw::arrays(c.first, c.count).instanced(c.instances, c.base_instance))?;
    },
    GlDrawElements | GlDrawRangeElements => p.draw(c.mode, Draw::elements(c.index_type, c.offset, c.count, 0))?,
    GlDrawElementsBaseVertex | GlDrawRangeElementsBaseVertex => {
        p.draw(c.mode, Draw::elements(c.index_type, c.offset, c.count, c.base_vertex))?;
    },
    GlDrawElementsInstanced => {
        p.draw(c.mode, Draw::elements(c.index_type, c.offset, c.count, 0).instanced(c.instances, 0))?;
    },
    GlDrawElementsInstancedBaseVertex => {
        p.draw(c.mode, Draw::elements(c.index_type, c.offset, c.count, c.base_vertex).instanced(c.instances, 0))?;
    },
    GlDrawElementsInstancedBaseInstance => {
        p.draw(c.mode, Draw::elements(c.index_type, c.offset, c.count, 0).instanced(c.instances, c.base_instance))?;
    },
    GlDrawElementsInstancedBaseVertexBaseInstance => {
        let draw = Draw::elements(c.index_type, c.offset, c.count, c.base_vertex);
        p.draw(c.mode, draw.instanced(c.instances, c.base_instance))?;
    },

    GlDispatchCompute => if p.prepare(COMPUTE)?.is_some() {
        p.gl.dispatch_compute(c.num_groups_x, c.num_groups_y, c.num_groups_z);
    },
    GlDispatchComputeGroupSizeARB => if p.prepare(COMPUTE)?.is_some() {
        let [x, y, z] = [c.num_groups_x, c.num_groups_y, c.num_groups_z];
        p.gl.ext.glDispatchComputeGroupSizeARB(x, y, z, c.group_size_x, c.group_size_y, c.group_size_z)?;
    },
    GlDispatchComputeIndirect => p.dispatch_indirect(c.offset)?,
}
