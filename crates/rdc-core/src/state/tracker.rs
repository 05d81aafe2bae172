//! What each API's tracker does, and the choice among them.

use alloc::{boxed::Box, rc::Rc, sync::Arc, vec::Vec};

use super::{
    Faults, Operation, Origin, State, Target,
    d3d11::D3d11,
    d3d12::D3d12,
    gl::Gl,
    operations::Operates,
    usage::{Recorder, Site, Touches},
    vulkan::Vulkan,
};
use crate::{Api, Capture, Chunk, Finding, contents::Contents, frame::Part};

/// Follows one API's calls.
pub trait Tracker: Touches + Operates + Clone {
    /// A chunk that cannot be read changes nothing.
    fn apply(&mut self, capture: &Capture, origin: Origin, part: Part) -> Result<(), Finding>;

    /// Follows `apply` for an indirect call whose commands, `bytes`, change bindings.
    fn take_arguments(&mut self, _bytes: &Arc<[u8]>) {}

    /// [`States`](super::States) fills in the work, and what derives from other fields.
    fn state(&self, capture: &Capture, is_compute: bool) -> State;

    fn targets(&self) -> Vec<Target>;

    /// The state of each draw and dispatch inside the event that it has just followed, if that runs a bundle.
    fn bundled_work(&self, _capture: &Capture, _origin: Origin) -> Vec<State> {
        Vec::new()
    }

    /// About how many bytes a snapshot would add.
    fn weight(&self) -> usize;
}

/// It is no `dyn Tracker`, because snapshots clone it.
#[derive(Clone)]
pub enum AnyTracker {
    Gl(Box<Gl>),
    Vulkan(Box<Vulkan>),
    D3d11(Box<D3d11>),
    D3d12(Box<D3d12>),
}

macro_rules! dispatch {
    ($any:expr, $tracker:ident => $call:expr) => {
        match $any {
            AnyTracker::Gl($tracker) => $call,
            AnyTracker::Vulkan($tracker) => $call,
            AnyTracker::D3d11($tracker) => $call,
            AnyTracker::D3d12($tracker) => $call,
        }
    };
}

impl AnyTracker {
    /// `None` for an API that is not decoded.
    pub fn new(capture: &Capture, contents: Rc<Contents>, faults: &mut Faults) -> Option<Self> {
        Some(match capture.api() {
            Api::Gl => Self::Gl(Gl::new(contents).into()),
            Api::Vulkan => Self::Vulkan(Vulkan::new(capture, contents, faults).into()),
            Api::D3d11 => Self::D3d11(D3d11::new(capture, contents, faults).into()),
            Api::D3d12 => Self::D3d12(D3d12::new(capture, contents, faults).into()),
            Api::Metal | Api::Other => return None,
        })
    }
}

impl Tracker for AnyTracker {
    fn apply(&mut self, capture: &Capture, origin: Origin, part: Part) -> Result<(), Finding> {
        dispatch!(self, tracker => tracker.apply(capture, origin, part))
    }

    fn take_arguments(&mut self, bytes: &Arc<[u8]>) {
        dispatch!(self, tracker => tracker.take_arguments(bytes));
    }

    fn state(&self, capture: &Capture, is_compute: bool) -> State {
        dispatch!(self, tracker => tracker.state(capture, is_compute))
    }

    fn targets(&self) -> Vec<Target> {
        dispatch!(self, tracker => tracker.targets())
    }

    fn bundled_work(&self, capture: &Capture, origin: Origin) -> Vec<State> {
        dispatch!(self, tracker => tracker.bundled_work(capture, origin))
    }

    fn weight(&self) -> usize {
        dispatch!(self, tracker => tracker.weight())
    }
}

impl Touches for AnyTracker {
    fn touch(&self, site: &Site, out: &mut Recorder) -> Result<(), Finding> {
        dispatch!(self, tracker => tracker.touch(site, out))
    }

    fn can_be_indexed(&self, chunk: &Chunk) -> bool {
        dispatch!(self, tracker => tracker.can_be_indexed(chunk))
    }
}

impl Operates for AnyTracker {
    fn operate(&self, site: &Site, out: &mut Vec<Operation>) -> Result<(), Finding> {
        dispatch!(self, tracker => tracker.operate(site, out))
    }
}
