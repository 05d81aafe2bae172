//! GL's events: one for each chunk, and one more for each draw of a multi-draw.

use super::{
    Draw, Kind, Part, Work,
    builder::{Builder, Step},
    indirect::{Command, Indirect, Shape},
};
use crate::{
    Capture, ResourceId,
    api::gl::{
        Call, GLRenderState, GLenum, GlBindBuffer, GlDebugMessageInsert, GlInsertEventMarkerEXT, GlPushDebugGroup,
        Layout,
    },
};

pub(super) fn number(builder: &mut Builder) {
    let mut bound = Bound { next: builder.capture.frame_chunks().start.saturating_sub(1), ..Bound::default() };
    let is_present = |id| Layout::of(id) == Some(Layout::Present);
    builder.each_chunk(is_present, |builder, chunk, id| {
        let step = Layout::of(id).map_or(Step::Event, |layout| step(builder, &mut bound, chunk, layout));
        builder.step(chunk, &step);
    });
}

fn step(builder: &mut Builder, bound: &mut Bound, chunk: u32, layout: Layout) -> Step {
    use Layout::*;
    let mut work = |kind, step: fn(&mut Builder, &mut Bound, u32, Call) -> Step| {
        let call = Call::read(&builder.capture.chunk(chunk)).map_err(|finding| builder.note(finding));
        call.map_or(Step::Action(kind, Work::Unknown), |call| step(builder, bound, chunk, call))
    };
    match layout {
        GlDrawArrays
        | GlDrawArraysInstanced
        | GlDrawArraysInstancedBaseInstance
        | GlDrawElements
        | GlDrawElementsBaseVertex
        | GlDrawRangeElements
        | GlDrawRangeElementsBaseVertex
        | GlDrawElementsInstanced
        | GlDrawElementsInstancedBaseVertex
        | GlDrawElementsInstancedBaseInstance
        | GlDrawElementsInstancedBaseVertexBaseInstance => work(Kind::Draw, |_, _, _, call| direct(call)),
        GlDispatchCompute | GlDispatchComputeGroupSizeARB => work(Kind::Dispatch, |_, _, _, call| direct(call)),
        GlMultiDrawArrays | GlMultiDrawElements | GlMultiDrawElementsBaseVertex => work(Kind::Draw, multi_draw),
        GlDrawArraysIndirect
        | GlDrawElementsIndirect
        | GlMultiDrawArraysIndirect
        | GlMultiDrawElementsIndirect
        | GlMultiDrawArraysIndirectCount
        | GlMultiDrawElementsIndirectCount => work(Kind::Draw, indirect),
        GlDispatchComputeIndirect => work(Kind::Dispatch, indirect),
        GlDrawTransformFeedback
        | GlDrawTransformFeedbackInstanced
        | GlDrawTransformFeedbackStream
        | GlDrawTransformFeedbackStreamInstanced => Step::Action(Kind::Draw, Work::Unknown),
        GlClear
        | GlClearNamedFramebufferfv
        | GlClearNamedFramebufferiv
        | GlClearNamedFramebufferuiv
        | GlClearNamedFramebufferfi
        | GlClearTexImage
        | GlClearTexSubImage
        | GlInvalidateBufferData
        | GlInvalidateBufferSubData
        | GlInvalidateTexImage
        | GlInvalidateTexSubImage
        | GlInvalidateNamedFramebufferData
        | GlInvalidateNamedFramebufferSubData => Step::of(Kind::Clear),
        GlNamedCopyBufferSubDataEXT
        | GlCopyImageSubData
        | GlBlitNamedFramebuffer
        | GlGetQueryBufferObjectiv
        | GlGetQueryBufferObjectuiv
        | GlGetQueryBufferObjecti64v
        | GlGetQueryBufferObjectui64v => Step::of(Kind::Copy),
        GlGenerateTextureMipmapEXT => Step::of(Kind::Other),
        GlFlush | GlFinish => Step::of(Kind::Boundary),
        GlPushDebugGroup | GlDebugMessageInsert | GlInsertEventMarkerEXT => marker(builder, chunk, layout),
        GlPopDebugGroup => Step::Pop,
        SetCommandAnnotation => Step::Omitted,
        _ => Step::Event,
    }
}

fn marker(builder: &mut Builder, chunk: u32, layout: Layout) -> Step {
    match layout {
        Layout::GlPushDebugGroup => Step::Push(builder.label(chunk, |call: GlPushDebugGroup| call.message)),
        Layout::GlDebugMessageInsert => Step::Marker(builder.label(chunk, |call: GlDebugMessageInsert| call.name)),
        _ => Step::Marker(builder.label(chunk, |call: GlInsertEventMarkerEXT| call.marker)),
    }
}

fn arrays(first: i32, count: i32, instances: i32, first_instance: u32) -> Draw {
    Draw::of(count.cast_unsigned(), instances.cast_unsigned(), first.cast_unsigned(), first_instance)
}

fn elements(index_type: GLenum, offset: u64, count: i32) -> Draw {
    let width = match index_type {
        GLenum::GL_UNSIGNED_BYTE => 1,
        GLenum::GL_UNSIGNED_SHORT => 2,
        _ => 4,
    };
    Draw::of(count.cast_unsigned(), 1, (offset / width) as u32, 0).indexed(0)
}

fn direct(call: Call) -> Step {
    let instanced =
        |draw, instances: i32, first_instance| Draw { instances: instances.cast_unsigned(), first_instance, ..draw };
    Step::draw(match call {
        Call::GlDrawArrays(c) => arrays(c.first, c.count, 1, 0),
        Call::GlDrawArraysInstanced(c) => arrays(c.first, c.count, c.instances, 0),
        Call::GlDrawArraysInstancedBaseInstance(c) => arrays(c.first, c.count, c.instances, c.base_instance),
        Call::GlDrawElements(c) => elements(c.index_type, c.offset, c.count),
        Call::GlDrawRangeElements(c) => elements(c.index_type, c.offset, c.count),
        Call::GlDrawElementsBaseVertex(c) => elements(c.index_type, c.offset, c.count).indexed(c.base_vertex),
        Call::GlDrawRangeElementsBaseVertex(c) => elements(c.index_type, c.offset, c.count).indexed(c.base_vertex),
        Call::GlDrawElementsInstanced(c) => instanced(elements(c.index_type, c.offset, c.count), c.instances, 0),
        Call::GlDrawElementsInstancedBaseVertex(c) => {
            instanced(elements(c.index_type, c.offset, c.count), c.instances, 0).indexed(c.base_vertex)
        }
        Call::GlDrawElementsInstancedBaseInstance(c) => {
            instanced(elements(c.index_type, c.offset, c.count), c.instances, c.base_instance)
        }
        Call::GlDrawElementsInstancedBaseVertexBaseInstance(c) => {
            instanced(elements(c.index_type, c.offset, c.count), c.instances, c.base_instance).indexed(c.base_vertex)
        }
        Call::GlDispatchCompute(c) => return Step::dispatch([c.num_groups_x, c.num_groups_y, c.num_groups_z]),
        Call::GlDispatchComputeGroupSizeARB(c) => {
            return Step::dispatch([c.num_groups_x, c.num_groups_y, c.num_groups_z]);
        }
        _ => return Step::Event,
    })
}

fn multi_draw(builder: &mut Builder, _: &mut Bound, chunk: u32, call: Call) -> Step {
    let mut add = |draws: &mut dyn Iterator<Item = Draw>| {
        builder.push(chunk, None);
        for (index, draw) in (0..).zip(draws) {
            builder.action(chunk, Part::Draw(index), Kind::Draw, Work::Draw(draw));
        }
        builder.close();
    };
    match call {
        Call::GlMultiDrawArrays(c) => {
            add(&mut c.firsts.iter().zip(&c.counts).map(|(&first, &count)| arrays(first, count, 1, 0)));
        }
        Call::GlMultiDrawElements(c) => {
            add(&mut c.offsets.iter().zip(&c.counts).map(|(&offset, &count)| elements(c.index_type, offset, count)));
        }
        Call::GlMultiDrawElementsBaseVertex(c) => {
            let runs = c.offsets.iter().zip(&c.counts).zip(&c.base_vertices);
            add(&mut runs.map(|((&offset, &count), &base)| elements(c.index_type, offset, count).indexed(base)));
        }
        _ => {}
    }
    Step::Omitted
}

fn indirect(builder: &mut Builder, bound: &mut Bound, chunk: u32, call: Call) -> Step {
    bound.follow(builder, chunk);
    let several = |command, offset, count: i32, stride: i32| {
        Indirect::several(Shape::Open, command, (bound.draw, offset), count.max(0) as u32, stride.cast_unsigned())
    };
    Step::from(match call {
        Call::GlDrawArraysIndirect(c) => Indirect::single(Command::Draw, (bound.draw, c.offset)),
        Call::GlDrawElementsIndirect(c) => Indirect::single(Command::DrawIndexed, (bound.draw, c.offset)),
        Call::GlDispatchComputeIndirect(c) => Indirect::single(Command::Dispatch, (bound.dispatch, c.offset)),
        Call::GlMultiDrawArraysIndirect(c) => several(Command::Draw, c.offset, c.draw_count, c.stride),
        Call::GlMultiDrawElementsIndirect(c) => several(Command::DrawIndexed, c.offset, c.draw_count, c.stride),
        Call::GlMultiDrawArraysIndirectCount(c) => {
            several(Command::Draw, c.offset, c.max_draw_count, c.stride).counted((bound.count, c.count_offset))
        }
        Call::GlMultiDrawElementsIndirectCount(c) => {
            several(Command::DrawIndexed, c.offset, c.max_draw_count, c.stride).counted((bound.count, c.count_offset))
        }
        _ => return Step::Event,
    })
}

/// The buffers that indirect calls read. Only such a call brings them up to date.
#[derive(Default)]
struct Bound {
    /// The first chunk that has not been looked at.
    next: u32,
    draw: ResourceId,
    dispatch: ResourceId,
    count: ResourceId,
}

impl Bound {
    fn follow(&mut self, builder: &mut Builder, until: u32) {
        for chunk in core::mem::replace(&mut self.next, until)..until {
            if let Some(state) = snapshot(builder.capture, chunk) {
                self.draw = state.draw_indirect_buffer;
                self.dispatch = state.dispatch_indirect_buffer;
                self.count = state.parameter_buffer;
            } else if Layout::of(builder.capture.chunk_ids()[chunk as usize]) == Some(Layout::GlBindBuffer)
                && let Some(call) = builder.read::<GlBindBuffer>(chunk)
            {
                match call.target {
                    GLenum::GL_DRAW_INDIRECT_BUFFER => self.draw = call.buffer,
                    GLenum::GL_DISPATCH_INDIRECT_BUFFER => self.dispatch = call.buffer,
                    GLenum::GL_PARAMETER_BUFFER => self.count = call.buffer,
                    _ => {}
                }
            }
        }
    }
}

/// A context's whole state, if the chunk is one that restores it.
pub fn snapshot(capture: &Capture, chunk: u32) -> Option<GLRenderState> {
    let layout = Layout::of(capture.chunk_ids()[chunk as usize])?;
    if !matches!(layout, Layout::CaptureBegin | Layout::MakeContextCurrent | Layout::ImplicitThreadSwitch) {
        return None;
    }
    let state = match Call::read(&capture.chunk(chunk)).ok()? {
        Call::CaptureBegin(call) => call.state,
        Call::MakeContextCurrent(call) => call.state,
        Call::ImplicitThreadSwitch(call) => call.state,
        _ => return None,
    };
    state.present.then_some(state)
}
