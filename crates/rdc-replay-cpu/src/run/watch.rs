//! What is recorded of each step while someone wants the funnels of a frame.

use std::{collections::BTreeMap, sync::Arc};

use rdc_core::{ResourceId, frame::Eid};
use rdc_pipeline::{
    Descriptor,
    draw::{Statistics, tally::Tally},
    texture::Minification,
};
use rdc_replay::Fault;

use super::{Runner, Turn};

/// What became of an event's draws. A D3D12 bundle has several.
#[derive(Default)]
pub struct Watched {
    pub statistics: Statistics,
    pub tally: Tally,
    /// Why it was left out.
    pub fault: Option<Fault>,
    pub fails_condition: bool,
    /// It writes something besides its targets.
    pub has_effects: bool,
    /// Why what it read may be wrong.
    pub caveat: Option<String>,
    /// The textures that it can sample only at one mip.
    pub unmipped: BTreeMap<ResourceId, Arc<Minification>>,
}

impl Watched {
    pub fn add(&mut self, statistics: Statistics, tally: Option<&Tally>) {
        self.statistics += statistics;
        tally.into_iter().for_each(|tally| self.tally.merge(tally));
    }
}

impl Runner {
    /// `None` unless steps are being watched.
    pub(super) fn watched(&mut self, eid: Eid) -> Option<&mut Watched> {
        self.watch.as_mut()?.get_mut(&eid)
    }

    pub(super) fn watch_lookups(&mut self, turn: &Turn, texture: ResourceId, descriptor: &mut Descriptor) {
        let Some((watched, view)) = self.watched(turn.step.eid).zip(descriptor.texture.as_ref()) else { return };
        let stored_mips = view.backing.get(&[]).map_or(u32::MAX, |texture| texture.shape.mips);
        // GL has no other way to say that a texture has one mip, and there the sampler is part of the binding.
        let ignores_mips = descriptor.sampling.is_some_and(|sampling| sampling.mip_filter.is_none());
        if stored_mips == 1 || ignores_mips {
            descriptor.minification = Some(watched.unmipped.entry(texture).or_default().clone());
        }
    }
}
