//! Draws: GL's two dozen calls, as one type.

use std::ops::Range;

use rdc_core::{
    ResourceId,
    api::gl::{Call, GLdrawmode, GLenum, Layout},
    frame::{Frame, Work},
    meaning::gl::index_width,
};
use rdc_replay::{Result, fault};

use super::{Step, calls};
use crate::driver::checks::{first_values, fit};

/// One draw call. Its numbers are the capture's, and are checked when it is issued.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Draw {
    /// The kind of primitive, such as `GL_TRIANGLES`.
    pub mode: u32,
    /// `None` if it reads no index buffer.
    pub index_type: Option<GLenum>,
    pub arguments: Arguments,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Arguments {
    Direct(DirectArguments),
    /// Each of them draws one instance.
    Multi(Vec<DirectArguments>),
    Indirect(IndirectArguments),
    Feedback(FeedbackArguments),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DirectArguments {
    /// Of vertices, or of indices.
    pub count: i32,
    /// The first vertex, or what is added to each index.
    pub base_vertex: i32,
    /// In bytes, into the index buffer.
    pub index_offset: u64,
    pub instances: i32,
    pub base_instance: u32,
}

/// Where the bound draw-indirect buffer holds the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndirectArguments {
    pub offset: u64,
    /// The number of draws, or the most that the parameter buffer may ask for.
    pub draw_count: i32,
    /// 0 if the commands are packed.
    pub stride: i32,
    /// Where the bound parameter buffer holds the number of draws.
    pub count_offset: Option<u64>,
}

/// Draws as many vertices as a transform feedback object holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FeedbackArguments {
    pub feedback: ResourceId,
    pub stream: u32,
    pub instances: i32,
}

pub fn index_bytes(index_type: GLenum) -> Result<u64> {
    index_width(index_type).map(u64::from).ok_or_else(|| fault!(Invalid, "indices cannot be {index_type}"))
}

impl Draw {
    fn arrays(mode: GLdrawmode, arguments: Arguments) -> Self {
        Self { mode: mode.0, index_type: None, arguments }
    }

    fn elements(mode: GLdrawmode, index_type: GLenum, arguments: Arguments) -> Self {
        Self { mode: mode.0, index_type: Some(index_type), arguments }
    }

    fn feedback(mode: GLdrawmode, feedback: ResourceId, stream: u32, instances: i32) -> Self {
        Self::arrays(mode, Arguments::Feedback(FeedbackArguments { feedback, stream, instances }))
    }

    /// The arguments of an indirect call's draws in `step`, as far as the frame has read them back. Empty draws are
    /// left out.
    pub fn settled_arguments(&self, frame: &Frame, step: &Step) -> Result<Vec<DirectArguments>> {
        let index_bytes = self.index_type.map(index_bytes).transpose()?;
        let mut settled = Vec::new();
        for action in (step.first..=step.last).filter_map(|eid| frame.action(eid)) {
            let Work::Draw(draw) = action.work else { continue };
            if draw.vertices == 0 || draw.instances == 0 {
                continue;
            }
            let count = draw.vertices.cast_signed();
            let single = match index_bytes {
                Some(width) => DirectArguments::indices(u64::from(draw.first) * width, count, draw.base_vertex),
                None => DirectArguments::vertices(draw.first.cast_signed(), count),
            };
            settled.push(single.instanced(draw.instances.cast_signed(), draw.first_instance));
        }
        Ok(settled)
    }
}

impl DirectArguments {
    pub const EMPTY: Self = Self::vertices(0, 0);

    const fn vertices(first: i32, count: i32) -> Self {
        Self { count, base_vertex: first, index_offset: 0, instances: 1, base_instance: 0 }
    }

    fn indices(index_offset: u64, count: i32, base_vertex: i32) -> Self {
        Self { count, base_vertex, index_offset, instances: 1, base_instance: 0 }
    }

    fn instanced(self, instances: i32, base_instance: u32) -> Self {
        Self { instances, base_instance, ..self }
    }

    /// The bytes of the same draw as an indirect command.
    pub fn to_command(self, index_type: Option<GLenum>) -> Result<Vec<u8>> {
        let base_instance = self.base_instance.cast_signed();
        let words = match index_type {
            None => vec![self.count, self.instances, self.base_vertex, base_instance],
            Some(index_type) => {
                let first_index = fit(self.index_offset / index_bytes(index_type)?)?;
                vec![self.count, self.instances, first_index, self.base_vertex, base_instance]
            }
        };
        Ok(words.into_iter().flat_map(i32::to_ne_bytes).collect())
    }
}

impl IndirectArguments {
    pub fn new(offset: u64, draw_count: i32, stride: i32) -> Self {
        Self { offset, draw_count, stride, count_offset: None }
    }

    fn counted_at(self, count_offset: u64) -> Self {
        Self { count_offset: Some(count_offset), ..self }
    }

    /// The bytes of the buffer that hold the commands of `draws`.
    pub fn commands_of(self, draws: &Range<u32>, is_indexed: bool) -> Commands {
        let command_bytes = if is_indexed { 20 } else { 16 };
        let stride = if self.stride == 0 { command_bytes } else { u64::from(self.stride.unsigned_abs()) };
        let offset = self.offset.saturating_add(u64::from(draws.start) * stride);
        let size = match draws.len() as u64 {
            0 => 0,
            count => (count - 1) * stride + command_bytes,
        };
        Commands { offset, size }
    }
}

/// A run of commands in a draw-indirect buffer, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Commands {
    pub offset: u64,
    pub size: u64,
}

fn multi_arrays(draw_count: i32, firsts: &[i32], counts: &[i32]) -> Result<Arguments> {
    let firsts = first_values(firsts, fit(draw_count)?)?;
    let counts = first_values(counts, fit(draw_count)?)?;
    let draws = firsts.iter().zip(counts).map(|(&first, &count)| DirectArguments::vertices(first, count));
    Ok(Arguments::Multi(draws.collect()))
}

fn multi_elements(draw_count: i32, offsets: &[u64], counts: &[i32], base_vertices: &[i32]) -> Result<Arguments> {
    let offsets = first_values(offsets, fit(draw_count)?)?;
    let counts = first_values(counts, fit(draw_count)?)?;
    let draws = (0..counts.len()).map(|draw| {
        let base_vertex = base_vertices.get(draw).copied().unwrap_or(0);
        DirectArguments::indices(offsets[draw], counts[draw], base_vertex)
    });
    Ok(Arguments::Multi(draws.collect()))
}

pub(super) fn decoder(layout: Layout) -> Option<fn(&Call) -> Result<Draw>> {
    use Arguments::{Direct, Indirect};

    calls!(|call| match layout {
        GlDrawArrays => Draw::arrays(call.mode, Direct(DirectArguments::vertices(call.first, call.count))),
        GlDrawArraysInstanced => {
            let single = DirectArguments::vertices(call.first, call.count);
            Draw::arrays(call.mode, Direct(single.instanced(call.instances, 0)))
        }
        GlDrawArraysInstancedBaseInstance => {
            let single = DirectArguments::vertices(call.first, call.count);
            Draw::arrays(call.mode, Direct(single.instanced(call.instances, call.base_instance)))
        }

        // The range of a ranged draw is a hint that nothing checks, so the driver does not get it.
        GlDrawElements | GlDrawRangeElements => {
            let single = DirectArguments::indices(call.offset, call.count, 0);
            Draw::elements(call.mode, call.index_type, Direct(single))
        }
        GlDrawElementsBaseVertex | GlDrawRangeElementsBaseVertex => {
            let single = DirectArguments::indices(call.offset, call.count, call.base_vertex);
            Draw::elements(call.mode, call.index_type, Direct(single))
        }
        GlDrawElementsInstanced => {
            let single = DirectArguments::indices(call.offset, call.count, 0);
            Draw::elements(call.mode, call.index_type, Direct(single.instanced(call.instances, 0)))
        }
        GlDrawElementsInstancedBaseVertex => {
            let single = DirectArguments::indices(call.offset, call.count, call.base_vertex);
            Draw::elements(call.mode, call.index_type, Direct(single.instanced(call.instances, 0)))
        }
        GlDrawElementsInstancedBaseInstance => {
            let single = DirectArguments::indices(call.offset, call.count, 0);
            Draw::elements(call.mode, call.index_type, Direct(single.instanced(call.instances, call.base_instance)))
        }
        GlDrawElementsInstancedBaseVertexBaseInstance => {
            let single = DirectArguments::indices(call.offset, call.count, call.base_vertex);
            Draw::elements(call.mode, call.index_type, Direct(single.instanced(call.instances, call.base_instance)))
        }

        GlMultiDrawArrays => Draw::arrays(call.mode, multi_arrays(call.draw_count, &call.firsts, &call.counts)?),
        GlMultiDrawElements => {
            let draws = multi_elements(call.draw_count, &call.offsets, &call.counts, &[])?;
            Draw::elements(call.mode, call.index_type, draws)
        }
        GlMultiDrawElementsBaseVertex => {
            let draws = multi_elements(call.draw_count, &call.offsets, &call.counts, &call.base_vertices)?;
            Draw::elements(call.mode, call.index_type, draws)
        }

        GlDrawArraysIndirect => Draw::arrays(call.mode, Indirect(IndirectArguments::new(call.offset, 1, 0))),
        GlDrawElementsIndirect => {
            Draw::elements(call.mode, call.index_type, Indirect(IndirectArguments::new(call.offset, 1, 0)))
        }
        GlMultiDrawArraysIndirect => {
            let commands = IndirectArguments::new(call.offset, call.draw_count, call.stride);
            Draw::arrays(call.mode, Indirect(commands))
        }
        GlMultiDrawElementsIndirect => {
            let commands = IndirectArguments::new(call.offset, call.draw_count, call.stride);
            Draw::elements(call.mode, call.index_type, Indirect(commands))
        }
        GlMultiDrawArraysIndirectCount => {
            let commands = IndirectArguments::new(call.offset, call.max_draw_count, call.stride);
            Draw::arrays(call.mode, Indirect(commands.counted_at(call.count_offset)))
        }
        GlMultiDrawElementsIndirectCount => {
            let commands = IndirectArguments::new(call.offset, call.max_draw_count, call.stride);
            Draw::elements(call.mode, call.index_type, Indirect(commands.counted_at(call.count_offset)))
        }

        GlDrawTransformFeedback => Draw::feedback(call.mode, call.feedback, 0, 1),
        GlDrawTransformFeedbackInstanced => Draw::feedback(call.mode, call.feedback, 0, call.instances),
        GlDrawTransformFeedbackStream => Draw::feedback(call.mode, call.feedback, call.stream, 1),
        GlDrawTransformFeedbackStreamInstanced => Draw::feedback(call.mode, call.feedback, call.stream, call.instances),
    })
}

#[cfg(test)]
mod tests {
    use rdc_core::api::gl::GlMultiDrawElementsBaseVertex;

    use super::*;

    fn decode_multi_draw(draw_count: i32) -> Result<Draw> {
        let mut call = GlMultiDrawElementsBaseVertex::default();
        call.index_type = GLenum::GL_UNSIGNED_SHORT;
        call.draw_count = draw_count;
        call.counts = vec![3, 6];
        call.offsets = vec![0, 12];
        call.base_vertices = vec![0, 7];
        let decode = decoder(Layout::GlMultiDrawElementsBaseVertex).unwrap();
        decode(&Call::GlMultiDrawElementsBaseVertex(Box::new(call)))
    }

    #[test]
    fn a_multi_draw_lists_its_draws() {
        let draw = decode_multi_draw(2).unwrap();
        let second = DirectArguments { count: 6, base_vertex: 7, index_offset: 12, instances: 1, base_instance: 0 };
        assert_eq!(draw.arguments, Arguments::Multi(vec![DirectArguments::indices(0, 3, 0), second]));
        assert_eq!(second.to_command(draw.index_type).unwrap(), [6, 1, 6, 7, 0].map(i32::to_ne_bytes).concat());
    }

    #[test]
    fn a_multi_draw_that_counts_more_draws_than_it_holds_is_invalid() {
        assert_eq!(decode_multi_draw(3), Err(fault!(Invalid, "it needs 3 values, and the capture holds 2")));
    }

    #[test]
    fn the_last_indirect_command_needs_no_padding() {
        let commands = IndirectArguments::new(8, 4, 32);
        assert_eq!(commands.commands_of(&(1..3), true), Commands { offset: 40, size: 52 });
        assert_eq!(commands.commands_of(&(2..2), true).size, 0);
    }
}
