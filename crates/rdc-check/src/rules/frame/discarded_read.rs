//! An event reads a texture whose contents have been discarded, and not written since.
//!
//! A barrier from an undefined layout discards, as do a load or store of DONT_CARE, and GL's and D3D's own calls for it.
//! Desktop drivers often keep the contents anyway, so the fault shows on other hardware.

use std::collections::HashMap;

use rdc_core::{ResourceId, frame::Eid, state::Role};
use rdc_protocol::problems::{Phase, Severity};
use rdc_replay::Result;

use crate::{
    Event,
    context::Context,
    rule::{Check, Rule, Standing, start},
    uses::Plane,
};

pub const RULE: Rule = Rule {
    name: "discarded-read",
    summary: "A read of contents that have been discarded",
    remedy: "Load and store the attachment, or give the barrier the image's real layout.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<DiscardedRead>,
};

#[derive(Default)]
struct DiscardedRead {
    planes: HashMap<(ResourceId, Plane), Followed>,
}

#[derive(Default)]
struct Followed {
    /// A bit for each mip of which every layer is undefined.
    lost_mips: u32,
    discarded_at: Eid,
    /// The last write in the frame.
    written_at: Option<Eid>,
}

impl Check for DiscardedRead {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        let facts = cx.facts;
        for used in event.plane_uses(facts) {
            let followed = self.planes.entry(used.key()).or_default();
            let id = used.texture.id;
            let verdict = match used.role {
                _ if used.mips() & !followed.lost_mips != 0
                    || facts.unlisted.borrow().may_write(facts, id, used.plane) =>
                {
                    None
                }
                Role::DepthTest | Role::DepthTarget if used.plane == Plane::Depth && event.compares_depth(id) => {
                    Some((Severity::Error, "tests against"))
                }
                Role::Present if followed.written_at.is_some() && event.is_real_present(facts) => {
                    Some((Severity::Error, "presents"))
                }
                // A stand-in for a missing texture is often never filled, and never sampled.
                Role::ShaderRead => Some((Severity::Warning, "can sample")),
                Role::CopySource if used.plane != Plane::Stencil => Some((Severity::Warning, "copies from")),
                _ => None,
            };
            if let Some((severity, verb)) = verdict {
                cx.report(event.eid, severity, id, |problem| {
                    let (name, call) = (used.plane.of(facts, id), facts.call(facts.origin(followed.discarded_at)));
                    problem.say(format!("It {verb} {name}, whose contents were discarded by {call}."));
                    problem.event("discarded", followed.discarded_at).resource(id);
                    if let Some(eid) = followed.written_at {
                        problem.event("last written", eid);
                    }
                });
            }
            if used.role != Role::Discard && used.role.is_write() {
                followed.lost_mips &= !used.mips();
                followed.written_at = Some(event.eid);
            } else if used.has_every_layer() && used.is_whole_discard(facts, event) {
                followed.lost_mips |= used.mips();
                followed.discarded_at = event.eid;
            }
        }
        Ok(())
    }
}
