//! Passes, markers and the frame. Each has one value, which is measured round all of it.

use std::ops::RangeInclusive;

use rdc_core::frame::Eid;
use rdc_protocol::counters::{GPU_DURATION, Per};

use super::Profile;
use crate::text;

/// Why the times of a profile do not add up.
pub const TIMING_METHOD: &str = "Passes, markers and the frame are timed whole, and each level in runs of its own. \
    Timing actions one by one slows them, and misses work that the driver puts off until their pass ends. So a time \
    can be more or less than the sum of those inside it, and even less than one of them.";

/// The values of some actions, which were measured one by one, added up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sum {
    pub value: f64,
    pub actions: usize,
}

/// Whether a row of this kind stands for the calls inside it.
pub fn is_region(per: Per) -> bool {
    matches!(per, Per::Marker | Per::Pass | Per::Frame)
}

impl Profile {
    /// The row of one kind that measures a line of the event tree. A pass's line can begin with calls before the pass.
    pub fn row_of(&self, per: Per, events: RangeInclusive<Eid>) -> Option<usize> {
        match per {
            Per::Pass => self.within(per, *events.start(), *events.end()).next(),
            _ => self.find(per, *events.start()),
        }
    }

    /// `None` if there are no actions among the events, or one has no value.
    pub fn sum_of_actions(&self, events: RangeInclusive<Eid>, column: usize) -> Option<Sum> {
        let actions = self.within(Per::Action, *events.start(), *events.end());
        let value = actions.clone().map(|row| self.median(row, column)).sum::<Option<f64>>()?;
        (!actions.is_empty()).then_some(Sum { value, actions: actions.len() })
    }

    /// The GPU times of a region's actions. That is not the region's time: see [`TIMING_METHOD`].
    pub fn time_of_actions(&self, row: usize) -> Option<Sum> {
        let region = self.rows.get(row).filter(|row| is_region(row.per))?;
        self.sum_of_actions(region.eid..=region.last, self.column(GPU_DURATION)?)
    }
}

impl Sum {
    /// `143 ms in 1,283 actions, timed one by one`, for a sum of times.
    pub fn describe_time(self) -> String {
        match self.actions {
            1 => format!("{} in 1 action, timed alone", text::seconds(self.value)),
            count => {
                format!("{} in {} actions, timed one by one", text::seconds(self.value), text::count(count as u64))
            }
        }
    }
}
