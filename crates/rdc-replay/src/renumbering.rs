//! Finds an event again once its frame is settled.

use rdc_core::frame::{Eid, Frame, Part};

/// Settling adds only the draws and arguments of indirect calls, so all other events pair up in order.
pub struct Renumbering {
    before: Vec<Eid>,
    after: Vec<Eid>,
}

impl Renumbering {
    pub fn new(provisional: &Frame, settled: &Frame) -> Self {
        Self { before: kept_events(provisional), after: kept_events(settled) }
    }

    /// `None` for a draw of a multi-draw or an indirect call.
    pub fn of(&self, eid: Eid) -> Option<Eid> {
        self.after.get(self.before.binary_search(&eid).ok()?).copied()
    }

    /// The settled event after which memory is as after `eid`: for a call whose draws were not listed, the last of those.
    pub fn end_of(&self, eid: Eid) -> Eid {
        let next = self.before.partition_point(|&kept| kept <= eid);
        let distance = self.before.get(next).map_or(1, |next| next - eid);
        self.after.get(next).or(self.after.last()).map_or(0, |next| next.saturating_sub(distance))
    }
}

/// They end with the ID after the frame's last.
fn kept_events(frame: &Frame) -> Vec<Eid> {
    let kept = (1..).zip(frame.events()).filter(|(_, event)| !matches!(event.part, Part::Draw(_) | Part::Arguments(_)));
    kept.map(|(eid, _)| eid).chain([frame.last_eid() + 1]).collect()
}
