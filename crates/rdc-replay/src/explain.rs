//! What answers questions about why a frame looks as it does.

use std::rc::Rc;

use rdc_protocol::{explain::Command, problems};

use crate::{Answer, Replay, Result, Setup, edits::Patches, fault};

pub trait Explain {
    /// The frame is settled. With a `gpu`, what earlier draws wrote is taken from it, and results are held against it.
    fn explain(&mut self, command: Command, gpu: Option<&mut dyn Replay>) -> Result<Answer>;

    /// Does one slice of the check for problems, with a `gpu` as above.
    fn problems(&mut self, _query: problems::Query, _gpu: Option<&mut dyn Replay>) -> Result<problems::Report> {
        Err(fault!(Unsupported, "this device cannot check a frame"))
    }

    /// Beside a GPU, it is given that device's patches before each question.
    fn follow_patches(&mut self, _patches: &Rc<Patches>) {}
}

/// Makes what explains a frame beside a device that cannot.
pub type OpenExplainer = fn(Setup) -> Result<Box<dyn Explain>>;
