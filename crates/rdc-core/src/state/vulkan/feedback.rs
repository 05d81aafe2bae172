//! Transform feedback: the buffers that are bound for it, and the counters that it resumes from.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use super::{
    check_slots,
    input::{BufferRange, ranges},
};
use crate::{
    Problem,
    api::vulkan::Call,
    state::{Bytes, Counter, Feedback, FeedbackBuffer, Operation, Origin, Place, View, bind, slots},
};

const COUNT_BYTES: u64 = 4;

#[derive(Clone, Default)]
pub struct TransformFeedback {
    buffers: BTreeMap<u32, FeedbackBuffer>,
    /// By slot, while it records.
    counters: Option<BTreeMap<u32, Counter>>,
}

impl TransformFeedback {
    pub fn apply(&mut self, call: &Call, origin: Origin) -> Result<(), Problem> {
        match call {
            Call::VkCmdBindTransformFeedbackBuffersEXT(c) => {
                check_slots(c.first_binding, c.p_buffers.len())?;
                let ranges = ranges(&c.p_buffers, &c.p_offsets, &c.p_sizes);
                for (slot, BufferRange { buffer, offset, size }) in slots(c.first_binding).zip(ranges) {
                    let view = View { offset, size, ..View::whole(buffer) };
                    bind(&mut self.buffers, slot, buffer, FeedbackBuffer { slot, view, appends: false, origin });
                }
            }
            Call::VkCmdBeginTransformFeedbackEXT(c) => {
                check_slots(c.first_buffer, c.p_counter_buffers.len())?;
                let counters = self.counters.insert(BTreeMap::new());
                let ranges = ranges(&c.p_counter_buffers, &c.p_counter_buffer_offsets, &[]);
                for (slot, BufferRange { buffer, offset, .. }) in slots(c.first_buffer).zip(ranges) {
                    bind(counters, slot, buffer, Counter::InBuffer { buffer, offset });
                }
            }
            Call::VkCmdEndTransformFeedbackEXT(_) => self.counters = None,
            _ => {}
        }
        Ok(())
    }

    /// Recording begins from a counter's value, or from 0, and ends by storing that value.
    pub fn operate(&self, call: &Call, out: &mut Vec<Operation>) {
        match call {
            Call::VkCmdBeginTransformFeedbackEXT(_) => {
                for FeedbackBuffer { slot, view, .. } in
                    self.describe().into_iter().flat_map(|feedback| feedback.buffers)
                {
                    let target = Place::Recorded { buffer: view.resource, slot };
                    out.push(match view.counter {
                        Some(Counter::InBuffer { buffer, offset }) => {
                            copy_count(Place::Buffer { resource: buffer, offset }, target)
                        }
                        _ => Operation::Fill { target, size: COUNT_BYTES, pattern: vec![0] },
                    });
                }
            }
            Call::VkCmdEndTransformFeedbackEXT(c) => {
                let counters = ranges(&c.p_counter_buffers, &c.p_counter_buffer_offsets, &[]);
                for (slot, BufferRange { buffer, offset, .. }) in slots(c.first_buffer).zip(counters) {
                    if let Some((bound, resource)) = self.buffers.get(&slot).zip(buffer.non_null()) {
                        let count = Place::Recorded { buffer: bound.view.resource, slot };
                        out.push(copy_count(count, Place::Buffer { resource, offset }));
                    }
                }
            }
            _ => {}
        }
    }

    /// The shader itself declares the outputs and the strides.
    pub fn describe(&self) -> Option<Feedback> {
        let counters = self.counters.as_ref()?;
        let buffers = self.buffers.values().map(|&it| {
            let counter = counters.get(&it.slot).copied();
            FeedbackBuffer { view: View { counter, ..it.view }, appends: counter.is_some(), ..it }
        });
        Some(Feedback { buffers: buffers.collect(), ..Feedback::default() })
    }
}

fn copy_count(source: Place, target: Place) -> Operation {
    Operation::Write { source: Bytes::At(source), target, size: COUNT_BYTES }
}
