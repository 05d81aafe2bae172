//! The results as columns of the event tree.

use rdc_core::frame::Kind;
use rdc_protocol::counters::{Counter, GPU_DURATION, Per};
use rdc_session::queries::events::Row;
use rdc_views::profile::{Field, Profile, TIMING_METHOD, format};

use super::{
    Profiler,
    cells::{peak, share},
    rows::listed_counters,
};
use crate::{
    navigator::{CounterCell, CounterColumn},
    prelude::*,
};

struct TreeColumn {
    /// The counter's place in the plan.
    column: usize,
    counter: Counter,
    action_peak: f64,
    marker_peak: f64,
    pass_peak: f64,
}

/// The GPU's time, and the counter that the table is sorted by. It is tracked.
pub fn columns(profiler: Profiler) -> Vec<CounterColumn> {
    let Some(profile) = profiler.profile.get_clone() else { return Vec::new() };
    let sorted_by = profiler.order.get_clone().by;
    let is_shown = |counter: &Counter| counter.key == GPU_DURATION || sorted_by == Field::Counter(counter.key.clone());
    let mark = if profile.is_partial() { "Partial: " } else { "" };
    let column = |(column, counter): (usize, Counter)| {
        let title = format!("{mark}{}", counter.name);
        let peak = |per| peak(&profile, per, column);
        let column = TreeColumn {
            column,
            counter,
            action_peak: peak(Per::Action),
            marker_peak: peak(Per::Marker),
            pass_peak: peak(Per::Pass),
        };
        let cell = move |line: &Row| untrack(|| profiler.read(|profile| column.cell(profile, line)));
        CounterColumn { title, cell: Rc::new(cell) }
    };
    listed_counters(&profile).into_iter().filter(|(_, counter)| is_shown(counter)).map(column).collect()
}

impl TreeColumn {
    fn cell(&self, profile: &Profile, line: &Row) -> Option<CounterCell> {
        let events = line.events.start..=line.events.clone().next_back()?;
        let (per, peak) = match line.kind.as_str() {
            "pass" => (Per::Pass, self.pass_peak),
            kind if kind == Kind::Region.name() => (Per::Marker, self.marker_peak),
            _ => (Per::Action, self.action_peak),
        };
        let cell = |sign: &str, value, hint| CounterCell {
            text: format!("{sign}{}", format(self.counter.unit, value)),
            share: share(value, peak),
            hint,
        };
        match profile.row_of(per, events.clone()) {
            Some(row) => Some(cell("", profile.median(row, self.column)?, self.hint(profile, row))),
            // A call that holds several actions was not measured as one.
            None => {
                let sum = profile.sum_of_actions(events, self.column)?;
                Some(cell("Σ ", sum.value, "The sum over its actions, which were measured one by one".into()))
            }
        }
    }

    fn hint(&self, profile: &Profile, row: usize) -> String {
        let origin = format!("Measured on {}.", profile.plan.device.name);
        match profile.time_of_actions(row).filter(|_| self.counter.key == GPU_DURATION) {
            Some(sum) => format!("{origin} It holds {}.\n{TIMING_METHOD}", sum.describe_time()),
            None => origin,
        }
    }
}
