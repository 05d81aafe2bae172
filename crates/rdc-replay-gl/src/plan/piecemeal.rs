//! Finds the windows whose earlier pixels matter, which a capture does not hold.
//!
//! Most frames begin by clearing their window, or cover it with one draw. The rest draw over the last frame bit by bit.

use std::collections::HashMap;

use glow as gl;
use rdc_core::{
    ResourceId,
    api::gl::{Call, GLRenderState, Layout},
    frame::{Frame, Kind, Part},
};

use super::{Operation, Plan};

/// How the frame has written to a window so far.
#[derive(Clone, Copy, PartialEq)]
enum Written {
    Cleared,
    /// One draw alone is taken to cover it.
    Once,
    Piecemeal,
}

struct Write {
    framebuffer: ResourceId,
    is_full_clear: bool,
}

/// The state that decides where a write goes, and whether a clear covers it.
struct Bindings {
    window: ResourceId,
    draw_framebuffer: ResourceId,
    is_scissored: bool,
}

impl Bindings {
    fn new(window: ResourceId, state: &GLRenderState) -> Self {
        let is_scissored = state.scissors.first().is_some_and(|scissor| scissor.enabled);
        Self { window, draw_framebuffer: state.draw_framebuffer, is_scissored }
    }

    /// The kinds of call that [`follow`](Self::follow) looks at. Others need not be decoded yet.
    fn follows(layout: Layout) -> bool {
        matches!(
            layout,
            Layout::GlBindFramebuffer
                | Layout::GlEnable
                | Layout::GlDisable
                | Layout::GlClear
                | Layout::GlClearNamedFramebufferfv
                | Layout::GlBlitNamedFramebuffer
                | Layout::ContextConfiguration
                | Layout::MakeContextCurrent
                | Layout::ImplicitThreadSwitch
        )
    }

    /// Takes in a call, and gives the colour that it writes.
    fn follow(&mut self, call: &Call) -> Option<Write> {
        match call {
            Call::GlBindFramebuffer(call) if call.target.0 != gl::READ_FRAMEBUFFER => {
                self.draw_framebuffer = call.framebuffer;
            }
            Call::GlEnable(call) if call.cap.0 == gl::SCISSOR_TEST => self.is_scissored = true,
            Call::GlDisable(call) if call.cap.0 == gl::SCISSOR_TEST => self.is_scissored = false,
            Call::ContextConfiguration(call) => self.window = call.framebuffer,
            Call::MakeContextCurrent(call) => *self = Self::new(self.window, &call.state),
            Call::ImplicitThreadSwitch(call) => *self = Self::new(call.framebuffer, &call.state),
            Call::GlClear(call) if call.mask.0 & gl::COLOR_BUFFER_BIT != 0 => {
                return Some(Write { framebuffer: self.draw_framebuffer, is_full_clear: !self.is_scissored });
            }
            Call::GlClearNamedFramebufferfv(call) if call.buffer.0 == gl::COLOR => {
                return Some(Write { framebuffer: call.framebuffer, is_full_clear: !self.is_scissored });
            }
            Call::GlBlitNamedFramebuffer(call) => {
                return Some(Write { framebuffer: call.draw_framebuffer, is_full_clear: false });
            }
            _ => {}
        }
        None
    }
}

/// `window_of` gives the window that a framebuffer's ID names, if it names one.
pub fn windows_drawn_piecemeal(
    plan: &mut Plan,
    frame: &Frame,
    start: &GLRenderState,
    first_window: ResourceId,
    window_of: impl Fn(ResourceId) -> Option<ResourceId>,
) -> Vec<ResourceId> {
    let mut bindings = Bindings::new(first_window, start);
    let mut written = HashMap::new();
    for (eid, event) in (1..).zip(frame.events()) {
        if !matches!(event.part, Part::Call | Part::Draw(_)) {
            continue;
        }
        let mut write = None;
        if frame.action(eid).is_some_and(|action| action.kind == Kind::Draw) {
            write = Some(Write { framebuffer: bindings.draw_framebuffer, is_full_clear: false });
        } else if plan.layout(event.chunk).is_some_and(Bindings::follows)
            && let Operation::Call { call, .. } = plan.operation(event.chunk)
        {
            write = bindings.follow(call);
        }

        let Some(write) = write else { continue };
        let Some(window) = window_of(write.framebuffer.non_null().unwrap_or(bindings.window)) else { continue };
        let now = match written.get(&window) {
            None if write.is_full_clear => Written::Cleared,
            None => Written::Once,
            Some(Written::Cleared) => Written::Cleared,
            Some(Written::Once | Written::Piecemeal) => Written::Piecemeal,
        };
        written.insert(window, now);
    }
    written.retain(|_, how| *how == Written::Piecemeal);
    written.into_keys().collect()
}
