//! Follows one invocation of a shader through its lines.

use rdc_core::frame::Eid;
use rdc_protocol::explain::{Invocation, Painted, Trace, UsedDescriptor};
use rdc_replay::{Result, fault};

use super::Explainer;

impl Explainer<'_> {
    pub fn trace(&mut self, _eid: Eid, _invocation: Invocation) -> Result<Trace> {
        Err(fault!(Unsupported, "not written yet"))
    }

    pub fn paint(&mut self, _eid: Eid, _site: u32, _layer: u32) -> Result<(Painted, Vec<u8>)> {
        Err(fault!(Unsupported, "not written yet"))
    }

    pub fn descriptors(&mut self, _eid: Eid) -> Result<Vec<UsedDescriptor>> {
        Err(fault!(Unsupported, "not written yet"))
    }
}
