//! Multi-draws and indirect draws, whole or in part.
//!
//! To start in the middle, a call skips its earlier draws. If a shader could tell from `gl_DrawID`, they stay in the
//! call, with no vertices.

use std::ops::Range;

use rdc_core::frame::Work;

use super::{
    buffers::Buffer,
    draws::{Draw, Source, index_bytes},
    prelude::*,
};

#[derive(Clone, Copy)]
struct Indirect {
    mode: u32,
    index_type: Option<GLenum>,
    offset: u64,
    /// The number of draws, or the most that the parameter buffer may ask for.
    draws: i32,
    stride: i32,
    count_offset: Option<u64>,
}

impl Indirect {
    fn new(mode: api::GLdrawmode, index_type: Option<GLenum>, offset: u64, draws: i32, stride: i32) -> Self {
        Self { mode: mode.0, index_type, offset, draws, stride, count_offset: None }
    }

    fn command_bytes(self) -> u64 {
        if self.index_type.is_some() { 20 } else { 16 }
    }

    fn step(self) -> u64 {
        if self.stride == 0 { self.command_bytes() } else { self.stride.unsigned_abs().into() }
    }

    /// The offset and size of the arguments of `draws`.
    fn bytes_of(self, draws: &Range<u32>) -> (u64, u64) {
        let size = (draws.len() as u64).checked_sub(1).map_or(0, |more| more * self.step() + self.command_bytes());
        (self.offset.saturating_add(u64::from(draws.start) * self.step()), size)
    }

    /// # Safety
    /// `arguments` holds `draws` commands from `offset`, and an indexed call has an index buffer.
    unsafe fn issue(self, gl: &Gl, arguments: &Buffer, offset: u64, draws: usize) -> Result<()> {
        let (Self { mode, stride, .. }, ext) = (self, &gl.ext);
        unsafe {
            gl.bind_buffer(gl::DRAW_INDIRECT_BUFFER, Some(arguments.name));
            match (self.index_type, draws) {
                (_, 0) => {}
                (None, 1) => ext.glDrawArraysIndirect(mode, fit(offset)?)?,
                (Some(kind), 1) => ext.glDrawElementsIndirect(mode, kind.0, fit(offset)?)?,
                (None, _) => ext.glMultiDrawArraysIndirect(mode, fit(offset)?, fit(draws)?, stride)?,
                (Some(kind), _) => ext.glMultiDrawElementsIndirect(mode, kind.0, fit(offset)?, fit(draws)?, stride)?,
            }
        }
        Ok(())
    }

    /// Issues `run` after as many empty draws. `fill` puts its arguments at an offset of a buffer.
    ///
    /// # Safety
    /// An indexed call has an index buffer.
    unsafe fn issue_late(self, gl: &Gl, run: &Range<u32>, fill: impl FnOnce(&Buffer, u64) -> Result<()>) -> Result<()> {
        let (skipped, size) = Self { offset: 0, ..self }.bytes_of(run);
        let mut padded = Buffer { usage: gl::STREAM_COPY, ..Buffer::new(gl)? };
        let outcome = padded.allocate(gl, skipped + size, &vec![0; fit(skipped)?]).and_then(|()| {
            fill(&padded, skipped)?;
            unsafe { self.issue(gl, &padded, 0, run.end as usize) }
        });
        unsafe { gl.delete_buffer(padded.name) };
        outcome
    }

    /// # Safety
    /// As for [`issue`](Self::issue), and `counts` holds a count at `at`.
    unsafe fn issue_counted(self, gl: &Gl, arguments: &Buffer, counts: &Buffer, at: isize) -> Result<()> {
        let (Self { mode, draws, stride, .. }, offset) = (self, fit(self.offset)?);
        unsafe {
            gl.bind_buffer(gl::DRAW_INDIRECT_BUFFER, Some(arguments.name));
            gl.bind_buffer(gl::PARAMETER_BUFFER, Some(counts.name));
            let outcome = match self.index_type {
                None => gl.ext.glMultiDrawArraysIndirectCount(mode, offset, at, draws, stride),
                Some(kind) => gl.ext.glMultiDrawElementsIndirectCount(mode, kind.0, offset, at, draws, stride),
            };
            // Mesa 22.3 takes the count of every indirect draw from a bound parameter buffer.
            gl.bind_buffer(gl::PARAMETER_BUFFER, None);
            Ok(outcome?)
        }
    }
}

impl Draw {
    /// Of one instance, as an indirect call takes them.
    fn arguments(self) -> Result<Vec<i32>> {
        Ok(match self.source {
            Source::Vertices { first } => vec![self.count, 1, first, 0],
            Source::Indices { kind, offset, base_vertex } => {
                vec![self.count, 1, fit(offset / index_bytes(kind)?)?, base_vertex, 0]
            }
        })
    }
}

impl Player {
    /// Of a call's `count` draws, those to run now.
    fn draws_to_run(&self, count: i32) -> Result<Range<u32>> {
        let count: u32 = fit(count)?;
        Ok(self.current.draws.as_ref().map_or(0..count, |draws| draws.start.min(count)..draws.end.min(count)))
    }

    fn multi_draw(&mut self, mode: u32, kind: Option<GLenum>, count: i32, draw: impl Fn(usize) -> Draw) -> Result<()> {
        let run = self.draws_to_run(count)?;
        let draws = |range: Range<u32>| range.map(|index| draw(index as usize));
        let Some(program) = self.prepare_draw(kind.is_some(), draws(run.clone()))? else { return Ok(()) };
        if run.start > 0 && program.may_read_draw_id {
            // Not as a direct call, which llvmpipe 22.3 drops whole if its first draw is empty.
            let call = Indirect { mode, index_type: kind, offset: 0, draws: count, stride: 0, count_offset: None };
            let words = draws(run.clone()).map(Draw::arguments).collect::<Result<Vec<_>>>()?.concat();
            let bytes: Vec<_> = words.into_iter().flat_map(i32::to_ne_bytes).collect();
            return unsafe { call.issue_late(&self.gl, &run, |padded, at| padded.write(&self.gl, at, &bytes)) };
        }
        let (mut counts, mut firsts, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
        for Draw { source, count, .. } in draws(run) {
            counts.push(count);
            match source {
                Source::Vertices { first } => firsts.push(first),
                Source::Indices { offset, base_vertex, .. } => {
                    firsts.push(base_vertex);
                    offsets.push(fit(offset)?);
                }
            }
        }
        let (ext, draws, has_bases) = (&self.gl.ext, fit(counts.len())?, firsts.iter().any(|&base| base != 0));
        let (counts, firsts, offsets) = (counts.as_ptr(), firsts.as_ptr(), offsets.as_ptr());
        Ok(unsafe {
            match kind {
                None => ext.glMultiDrawArrays(mode, firsts, counts, draws),
                Some(kind) if has_bases => {
                    ext.glMultiDrawElementsBaseVertex(mode, counts, kind.0, offsets, draws, firsts)
                }
                Some(kind) => ext.glMultiDrawElements(mode, counts, kind.0, offsets, draws),
            }
        }?)
    }

    /// The arguments of the events that are about to run, where the frame knows them.
    fn known_draws(&self, index_type: Option<GLenum>) -> Result<Vec<Draw>> {
        let width = index_type.map_or(Ok(0), index_bytes)?;
        let works = (self.current.eid.unwrap_or(0)..=self.at).filter_map(|eid| Some(self.frame.action(eid)?.work));
        let draws = works.filter_map(|work| if let Work::Draw(draw) = work { Some(draw) } else { None });
        let known = draws.filter(|draw| draw.vertices > 0 && draw.instances > 0).map(|draw| {
            let (count, offset) = (draw.vertices.cast_signed(), u64::from(draw.first) * width);
            let elements = index_type.map(|kind| Draw::elements(kind, offset, count, draw.base_vertex));
            let plain = elements.unwrap_or(Draw::arrays(draw.first.cast_signed(), count));
            plain.instanced(draw.instances.cast_signed(), draw.first_instance)
        });
        Ok(known.collect())
    }

    fn draw_indirect(&mut self, call: Indirect) -> Result<()> {
        ensure!(call.stride >= 0, "its stride is {}", call.stride);
        let mut run = self.draws_to_run(call.draws)?;
        let known = self.known_draws(call.index_type)?;
        let Some(program) = self.prepare_draw(call.index_type.is_some(), known)? else { return Ok(()) };
        let (gl, arguments) = (&*self.gl, self.buffers.bound_to(gl::DRAW_INDIRECT_BUFFER)?.clone());
        let (offset, size) = call.bytes_of(&run);
        inside(offset, size, arguments.size, "the buffer of arguments")?;

        if let Some(at) = call.count_offset.filter(|_| self.current.draws.is_none()) {
            let counts = self.buffers.bound_to(gl::PARAMETER_BUFFER)?;
            inside(at, 4, counts.size, "the parameter buffer")?;
            if gl.ext.glMultiDrawArraysIndirectCount.is_some() {
                return unsafe { call.issue_counted(gl, &arguments, counts, fit(at)?) };
            }
            self.note(NoteKind::Timing, "this driver cannot take a count from a buffer, so the CPU waits for it");
            run.end = run.end.min(u32::from_le_bytes(four(&counts.read(gl, at, 4)?)));
        }
        if run.start == 0 || !program.may_read_draw_id {
            return unsafe { call.issue(gl, &arguments, offset, run.len()) };
        }
        unsafe { call.issue_late(gl, &run, |padded, at| arguments.copy_to(gl, offset, padded, at, size)) }
    }
}

calls! { |p, c|
    GlMultiDrawArrays => {
        let (firsts, counts) = (first(&c.firsts, fit(c.draw_count)?)?, first(&c.counts, fit(c.draw_count)?)?);
        p.multi_draw(c.mode.0, None, c.draw_count, |i| Draw::arrays(firsts[i], counts[i]))?;
    },
    GlMultiDrawElements => {
        let (offsets, counts) = (first(&c.offsets, fit(c.draw_count)?)?, first(&c.counts, fit(c.draw_count)?)?);
        let draw = |i: usize| Draw::elements(c.index_type, offsets[i], counts[i], 0);
        p.multi_draw(c.mode.0, Some(c.index_type), c.draw_count, draw)?;
    },
    GlMultiDrawElementsBaseVertex => {
        let (offsets, counts) = (first(&c.offsets, fit(c.draw_count)?)?, first(&c.counts, fit(c.draw_count)?)?);
        let draw = |i: usize| Draw::elements(c.index_type, offsets[i], counts[i], at(&c.base_vertices, i));
        p.multi_draw(c.mode.0, Some(c.index_type), c.draw_count, draw)?;
    },
    GlDrawArraysIndirect => p.draw_indirect(Indirect::new(c.mode, None, c.offset, 1, 0))?,
    GlDrawElementsIndirect => p.draw_indirect(Indirect::new(c.mode, Some(c.index_type), c.offset, 1, 0))?,
    GlMultiDrawArraysIndirect => p.draw_indirect(Indirect::new(c.mode, None, c.offset, c.draw_count, c.stride))?,
    GlMultiDrawElementsIndirect => {
        p.draw_indirect(Indirect::new(c.mode, Some(c.index_type), c.offset, c.draw_count, c.stride))?;
    },
    GlMultiDrawArraysIndirectCount => {
        let call = Indirect::new(c.mode, None, c.offset, c.max_draw_count, c.stride);
        p.draw_indirect(Indirect { count_offset: Some(c.count_offset), ..call })?;
    },
    GlMultiDrawElementsIndirectCount => {
        let call = Indirect::new(c.mode, Some(c.index_type), c.offset, c.max_draw_count, c.stride);
        p.draw_indirect(Indirect { count_offset: Some(c.count_offset), ..call })?;
    },
}
