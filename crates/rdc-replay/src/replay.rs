//! A device that replays a frame, and what it is opened with.

use std::rc::Rc;

use rdc_core::{
    Capture, ResourceId,
    frame::{Eid, Frame},
};
use rdc_protocol::{Device, LeftOut, Subresource, Targets, Texels};

use crate::{
    Explain, Journal, Measure, Result,
    edits::{Patches, Refusal},
    fault,
};

pub trait Replay {
    fn device(&self) -> Device;

    /// Takes the same frame with its events numbered again, once their counts are settled.
    fn renumber(&mut self, frame: Rc<Frame>) -> Result<()>;

    /// Makes `eid` the current event: what is read next is what resources hold just after it. 0 is the start of the
    /// frame. A call whose draws are not listed yet runs whole at its own event.
    fn run_to(&mut self, eid: Eid) -> Result<()>;

    /// Runs every event up to the current one, on a device that otherwise runs only what reads depend on.
    fn run_whole(&mut self) -> Result<()> {
        Ok(())
    }

    /// The render targets of the current event.
    fn targets(&mut self) -> Result<Targets>;

    fn read_texture(&mut self, of: Subresource) -> Result<Image>;

    /// Gives fewer than `size` bytes where the buffer ends sooner.
    fn read_buffer(&mut self, buffer: ResourceId, offset: u64, size: u64) -> Result<Vec<u8>>;

    /// Chooses, before anything is replayed, whether a window that the frame draws over starts from a guess at its
    /// earlier pixels. A device that never guesses has nothing to do.
    fn set_window_guess(&mut self, _is_enabled: bool) -> Result<()> {
        Ok(())
    }

    /// The work that was left out, and on which a buffer or texture depends at the current event. A device that does
    /// not follow dependencies gives none.
    fn left_out_of(&mut self, _resource: ResourceId) -> Result<Vec<LeftOut>> {
        Ok(Vec::new())
    }

    /// The image that a cancelled read was last drawing into, and the event that it had reached. A device that has one
    /// keeps its work, and goes on from there when the read is repeated.
    fn picture_so_far(&mut self) -> Option<(Eid, Image)> {
        None
    }

    /// Replaces the edits of a settled frame. All that is read or measured later is of the edited frame. After a
    /// refusal, the earlier patches stay in force. Timing goes back and forth between two sets, so that should be cheap.
    fn set_patches(&mut self, _patches: Rc<Patches>) -> Result<(), Refusal> {
        Err(fault!(Unsupported, "{} cannot edit a frame", self.device().name).into())
    }

    /// The device's counters, if it has any.
    fn as_measure(&mut self) -> Option<&mut dyn Measure> {
        None
    }

    /// The device itself, if it can watch its own draws.
    fn as_explain(&mut self) -> Option<&mut dyn Explain> {
        None
    }
}

/// One image of a texture, as it was read back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub texels: Texels,
    pub bytes: Vec<u8>,
}

/// What a device is opened with.
#[derive(Clone)]
pub struct Setup {
    pub capture: Rc<Capture>,
    pub frame: Rc<Frame>,
    /// The user's choice of device: an index, or part of a name.
    pub device: Option<String>,
    pub journal: Rc<Journal>,
}
