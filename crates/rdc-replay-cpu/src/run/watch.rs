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
        let has_one_mip = self.memory.contents.texture(texture).is_some_and(|declared| declared.mips == 1);
        // Only a binding that has its sampler with it can tell.
        let ignores_mips = descriptor.sampling.is_some_and(|sampling| sampling.mip_filter.is_none());
        if let Some(watched) = self.watched(turn.step.eid).filter(|_| has_one_mip || ignores_mips) {
            descriptor.minification = Some(watched.unmipped.entry(texture).or_default().clone());
        }
    }
}
