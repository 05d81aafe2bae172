//! Groups events into the calls that the driver gets.

use std::ops::Range;

use rdc_core::frame::{Eid, Frame, Part};

/// The events that one operation runs. There are several only where they are draws of one multi-draw.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub first: Eid,
    pub last: Eid,
    /// The draws to run of a multi-draw. `None` runs the call whole.
    pub draws: Option<Range<u32>>,
}

impl Step {
    /// The step that begins at `first` and ends at `limit` or before. `None` if that event runs nothing itself.
    pub fn starting_at(frame: &Frame, first: Eid, limit: Eid) -> Option<Self> {
        let is_draw = |eid: Eid| frame.event(eid).is_some_and(|event| matches!(event.part, Part::Draw(_)));
        match frame.event(first)?.part {
            // A call whose draws are listed runs at their events.
            Part::Call if !is_draw(first + 1) => Some(Self { first, last: first, draws: None }),
            // Neighbouring draws go to the driver as one call, as the program gave them.
            Part::Draw(first_draw) => {
                let last = (first..=limit).take_while(|&eid| is_draw(eid)).last()?;
                let draws = first_draw..first_draw + (last - first) + 1;
                let is_whole = first_draw == 0 && !is_draw(last + 1);
                Some(Self { first, last, draws: (!is_whole).then_some(draws) })
            }
            _ => None,
        }
    }

    /// The draws to run of a call that has `count`.
    pub fn draws_among(&self, count: u32) -> Range<u32> {
        match &self.draws {
            Some(draws) => draws.start.min(count)..draws.end.min(count),
            None => 0..count,
        }
    }
}
