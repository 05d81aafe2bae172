//! Counts the lookups in which a pixel spans many texels.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Level, Lookup, Sampler, level};
use crate::{LANES, Mask};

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
        let minified = mask & level::spanning(sampler, Self::SPAN) & evenly_spaced(lookup);
        self.minified.fetch_add(minified.count_ones().into(), Relaxed);
    }
}

/// The quads whose coordinates make a parallelogram. Lookups at random offsets are far apart too, and want no mips.
fn evenly_spaced(lookup: &Lookup) -> Mask {
    let quad_mask = |first: usize| {
        let (mut bend, mut size) = (0.0, 0.0);
        for coordinate in &lookup.coordinates[..2] {
            let [a, b, c, d] = [0, 1, 2, 3].map(|pixel| coordinate.float(first + pixel));
            bend += (d - c - (b - a)).abs();
            size += (b - a).abs() + (c - a).abs();
        }
        if bend <= 0.25 * size { 0xF << first } else { 0 }
    };
    (0..LANES).step_by(4).map(quad_mask).fold(0, |all, quad: Mask| all | quad)
}
