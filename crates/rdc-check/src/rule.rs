//! What a rule is.

use rdc_protocol::problems::Phase;
use rdc_replay::Result;

use crate::{Event, Work, context::Context};

pub struct Rule {
    /// People turn rules off by it, and scripts look for it, so it never changes.
    pub name: &'static str,
    /// What it finds.
    pub summary: &'static str,
    /// What to do about that.
    pub remedy: &'static str,
    pub phase: Phase,
    pub standing: Standing,
    pub start: fn() -> Box<dyn Check>,
}

/// Among problems of one severity, causes are listed first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// It names what the program did wrong.
    Cause,
    /// A cause of wrong colours, which matter only once something appears. Errors of a fragment shader have it.
    Colouring,
    /// It names an effect, which another problem may explain.
    Consequence,
}

/// For [`Rule::start`].
pub fn start<C: Check + Default + 'static>() -> Box<dyn Check> {
    Box::<C>::default()
}

/// One rule on its way through a frame.
///
/// After a cancellation the same call is made again, so a check asks all its questions before it changes itself. Any
/// other fault costs only that call, and becomes a note.
pub trait Check {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        for (index, state) in event.work.iter().enumerate() {
            let work = Work { eid: event.eid, index, state };
            if !work.is_empty() {
                self.work(cx, work)?;
            }
        }
        Ok(())
    }

    /// Unless [`event`](Self::event) is replaced, it is called for each draw and dispatch that is not empty.
    fn work(&mut self, _cx: &mut Context, _work: Work) -> Result<()> {
        Ok(())
    }

    /// The frame has ended.
    fn finish(&mut self, _cx: &mut Context) {}
}
