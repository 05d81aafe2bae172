//! The counts and the memory of two frames.

use rdc_core::frame::Work;

use super::{Side, Total};
use crate::share::{Counts, Memory, Summary};

pub const KEYS: [&str; 12] = [
    "events",
    "draws",
    "vertices",
    "dispatches",
    "clears",
    "copies",
    "markers",
    "shaders",
    "textures",
    "buffers",
    "texture_bytes",
    "buffer_bytes",
];

pub fn totals(sides: &[Side; 2]) -> Vec<Total> {
    paired(sides.each_ref().map(|side| {
        let vertices = side.frame.actions().iter().map(|action| match action.work {
            Work::Draw(draw) => u64::from(draw.vertices) * u64::from(draw.instances),
            _ => 0,
        });
        let counts = Counts::of(side.frame, side.contents, &side.library.shaders);
        values(counts, Memory::of(side.capture, side.contents), vertices.fold(0, u64::saturating_add))
    }))
}

/// All but `vertices`, which a summary does not hold.
pub fn of_summaries(summaries: [&Summary; 2]) -> Vec<Total> {
    let mut totals = paired(summaries.map(|summary| values(summary.counts, summary.memory, 0)));
    totals.retain(|total| total.key != "vertices");
    totals
}

fn paired([a, b]: [[u64; KEYS.len()]; 2]) -> Vec<Total> {
    KEYS.iter().zip(a.into_iter().zip(b)).map(|(key, (a, b))| Total { key: (*key).into(), a, b }).collect()
}

fn values(counts: Counts, memory: Memory, vertices: u64) -> [u64; KEYS.len()] {
    [
        counts.events.into(),
        counts.draws.into(),
        vertices,
        counts.dispatches.into(),
        counts.clears.into(),
        counts.copies.into(),
        counts.markers.into(),
        counts.shaders.into(),
        counts.textures.into(),
        counts.buffers.into(),
        memory.textures,
        memory.buffers,
    ]
}
