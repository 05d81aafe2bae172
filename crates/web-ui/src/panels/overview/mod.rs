//! The capture at a glance: where it comes from, what is in it, and what is wrong with it.

mod checks;
mod extras;
mod header;
mod replay;

use rdc_session::queries::overview::{Describe, Overview};
use rdc_views::overview::Counts;

pub use self::{checks::Checks, header::card as header_card};
use crate::{later, prelude::*};

/// Of one table. The command line lists them all.
const MOST_ROWS: usize = 500;

pub fn view(session: Session) -> View {
    let described = session.query(|| Describe);
    let sections = (
        later::extra(move |later| (later.problem_summary)(session)),
        described.view(move |found| (tiles(&found), section("Capture", origin(session, &found)))),
        replay::view(session),
        Checks::of(session).view(session),
        extras::view(session),
        move || described.get().map(|found| section("Sections", header::sections(&found.header))),
    );
    let is_replayed = create_selector(move || session.replay.is_ready());
    let picture = move || match is_replayed.get() {
        true => untrack(|| {
            let eid = create_selector(move || Some(session.eid.get()));
            later::part(move |later| (later.targets)(session, Panel::Overview, eid))
        }),
        false => described.view(|found| header::thumbnail(&found.header)),
    };
    split("overview", Axis::Row, 0.52, el("scroll").children(sections), picture)
}

fn tiles(overview: &Overview) -> View {
    let Counts { events, draws, dispatches, clears, copies, regions, resources, chunks, .. } = overview.inside.counts;
    let tile = |name: &'static str, sign: &str, count: u32| -> View {
        let figure = tags::strong().children(format!("{sign}{}", text::count(count.into())));
        el(if count == 0 { "tile muted" } else { "tile" }).children((figure, txt("muted", name))).into()
    };
    let at_least = if overview.provisional_after.is_some() { "≥" } else { "" };
    let tiles = vec![
        tile("Events", at_least, events),
        tile("Draws", at_least, draws),
        tile("Dispatches", "", dispatches),
        tile("Clears", "", clears),
        tile("Copies", "", copies),
        tile("Regions", "", regions),
        tile("Resources", "", resources),
        tile("Chunks", "", chunks),
    ];
    el("tiles").children(tiles).into()
}

fn origin(session: Session, overview: &Overview) -> View {
    let about = &overview.inside.about;
    let rows = [
        ("Program", about.program.clone()),
        ("Engine", about.engine.clone()),
        ("GPU", about.gpu.clone()),
        ("Driver", about.driver.clone()),
        ("Frame", about.frame_number.map(|number| number.to_string())),
        ("Back buffer", about.back_buffer.map(|[width, height]| format!("{width} × {height}"))),
    ];
    let known = rows.into_iter().filter_map(|(name, value)| Some((name, printable(&value?).into())));
    let thumbnail = overview.header.thumbnail.clone();
    let thumbnail = thumbnail.map(|image| ("Thumbnail", crate::saving::thumbnail_link(session, image)));
    facts(header::origin(&overview.header).into_iter().chain(known).chain(thumbnail))
}

/// A plain table, for a few rows.
fn rows(titles: &[&'static str], rows: impl IntoIterator<Item = Vec<View>>) -> View {
    let titles: Vec<View> = titles.iter().map(|&title| tags::th().children(title).into()).collect();
    let row = |cells: Vec<View>| -> View {
        tags::tr()
            .children(cells.into_iter().map(|cell| tags::td().children(cell).into()).collect::<Vec<View>>())
            .into()
    };
    let mut rows = rows.into_iter();
    let body = tags::tbody().children(rows.by_ref().take(MOST_ROWS).map(row).collect::<Vec<_>>());
    let rest = Some(rows.count()).filter(|&rest| rest > 0);
    let rest = rest.map(|rest| View::from(txt("muted", format!("And {} more.", text::count(rest as u64)))));
    let head = (!titles.is_empty()).then(|| View::from(tags::thead().children(tags::tr().children(titles))));
    el("few-rows").children((tags::table().children((head, body)), rest)).into()
}
