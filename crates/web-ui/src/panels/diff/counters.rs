//! The tables of what both frames hold and of what they cost.

use super::{
    choices::Choices,
    links::Links,
    outcome::origin,
    pair::Findings,
    replays::{Measured, Replays},
};
use crate::prelude::*;

/// A name, its value in each capture, and their difference.
struct Row {
    cells: [String; 4],
    /// They follow the name.
    links: Option<View>,
}

pub fn view(session: Session, replays: Replays, findings: &Findings) -> View {
    let links = Links::new(session, findings);
    let totals = findings.comparison.diff.totals.iter().map(|total| Row { cells: total.cells(), links: None });
    let measured = move || match replays.measured.get_clone() {
        Some(measured) => untrack(|| counters(replays, links, &measured)),
        None => txt("muted", "Counters come from replay, after the pictures.").into(),
    };
    let sections = (section("Totals", figures("Totals", totals)), section("Counters", measured));
    scroller("figures", Choices::of(session).figures_scroll).children(sections).into()
}

fn counters(replays: Replays, links: Links, measured: &Measured) -> View {
    let rows = measured.counters.iter().map(|change| {
        let mut cells = change.cells();
        cells[0].clone_from(&change.key);
        Row { cells, links: change.event.map(|events| links.events(events)) }
    });
    let again = button("Measure again", move || replays.measure_again())
        .disabled(move || replays.setup.with(Option::is_none) || replays.measuring.is_running());
    let untimed = measured.setup.is_on_cpu().then(|| View::from(txt("muted", "The cpu device gives no GPU times.")));
    let footer = el("inline").children((origin(replays, &measured.setup, "Measured"), untimed, again));
    (figures("Counters", rows), footer).into()
}

fn figures(label: &'static str, rows: impl Iterator<Item = Row>) -> View {
    let titles = ["A", "B", "Change"].map(|title| View::from(tags::th().class("number").children(title)));
    let row = |Row { cells: [name, values @ ..], links }| -> View {
        let row = tags::tr().class(if matches!(&*values[2], "" | "noise") { "muted" } else { "" });
        let values = values.map(|value| View::from(tags::td().class("number").children(value)));
        row.children((tags::td().children((name, " ", links)), Vec::from(values))).into()
    };
    let head = tags::thead().children(tags::tr().children((tags::th(), Vec::from(titles))));
    let body = tags::tbody().children(rows.map(row).collect::<Vec<_>>());
    tags::table().attr("aria-label", label).children((head, body)).into()
}
