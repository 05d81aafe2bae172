//! The counts and the memory of two frames.

use rdc_core::frame::Work;

use super::{Side, Total};
use crate::share::{Counts, Memory};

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
    let [a, b] = sides.each_ref().map(values);
    KEYS.iter().zip(a.into_iter().zip(b)).map(|(key, (a, b))| Total { key: (*key).into(), a, b }).collect()
}

fn values(side: &Side) -> [u64; KEYS.len()] {
    let counts = Counts::of(side.frame, side.contents, &side.library.shaders);
    let memory = Memory::of(side.capture, side.contents);
    let vertices = side.frame.actions().iter().map(|action| match action.work {
        Work::Draw(draw) => u64::from(draw.vertices) * u64::from(draw.instances),
        _ => 0,
    });
    [
        counts.events.into(),
        counts.draws.into(),
        vertices.fold(0, u64::saturating_add),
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
