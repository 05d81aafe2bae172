//! The results as columns with bars: in the panel's table, and in the event tree.

use rdc_protocol::counters::{Counter, GPU_DURATION, Per, Unit};
use rdc_views::profile::{Profile, format, format_with_spread};

use super::{Profiler, details};
use crate::{
    navigator::{CounterCell, CounterColumn},
    prelude::*,
};

/// The event's ID and the name.
const LEADING_COLUMNS: usize = 2;

/// A value in front of a bar of its share of `peak`.
pub fn bar(text: String, value: f64, peak: f64) -> View {
    let percent = 100.0 * share(value, peak);
    el("measured").css(move || format!("--share: {percent:.1}%")).children(text).into()
}

fn share(value: f64, peak: f64) -> f64 {
    if peak > 0.0 { (value.abs() / peak).min(1.0) } else { 0.0 }
}

fn peak(profile: &Profile, per: Per, column: usize) -> f64 {
    profile.range(per).filter_map(|row| Some(profile.cell(row, column).ok()?.median.abs())).fold(0.0, f64::max)
}

/// The counters that make sense as columns, by their place in the plan. Moments in time are for the timeline.
fn listed(profiler: Profiler) -> ReadSignal<Vec<(usize, Counter)>> {
    let is_listed = |counter: &Counter| {
        counter.unavailable.is_none() && !(counter.unit == Unit::Seconds && counter.key.ends_with("_start"))
    };
    create_selector(move || {
        let counters = profiler.read(|profile| Some(profile.plan.counters.clone())).unwrap_or_default();
        counters.into_iter().enumerate().filter(|(_, counter)| is_listed(counter)).collect()
    })
}

/// The event tree's counter columns: the GPU's time, and what the table is sorted by.
pub fn columns(session: Session) -> Vec<CounterColumn> {
    #[derive(Clone)]
    struct InTree(ReadSignal<Vec<CounterColumn>>);

    let profiler = Profiler::of(session);
    let in_tree = session.shared(|| {
        let listed = listed(profiler);
        InTree(create_memo(move || {
            let focus = profiler.focus.get_clone();
            let shown = listed.get_clone().into_iter().filter(|(_, c)| c.key == GPU_DURATION || c.key == focus);
            shown.map(|(column, counter)| tree_column(profiler, column, counter)).collect()
        }))
    });
    in_tree.0.get_clone()
}

fn tree_column(profiler: Profiler, column: usize, counter: Counter) -> CounterColumn {
    let peaks = create_memo(move || {
        profiler.read(|profile| Some([Per::Action, Per::Marker].map(|per| peak(profile, per, column))))
    });
    let cell = move |first: Eid, last: Eid| {
        let [actions, markers] = peaks.is_alive().then(|| peaks.get())??;
        profiler.read(|profile| {
            let median = |row| Some(profile.cell(row, column).ok()?.median);
            let (sign, value, peak) = match profile.find(Per::Marker, first) {
                Some(marker) => ("", median(marker)?, markers),
                None if first == last => ("", median(profile.find(Per::Action, first)?)?, actions),
                // A call that holds several actions was not measured as one.
                None => {
                    ("Σ ", profile.within(Per::Action, first, last).map(median).reduce(|a, b| Some(a? + b?))??, actions)
                }
            };
            Some(CounterCell { text: format!("{sign}{}", format(counter.unit, value)), share: share(value, peak) })
        })
    };
    CounterColumn { title: counter.name, cell: Rc::new(cell) }
}

pub fn view(session: Session, profiler: Profiler) -> View {
    let (per, listed, has_details) = (create_signal(Per::Action), listed(profiler), create_signal(false));
    let kinds = [(Per::Action, "Actions"), (Per::Pass, "Passes"), (Per::Marker, "Markers"), (Per::Frame, "Frame")];
    let kinds = tabs(kinds.map(|(per, title)| (per, title.into())).into(), per);
    let toolbar = el("toolbar").children((kinds, el("grow"), checkbox("Details", has_details)));
    let table = move || {
        let (per, listed) = (per.get(), listed.get_clone());
        untrack(|| rows_of(session, profiler, per, listed))
    };
    let details = move || {
        has_details.get().then(|| View::from(el("scroll aside").children(untrack(|| details::of(session, per)))))
    };
    el("stack results").children((toolbar, el("body").children((el("stack").children(table), details)))).into()
}

fn rows_of(session: Session, profiler: Profiler, per: Per, listed: Vec<(usize, Counter)>) -> View {
    let listed = Rc::new(listed);
    let focused = listed.iter().position(|(_, counter)| profiler.focus.with(|focus| *focus == counter.key));
    let sort =
        create_signal(Sort { column: focused.map_or(0, |at| at + LEADING_COLUMNS), is_descending: focused.is_some() });
    let counters = listed.clone();
    let sorted_by = create_memo(move || counters.get(sort.get().column.checked_sub(LEADING_COLUMNS)?).cloned());
    create_effect(move || {
        let key = sorted_by.get_clone().map(|(_, counter)| counter.key);
        if let Some(key) = key.filter(|key| profiler.focus.with_untracked(|focus| focus != key)) {
            profiler.focus.set(key);
        }
    });
    let order = create_selector(move || {
        let column = sorted_by.with(|by| by.as_ref().map(|by| by.0));
        profiler.read(|profile| Some(ordered(profile, per, sort.get(), column))).unwrap_or_default()
    });
    let counters = listed.clone();
    let peaks = create_memo(move || {
        profiler
            .read(|profile| Some(counters.iter().map(|&(column, _)| peak(profile, per, column)).collect::<Vec<_>>()))
    });

    let row_at = move |index: u32| order.with(|order| order.get(index as usize).copied());
    let list = List::new(move || order.with(Vec::len) as u32).on_pick(move |index, _| {
        if let Some(eid) = profiler.read(|profile| Some(profile.rows().get(row_at(index)?)?.eid)) {
            session.step(|place| place.select(eid));
        }
    });
    let selected = create_selector(move || profiler.read(|profile| profile.around(per, session.eid.get())));
    create_effect(move || {
        let selected = selected.get();
        list.cursor.set(order.with(|order| Some(order.iter().position(|&row| Some(row) == selected)? as u32)));
    });
    create_effect(move || {
        session.eid.track();
        list.cursor.get_untracked().inspect(|&index| list.reveal(index));
    });

    let width = |counter: &Counter| if counter.name.len() > 16 { "160px" } else { "124px" };
    let titles = listed.iter().map(|(_, counter)| Column::number(counter.name.clone(), width(counter)));
    let titles = [Column::number("EID", "56px"), Column::text("Name", "230px")].into_iter().chain(titles).collect();
    let cells = move |index| {
        let cells = profiler.read(|profile| {
            let (at, peaks) = (row_at(index)?, peaks.get_clone()?);
            let row = profile.rows().get(at)?;
            let name = text::printable(&row.name).to_string();
            let name = tags::span().title(row.markers.join(" / ")).children(name);
            let values = listed.iter().zip(peaks).map(|((column, counter), peak)| match profile.cell(at, *column) {
                Ok(summary) => bar(format_with_spread(counter.unit, summary), summary.median, peak),
                Err(reason) => txt("muted", "–").title(format!("No value: {reason}")).into(),
            });
            Some([txt("muted", row.eid.to_string()).into(), name.into()].into_iter().chain(values).collect())
        });
        cells.unwrap_or_default()
    };
    table(list, "Counters", titles, Some(sort), cells).into()
}

/// Rows with no value come last either way.
fn ordered(profile: &Profile, per: Per, sort: Sort, column: Option<usize>) -> Vec<usize> {
    let (mut order, rows): (Vec<_>, _) = (profile.range(per).collect(), profile.rows());
    let value = |row| Some(profile.cell(row, column?).ok()?.median);
    order.sort_by(|&a, &b| {
        let rising = match (value(a), value(b)) {
            (Some(a), Some(b)) => a.total_cmp(&b),
            (a, b) if column.is_some() => return b.is_some().cmp(&a.is_some()),
            _ if sort.column == 0 => a.cmp(&b),
            _ => rows[a].name.cmp(&rows[b].name),
        };
        if sort.is_descending { rising.reverse() } else { rising }
    });
    order
}
