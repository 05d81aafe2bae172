//! The GPU counters that both APIs have without any vendor's extension. Each back end maps them to its own queries.

use rdc_protocol::counters::{Counter, GPU_DURATION, GPU_START, Unit, ValueType};

/// The statistics are in the order of `VkQueryPipelineStatisticFlagBits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Builtin {
    /// Seconds from the run's epoch to the span's first timestamp.
    Start,
    /// Seconds.
    Duration,
    SamplesPassed,
    InputVertices,
    InputPrimitives,
    VsInvocations,
    GsInvocations,
    GsPrimitives,
    /// Both APIs count primitives at the clipper's input.
    RasterizerInvocations,
    /// Both APIs count primitives at the clipper's output.
    RasterizedPrimitives,
    PsInvocations,
    /// Both APIs count patches.
    TcsInvocations,
    TesInvocations,
    CsInvocations,
}

use Builtin::*;

const ALL: [Builtin; 14] = [
    Start,
    Duration,
    SamplesPassed,
    InputVertices,
    InputPrimitives,
    VsInvocations,
    GsInvocations,
    GsPrimitives,
    RasterizerInvocations,
    RasterizedPrimitives,
    PsInvocations,
    TcsInvocations,
    TesInvocations,
    CsInvocations,
];

/// What the user is told of a counter.
pub(super) struct Label {
    pub key: &'static str,
    pub name: &'static str,
    pub description: &'static str,
}

impl Label {
    pub const fn new(key: &'static str, name: &'static str, description: &'static str) -> Self {
        Self { key, name, description }
    }

    pub fn describe(&self, category: &str, unit: Unit, unavailable: Option<String>) -> Counter {
        Counter {
            key: self.key.into(),
            name: self.name.into(),
            description: self.description.into(),
            category: category.into(),
            unit,
            value_type: if unit == Unit::Seconds { ValueType::Float } else { ValueType::Integer },
            unavailable,
        }
    }
}

impl Builtin {
    pub fn all() -> impl Iterator<Item = Self> {
        ALL.into_iter()
    }

    pub fn from_key(key: &str) -> Option<Self> {
        Self::all().find(|counter| counter.key() == key)
    }

    pub fn key(self) -> &'static str {
        self.label().key
    }

    fn label(self) -> Label {
        match self {
            Start => Label::new(GPU_START, "GPU start", "When the GPU began it, from the start of the run"),
            Duration => Label::new(GPU_DURATION, "GPU time", "How long the GPU took, from its start to its end"),
            SamplesPassed => {
                Label::new("samples_passed", "Samples passed", "Samples that passed the depth and stencil tests")
            }
            InputVertices => Label::new("input_vertices", "Input vertices", "Vertices read by input assembly"),
            InputPrimitives => Label::new("input_primitives", "Input primitives", "Primitives read by input assembly"),
            VsInvocations => Label::new("vs_invocations", "Vertex invocations", "Runs of the vertex shader"),
            GsInvocations => Label::new("gs_invocations", "Geometry invocations", "Runs of the geometry shader"),
            GsPrimitives => {
                Label::new("gs_primitives", "Geometry primitives", "Primitives emitted by the geometry shader")
            }
            RasterizerInvocations => {
                Label::new("rasterizer_invocations", "Rasterizer invocations", "Primitives that reached clipping")
            }
            RasterizedPrimitives => {
                Label::new("rasterized_primitives", "Rasterized primitives", "Primitives left after clipping")
            }
            PsInvocations => Label::new("ps_invocations", "Fragment invocations", "Runs of the fragment shader"),
            TcsInvocations => {
                Label::new("tcs_invocations", "Tessellation control patches", "Patches given to the control shader")
            }
            TesInvocations => {
                Label::new("tes_invocations", "Tessellation evaluations", "Runs of the tessellation evaluation shader")
            }
            CsInvocations => Label::new("cs_invocations", "Compute invocations", "Runs of the compute shader"),
        }
    }

    /// Times are `Value::Float`, and the rest `Value::Integer`.
    pub fn is_time(self) -> bool {
        matches!(self, Start | Duration)
    }

    /// The counter's place among the 11 pipeline statistics, which is its bit in Vulkan's flags.
    pub fn statistic(self) -> Option<u32> {
        (self as u32).checked_sub(InputVertices as u32)
    }

    /// `unavailable` says why this device lacks it.
    pub fn describe(self, unavailable: Option<String>) -> Counter {
        if self.is_time() {
            self.label().describe("time", Unit::Seconds, unavailable)
        } else {
            self.label().describe("pipeline", Unit::Count, unavailable)
        }
    }
}

/// The ticks from one timestamp to a later one, on a clock that wraps after `valid_bits`.
pub fn ticks_between(start: u64, end: u64, valid_bits: u32) -> u64 {
    end.wrapping_sub(start) & 1_u64.checked_shl(valid_bits).map_or(u64::MAX, |wrap| wrap - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_leads_back_to_its_counter() {
        assert!(Builtin::all().all(|counter| Builtin::from_key(counter.key()) == Some(counter)));
        assert_eq!([SamplesPassed, InputVertices, PsInvocations].map(Builtin::statistic), [None, Some(0), Some(7)]);
    }

    #[test]
    fn timestamps_wrap_at_their_valid_bits() {
        assert_eq!(ticks_between(0xdead_ffff_fffe, 3, 32), 5);
        assert_eq!(ticks_between(u64::MAX, 1, 64), 2);
    }
}
