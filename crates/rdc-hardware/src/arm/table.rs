//! The main counters of each block, and where each architecture keeps them.

use rdc_protocol::{
    bounds::Limit,
    counters::{Counter, ValueType},
};
use rdc_replay::counters::{
    sampled::{Meaning, Sample},
    vendor::Reported::{self, Bytes, Count, Cycles, Percent},
};

use self::Block::{Core, FrontEnd, Memory, Tiler};
use super::gpu::Gpu;

/// In the driver's order. A GPU has a memory block for each slice of its L2 cache, and a core block for each core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    FrontEnd,
    Tiler,
    Memory,
    Core,
}

/// A kind of block, and an index into its counters. Its value is the sum over all such blocks.
pub type Place = (Block, usize);

pub struct Metric {
    pub counter: Counter,
    pub meaning: Meaning,
    place: Place,
    scale: f64,
    /// What a percentage is a share of.
    whole: Option<Place>,
}

impl Metric {
    pub fn places(&self) -> impl Iterator<Item = Place> {
        [self.place].into_iter().chain(self.whole)
    }

    /// Takes one count for each of its places.
    pub fn value(&self, counts: &mut impl Iterator<Item = u64>) -> Sample {
        let mut next = || counts.next().unwrap_or_default() as f64;
        let value = next() * self.scale;
        match self.whole.map(|_| next()) {
            None => Ok(value),
            Some(0.0) => Err("the unit was idle"),
            Some(whole) => Ok((value / whole).min(100.0)),
        }
    }
}

fn total(unit: Reported, name: &str, place: Place, description: &str) -> Metric {
    let description = format!("{description}. Unverified on hardware");
    let counter = unit.describe("arm", name, &description, ValueType::Integer);
    Metric { counter, meaning: Meaning::Total, place, scale: 1.0, whole: None }
}

fn share(meaning: Meaning, name: &str, part: Place, whole: Place, description: &str) -> Metric {
    Metric { meaning, scale: 100.0, whole: Some(whole), ..total(Percent, name, part, description) }
}

pub fn metrics(gpu: &Gpu) -> Vec<Metric> {
    let gpu_cycles = (FrontEnd, if matches!(gpu.architecture, 10 | 12..) { 4 } else { 6 });
    let (tiler_cycles, core_cycles) = ((Tiler, 4), (Core, 26));
    let filter_cycles = match gpu.architecture {
        6 => (Core, 40),
        7 => (Core, 43),
        _ => (Core, 39),
    };
    let bus =
        |name, index, description| Metric { scale: gpu.bus_bytes, ..total(Bytes, name, (Memory, index), description) };
    let texturing = Meaning::Throughput(Limit::Textures);
    let mut metrics = vec![
        total(Cycles, "GPU cycles", gpu_cycles, "Cycles in which the GPU had work"),
        total(Cycles, "Tiler cycles", tiler_cycles, "Cycles in which the tiler had work"),
        share(Meaning::Level, "Tiler busy", tiler_cycles, gpu_cycles, "The tiler's share of the GPU's cycles"),
        total(Count, "Triangles", (Tiler, 6), "Triangles that reached the tiler"),
        total(Count, "Lines", (Tiler, 7), "Lines that reached the tiler"),
        total(Count, "Points", (Tiler, 8), "Points that reached the tiler"),
        total(Count, "Visible primitives", (Tiler, 11), "Primitives left after culling"),
        total(Count, "L2 reads", (Memory, 26), "Look-ups in the L2 cache to read"),
        total(Count, "L2 writes", (Memory, 27), "Look-ups in the L2 cache to write"),
        bus("Bytes read", 32, "What the GPU read from memory"),
        bus("Bytes written", 47, "What the GPU wrote to memory"),
        total(Cycles, "Read stall cycles", (Memory, 33), "Cycles in which memory held up a read, over all L2 slices"),
        total(Cycles, "Write stall cycles", (Memory, 48), "Cycles in which memory held up a write, over all L2 slices"),
        total(Cycles, "Core cycles", core_cycles, "Cycles in which a shader core ran a warp, over all cores"),
        total(Count, "Fragment warps", (Core, 9), "Warps of fragment shaders"),
        total(Count, "Other warps", (Core, 24), "Warps of all shaders but fragment shaders"),
        total(Count, "Rasterized quads", (Core, 11), "Quads of 2×2 pixels that the rasterizer made"),
        total(Count, "Quads killed early", (Core, 14), "Quads that failed the depth or stencil test before shading"),
        total(Count, "Quads killed late", (Core, 16), "Quads that failed the depth or stencil test after shading"),
        total(Count, "Tiles", (Core, 18), "Tiles rendered"),
        total(Count, "Unchanged tiles", (Core, 19), "Tiles that were not written, as memory already had them"),
        total(Cycles, "Filter cycles", filter_cycles, "Cycles of texture filtering, over all cores"),
        share(texturing, "Filter busy", filter_cycles, core_cycles, "Texture filtering's share of the cores' cycles"),
    ];
    metrics.push(match gpu.architecture {
        ..=7 => total(Count, "Instructions", (Core, 28), "Instructions issued, counted once for a warp"),
        _ => {
            total(Count, "FMA instructions", (Core, 27), "Instructions issued to the FMA pipe, counted once for a warp")
        }
    });
    if gpu.architecture <= 11 {
        metrics.extend([
            total(Cycles, "Fragment cycles", (Core, 4), "Cycles with fragment work, over all cores"),
            total(Cycles, "Other cycles", (Core, 22), "Cycles with vertex or compute work, over all cores"),
        ]);
    }
    metrics
}
