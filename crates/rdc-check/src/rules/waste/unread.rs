//! Follows each write to a texture until something reads it, or it is lost.

use std::collections::{BTreeMap, HashMap};

use rdc_core::{
    ResourceId,
    frame::{Eid, Kind},
    state::{Role, upload_size},
};
use rdc_replay::Result;

use crate::{
    Event,
    context::{Context, Draft, Facts},
    rule::Check,
    uses::{Plane, PlaneUse},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writer {
    /// With the clear before them, if there is one.
    Draws(u64),
    Clear,
    Upload,
    /// The end of a render pass, which keeps an attachment that has served its purpose.
    Store,
}

/// A write that nothing has read.
#[derive(Clone, Copy)]
pub struct Write {
    pub resource: ResourceId,
    pub plane: Plane,
    pub writer: Writer,
    pub eid: Eid,
    pub bytes: u64,
    /// The event that replaces it. `None` if it lasts to the frame's end.
    pub lost_at: Option<Eid>,
}

impl Write {
    /// Says what becomes of it.
    pub fn tell_fate(&self, problem: &mut Draft) {
        match self.lost_at {
            Some(eid) => {
                let call = problem.facts.call(problem.facts.origin(eid));
                problem.say(format!("Nothing reads that before {call} replaces it.")).event("replaced", eid)
            }
            None => problem.say("Nothing in the frame reads that, though the CPU or a later frame may."),
        }
        .resource(self.resource);
    }
}

/// A check that hands each unread write to `advise`.
pub fn check(advise: fn(&mut Context, Write)) -> Box<dyn Check> {
    Box::new(Adviser { unread: Unread::default(), advise })
}

struct Adviser {
    unread: Unread,
    advise: fn(&mut Context, Write),
}

impl Check for Adviser {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        self.unread.follow(cx.facts, event).into_iter().for_each(|write| (self.advise)(cx, write));
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        self.unread.finish(cx.facts).into_iter().for_each(|write| (self.advise)(cx, write));
    }
}

#[derive(Default)]
struct Followed {
    unread: Vec<Write>,
    /// It has been replaced in this frame.
    is_fresh: bool,
    /// The frame reads what it began with, so the next frame will read what this one leaves.
    is_history: bool,
}

#[derive(Default)]
pub struct Unread {
    planes: BTreeMap<(ResourceId, Plane), Followed>,
    /// The attachments that the open render pass has tested or resolved, and their sizes.
    used_up: HashMap<(ResourceId, Plane), u64>,
    has_presented: bool,
}

impl Unread {
    /// Gives the writes that the event makes vain.
    pub fn follow(&mut self, facts: &Facts, event: &Event) -> Vec<Write> {
        let mut lost = Vec::new();
        if event.kind == Some(Kind::BeginPass) {
            self.used_up.clear();
        }
        for used in event.plane_uses(facts) {
            let followed = self.planes.entry(used.key()).or_default();
            if used.replaces_all(facts, event) {
                lost.extend(followed.unread.drain(..).map(|write| Write { lost_at: Some(event.eid), ..write }));
                followed.is_fresh = true;
                self.used_up.remove(&used.key());
            }
            followed.take(facts, event, used);
            if used.role == Role::DepthTarget || used.role == Role::CopySource && event.kind == Some(Kind::EndPass) {
                self.used_up.insert(used.key(), used.bytes());
            }
            self.has_presented |= used.role == Role::Present;
        }
        if event.kind == Some(Kind::EndPass) {
            for ((resource, plane), bytes) in self.used_up.drain() {
                let write = Write { resource, plane, writer: Writer::Store, eid: event.eid, bytes, lost_at: None };
                self.planes.entry((resource, plane)).or_default().unread.push(write);
            }
        }
        lost.retain(|write| !facts.unlisted.borrow().has(write.resource));
        lost
    }

    /// Gives the writes that are left unread. A frame that shows nothing leaves its results to the CPU.
    pub fn finish(&mut self, facts: &Facts) -> Vec<Write> {
        let is_own = |write: &Write| {
            let is_shown = write.plane == Plane::Colour
                && facts.contents.texture(write.resource).is_some_and(|it| it.is_back_buffer);
            !is_shown && !facts.unlisted.borrow().has(write.resource)
        };
        let planes = self.planes.values().filter(|followed| self.has_presented && !followed.is_history);
        planes.flat_map(|followed| followed.unread.iter().copied()).filter(is_own).collect()
    }
}

impl Followed {
    fn take(&mut self, facts: &Facts, event: &Event, used: PlaneUse) {
        let (writer, bytes) = match used.role {
            Role::Clear => (Writer::Clear, used.bytes()),
            Role::Upload => (Writer::Upload, upload_size(&facts.capture, facts.origin(event.eid).chunk).unwrap_or(0)),
            Role::ColourTarget => {
                self.unread.pop_if(|last| last.writer == Writer::Clear);
                if let Some(Write { writer: Writer::Draws(count), .. }) = self.unread.last_mut() {
                    *count += 1;
                    return;
                }
                (Writer::Draws(1), used.bytes())
            }
            Role::Discard | Role::CopyDestination => return,
            _ => {
                self.unread.clear();
                self.is_history |= !self.is_fresh;
                return;
            }
        };
        if bytes > 0 {
            let (resource, plane) = used.key();
            self.unread.push(Write { resource, plane, writer, eid: event.eid, bytes, lost_at: None });
        }
    }
}
