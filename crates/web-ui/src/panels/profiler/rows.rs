//! The results as a table, with a bar under each value.

use rdc_protocol::counters::{Counter, GPU_DURATION, Per, Unit};
use rdc_session::queries::Order;
use rdc_views::profile::{Field, GroupBy, Profile, is_region};

use super::{
    Profiler,
    cells::{cell, peak},
    details, groups,
};
use crate::prelude::*;

const KINDS: [(Per, &str); 5] = [
    (Per::Action, "Actions"),
    (Per::Call, "Calls"),
    (Per::Pass, "Passes"),
    (Per::Marker, "Markers"),
    (Per::Frame, "Frame"),
];
/// A table of more counters would be slow, and of no use. Details has them all.
const MOST_COUNTERS: usize = 64;

/// What the lines of the table stand for.
#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Rows(Per),
    Groups(GroupBy),
}

/// The counters that make sense as columns, each with its place in the plan. Moments in time are for the timeline.
pub fn listed_counters(profile: &Profile) -> Vec<(usize, Counter)> {
    let is_listed = |counter: &Counter| {
        counter.unavailable.is_none() && !(counter.unit == Unit::Seconds && counter.key.ends_with("_start"))
    };
    let counters = profile.columns_by_interest().into_iter().map(|at| (at, profile.plan.counters[at].clone()));
    counters.filter(|(_, counter)| is_listed(counter)).collect()
}

pub fn view(profiler: Profiler) -> View {
    let session = profiler.session;
    let per = session.setting("profiler.per", Per::Action);
    let filter = session.setting("profiler.filter", String::new());
    let has_details = session.setting("profiler.details", false);
    let by = session.setting("profiler.by", None::<GroupBy>);
    let tab = move || by.get().map_or(Tab::Rows(per.get()), Tab::Groups);
    let choose = move |tab| match tab {
        Tab::Rows(chosen) => batch(|| {
            by.set(None);
            per.set(chosen);
        }),
        Tab::Groups(chosen) => by.set(Some(chosen)),
    };
    let kinds = tabs_of(KINDS.map(|(per, title)| (Tab::Rows(per), title.into())).into(), tab, choose);
    let groupings = tabs_of(groups::KINDS.map(|(by, title)| (Tab::Groups(by), title.into())).into(), tab, choose);
    let search = search_box("Filter the results", filter).class("grow");
    let toolbar = el("toolbar").children((kinds, groupings, search, checkbox("Details", has_details)));
    let body = move || match by.get() {
        Some(by) => untrack(|| groups::view(profiler, by, *filter)),
        None => untrack(|| body(profiler, *per, *filter, *has_details)),
    };
    el("stack results").children((toolbar, el("body").children(body))).into()
}

fn body(profiler: Profiler, per: ReadSignal<Per>, filter: ReadSignal<String>, has_details: ReadSignal<bool>) -> View {
    let headings = create_selector(move || profiler.read(|profile| Some(headings(profile, per.get()))));
    let table = move || {
        let headings = headings.get_clone().unwrap_or_default();
        let per = per.get();
        untrack(|| rows_of(profiler, per, headings, filter))
    };
    let unlisted = move || {
        let count = profiler.read(|profile| listed_counters(profile).len().checked_sub(MOST_COUNTERS));
        let count = text::counted(count.filter(|&count| count > 0)? as u64, "more counter", "more counters");
        Some(View::from(el("nothing muted").children(format!("Details and the downloads have {count}."))))
    };
    let details = move || has_details.get().then(|| untrack(|| details::aside(profiler, per)));
    (el("stack").children((unlisted, table)), details).into()
}

#[derive(Clone, PartialEq)]
struct Heading {
    field: Field,
    column: Column,
}

fn headings(profile: &Profile, per: Per) -> Vec<Heading> {
    let name_width = if is_region(per) { "var(--name)" } else { "calc(1.6 * var(--name))" };
    let mut headings = vec![
        Heading { field: Field::Eid, column: Column::number("EID", "56px") },
        Heading { field: Field::Name, column: Column::text("Name", name_width) },
    ];
    for (_, Counter { key, name, .. }) in listed_counters(profile).into_iter().take(MOST_COUNTERS) {
        let has_sum = key == GPU_DURATION && is_region(per);
        let width = if name.len() > 16 { "160px" } else { "124px" };
        headings.push(Heading { field: Field::Counter(key), column: Column::number(name, width) });
        if has_sum {
            headings.push(Heading {
                field: Field::TimeOfActions,
                column: Column::number("Σ actions, one by one", "150px"),
            });
        }
    }
    headings
}

/// The table's own form of the profiler's order. An order by a column that it lacks is the frame's.
fn sort_of(profiler: Profiler, fields: Rc<[Field]>) -> Signal<Sort> {
    const FRAMES_OWN: Sort = Sort { column: 0, is_descending: false };
    let all = fields.clone();
    let stored = create_selector(move || {
        let Order { by, is_descending } = profiler.order.get_clone();
        all.iter().position(|field| *field == by).map_or(FRAMES_OWN, |column| Sort { column, is_descending })
    });
    let sort = create_signal(stored.get_untracked());
    create_effect(move || sort.set(stored.get()));
    create_effect(move || {
        let chosen = sort.get();
        if chosen != stored.get_untracked() {
            profiler.order.set(Order { by: fields[chosen.column].clone(), is_descending: chosen.is_descending });
        }
    });
    sort
}

fn rows_of(profiler: Profiler, per: Per, headings: Vec<Heading>, filter: ReadSignal<String>) -> View {
    let fields: Rc<[Field]> = headings.iter().map(|heading| heading.field.clone()).collect();
    let sort = sort_of(profiler, fields.clone());
    let sortable = fields.clone();
    let listed = create_selector(move || {
        let Sort { column, is_descending } = sort.get();
        let words = text::Words::of(&filter.get_clone());
        profiler.read(|profile| Some(profile.listed(per, &words, &sortable[column], is_descending))).unwrap_or_default()
    });
    let peaks: ReadSignal<Vec<_>> = create_memo(move || {
        let peaks = |profile: &Profile| (0..profile.plan.counters.len()).map(|at| peak(profile, per, at)).collect();
        profiler.read(|profile| Some(peaks(profile))).unwrap_or_default()
    });
    let list = list_of(profiler, per, listed);
    let cells = move |index: u32| {
        let cells = profiler.read(|profile| {
            let row = listed.with(|listed| listed.get(index as usize).copied())?;
            let peaks = peaks.get_clone();
            fields.iter().map(|field| cell(profile, row, field, &peaks)).collect()
        });
        cells.unwrap_or_default()
    };
    let nothing = move || {
        let reason = match profiler.read(|profile| Some(profile.range(per).is_empty()))? {
            true if per == Per::Call => "Turn on Calls, and press Measure.".into(),
            true => format!("The frame has no {}.", per.name()),
            false => "Nothing matches.".into(),
        };
        (list.count.get() == 0).then(|| View::from(el("nothing muted").children(reason)))
    };
    let columns = headings.into_iter().map(|heading| heading.column).collect();
    (nothing, table(list, "Counters", columns, Some(sort), cells)).into()
}

/// Its cursor is on the row that holds the selected event.
fn list_of(profiler: Profiler, per: Per, listed: ReadSignal<Vec<usize>>) -> List {
    let session = profiler.session;
    let pick = move |index: u32, is_click| {
        let row = listed.with(|listed| listed.get(index as usize).copied());
        if let Some(eid) = profiler.read(|profile| Some(profile.rows().get(row?)?.eid)) {
            session.go_or_step(is_click, |place| place.select(eid));
        }
    };
    let first_row = session.setting(&format!("profiler.row.{}", per.name()), 0);
    let list = List::new(move || listed.with(Vec::len) as u32).keep_place(first_row).on_pick(pick);
    let mut revealed = session.eid.get_untracked();
    create_effect(move || {
        let eid = session.eid.get();
        let selected = profiler.read(|profile| profile.around(per, eid));
        let cursor = listed.with(|listed| Some(listed.iter().position(|&row| Some(row) == selected)? as u32));
        list.cursor.set(cursor);
        if std::mem::replace(&mut revealed, eid) != eid {
            cursor.inspect(|&index| list.reveal(index));
        }
    });
    list
}
