//! Every counter of one row, with its statistics or the reason why it has none.

use rdc_protocol::counters::{Counter, GPU_DURATION, Per, Unit};
use rdc_views::profile::{Profile, TIMING_METHOD, format, format_with_spread};

use super::Profiler;
use crate::prelude::*;

/// The counters of the action, marker or pass that begins at the selected event. Nothing, until that is measured.
pub fn view(session: Session) -> View {
    let profiler = Profiler::of(session);
    let eid = create_selector(move || Some(session.place.get()).filter(|it| it.chunk.is_none()).map(|it| it.eid));
    View::from_dynamic(move || {
        profiler.read(|profile| {
            let eid = eid.get()?;
            let row = [Per::Action, Per::Marker, Per::Pass].into_iter().find_map(|per| profile.find(per, eid))?;
            let title = format!("{} of the {}", heading(profile), profile.rows()[row].per.name());
            Some(section(
                title,
                (profiler.other_origin().map(notice), surroundings(profile, row), values(profile, row)),
            ))
        })
    })
}

fn heading(profile: &Profile) -> &'static str {
    if profile.is_partial() { "Partial counters" } else { "Counters" }
}

/// Those of the row of one kind that holds the selected event.
pub fn aside(profiler: Profiler, per: ReadSignal<Per>) -> View {
    let session = profiler.session;
    let details = move || {
        let found = profiler.read(|profile| {
            let row = profile.around(per.get(), session.eid.get())?;
            let name = printable(&profile.rows()[row].name);
            Some(section(name, (surroundings(profile, row), values(profile, row))))
        });
        found.unwrap_or_else(|| empty("Select a row."))
    };
    scroller("aside", session.setting("profiler.details_scroll", 0)).children(details).into()
}

/// The other GPU times that belong with a row's: of its actions, and of the marker and the pass that hold it.
fn surroundings(profile: &Profile, row: usize) -> View {
    let own = &profile.rows()[row];
    let holder = |per| {
        let outer = profile.around(per, own.eid).filter(|&outer| outer != row)?;
        let about = Some(&profile.rows()[outer]).filter(|about| about.last >= own.last)?;
        let time = format_with_spread(Unit::Seconds, profile.get(outer, GPU_DURATION).ok()?);
        Some(format!("In {}: {time}, timed whole", text::printable(&about.name)))
    };
    let inside = profile.time_of_actions(row).map(|sum| format!("It holds {}", sum.describe_time()));
    let lines = [inside, holder(Per::Marker), holder(Per::Pass)].into_iter().flatten();
    let lines: Vec<View> = lines.map(|line| tags::p().children(line).into()).collect();
    el("surroundings muted").title(TIMING_METHOD).children(lines).into()
}

fn values(profile: &Profile, row: usize) -> View {
    let fact = |(column, counter): (usize, &Counter)| {
        let value: View = match profile.cell(row, column) {
            Ok(summary) if summary.min == summary.max => format(counter.unit, summary.median).into(),
            Ok(summary) => {
                let [min, max] = [summary.min, summary.max].map(|value| format(counter.unit, value));
                let range = txt("muted range", format!("({min} to {max} in {} samples)", summary.samples));
                (format_with_spread(counter.unit, summary), " ", range).into()
            }
            Err(reason) => txt("muted", format!("None: {reason}")).into(),
        };
        (counter.name.clone(), value)
    };
    el("counter-values").children(facts(profile.plan.counters.iter().enumerate().map(fact))).into()
}
