//! Edits in the event tree: skipping and isolating its rows, and the marks of what is edited.

use std::ops::Range;

use rdc_protocol::edits::{Change, Events};
use rdc_views::edits::describe;

use super::{Edits, applying::InForce};
use crate::prelude::*;

/// The menu that acts on `selected`. That is `None` for a row which has no events, or no certain IDs yet.
pub fn actions(session: Session, selected: ReadSignal<Option<Range<Eid>>>) -> View {
    let edits = Edits::of(session);
    let events = move || selected.get_clone().map(|range| Events::from(range.start..=range.end - 1));
    let items = move || {
        let Some(events) = events() else { return Vec::new() };
        let name = format!("{} {events}", if events.count() == 1 { "event" } else { "events" });
        let item = |change: Change, [begin, end]: [&str; 2], hint: &str| {
            let verb = if active(edits, &change).is_some() { end } else { begin };
            MenuItem::new(format!("{verb} {name}"), move || toggle(edits, change.clone())).hint(hint)
        };
        let skip = Change::Skip { events: events.clone() };
        vec![
            item(skip, ["Skip", "Stop skipping"], "Its draws and dispatches do not run (Delete)"),
            item(Change::Isolate { events }, ["Isolate", "Stop isolating"], "Nothing else draws into its targets"),
        ]
    };
    let skip = move || events().into_iter().for_each(|events| toggle(edits, Change::Skip { events }));
    let key = button("", skip).attr("data-key", "Delete").bool_attr("hidden", true);
    // Were the items tracked, the choice of one would open the menu again.
    (menu_if("Edit", move || selected.with(Option::is_some), move || untrack(items)), key).into()
}

fn active(edits: Edits, change: &Change) -> Option<u32> {
    edits.wanted().iter().find(|entry| *entry.change == *change).map(|entry| entry.id)
}

fn toggle(edits: Edits, change: Change) {
    match active(edits, &change) {
        Some(id) => edits.remove(id),
        None => edits.put(edits.find(|other| *other == change).map(|entry| entry.id), change),
    }
}

/// A mark if any of `events` is skipped, and one if any is changed in another way.
pub fn marks(session: Session, events: Range<Eid>) -> View {
    let in_force = Edits::of(session).applier.in_force;
    let touches = move |own: &&InForce| {
        let ranges = own.effect.events.ranges();
        let next = ranges.get(ranges.partition_point(|range| *range.end() < events.start));
        !events.is_empty() && next.is_some_and(|range| *range.start() < events.end)
    };
    View::from_dynamic(move || {
        let all = in_force.get_clone();
        let skips = |own: &&InForce| matches!(*own.entry.change, Change::Skip { .. } | Change::Isolate { .. });
        let (skipping, changing): (Vec<_>, Vec<_>) = all.iter().filter(&touches).partition(skips);
        let mark = |causes: Vec<&InForce>, class, sign, label| {
            let lines: Vec<_> = causes.iter().map(|own| printable(&describe(&own.entry.change))).collect();
            let mark = txt(class, sign).attr("role", "img").attr("aria-label", label).title(lines.join("\n"));
            (!causes.is_empty()).then(|| View::from(mark))
        };
        View::from((mark(skipping, "edit-mark skipped", "⊖", "Skipped"), mark(changing, "edit-mark", "✎", "Edited")))
    })
}
