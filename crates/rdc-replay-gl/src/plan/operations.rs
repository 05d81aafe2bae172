//! Decodes each chunk into an operation, once.

use std::rc::Rc;

use rdc_core::{
    Capture,
    api::gl::{self as api, Call, Layout},
    system,
};
use rdc_replay::{Fault, Result, fault};

use super::{Dispatch, Draw, coverage, dispatches, draws};

/// What replay does for one chunk.
pub enum Operation {
    Draw(Draw),
    Dispatch(Dispatch),
    /// Any other call that has an effect, as it was captured.
    Call {
        layout: Layout,
        call: Call,
    },
    NoEffect,
    LeftOut(Fault),
}

impl Operation {
    pub fn decode(capture: &Capture, chunk: u32) -> Self {
        Self::try_decode(capture, chunk).unwrap_or_else(Self::LeftOut)
    }

    fn try_decode(capture: &Capture, chunk: u32) -> Result<Self> {
        let layout =
            layout_of(capture, chunk).ok_or_else(|| fault!(Unsupported, "rdscope does not know this chunk"))?;
        if coverage::has_no_effect(layout) {
            return Ok(Self::NoEffect);
        }
        if let Some(reason) = coverage::unsupported(layout) {
            return Err(fault!(Unsupported, "{reason}"));
        }
        let call = Call::read(&capture.chunk(chunk))?;
        if let Some(decode) = draws::decoder(layout) {
            return decode(&call).map(Self::Draw);
        }
        if let Some(decode) = dispatches::decoder(layout) {
            return decode(&call).map(Self::Dispatch);
        }
        Ok(Self::Call { layout, call })
    }
}

/// The operations of the frame.
pub struct Plan {
    capture: Rc<Capture>,
    /// By chunk, from the frame's first. `None` until replay reaches it.
    operations: Vec<Option<Operation>>,
}

impl Plan {
    pub fn new(capture: Rc<Capture>) -> Self {
        Self { capture, operations: Vec::new() }
    }

    /// `None` for a chunk that rdscope does not know.
    pub fn layout(&self, chunk: u32) -> Option<Layout> {
        layout_of(&self.capture, chunk)
    }

    pub fn operation(&mut self, chunk: u32) -> &Operation {
        let index = chunk.saturating_sub(self.capture.frame_chunks().start) as usize;
        if index >= self.operations.len() {
            self.operations.resize_with(index + 1, || None);
        }
        self.operations[index].get_or_insert_with(|| Operation::decode(&self.capture, chunk))
    }
}

fn layout_of(capture: &Capture, chunk: u32) -> Option<Layout> {
    Layout::of(capture.chunk_ids()[chunk as usize])
}

/// The state of the context as the frame begins.
pub fn start_state(capture: &Capture) -> Result<api::GLRenderState> {
    let before_frame = capture.frame_chunks().start.checked_sub(1).map(|index| capture.chunk(index));
    let Some(begin) = before_frame.filter(|chunk| chunk.id == system::CAPTURE_BEGIN) else {
        return Err(fault!(Invalid, "the capture ends before its frame begins, so there is nothing to replay"));
    };
    Ok(begin.read::<api::CaptureBegin>()?.state)
}

/// Whether conditional rendering or a buffer takes the result of any of the program's own queries.
pub fn consumes_queries(capture: &Capture) -> bool {
    capture.chunk_ids().iter().filter_map(|&id| Layout::of(id)).any(|layout| {
        matches!(
            layout,
            Layout::GlBeginConditionalRender
                | Layout::GlGetQueryBufferObjectiv
                | Layout::GlGetQueryBufferObjectuiv
                | Layout::GlGetQueryBufferObjecti64v
                | Layout::GlGetQueryBufferObjectui64v
        )
    })
}
