//! A GL texture whose mips or format do not suit its filter. It samples as opaque black.
//!
//! A new texture's filter wants mips, so one that is given only level 0 and no filter is incomplete.

use rdc_core::{format::Format, state::Lack};
use rdc_protocol::problems::{Panel, Phase, Severity};
use rdc_replay::Result;

use crate::{
    Work,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "incomplete-texture",
    summary: "A GL texture that lacks what its filter needs",
    remedy: "Give it all its mips, or set GL_TEXTURE_MIN_FILTER to GL_LINEAR. A texture of integers needs GL_NEAREST.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<IncompleteTexture>,
};

#[derive(Default)]
struct IncompleteTexture;

impl Check for IncompleteTexture {
    fn work(&mut self, cx: &mut Context, work: Work) -> Result<()> {
        for slot in work.state.unsupplied.iter().filter(|slot| slot.cause == Lack::Incomplete) {
            let stages = cx.stages(work);
            let resources = stages.iter().flat_map(|stage| stage.used_resources().map(move |used| (stage, used)));
            let mut readers = resources.filter(|(_, (_, resource, _))| resource.element_named(&slot.name).is_some());
            let Some((stage, (index, resource, _))) = readers.next() else { continue };
            let texture = cx.facts.contents.texture(slot.resource);
            // A texture with no storage at all is a common stand-in for none.
            let is_sure = stage.survey.depends_on(index) && resource.count == Some(1) && texture.is_some();
            cx.report(work.eid, if is_sure { Severity::Error } else { Severity::Warning }, slot.resource, |problem| {
                let lack = match texture {
                    None => "it has no storage",
                    Some(texture) if texture.format.is_some_and(Format::is_integer) => {
                        "its filter blends integers, or needs mips"
                    }
                    Some(_) => "it lacks mips or faces that its filter needs",
                };
                let held = problem.facts.texture(slot.resource);
                problem.say(format!("`{}` samples {held}, but {lack}. So it gives black.", slot.name));
                problem.concerns(&stage.shader).resource(slot.resource).call("bound", slot.origin).panel(Panel::State);
            });
        }
        Ok(())
    }
}
