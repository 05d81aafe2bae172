//! Counts the lookups in which a pixel spans many texels.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Level, Sampler, level};
use crate::Mask;

/// The lookups of one texture that choose their level by gradients. Any thread adds to it.
#[derive(Debug, Default)]
pub struct Minification {
    lookups: AtomicU64,
    minified: AtomicU64,
}

impl Minification {
    /// The texels along a pixel's side from which a lookup counts as minified. A filter then skips three quarters of them.
    pub const SPAN: f32 = 4.0;

    pub fn lookups(&self) -> u64 {
        self.lookups.load(Relaxed)
    }

    pub fn minified(&self) -> u64 {
        self.minified.load(Relaxed)
    }

    pub(super) fn count(&self, sampler: &Sampler, mask: Mask) {
        let lookup = sampler.lookup;
        if matches!(lookup.level, Level::Explicit(_)) || lookup.gather.is_some() || lookup.reference.is_some() {
            return;
        }
        self.lookups.fetch_add(mask.count_ones().into(), Relaxed);
        self.minified.fetch_add((mask & level::spanning(sampler, Self::SPAN)).count_ones().into(), Relaxed);
    }
}
