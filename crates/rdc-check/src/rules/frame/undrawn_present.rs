//! The frame presents an image that shows none of its draws: they went to another image of the swapchain, or to a texture
//! that never reaches the window, or a clear came after them.

use std::collections::{BTreeMap, BTreeSet};

use rdc_core::{
    Api, ResourceId,
    frame::{Eid, Kind},
    state::Role,
};
use rdc_protocol::problems::{Phase, Severity};
use rdc_replay::Result;

use crate::{
    Event,
    context::Context,
    rule::{Check, Rule, Standing, start},
    uses::Plane,
};

pub const RULE: Rule = Rule {
    name: "undrawn-present",
    summary: "A present of an image that nothing drew",
    remedy: "Draw into the image that was acquired, or copy the result to it, and clear before drawing.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<UndrawnPresent>,
};

#[derive(Default)]
struct UndrawnPresent {
    /// The colour textures that the frame has written.
    images: BTreeMap<ResourceId, Image>,
    /// The presents of an image that shows nothing.
    blank: Vec<(Eid, ResourceId, Image)>,
    presented: BTreeSet<ResourceId>,
    has_work: bool,
}

#[derive(Clone, Copy, Default)]
struct Image {
    /// The last write that is no clear.
    drawn_at: Option<Eid>,
    /// A clear of all of it, after that.
    cleared_at: Option<Eid>,
    is_a_target: bool,
}

impl Check for UndrawnPresent {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        let facts = cx.facts;
        self.has_work |= event.kind.is_some_and(|kind| matches!(kind, Kind::Draw | Kind::Dispatch));
        for used in event.plane_uses(facts).filter(|used| used.plane == Plane::Colour && used.role != Role::Discard) {
            let id = used.texture.id;
            if used.role == Role::Present {
                let image = self.images.get(&id).copied().unwrap_or_default();
                let is_blank = image.drawn_at.is_none() || image.cleared_at.is_some();
                if self.presented.insert(id) && is_blank && event.is_real_present(facts) {
                    self.blank.push((event.eid, id, image));
                }
            } else if used.role.is_write() {
                let image = self.images.entry(id).or_default();
                if used.role != Role::Clear {
                    let is_a_target = image.is_a_target || used.role == Role::ColourTarget;
                    *image = Image { drawn_at: Some(event.eid), cleared_at: None, is_a_target };
                } else if used.replaces_all(facts, event) {
                    image.cleared_at = Some(event.eid);
                }
            }
        }
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        let facts = cx.facts;
        let unshown = || self.images.iter().filter(|(id, _)| !self.presented.contains(id));
        let drawn = || unshown().filter_map(|(&id, image)| Some((image.drawn_at?, facts.contents.texture(id)?, image)));
        let sibling = drawn().find(|(_, texture, _)| texture.is_back_buffer && facts.api != Api::Gl);
        let offscreen = drawn().filter(|(.., image)| image.is_a_target).max_by_key(|&(eid, ..)| eid);
        // Another window may be what the frame is about.
        let shows_any = self.presented.len() > self.blank.len();
        let is_known = |id| !facts.unlisted.borrow().may_write(facts, id, Plane::Colour);
        for &(eid, id, image) in self.blank.iter().filter(|&&(_, id, _)| !shows_any && is_known(id)) {
            let name = facts.name(id);
            if let Some((drawn_at, cleared_at)) = image.drawn_at.zip(image.cleared_at) {
                cx.report(eid, Severity::Warning, id, |problem| {
                    let clear = facts.call(facts.origin(cleared_at));
                    problem.say(format!("It presents {name} blank: {clear} clears it after its last draw."));
                    problem.event("cleared", cleared_at).event("last drawn", drawn_at).resource(id);
                });
            } else if let Some((drawn_at, other, _)) = sibling.or(offscreen) {
                let severity = if sibling.is_some() { Severity::Error } else { Severity::Warning };
                cx.report(eid, severity, id, |problem| {
                    let other_name = facts.name(other.id);
                    problem.say(format!("It presents {name}, which nothing drew. The frame draws into {other_name}."));
                    problem.event("drawn", drawn_at).resource(id).resource(other.id);
                });
            } else if !self.has_work {
                cx.report(eid, Severity::Warning, id, |problem| {
                    problem.say(format!("It presents {name}, but the frame has no draw or dispatch.")).resource(id);
                });
            }
        }
    }
}
