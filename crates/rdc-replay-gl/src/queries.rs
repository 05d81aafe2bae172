//! The program's own queries. They matter only where conditional rendering or a buffer takes their result.
//!
//! The first run that reaches such a call waits for the result and keeps it. Later runs are given that one, so they
//! repeat the first even where it is a time, and leave every kind of query free for measuring.

use rdc_core::Capture;

use super::{plan::Pace, prelude::*};

#[derive(Default)]
pub struct Queries {
    is_any_consumed: bool,
    /// By the chunk that takes it. `None` where the query ran before the frame.
    results: HashMap<u32, Option<u64>>,
    /// By ID and target, since the driver ties a name to one target.
    names: HashMap<(ResourceId, u32), gl::Query>,
    /// By target and stream.
    active: BTreeMap<(u32, u32), ResourceId>,
    /// Those that have ended in this run.
    ended: HashMap<ResourceId, gl::Query>,
    suppresses_drawing: bool,
}

impl Queries {
    pub fn new(capture: &Capture) -> Self {
        use Layout::*;
        let consumes = |&id: &u16| {
            matches!(
                Layout::of(id),
                Some(
                    GlBeginConditionalRender
                        | GlGetQueryBufferObjectiv
                        | GlGetQueryBufferObjectuiv
                        | GlGetQueryBufferObjecti64v
                        | GlGetQueryBufferObjectui64v
                )
            )
        };
        Self { is_any_consumed: capture.chunk_ids().iter().any(consumes), ..Self::default() }
    }

    pub fn is_any_consumed(&self) -> bool {
        self.is_any_consumed
    }

    pub fn suppresses_drawing(&self) -> bool {
        self.suppresses_drawing
    }
}

impl Player {
    /// `None` where the query need not run.
    fn query_name(&mut self, id: ResourceId, target: u32) -> Result<Option<gl::Query>> {
        if !self.queries.is_any_consumed || self.pace != Pace::Careful || !self.is_in_frame() {
            return Ok(None);
        }
        Ok(Some(match self.queries.names.entry((id, target)) {
            Entry::Occupied(name) => *name.get(),
            Entry::Vacant(place) => *place.insert(unsafe { self.gl.create_query() }.map_err(Error::msg)?),
        }))
    }

    fn begin_query(&mut self, target: u32, stream: u32, id: ResourceId) -> Result<()> {
        let Some(name) = self.query_name(id, target)? else { return Ok(()) };
        match stream {
            0 => unsafe { self.gl.begin_query(target, name) },
            _ => unsafe { self.gl.ext.glBeginQueryIndexed(target, stream, name.0.get())? },
        }
        self.queries.ended.remove(&id);
        self.queries.active.insert((target, stream), id);
        Ok(())
    }

    fn end_query(&mut self, target: u32, stream: u32) -> Result<()> {
        let Some(id) = self.queries.active.remove(&(target, stream)) else { return Ok(()) };
        match stream {
            0 => unsafe { self.gl.end_query(target) },
            _ => unsafe { self.gl.ext.glEndQueryIndexed(target, stream)? },
        }
        self.queries.ended.insert(id, self.queries.names[&(id, target)]);
        Ok(())
    }

    pub fn end_queries(&mut self) -> Result<()> {
        while let Some(&(target, stream)) = self.queries.active.keys().next() {
            self.end_query(target, stream)?;
        }
        self.queries.ended.clear();
        self.queries.suppresses_drawing = false;
        Ok(())
    }

    fn query_result(&mut self, id: ResourceId) -> Option<u64> {
        let Queries { results, ended, .. } = &mut self.queries;
        *results.entry(self.current.chunk).or_insert_with(|| Some(self.gl.query_result(*ended.get(&id)?)))
    }

    fn begin_condition(&mut self, id: ResourceId, mode: u32) {
        let is_inverted = (gl::QUERY_WAIT_INVERTED..=gl::QUERY_BY_REGION_NO_WAIT_INVERTED).contains(&mode);
        match self.query_result(id) {
            Some(result) => self.queries.suppresses_drawing = (result == 0) != is_inverted,
            None => {
                self.note_call(NoteKind::Pixels, "draws all: its query ran before the frame, and has no result".into())
            }
        }
    }

    /// Writes a result of `size` bytes, which is `most` where it would be more.
    fn write_result(
        &mut self,
        query: ResourceId,
        name: GLenum,
        to: (ResourceId, u64),
        size: u64,
        most: u64,
    ) -> Result<()> {
        // Before the frame, the buffer's initial contents have the result.
        if !self.is_in_frame() {
            return Ok(());
        }
        let value = match name.0 {
            gl::QUERY_RESULT_AVAILABLE => 1,
            gl::QUERY_TARGET => self.queries.names.keys().find(|key| key.0 == query).map_or(0, |key| key.1.into()),
            _ => {
                self.query_result(query).context("its query ran before the frame, and the capture lacks the result")?
            }
        };
        self.buffer_to_write(to.0, to.1, size)?.write(&self.gl, to.1, &value.min(most).to_le_bytes()[..size as usize])
    }
}

calls! { |p, c|
    GlBeginQuery => p.begin_query(c.target.0, 0, c.query)?,
    GlBeginQueryIndexed => p.begin_query(c.target.0, c.index, c.query)?,
    GlEndQuery => p.end_query(c.target.0, 0)?,
    GlEndQueryIndexed => p.end_query(c.target.0, c.index)?,
    GlQueryCounter => if let Some(name) = p.query_name(c.query, c.target.0)? {
        p.gl.ext.glQueryCounter(name.0.get(), c.target.0)?;
        p.queries.ended.insert(c.query, name);
    },
    GlBeginConditionalRender => p.begin_condition(c.query, c.mode.0),
    GlEndConditionalRender => p.queries.suppresses_drawing = false,
    GlGetQueryBufferObjectiv => p.write_result(c.query, c.pname, (c.buffer, c.offset), 4, i32::MAX as u64)?,
    GlGetQueryBufferObjectuiv => p.write_result(c.query, c.pname, (c.buffer, c.offset), 4, u32::MAX.into())?,
    GlGetQueryBufferObjecti64v => p.write_result(c.query, c.pname, (c.buffer, c.offset), 8, i64::MAX as u64)?,
    GlGetQueryBufferObjectui64v => p.write_result(c.query, c.pname, (c.buffer, c.offset), 8, u64::MAX)?,
}
