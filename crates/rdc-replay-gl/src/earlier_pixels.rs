//! What a window showed before the frame, which a capture does not hold.
//!
//! Most frames begin by clearing their window, and then it does not matter. For one that draws over the last frame bit
//! by bit, the best guess at that frame is this one: it runs once, and every run starts from the window that it leaves.

use rdc_core::frame::{Kind, Part};

use super::{
    plan::{Operation, Pace},
    prelude::*,
    windows::depth_of,
};

/// How the frame has written to a window so far.
#[derive(Clone, Copy, PartialEq)]
enum Written {
    Cleared,
    /// One draw alone is taken to cover it.
    Once,
    Piecemeal,
}

impl Player {
    /// Does its work the first time, and leaves replay at the start if there was any.
    pub fn guess_earlier_pixels(&mut self) -> Result<()> {
        if self.windows.has_earlier_pixels {
            return Ok(());
        }
        let windows = self.windows_drawn_piecemeal();
        if !windows.is_empty() {
            self.advance(self.frame.last_eid(), Pace::Careful)?;
            windows.into_iter().flat_map(|id| [id, depth_of(id)]).for_each(|id| self.saved.keep_image(&self.gl, id));
            self.note(
                NoteKind::Pixels,
                "the frame draws over the last one, which the capture lacks, so it stands in for that too",
            );
            self.rewind()?;
        }
        self.windows.has_earlier_pixels = true;
        Ok(())
    }

    fn windows_drawn_piecemeal(&mut self) -> Vec<ResourceId> {
        use Layout::*;
        let (frame, mut written) = (self.frame.clone(), HashMap::new());
        let context =
            |state: &api::GLRenderState| (state.draw_framebuffer, state.scissors.first().is_some_and(|it| it.enabled));
        let (mut window, (mut bound, mut is_scissored)) = (self.windows.first, context(&self.start));
        for (eid, event) in
            (1..).zip(frame.events()).filter(|(_, event)| matches!(event.part, Part::Call | Part::Draw(_)))
        {
            let matters = matches!(
                Layout::of(self.capture.chunk_ids()[event.chunk as usize]),
                Some(
                    GlBindFramebuffer
                        | GlEnable
                        | GlDisable
                        | GlClear
                        | GlClearNamedFramebufferfv
                        | GlBlitNamedFramebuffer
                        | ContextConfiguration
                        | MakeContextCurrent
                        | ImplicitThreadSwitch
                )
            );
            let mut write = frame.action(eid).filter(|action| action.kind == Kind::Draw).map(|_| (bound, false));
            if matters && let Operation::Run(_, call) = &*self.operation(event.chunk) {
                match call {
                    Call::GlBindFramebuffer(c) if c.target.0 != gl::READ_FRAMEBUFFER => bound = c.framebuffer,
                    Call::GlEnable(c) if c.cap.0 == gl::SCISSOR_TEST => is_scissored = true,
                    Call::GlDisable(c) if c.cap.0 == gl::SCISSOR_TEST => is_scissored = false,
                    Call::ContextConfiguration(c) => window = c.framebuffer,
                    Call::MakeContextCurrent(c) => (bound, is_scissored) = context(&c.state),
                    Call::ImplicitThreadSwitch(c) => {
                        (window, (bound, is_scissored)) = (c.framebuffer, context(&c.state))
                    }
                    Call::GlClear(c) if c.mask.0 & gl::COLOR_BUFFER_BIT != 0 => write = Some((bound, !is_scissored)),
                    Call::GlClearNamedFramebufferfv(c) if c.buffer.0 == gl::COLOR => {
                        write = Some((c.framebuffer, !is_scissored))
                    }
                    Call::GlBlitNamedFramebuffer(c) => write = Some((c.draw_framebuffer, false)),
                    _ => {}
                }
            }
            if let Some((framebuffer, is_clear)) = write {
                let id = self.windows.resolve(framebuffer.non_null().unwrap_or(window));
                let first = if is_clear { Written::Cleared } else { Written::Once };
                let again = |so_far: &mut _| {
                    if *so_far == Written::Once {
                        *so_far = Written::Piecemeal
                    }
                };
                written.entry(id).and_modify(again).or_insert(first);
            }
        }
        written.retain(|&id, how| *how == Written::Piecemeal && self.windows.contains(id));
        written.into_keys().collect()
    }
}
