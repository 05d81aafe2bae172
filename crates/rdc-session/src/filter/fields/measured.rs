//! The counters that every device lists, whether or not it can measure them.

use super::{Field, Source, Type};
use crate::filter::numbers::Quantity::{self, Bytes, Count, Seconds};

/// What the keys of hardware counters begin with. Only a device knows the rest.
pub const VENDORS: [&str; 5] = ["khr", "nvidia", "amd_gpa", "intel_md", "arm"];

pub const FIELDS: &[Field] = &[
    counter("gpu_duration", Seconds, "How long the GPU took"),
    counter("gpu_start", Seconds, "When the GPU began it, from the start of the run"),
    counter("samples_passed", Count, "Samples that passed the depth and stencil tests"),
    counter("input_vertices", Count, "Vertices read by input assembly"),
    counter("input_primitives", Count, "Primitives read by input assembly"),
    counter("vs_invocations", Count, "Runs of the vertex shader"),
    counter("tcs_invocations", Count, "Patches given to the control shader"),
    counter("tes_invocations", Count, "Runs of the tessellation evaluation shader"),
    counter("gs_invocations", Count, "Runs of the geometry shader"),
    counter("gs_primitives", Count, "Primitives emitted by the geometry shader"),
    counter("rasterizer_invocations", Count, "Primitives that reached clipping"),
    counter("rasterized_primitives", Count, "Primitives left after clipping"),
    counter("ps_invocations", Count, "Runs of the fragment shader"),
    counter("cs_invocations", Count, "Runs of the compute shader"),
    counter("cpu_duration", Seconds, "How long replay took to issue it to the driver"),
    counter("cpu_start", Seconds, "When replay began to issue it"),
    counter("rss_start", Bytes, "Replay's resident memory before it"),
    counter("rss_change", Bytes, "What it added to replay's resident memory"),
    counter("vsize_start", Bytes, "Replay's virtual memory before it"),
    counter("vsize_change", Bytes, "What it added to replay's virtual memory"),
    counter("recorded_duration", Seconds, "How long the program spent in the call while it was captured"),
    counter("recorded_start", Seconds, "When the program made the call, from the start of the frame"),
];

const fn counter(key: &'static str, quantity: Quantity, meaning: &'static str) -> Field {
    Field::new(key, Type::Number(quantity), meaning, Source::Counter)
}
