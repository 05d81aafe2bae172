//! The pipeline's state at any event, worked out from the calls, and what each event reads and writes.
//!
//! One tracker for each API follows the events. [`States`] moves it about, and keeps snapshots of it on the way.

mod d3d;
mod d3d11;
mod d3d12;
mod faults;
mod gl;
mod model;
mod operations;
mod passes;
mod settings;
mod spelling;
mod tracker;
pub(crate) mod usage;
mod vulkan;

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use self::{
    faults::Faults,
    tracker::{AnyTracker, Tracker},
};
pub use self::{
    gl::{LinkedProgram, ProgramHistory},
    model::*,
    passes::{Pass, passes},
    settings::{Entry, Group, Setting, Settings, Symbol, Value},
    usage::{
        Access, Aspects, Declaration, DeclaredElements, EventUses, Images, Indices, IsUsed, ReachedArray, Reflector,
        Region, Role, Usage, Use, upload_size,
    },
};
use crate::{
    Capture, ResourceId,
    contents::Contents,
    frame::{Eid, Frame, Kind, Part},
};

/// What all the snapshots of a frame may take.
const SNAPSHOT_BYTES: u64 = 48 << 20;
/// Snapshots are a multiple of this many events apart.
const SNAPSHOT_SPACING: Eid = 1024;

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
    tracker: Option<AnyTracker>,
    contents: Rc<Contents>,
    /// The last event that it has followed.
    eid: Eid,
    snapshots: BTreeMap<Eid, AnyTracker>,
    faults: Faults,
}

impl States {
    /// Reads the calls before the frame. Use it with one [`Frame`] only.
    pub fn new(capture: &Capture) -> Self {
        // Only its views and shapes are needed, and those take no events.
        let contents = Rc::new(Contents::build(capture, &Frame::default()));
        let mut faults = Faults::default();
        let mut tracker = AnyTracker::new(capture, contents.clone(), &mut faults);
        if let Some(tracker) = &mut tracker {
            for chunk in 0..capture.frame_chunks().start {
                let origin = Origin { eid: 0, chunk };
                faults.note(origin, tracker.apply(capture, origin, Part::Call));
            }
        }
        let snapshots = tracker.iter().map(|tracker| (0, tracker.clone())).collect();
        Self { tracker, contents, eid: 0, snapshots, faults }
    }

    /// The state once event `eid` has run. It is that for compute if the next draw or dispatch is a dispatch.
    pub fn at(&mut self, capture: &Capture, frame: &Frame, eid: Eid) -> Option<State> {
        let mut state = self.model_at(capture, frame, eid)?;
        if !state.is_compute {
            state.settings = Settings::of(capture.api(), &state.fixed_function);
        }
        Some(state)
    }

    /// As [`at`](Self::at) without [`State::settings`], which only people read and which is slow to make.
    pub fn model_at(&mut self, capture: &Capture, frame: &Frame, eid: Eid) -> Option<State> {
        let later = &frame.actions()[frame.actions().partition_point(|action| action.eid < eid)..];
        let next = later.iter().find(|action| action.kind.is_work() || action.kind == Kind::BeginPass);
        let is_compute = next.is_some_and(|action| action.kind == Kind::Dispatch);
        let mut state = self.seek(capture, frame, eid)?.state(capture, is_compute);
        state.work = frame.action(eid).map(|action| action.work).unwrap_or_default();
        if let Part::Draw(index) = frame.event(eid)?.part {
            state.draw_index = index;
        }
        self.derive_rest(&mut state, eid);
        Some(state)
    }

    /// The model of each draw and dispatch in a D3D12 bundle, which is one event. Any other event has none.
    pub fn bundled_work(&mut self, capture: &Capture, frame: &Frame, eid: Eid) -> Vec<State> {
        let Some((event, tracker)) = frame.event(eid).zip(self.seek(capture, frame, eid)) else { return Vec::new() };
        let mut work = tracker.bundled_work(capture, Origin { eid, chunk: event.chunk });
        work.iter_mut().for_each(|state| self.derive_rest(state, eid));
        work
    }

    /// Fills in what no tracker does.
    fn derive_rest(&self, state: &mut State, eid: Eid) {
        if let Some(feedback) = &state.feedback {
            state.stream_outputs = feedback.buffers.iter().map(|it| (it.view, it.origin)).collect();
        }
        state.has_unlisted_bindings |= !state.arrays.is_empty();
        state.faults = self.faults.until(eid).iter().chain(&*state.faults).cloned().collect();
    }

    /// The shapes of all resources, and their contents at the frame's start.
    pub fn contents(&self) -> &Rc<Contents> {
        &self.contents
    }

    /// The targets alone, which is quicker.
    pub fn targets(&mut self, capture: &Capture, frame: &Frame, eid: Eid) -> Vec<Target> {
        self.seek(capture, frame, eid).map(Tracker::targets).unwrap_or_default()
    }

    fn seek(&mut self, capture: &Capture, frame: &Frame, eid: Eid) -> Option<&AnyTracker> {
        frame.event(eid)?;
        let tracker = self.tracker.as_mut()?;
        let (&nearest, snapshot) = self.snapshots.range(..=eid).next_back()?;
        if !(nearest..=eid).contains(&self.eid) {
            *tracker = snapshot.clone();
            self.eid = nearest;
        }
        for event in &frame.events()[self.eid as usize..eid as usize] {
            self.eid += 1;
            let origin = Origin { eid: self.eid, chunk: event.chunk };
            self.faults.note(origin, tracker.apply(capture, origin, event.part));
            if let Some(bytes) = frame.arguments(self.eid) {
                tracker.take_arguments(bytes);
            }
            if self.eid.is_multiple_of(SNAPSHOT_SPACING)
                && let Some(since) = self.eid.checked_sub(*self.snapshots.keys().next_back()?)
                // Each event earns an equal share of the budget.
                && u64::from(since) * SNAPSHOT_BYTES > tracker.weight() as u64 * u64::from(frame.last_eid())
            {
                self.snapshots.insert(self.eid, tracker.clone());
            }
        }
        Some(tracker)
    }
}

/// Puts `value` in a slot, or empties the slot if `id` is null.
fn bind<K: Ord, V>(slots: &mut BTreeMap<K, V>, slot: K, id: ResourceId, value: V) {
    if id.is_null() {
        slots.remove(&slot);
    } else {
        slots.insert(slot, value);
    }
}

/// The slots from `first`, as far as any API has them.
fn slots(first: u32) -> core::ops::Range<u32> {
    first..256
}
