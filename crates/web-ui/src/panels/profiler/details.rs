//! Every counter of one row, with its statistics or the reason why it has none.

use rdc_protocol::counters::{Counter, Per};
use rdc_views::profile::{Profile, format, format_with_spread};

use super::Profiler;
use crate::prelude::*;

/// The counters of the action, marker or pass that begins at the selected event. Nothing, until that is measured.
pub fn view(session: Session) -> View {
    let profiler = Profiler::of(session);
    View::from_dynamic(move || {
        profiler.read(|profile| {
            let kinds = [Per::Action, Per::Marker, Per::Pass];
            let row = kinds.into_iter().find_map(|per| profile.find(per, session.eid.get()))?;
            Some(section("Counters", values(profile, row)))
        })
    })
}

/// Those of the row of one kind that holds the selected event.
pub fn of(session: Session, per: Signal<Per>) -> View {
    let profiler = Profiler::of(session);
    View::from_dynamic(move || {
        let found = profiler.read(|profile| {
            let row = profile.around(per.get(), session.eid.get())?;
            Some(section(text::printable(&profile.rows()[row].name).to_string(), values(profile, row)))
        });
        found.unwrap_or_else(|| empty("Select a row."))
    })
}

fn values(profile: &Profile, row: usize) -> View {
    let fact = |(column, counter): (usize, &Counter)| {
        let value: View = match profile.cell(row, column) {
            Ok(summary) if summary.min == summary.max => format(counter.unit, summary.median).into(),
            Ok(summary) => {
                let [min, max] = [summary.min, summary.max].map(|value| format(counter.unit, value));
                let range = txt("muted", format!(" ({min} to {max} in {} samples)", summary.samples));
                (format_with_spread(counter.unit, summary), range).into()
            }
            Err(reason) => txt("muted", format!("None: {reason}")).into(),
        };
        (counter.name.clone(), value)
    };
    facts(profile.plan.counters.iter().enumerate().map(fact))
}
