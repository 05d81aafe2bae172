//! Transform feedback.

use super::{buffers::BufferRange, prelude::*};

#[derive(Clone, Default)]
pub struct FeedbackObject {
    pub ranges: [BufferRange; 4],
    /// Only then does the driver know how many vertices it holds.
    has_ended: bool,
}

pub struct Feedback {
    /// The null ID is the default object.
    pub objects: Store<FeedbackObject>,
    pub bound: ResourceId,
    /// The driver's objects, each with the ranges that it was last given.
    live: HashMap<ResourceId, (gl::TransformFeedback, [BufferRange; 4])>,
    /// Begun, and perhaps paused.
    active: Vec<ResourceId>,
}

impl Default for Feedback {
    fn default() -> Self {
        let mut objects = Store::new("transform feedback");
        objects.create_default(ResourceId::NULL);
        Self { objects, bound: ResourceId::NULL, live: HashMap::new(), active: Vec::new() }
    }
}

impl Player {
    pub fn bind_feedback(&mut self, id: ResourceId) -> Result<()> {
        self.feedback.objects.create_default(id);
        self.feedback.bound = id;
        if !self.feedback.live.contains_key(&id) {
            let name = unsafe { self.gl.create_transform_feedback() }.map_err(Error::msg)?;
            self.feedback.live.insert(id, (name, Default::default()));
        }
        unsafe { self.gl.bind_transform_feedback(gl::TRANSFORM_FEEDBACK, Some(self.feedback.live[&id].0)) };
        Ok(())
    }

    pub fn bind_feedback_buffer(&mut self, id: ResourceId, index: u32, range: BufferRange) -> Result<()> {
        let place = self.feedback.objects.edit(id)?.ranges.get_mut(index as usize);
        *place.with_context(|| format!("there is no transform feedback binding {index}"))? = range;
        Ok(())
    }

    /// Bindings cannot change while feedback is active, so the driver gets them here.
    fn begin_feedback(&mut self, mode: u32) -> Result<()> {
        let id = self.feedback.bound;
        let ranges = self.feedback.objects.get(id)?.ranges;
        for (index, range) in (0..).zip(ranges) {
            self.save_range(range)?;
            let (_, given) = self.feedback.live.get_mut(&id).context("no transform feedback object is bound")?;
            if std::mem::replace(&mut given[index as usize], range) != range {
                self.buffers.bind_range(&self.gl, gl::TRANSFORM_FEEDBACK_BUFFER, index, range)?;
            }
        }
        unsafe { self.gl.begin_transform_feedback(mode) };
        self.feedback.active.push(id);
        Ok(())
    }

    pub fn end_all_feedback(&mut self) -> Result<()> {
        // The bound one may be running, and then no other can be bound.
        let (bound, mut active) = (self.feedback.bound, std::mem::take(&mut self.feedback.active));
        active.sort_by_key(|&id| id != bound);
        for id in active {
            if id != bound {
                self.bind_feedback(id)?;
            }
            unsafe { self.gl.end_transform_feedback() };
        }
        Ok(())
    }

    fn draw_feedback(&mut self, mode: u32, id: ResourceId, stream: u32, instances: i32) -> Result<()> {
        let has_ended = self.feedback.objects.get(id)?.has_ended;
        let live = self.feedback.live.get(&id).filter(|_| has_ended);
        let name = live.context("its vertices were counted before the frame, and the capture lacks the count")?.0;
        if self.prepare_draw(false, [])?.is_some() {
            unsafe { self.gl.ext.glDrawTransformFeedbackStreamInstanced(mode, name.0.get(), stream, instances)? };
        }
        Ok(())
    }
}

calls! { |p, c|
    GlGenTransformFeedbacks | GlCreateTransformFeedbacks => p.feedback.objects.create_default(c.feedback),
    GlBindTransformFeedback => p.bind_feedback(c.feedback)?,
    GlTransformFeedbackBufferBase => p.bind_feedback_buffer(c.feedback, c.index, BufferRange::whole(c.buffer))?,
    GlTransformFeedbackBufferRange => {
        p.bind_feedback_buffer(c.feedback, c.index, BufferRange { buffer: c.buffer, offset: c.offset, size: c.size })?;
    },
    GlBeginTransformFeedback => p.begin_feedback(c.primitive_mode.0)?,
    GlPauseTransformFeedback => p.gl.pause_transform_feedback(),
    GlResumeTransformFeedback => p.gl.resume_transform_feedback(),
    GlEndTransformFeedback => {
        let id = p.feedback.bound;
        p.gl.end_transform_feedback();
        p.feedback.active.retain(|&active| active != id);
        p.feedback.objects.edit(id)?.has_ended = true;
    },
    GlDrawTransformFeedback => p.draw_feedback(c.mode.0, c.feedback, 0, 1)?,
    GlDrawTransformFeedbackInstanced => p.draw_feedback(c.mode.0, c.feedback, 0, c.instances)?,
    GlDrawTransformFeedbackStream => p.draw_feedback(c.mode.0, c.feedback, c.stream, 1)?,
    GlDrawTransformFeedbackStreamInstanced => p.draw_feedback(c.mode.0, c.feedback, c.stream, c.instances)?,
}
