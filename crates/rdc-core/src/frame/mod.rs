//! The frame as RenderDoc's users know it: numbered events, the actions among them, and the tree of markers.
//!
//! An event is not a chunk. A recorded command is an event at each submission, a multi-draw is several, and some events
//! have no call of their own. One file for each API says how its chunks become events, through a shared `Builder`.

mod builder;
mod d3d11;
pub(crate) mod d3d12;
pub(crate) mod footprints;
pub(crate) mod gl;
mod indirect;
mod recordings;
mod vulkan;
mod writes;

use alloc::{boxed::Box, collections::BTreeMap, sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};

use self::builder::Builder;
pub use self::writes::{Certainty, FindShaderWrites, Held, Writes};
pub(crate) use self::writes::{ClearColour, Pattern, cleared_ranges};
use crate::{Api, Capture, Finding, ResourceId};

/// An event's ID, from 1. These equal RenderDoc v1.45's.
pub type Eid = u32;

/// What one event ID stands for. A chunk can be several events, or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// The index of the chunk that it comes from.
    pub chunk: u32,
    /// The [`Kind::Region`] or [`Kind::Group`] around it, or 0.
    pub parent: Eid,
    /// Which of the chunk's events it is.
    pub part: Part,
}

/// Which part of its chunk an event stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The call itself. Of a multi-draw, the parent of its draws.
    Call,
    /// One batch of a submission. Its command buffers follow.
    Batch(u32),
    /// A submitted or executed command buffer begins. The chunk is the one that began its recording.
    Begin,
    /// It ends. The chunk is the same as for `Begin`.
    End,
    /// The arguments that an indirect call fetches: those of a lone indirect draw, or one of `ExecuteIndirect`'s.
    Arguments(u32),
    /// One draw or dispatch of a multi-draw or an indirect call, from 0.
    Draw(u32),
    /// An event that only takes up an ID, such as the end of a multi-draw.
    Close,
}

/// An event that does work or gives the frame its structure.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Action {
    /// Its event.
    pub eid: Eid,
    /// What it does.
    pub kind: Kind,
    /// The last event inside a region or group. For other kinds, `eid`.
    pub last: Eid,
    /// A marker's text, or a name for an event that its chunk's name would not explain.
    pub label: Option<Box<str>>,
    /// How much it draws or dispatches.
    pub work: Work,
}

/// What an [`Action`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// One draw, also of a multi-draw.
    Draw,
    /// Compute work.
    Dispatch,
    /// Of a target, a texture or a buffer.
    Clear,
    /// Blits and resolves too.
    Copy,
    /// The end of the frame.
    Present,
    /// A marker of the program's that holds other events.
    Region,
    /// A marker of the program's that holds none.
    Marker,
    /// A call that holds other events: a multi-draw, or the execution of secondary command buffers.
    Group,
    /// The last event of a region or group.
    Pop,
    /// The start of a render pass.
    BeginPass,
    /// The step to a render pass's next subpass.
    NextSubpass,
    /// The end of a render pass.
    EndPass,
    /// The start or end of a command buffer or command list, or a flush.
    Boundary,
    /// Other work for the GPU, such as making mips.
    Other,
}

impl Kind {
    /// Its name in JSON and in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Draw => "draw",
            Self::Dispatch => "dispatch",
            Self::Clear => "clear",
            Self::Copy => "copy",
            Self::Present => "present",
            Self::Region => "region",
            Self::Marker => "marker",
            Self::Group => "group",
            Self::Pop => "pop",
            Self::BeginPass => "begin_pass",
            Self::NextSubpass => "next_subpass",
            Self::EndPass => "end_pass",
            Self::Boundary => "boundary",
            Self::Other => "other",
        }
    }

    /// Whether the GPU spends time on it.
    pub fn is_work(self) -> bool {
        matches!(self, Self::Draw | Self::Dispatch | Self::Clear | Self::Copy | Self::Other)
    }
}

/// The size of a draw or dispatch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Work {
    /// It is neither.
    #[default]
    None,
    /// Vertices or indices.
    Draw(Draw),
    /// Compute, mesh or ray groups.
    Groups([u32; 3]),
    /// Only the GPU knows.
    Unknown,
}

/// The arguments of one draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Draw {
    /// It reads an index buffer.
    pub is_indexed: bool,
    /// Or indices.
    pub vertices: u32,
    /// 1 for a draw that is not instanced.
    pub instances: u32,
    /// The first vertex, or the first index.
    pub first: u32,
    /// What is added to each index.
    pub base_vertex: i32,
    /// The number of the first instance.
    pub first_instance: u32,
}

impl Draw {
    fn of(vertices: u32, instances: u32, first: u32, first_instance: u32) -> Self {
        Self { is_indexed: false, vertices, instances, first, base_vertex: 0, first_instance }
    }

    fn indexed(self, base_vertex: i32) -> Self {
        Self { is_indexed: true, base_vertex, ..self }
    }
}

/// Bytes of a buffer that decide an event, and that only replay can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Wanted {
    /// Its key in [`Readbacks`], which stays the same when events are numbered again.
    pub key: u32,
    /// The bytes are wanted as they are just before this event.
    pub eid: Eid,
    /// The one that holds them.
    pub buffer: ResourceId,
    /// In the buffer, in bytes.
    pub offset: u64,
    /// At most this many: the buffer may end sooner.
    pub size: u64,
}

/// What replay found for each [`Wanted`].
pub type Readbacks = BTreeMap<u32, Vec<u8>>;

/// The events in the order in which they ran, with RenderDoc's IDs, and the actions among them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    events: Vec<Event>,
    actions: Vec<Action>,
    wanted: Vec<Wanted>,
    arguments: BTreeMap<Eid, Arc<[u8]>>,
    provisional_after: Option<Eid>,
    findings: Vec<Finding>,
}

impl Frame {
    /// The frame as far as the capture itself tells it.
    pub fn build(capture: &Capture) -> Self {
        Self::settle(capture, &Readbacks::new())
    }

    /// The frame, given what replay found for the [`wanted`](Self::wanted) bytes of an earlier one.
    pub fn settle(capture: &Capture, readbacks: &Readbacks) -> Self {
        let mut builder = Builder::new(capture, readbacks);
        match capture.api() {
            Api::Gl => gl::number(&mut builder),
            Api::Vulkan => vulkan::number(&mut builder),
            Api::D3d11 => d3d11::number(&mut builder),
            Api::D3d12 => d3d12::number(&mut builder),
            Api::Metal | Api::Other => capture.frame_chunks().for_each(|chunk| builder.event(chunk, Part::Call)),
        }
        builder.finish()
    }

    /// Every event in order: the first has ID 1.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// IDs count from 1, so this is also the number of events.
    pub fn last_eid(&self) -> Eid {
        self.events.len() as Eid
    }

    /// `None` for 0, and past the end.
    pub fn event(&self, eid: Eid) -> Option<&Event> {
        self.events.get((eid as usize).checked_sub(1)?)
    }

    /// In the order of their IDs.
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// `None` for an event that only sets state.
    pub fn action(&self, eid: Eid) -> Option<&Action> {
        self.actions.binary_search_by_key(&eid, |action| action.eid).ok().map(|at| &self.actions[at])
    }

    /// The regions and groups around an event, innermost first.
    pub fn ancestors(&self, eid: Eid) -> impl Iterator<Item = &Action> {
        let parent = |eid| self.action(self.event(eid)?.parent);
        core::iter::successors(parent(eid), move |action| parent(action.eid))
    }

    /// The names of the program's regions around an event, outermost first.
    pub fn markers(&self, eid: Eid) -> Vec<&str> {
        let regions = self.ancestors(eid).filter(|action| action.kind == Kind::Region);
        let mut names: Vec<_> = regions.map(|region| region.label.as_deref().unwrap_or_default()).collect();
        names.reverse();
        names
    }

    /// The bytes that replay must read before every ID is certain. Give them to [`settle`](Self::settle).
    pub fn wanted(&self) -> &[Wanted] {
        &self.wanted
    }

    /// The commands of an `ExecuteIndirect` that changes bindings. They are empty where only the GPU knows them.
    pub(crate) fn arguments(&self, eid: Eid) -> Option<&Arc<[u8]>> {
        self.arguments.get(&eid)
    }

    /// The first call whose number of draws only the GPU knows. It is listed with none, so later IDs may be too low.
    pub fn provisional_after(&self) -> Option<Eid> {
        self.provisional_after
    }

    /// The chunks that could not be read as far as events need them.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}
