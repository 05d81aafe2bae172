//! A texture that is drawn far smaller than it is, with no mips to read.
//!
//! It shimmers as it moves, and each lookup misses the cache. Small textures and strips are mostly tables, and do not count.

use rdc_protocol::problems::{Phase, Unit};
use rdc_replay::Result;
use rdc_views::text::count;

use crate::{
    Event, Lookups,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

/// In texels.
const LEAST_SIDE: u32 = 64;
/// The minified lookups of one draw from which it is worth a word.
const LEAST_LOOKUPS: u64 = 64;

pub const RULE: Rule = Rule {
    name: "missing-mips",
    summary: "A minified texture that has no mips, or whose sampler ignores them",
    remedy: "Give the texture mips, and its sampler a filter that uses them.",
    phase: Phase::Running,
    standing: Standing::Cause,
    start: start::<MissingMips>,
};

#[derive(Default)]
struct MissingMips;

impl Check for MissingMips {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        let Some(drawn) = cx.model.drawn(event)? else { return Ok(()) };
        for &Lookups { texture: id, count: all, minified } in &drawn.unmipped {
            let is_minified = minified >= LEAST_LOOKUPS && minified >= all / 2;
            let texture = cx.facts.contents.texture(id).filter(|it| it.width.min(it.height) >= LEAST_SIDE);
            let Some(texture) = texture.filter(|_| is_minified) else { continue };
            let fragments = minified.min(drawn.funnel.fragments);
            cx.advise(event.eid, id, Unit::Fragments.times(fragments), |problem| {
                let lack = if texture.mips > 1 { "is sampled without its mips" } else { "has no mips" };
                problem.say(format!("{} ({} × {}) {lack},", problem.facts.name(id), texture.width, texture.height));
                problem.say(format!(
                    "and in {} of {} lookups a pixel spans 4 texels or more.",
                    count(minified),
                    count(all)
                ));
                problem.resource(id);
            });
        }
        Ok(())
    }
}
