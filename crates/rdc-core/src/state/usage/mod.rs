//! Which events read and write each resource.
//!
//! What a draw or dispatch uses follows from its state, in the same way for every API. Each API's `uses` module adds
//! what its calls name.

mod arrays;
mod bound;
mod d3d;
mod index;
mod recorder;
mod reflector;
mod region;
mod role;
mod uploads;

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use self::reflector::Filter;
pub use self::{
    arrays::ReachedArray,
    index::Usage,
    reflector::{Declaration, DeclaredElements, IsUsed, Reflector},
    region::{Aspects, Images, Region},
    role::Role,
    uploads::upload_size,
};
pub(crate) use self::{arrays::Run, reflector::Unreflected};
pub(super) use self::{
    d3d::Extent,
    recorder::{REST, Recorder},
};
use super::{Origin, State, States, Tracker};
use crate::{
    Capture, Chunk, Finding, ResourceId,
    frame::{Eid, Frame, Kind, Part, Work},
};

/// One event's use of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Use {
    /// The event.
    pub eid: Eid,
    /// What it does with the resource.
    pub role: Role,
}

/// A [`Use`], with the part of the resource that it concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Access {
    /// The event.
    pub eid: Eid,
    /// A view is resolved to its buffer or texture.
    pub resource: ResourceId,
    /// What the event does with it.
    pub role: Role,
    /// Where it is in an array that a shader indexes. The event can reach it, and only the GPU knows whether it did.
    pub indices: Option<Indices>,
    /// The part.
    pub region: Region,
}

/// The elements of an array that hold one resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Indices {
    /// The least index, as the shader counts.
    pub first: u32,
    /// How many elements hold it. They need not be neighbours.
    pub count: u32,
}

impl From<Access> for Use {
    fn from(access: Access) -> Self {
        Self { eid: access.eid, role: access.role }
    }
}

/// What one event reads and writes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EventUses {
    /// All but those through `arrays`, by resource.
    pub accesses: Vec<Access>,
    /// The elements that its state does not list. [`States::array_accesses`] reads them.
    pub arrays: Vec<ReachedArray>,
    pipeline: ResourceId,
    unlisted: Option<Unlisted>,
}

/// The buffers that shaders can write although their state does not list them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unlisted {
    /// Those that have addresses.
    Addressed,
    /// Any that is for storage: the state lacks some bindings.
    Storage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    All,
    /// The uses by which draws and dispatches can write buffers.
    ShaderWrites,
}

/// An event whose call is asked what it names.
pub(super) struct Site<'a> {
    pub frame: &'a Frame,
    pub eid: Eid,
    pub part: Part,
    pub chunk: Chunk<'a>,
}

/// One API's knowledge of what its calls read and write.
pub(super) trait Touches {
    /// Records what the last event uses, besides what a draw or dispatch has bound.
    fn touch(&self, site: &Site, out: &mut Recorder) -> Result<(), Finding>;

    /// Whether a draw whose size only the GPU knows can read indices.
    fn can_be_indexed(&self, chunk: &Chunk) -> bool;
}

impl Site<'_> {
    /// Records the arguments of an indirect call that has `count` commands. One of its draws reads only its own.
    pub fn arguments(&self, out: &mut Recorder, buffer: ResourceId, offset: u64, commands: Commands) {
        let stride = if commands.stride == 0 { commands.size } else { commands.stride.into() };
        let (offset, count) = match self.part {
            Part::Draw(index) => (offset.saturating_add(u64::from(index) * stride), 1),
            _ => (offset, commands.count),
        };
        let size = count.checked_sub(1).map_or(0, |last| u64::from(last) * stride + commands.size);
        out.bytes(buffer, offset, size, Role::Arguments);
    }
}

/// The layout of an indirect call's arguments.
#[derive(Clone, Copy)]
pub(super) struct Commands {
    /// Of one, in bytes.
    size: u64,
    count: u32,
    /// 0 if they are packed.
    stride: u32,
}

impl Commands {
    pub const DRAW: Self = Self { size: 16, count: 1, stride: 0 };
    pub const INDEXED_DRAW: Self = Self { size: 20, ..Self::DRAW };
    pub const GROUPS: Self = Self { size: 12, ..Self::DRAW };

    pub fn times(self, count: u32, stride: u32) -> Self {
        Self { count, stride, ..self }
    }
}

impl States {
    /// What one event reads and writes, each pair once. It reads every array that the event indexes.
    pub fn uses(&mut self, capture: &Capture, frame: &Frame, eid: Eid, is_used: IsUsed) -> Vec<(ResourceId, Role)> {
        let EventUses { mut accesses, arrays, .. } =
            self.event_uses(capture, frame, eid, &mut Filter { capture, is_used });
        for array in &arrays {
            accesses.extend(self.array_accesses(capture, frame, eid, array));
        }
        let mut uses: Vec<_> = accesses.into_iter().map(|access| (access.resource, access.role)).collect();
        uses.sort_unstable();
        uses.dedup();
        uses
    }

    /// What one event reads and writes, with its long arrays left unread.
    pub fn event_uses(
        &mut self,
        capture: &Capture,
        frame: &Frame,
        eid: Eid,
        reflector: &mut dyn Reflector,
    ) -> EventUses {
        self.scoped_uses(capture, frame, eid, reflector, Scope::All)
    }

    /// The accesses of event `eid` through one of its arrays. Descriptors that cannot be read are among the state's faults.
    pub fn array_accesses(&mut self, capture: &Capture, frame: &Frame, eid: Eid, array: &ReachedArray) -> Vec<Access> {
        let origin = Origin { eid, chunk: frame.event(eid).map_or(0, |event| event.chunk) };
        let mut out = Recorder::new(&self.contents, eid);
        for binding in array.bindings(capture).filter_map(|binding| self.faults.note(origin, binding)) {
            out.binding(&binding, array.declaration(&binding), capture.api());
        }
        out.finish()
    }

    fn scoped_uses(
        &mut self,
        capture: &Capture,
        frame: &Frame,
        eid: Eid,
        reflector: &mut dyn Reflector,
        scope: Scope,
    ) -> EventUses {
        let mut uses = EventUses::default();
        let run = frame.action(eid).filter(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch));
        let contents = self.contents.clone();
        let Some(event) = frame.event(eid).filter(|_| run.is_some() || scope == Scope::All) else { return uses };
        let Some(tracker) = self.seek(capture, frame, eid) else { return uses };
        let site = Site { frame, eid, part: event.part, chunk: capture.chunk(event.chunk) };
        let mut out = Recorder::new(&contents, eid);

        let state = run.map(|run| tracker.state(capture, run.kind == Kind::Dispatch));
        let mut outcome = Ok(());
        if scope == Scope::All && matches!(event.part, Part::Call | Part::Draw(_)) {
            outcome = tracker.touch(&site, &mut out);
        }
        if let Some((state, run)) = state.as_ref().zip(run) {
            if scope == Scope::All {
                out.shaders(state);
                out.condition(state);
                match run.work {
                    Work::Draw(draw) => out.vertex_input(state, draw.is_indexed),
                    Work::Unknown => out.vertex_input(state, tracker.can_be_indexed(&site.chunk)),
                    Work::Groups(_) | Work::None => {}
                }
            }
            out.feedback(state, capture.api());
            out.targets(state, capture.api());
            for binding in state.bindings.iter().filter(|binding| scope == Scope::All || binding.class.is_storage()) {
                if let Some(declaration) = reflector.declaration(state, binding) {
                    out.binding(binding, declaration, capture.api());
                }
            }
            uses.pipeline = state.pipeline.unwrap_or_default().0;
            uses.arrays = state.reached_arrays(reflector);
        }
        let origin = Origin { eid, chunk: event.chunk };
        self.faults.note(origin, outcome);
        for fault in state.iter().flat_map(|state| state.faults.iter()) {
            self.faults.note::<()>(origin, Err(fault.clone()));
        }
        uses.accesses = out.finish();

        if let (Some(state), Scope::ShaderWrites) = (&state, scope) {
            uses.accesses.retain(|access| access.role.is_write() && contents.buffer(access.resource).is_some());
            uses.arrays.retain(ReachedArray::can_write);
            uses.unlisted = self.unlisted(state, eid, reflector);
        }
        uses
    }

    fn unlisted(&self, state: &State, eid: Eid, reflector: &mut dyn Reflector) -> Option<Unlisted> {
        if state.omissions.iter().any(|omission| omission.hides_bindings()) || !self.faults.until(eid).is_empty() {
            return Some(Unlisted::Storage);
        }
        (self.contents.has_addressed_buffers() && reflector.has_pointers(state)).then_some(Unlisted::Addressed)
    }
}
