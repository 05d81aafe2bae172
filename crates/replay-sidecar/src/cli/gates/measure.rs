//! What a budget can limit. Each has the name that `diff`, the statistics or the counters give it.

use rdc_replay::counters::builtin::Builtin;
use rdc_session::{Session, queries::statistics::Summary};
use rdc_views::{analysis::Totals, text};

#[derive(Clone, Copy)]
pub struct Measure {
    pub name: &'static str,
    pub source: Source,
}

#[derive(Clone, Copy)]
pub enum Source {
    /// What only the whole frame has.
    Frame(fn(&Session, &Summary) -> u64),
    /// The statistics of the frame or of a region.
    Totals(fn(&Totals) -> u64),
    /// A pipeline counter, which takes a run of the frame.
    Counter,
}

const COUNTED: [(&str, Source); 24] = [
    ("draws", Source::Totals(|totals| totals.draws)),
    ("dispatches", Source::Totals(|totals| totals.dispatches)),
    ("clears", Source::Totals(|totals| totals.clears)),
    ("copies", Source::Totals(|totals| totals.copies)),
    ("calls", Source::Totals(|totals| totals.calls)),
    ("vertices", Source::Totals(|totals| totals.vertices)),
    ("primitives", Source::Totals(|totals| totals.primitives)),
    ("uploads", Source::Totals(|totals| totals.uploads)),
    ("upload_bytes", Source::Totals(|totals| totals.upload_bytes)),
    ("memory_bytes", Source::Totals(|totals| totals.memory_bytes)),
    ("changes", Source::Totals(|totals| totals.changes.total())),
    ("changes.shaders", Source::Totals(|totals| totals.changes.shaders)),
    ("changes.targets", Source::Totals(|totals| totals.changes.targets)),
    ("changes.vertex_input", Source::Totals(|totals| totals.changes.vertex_input)),
    ("changes.bindings", Source::Totals(|totals| totals.changes.bindings)),
    ("changes.constants", Source::Totals(|totals| totals.changes.constants)),
    ("changes.fixed_function", Source::Totals(|totals| totals.changes.fixed_function)),
    ("events", Source::Frame(|session, _| session.extent().last_eid.into())),
    ("markers", Source::Frame(|session, _| session.inside().counts.regions.into())),
    ("shaders", Source::Frame(|session, _| session.library().shaders.all().len() as u64)),
    ("textures", Source::Frame(|_, summary| summary.textures.count)),
    ("buffers", Source::Frame(|_, summary| summary.buffers.count)),
    ("texture_bytes", Source::Frame(|_, summary| summary.textures.bytes)),
    ("buffer_bytes", Source::Frame(|_, summary| summary.buffers.bytes)),
];

impl Measure {
    pub fn all() -> impl Iterator<Item = Self> {
        let counters = Builtin::all().filter(|it| !it.is_time()).map(|it| (it.key(), Source::Counter));
        COUNTED.into_iter().chain(counters).map(|(name, source)| Self { name, source })
    }

    pub fn is_of_markers(&self) -> bool {
        !matches!(self.source, Source::Frame(_))
    }

    pub fn is_counter(self) -> bool {
        matches!(self.source, Source::Counter)
    }

    pub fn is_bytes(self) -> bool {
        self.name.ends_with("_bytes")
    }

    /// Whether it adds up the sizes of draws.
    pub fn needs_sizes(self) -> bool {
        matches!(self.name, "vertices" | "primitives")
    }

    /// Whether it adds up the sizes of textures.
    pub fn needs_formats(self) -> bool {
        matches!(self.name, "texture_bytes" | "memory_bytes")
    }

    /// Whether the arguments of an indirect call can change it.
    pub fn follows_arguments(self) -> bool {
        match self.source {
            Source::Frame(_) => self.name == "events",
            Source::Totals(_) => !matches!(self.name, "clears" | "copies" | "calls" | "uploads" | "upload_bytes"),
            Source::Counter => true,
        }
    }

    pub fn show(self, value: u64) -> String {
        if self.is_bytes() { text::bytes(value) } else { text::count(value) }
    }
}
