//! The pipeline's state at any event, worked out from the calls, and what each event reads and writes.
//!
//! One tracker for each API follows the events. [`States`] moves it about, and keeps snapshots of it on the way.

mod model;
mod passes;
mod settings;
mod usage;

use alloc::{boxed::Box, collections::BTreeMap, rc::Rc, vec::Vec};

pub use self::{
    model::{
        Attachment, Attribute, Binding, Class, IndexBuffer, Origin, Program, Sampler, Shader, Stage, Stages, State,
        Target, Topology, Uniform, VertexBuffer, View,
    },
    passes::{Pass, passes},
    settings::{Entry, Group, Setting, Settings, Symbol, Value},
    usage::{IsUsed, Role, Usage, Use, upload_size},
};
use crate::{
    Capture, ResourceId,
    frame::{Eid, Frame, Kind, Part},
};

/// What all the snapshots of a frame may take.
const SNAPSHOT_BYTES: u64 = 48 << 20;
/// Snapshots are a multiple of this many events apart.
const SNAPSHOT_SPACING: Eid = 1024;
/// Of a longer array of descriptors, only so many are listed.
const LISTED_DESCRIPTORS: usize = 256;

/// Follows one API's calls. A chunk that cannot be read changes nothing.
trait Tracker {
    fn apply(&mut self, capture: &Capture, origin: Origin, part: Part);

    fn state(&self, is_compute: bool) -> State;

    fn targets(&self) -> Vec<Target>;

    /// The resources that the last event touches and does not simply name. `None` leaves it to the call's fields.
    fn touched(&self, capture: &Capture, chunk: u32) -> Option<Vec<(ResourceId, Role)>>;

    /// The buffer or texture behind a view. Anything else stands for itself.
    fn resource(&self, id: ResourceId) -> ResourceId;

    fn snapshot(&self) -> Box<dyn Tracker>;

    /// About how many bytes a snapshot would add.
    fn weight(&self) -> usize;
}

/// Objects that calls can edit. Snapshots share those that have not changed.
#[derive(Clone, Default)]
struct Objects<T>(BTreeMap<ResourceId, Rc<T>>);

impl<T: Clone + Default> Objects<T> {
    fn get(&self, id: ResourceId) -> Option<&Rc<T>> {
        self.0.get(&id)
    }

    fn edit(&mut self, id: ResourceId) -> &mut T {
        Rc::make_mut(self.0.entry(id).or_default())
    }

    fn weight(&self, heap: impl Fn(&T) -> usize) -> usize {
        let own = |object: &Rc<T>| if Rc::strong_count(object) == 1 { size_of::<T>() + heap(object) } else { 0 };
        self.0.values().map(|object| 32 + own(object)).sum()
    }
}

/// The state at each event of one frame. Asking in order costs only the events in between.
pub struct States {
    /// `None` for an API that is not decoded.
    tracker: Option<Box<dyn Tracker>>,
    /// The last event that it has followed.
    eid: Eid,
    snapshots: BTreeMap<Eid, Box<dyn Tracker>>,
}

impl States {
    /// Reads the calls before the frame. Use it with one [`Frame`] only.
    pub fn new(capture: &Capture) -> Self {
        let tracker: Option<Box<dyn Tracker>> = None;
        let _ = capture;
        let snapshots = tracker.iter().map(|tracker| (0, tracker.snapshot())).collect();
        Self { tracker, eid: 0, snapshots }
    }

    /// The state once event `eid` has run. It is that for compute if the next draw or dispatch is a dispatch.
    pub fn at(&mut self, capture: &Capture, frame: &Frame, eid: Eid) -> Option<State> {
        let later = &frame.actions()[frame.actions().partition_point(|action| action.eid < eid)..];
        let next = later.iter().find(|action| action.kind.is_work() || action.kind == Kind::BeginPass);
        let is_compute = next.is_some_and(|action| action.kind == Kind::Dispatch);
        Some(self.seek(capture, frame, eid)?.state(is_compute))
    }

    /// The targets alone, which is quicker.
    pub fn targets(&mut self, capture: &Capture, frame: &Frame, eid: Eid) -> Vec<Target> {
        self.seek(capture, frame, eid).map(Tracker::targets).unwrap_or_default()
    }

    fn seek(&mut self, capture: &Capture, frame: &Frame, eid: Eid) -> Option<&dyn Tracker> {
        frame.event(eid)?;
        let tracker = self.tracker.as_mut()?;
        let (&nearest, snapshot) = self.snapshots.range(..=eid).next_back()?;
        if !(nearest..=eid).contains(&self.eid) {
            (*tracker, self.eid) = (snapshot.snapshot(), nearest);
        }
        for event in &frame.events()[self.eid as usize..eid as usize] {
            self.eid += 1;
            tracker.apply(capture, Origin { eid: self.eid, chunk: event.chunk }, event.part);
            if self.eid.is_multiple_of(SNAPSHOT_SPACING)
                && let Some(since) = self.eid.checked_sub(*self.snapshots.keys().next_back()?)
                // Each event earns an equal share of the budget.
                && u64::from(since) * SNAPSHOT_BYTES > tracker.weight() as u64 * u64::from(frame.last_eid())
            {
                self.snapshots.insert(self.eid, tracker.snapshot());
            }
        }
        Some(&**tracker)
    }
}
