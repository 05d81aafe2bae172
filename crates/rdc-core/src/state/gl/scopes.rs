//! What lasts from a `glBegin` call to its `glEnd`: transform feedback, with its objects, and conditional rendering.
//!
//! A context's saved state does not say whether either has begun, so each context's are kept here.

use alloc::collections::BTreeMap;

use super::bindings::{Bound, each_range};
use crate::{
    ResourceId,
    api::gl::{Call, GLNamespace, GLRenderState, GLdrawmode, GLenum},
    meaning::gl::{self, BufferRange},
    state::{Condition, Feedback, FeedbackBuffer, Objects, Origin, Place, Redrawn, State, View, bind, slots},
};

#[derive(Clone, Copy, Default)]
struct Recording {
    is_paused: bool,
    /// The draws that it has recorded, the current event included.
    draws: u32,
}

#[derive(Clone, Default)]
struct Context {
    /// By feedback object.
    recordings: BTreeMap<ResourceId, Recording>,
    condition: Option<Condition>,
}

#[derive(Clone, Default)]
pub struct Scopes {
    /// The binding points of each feedback object. The null ID is the default object.
    feedbacks: Objects<BTreeMap<u32, Bound<BufferRange>>>,
    bound: ResourceId,
    contexts: Objects<Context>,
    current: ResourceId,
    is_at_draw: bool,
    /// By feedback object: the vertices of each primitive that it last recorded.
    corners: Objects<u32>,
    /// That of the current call.
    redrawn: Option<Redrawn>,
}

impl Scopes {
    pub fn apply(&mut self, call: &Call, origin: Origin) {
        self.is_at_draw = false;
        self.redrawn = None;
        let bound = self.bound;
        match call {
            Call::ContextConfiguration(c) => self.current = c.context,
            Call::ImplicitThreadSwitch(c) => self.current = c.context,
            Call::GlBeginConditionalRender(c) => {
                let runs_if_zero = gl::is_inverted_condition(c.mode);
                let condition = Condition { resource: c.query, offset: 0, width: 0, runs_if_zero, origin };
                self.context().condition = Some(condition);
            }
            Call::GlEndConditionalRender(_) => self.context().condition = None,

            Call::GlBindTransformFeedback(c) => self.bound = c.feedback,
            Call::GlBeginTransformFeedback(c) => {
                self.context().recordings.insert(bound, Recording::default());
                *self.corners.edit(bound) = match c.primitive_mode {
                    GLdrawmode::GL_POINTS => 1,
                    GLdrawmode::GL_LINES => 2,
                    _ => 3,
                };
            }
            Call::GlDrawTransformFeedback(c) => self.redraw(c.feedback, 0, 1),
            Call::GlDrawTransformFeedbackInstanced(c) => self.redraw(c.feedback, 0, c.instances),
            Call::GlDrawTransformFeedbackStream(c) => self.redraw(c.feedback, c.stream, 1),
            Call::GlDrawTransformFeedbackStreamInstanced(c) => self.redraw(c.feedback, c.stream, c.instances),
            Call::GlEndTransformFeedback(_) => _ = self.context().recordings.remove(&bound),
            Call::GlPauseTransformFeedback(_) => self.pause(true),
            Call::GlResumeTransformFeedback(_) => self.pause(false),
            Call::GlTransformFeedbackBufferBase(c) => {
                self.bind(c.feedback, c.index, BufferRange::whole(c.buffer), origin);
            }
            Call::GlTransformFeedbackBufferRange(c) => {
                let range = BufferRange { buffer: c.buffer, offset: c.offset, size: c.size };
                self.bind(c.feedback, c.index, range, origin);
            }
            Call::InitialContents(c) if c.kind == GLNamespace::TransformFeedback && c.feedback.valid => {
                for (slot, range) in (0..).zip(gl::saved_feedback(&c.feedback)) {
                    self.bind(c.id, slot, range, origin);
                }
            }
            _ => each_range(call, |target, slot, range| {
                if target == GLenum::GL_TRANSFORM_FEEDBACK_BUFFER {
                    self.bind(bound, slot, range, origin);
                }
            }),
        }
    }

    fn context(&mut self) -> &mut Context {
        self.contexts.edit(self.current)
    }

    /// One that the frame does not begin was begun before it, and has recorded something.
    fn pause(&mut self, is_paused: bool) {
        let bound = self.bound;
        self.context().recordings.entry(bound).or_insert(Recording { is_paused, draws: 1 }).is_paused = is_paused;
    }

    fn bind(&mut self, feedback: ResourceId, slot: u32, range: BufferRange, origin: Origin) {
        if slots(0).contains(&slot) {
            bind(self.feedbacks.edit(feedback), slot, range.buffer, Bound { object: range, origin });
        }
    }

    /// The current event is a draw.
    pub fn count_draw(&mut self) {
        self.is_at_draw = true;
        let bound = self.bound;
        if let Some(recording) = self.context().recordings.get_mut(&bound).filter(|recording| !recording.is_paused) {
            recording.draws = recording.draws.saturating_add(1);
        }
    }

    pub fn restore(&mut self, saved: &GLRenderState, origin: Origin) {
        self.bound = saved.feedback;
        for (slot, range) in gl::saved_ranges(saved, GLenum::GL_TRANSFORM_FEEDBACK_BUFFER) {
            self.bind(saved.feedback, slot, range, origin);
        }
    }

    pub fn condition(&self) -> Option<Condition> {
        self.contexts.get(self.current)?.condition
    }

    /// The counts at the binding points of the bound feedback object.
    pub fn recorded_bytes(&self) -> impl Iterator<Item = Place> {
        let points = self.feedbacks.get(self.bound).into_iter().flat_map(|points| points.iter());
        points.map(|(&slot, point)| Place::Recorded { buffer: point.object.buffer, slot })
    }

    /// That of the bound feedback object.
    pub fn recorded_primitives(&self) -> Place {
        primitives_of(self.bound)
    }

    fn redraw(&mut self, feedback: ResourceId, stream: u32, instances: i32) {
        let corners = self.corners.get(feedback).map_or(0, |corners| **corners);
        let instances = instances.try_into().unwrap_or(0);
        self.redrawn = Some(Redrawn { primitives: primitives_of(feedback), corners, stream, instances });
    }

    pub fn describe(&self, state: &mut State) {
        state.redrawn = self.redrawn;
        let Some(context) = self.contexts.get(self.current) else { return };
        state.condition = context.condition;

        let recording = context.recordings.get(&self.bound).filter(|it| !it.is_paused && !state.is_compute);
        state.feedback = recording.map(|recording| {
            let appends = recording.draws > u32::from(self.is_at_draw);
            let points = self.feedbacks.get(self.bound).into_iter().flat_map(|points| points.iter());
            let buffers = points.map(|(&slot, &Bound { object: range, origin })| FeedbackBuffer {
                slot,
                view: View::range(range.buffer, range.offset, range.size),
                appends,
                origin,
            });
            Feedback { buffers: buffers.collect(), ..Feedback::default() }
        });
    }

    pub fn weight(&self) -> usize {
        self.feedbacks.weight(|_| 512) + self.contexts.weight(|context| 32 * context.recordings.len())
    }
}

/// A feedback object counts what it records as a query would.
fn primitives_of(feedback: ResourceId) -> Place {
    Place::Query { owner: feedback, index: 0 }
}
