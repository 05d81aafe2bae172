//! A summary, shown alike to its sender and its reader.

use js_sys::{Array, Uint8Array};
use rdc_views::share::{Pass, Summary};
use web_sys::{Blob, BlobPropertyBag, Url};

use crate::prelude::*;

/// With the `session` of its capture, its events are links.
pub fn view(summary: Rc<Summary>, session: Option<Session>) -> View {
    let note = summary.note().map(|note| section("Note", tags::p().class("note").children(note_text(note))));
    let facts = facts(summary.facts().into_iter().map(|(label, value)| (label, value.into())));
    let left =
        (note, thumbnail(&summary.thumbnail), section("Capture", facts), passes(&summary, session), settings(&summary));
    let omissions = summary.omissions().map(|text| View::from(tags::p().class("notice omissions").children(text)));
    let caveat = summary.caveat().map(notice);
    let body = (el("scroll").children(left), el("stack").children(tree(summary, session)));
    (caveat, omissions, el("shared-summary").children(body)).into()
}

pub fn measurements(summary: Rc<Summary>, session: Option<Session>) -> View {
    let passes = el("scroll").children(passes(&summary, session));
    let counters = (!summary.columns.is_empty()).then(|| View::from(el("stack").children(tree(summary, session))));
    el("shared-summary").children((passes, counters)).into()
}

/// A note keeps its line breaks, and no other control character.
pub fn note_text(note: &str) -> String {
    note.lines().map(printable).collect::<Vec<_>>().join("\n")
}

fn settings(summary: &Summary) -> Option<View> {
    let settings = summary.handover.as_ref()?.settings();
    let row = |(name, value): (String, serde_json::Value)| {
        (printable(&name), txt("mono", printable(&value.to_string())).into())
    };
    (!settings.is_empty()).then(|| section("The view's settings", facts(settings.into_iter().map(row))))
}

/// An event's ID. It is a link only while sender and reader number the events alike, which replay can change.
fn event(summary: &Summary, session: Option<Session>, eid: u32) -> View {
    let events = summary.counts.events;
    View::from_dynamic(move || match session.filter(|session| session.extent.get().last_eid == events) {
        Some(session) => event_link(session, eid, eid.to_string()),
        None => txt("muted", eid.to_string()).into(),
    })
}

fn passes(summary: &Summary, session: Option<Session>) -> Option<View> {
    let row = |pass: &Pass| -> View {
        let cells = (
            tags::td().class("number").children(event(summary, session, pass.eid)),
            tags::td().children(printable(&pass.name)),
            tags::td().class("number").children(text::seconds(pass.seconds.into())),
        );
        tags::tr().children(cells).into()
    };
    let rows: Vec<_> = summary.passes.iter().map(row).collect();
    (!rows.is_empty()).then(|| section("Most expensive passes", tags::table().class("passes").children(rows)))
}

fn thumbnail(jpeg: &[u8]) -> Option<View> {
    // The type is ours, so that bytes from a link can be nothing but a picture.
    let kind = BlobPropertyBag::new();
    kind.set_type("image/jpeg");
    let bytes = Uint8Array::from(Some(jpeg).filter(|jpeg| rdc_views::share::is_thumbnail(jpeg))?);
    let url = Url::create_object_url_with_blob(
        &Blob::new_with_u8_array_sequence_and_options(&Array::of1(&bytes), &kind).ok()?,
    )
    .ok()?;
    let picture = tags::img().class("thumbnail").alt("The frame's thumbnail").src(url.clone());
    on_cleanup(move || _ = Url::revoke_object_url(&url));
    Some(picture.into())
}

fn tree(summary: Rc<Summary>, session: Option<Session>) -> View {
    if summary.tree.is_empty() {
        return empty(if summary.counts.markers == 0 {
            "The frame has no marker regions."
        } else {
            "The marker tree was left out."
        });
    }
    let mut columns = vec![
        Column::number("Event", "64px"),
        Column::text("Name", "minmax(220px, 1fr)"),
        Column::number("Draws and dispatches", "140px"),
    ];
    columns.extend(summary.columns.iter().map(|column| Column::number(printable(&column.name), "110px")));
    let count = summary.tree.len() as u32;
    let list = List::new(move || count);
    let selected = summary.selection.as_ref().and_then(|it| summary.tree.iter().position(|row| row.eid == it.eid));
    list.cursor.set(selected.map(|row| row as u32));

    let cells = move |index: u32| {
        let row = &summary.tree[index as usize];
        let name = format!("{}{}", "\u{2003}".repeat(row.depth.into()), text::printable(row.label()));
        let work = if row.is_marker { text::count(row.work.into()) } else { String::new() };
        let known = [
            event(&summary, session, row.eid),
            txt(if row.is_marker { "" } else { "muted" }, name).into(),
            work.into(),
        ];
        known.into_iter().chain(summary.cells(row).into_iter().map(View::from)).collect()
    };
    table(list, "Marker tree", columns, None, cells).into()
}
