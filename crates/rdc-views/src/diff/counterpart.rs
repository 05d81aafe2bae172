//! The event of one frame that stands where an event of the other does.

use rdc_core::frame::Eid;

use super::{Comparison, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counterpart {
    pub eid: Eid,
    /// If not, the other frame has no such event, and `eid` is the next that both frames have.
    pub is_exact: bool,
}

/// An event that both frames have.
#[derive(Clone, Copy, Default)]
struct Landmark {
    own: Eid,
    other: Eid,
}

impl Comparison {
    /// For an event of the first capture (0) or the second (1). The calls between two paired actions are matched by
    /// their order, where both frames have equally many.
    pub fn counterpart(&self, side: usize, eid: Eid) -> Counterpart {
        let places = || self.steps.places.iter().chain(self.diff.changes.iter().flat_map(|change| &change.events));
        let landmark = |place: &Place| Some(Landmark { own: place.on(side)?, other: place.on(1 - side)? });
        let landmarks = || places().filter_map(landmark);
        let end = Landmark { own: self.steps.last_events[side], other: self.steps.last_events[1 - side] };
        let before = landmarks().filter(|it| it.own < eid).max_by_key(|it| it.own).unwrap_or_default();
        let after = landmarks().filter(|it| it.own >= eid).min_by_key(|it| it.own).unwrap_or(end);

        let is_unpaired = places().any(|place| place.on(side) == Some(eid) && place.on(1 - side).is_none());
        let is_even = after.other.checked_sub(before.other) == after.own.checked_sub(before.own);
        if is_even && !is_unpaired && eid < after.own {
            return Counterpart { eid: before.other + (eid - before.own), is_exact: true };
        }
        Counterpart { eid: after.other, is_exact: eid == after.own && !is_unpaired }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::{Diff, Steps};

    #[test]
    fn an_event_is_matched_by_its_action_or_by_its_place_between_two() {
        let places = [(Some(4), Some(4)), (None, Some(7)), (Some(8), Some(11)), (Some(12), Some(15))];
        let places = places.map(|(a, b)| Place { a, b }).into();
        let steps = Steps { places, first_suspect: None, last_events: [14, 17] };
        let found = Comparison { diff: Diff::default(), steps, binaries: Vec::new(), provisional_after: [None; 2] };
        let exact = |eid| Counterpart { eid, is_exact: true };
        assert_eq!([2, 8, 10, 13, 14].map(|eid| found.counterpart(0, eid)), [2, 11, 13, 16, 17].map(exact));
        assert_eq!(found.counterpart(1, 13), exact(10));
        assert_eq!([6, 7].map(|eid| found.counterpart(1, eid)), [Counterpart { eid: 8, is_exact: false }; 2]);
    }
}
