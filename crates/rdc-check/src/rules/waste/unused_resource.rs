//! Textures and buffers that the capture holds, and that no event of the frame reads or writes.
//!
//! A capture leaves out most objects that the frame never names, so these are mostly bound and not used.

use std::{cmp::Reverse, collections::HashSet};

use rdc_core::{ResourceId, state::Role};
use rdc_protocol::problems::{Phase, Unit};
use rdc_replay::Result;
use rdc_views::text::{bytes, counted};

use crate::{
    Event,
    context::Context,
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "unused-resource",
    summary: "Textures and buffers that no event uses",
    remedy: "Create them when they are needed, unless other frames use them.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<UnusedResource>,
};

/// Smaller ones cost less than a page of memory.
const LEAST_BYTES: u64 = 4096;
const NAMED: usize = 5;

#[derive(Default)]
struct UnusedResource {
    used: HashSet<ResourceId>,
}

impl Check for UnusedResource {
    fn event(&mut self, _: &mut Context, event: &Event) -> Result<()> {
        self.used.extend(event.uses.accesses.iter().filter(|it| it.role != Role::Barrier).map(|it| it.resource));
        Ok(())
    }

    fn finish(&mut self, cx: &mut Context) {
        let facts = cx.facts;
        let textures = facts.contents.textures().filter(|texture| !texture.is_back_buffer).map(|texture| texture.id);
        let all = textures.chain(facts.contents.buffers().map(|buffer| buffer.id));
        let unused = all.filter(|id| !self.used.contains(id) && !facts.unlisted.borrow().has(*id));
        let sized = unused.filter_map(|id| Some((id, facts.contents.size(id).filter(|&size| size >= LEAST_BYTES)?)));
        let mut unused: Vec<_> = sized.collect();
        if unused.is_empty() {
            return;
        }
        unused.sort_by_key(|&(_, size)| Reverse(size));
        let total = unused.iter().fold(0_u64, |total, &(_, size)| total.saturating_add(size));
        cx.advise(0, (), Unit::Bytes.times(total), |problem| {
            let count = counted(unused.len() as u64, "texture or buffer", "textures and buffers");
            let largest: Vec<_> =
                unused.iter().take(NAMED).map(|&(id, size)| format!("{} ({})", facts.name(id), bytes(size))).collect();
            problem.say(format!(
                "No event uses {count}: {}{}.",
                largest.join(", "),
                if unused.len() > NAMED { " and smaller ones" } else { "" }
            ));
            unused.iter().take(NAMED).for_each(|&(id, _)| _ = problem.resource(id));
        });
    }
}
