//! Reads the arguments of indirect calls.
//!
//! A driver runs such a call whole, whatever is known of it. This device runs only draws that the frame lists, so it
//! settles in rounds: each reads as far as the arguments do not depend on a call that is still unsettled.

use std::rc::Rc;

use rdc_core::frame::{Frame, Readbacks, Wanted};
use rdc_replay::{FaultKind, Result};

use crate::player::Player;

impl Player {
    /// Goes on from `readbacks` if it was cancelled before.
    pub fn settle(&mut self, readbacks: &mut Readbacks) -> Result<()> {
        while !self.subject.frame.wanted().is_empty() {
            let frame = self.subject.frame.clone();
            for (index, wanted) in frame.wanted().iter().enumerate() {
                if readbacks.contains_key(&wanted.key) {
                    continue;
                }
                match self.read_arguments(wanted, index == 0) {
                    Ok(None) => break,
                    Ok(Some(bytes)) => readbacks.insert(wanted.key, bytes),
                    Err(fault) if fault.kind() == FaultKind::Cancelled => return Err(fault),
                    // The service reads the same bytes again, and tells the user why they are missing.
                    Err(_) => readbacks.insert(wanted.key, Vec::new()),
                };
            }
            self.renumber(Rc::new(Frame::settle(&self.subject.capture, readbacks)));
        }
        Ok(())
    }

    /// `None` if an unsettled call may have written them. None comes before the first.
    fn read_arguments(&mut self, wanted: &Wanted, is_first: bool) -> Result<Option<Vec<u8>>> {
        let bytes = self.read_buffer(wanted.buffer, wanted.offset, wanted.size, wanted.eid - 1)?;
        let memory = &mut self.runner.memory;
        let gaps = memory.key_of(wanted.buffer).map(|key| memory.gaps(key).clone()).unwrap_or_default();
        let (unsettled, left_out): (Vec<_>, Vec<_>) =
            gaps.iter().partition(|gap| gap.cause.kind() == FaultKind::Consequence);
        left_out.into_iter().for_each(|gap| self.argument_gaps.add(gap));
        Ok((is_first || unsettled.is_empty()).then_some(bytes))
    }
}
