//! A summary, shown alike to its sender and its reader.

use js_sys::{Array, Uint8Array};
use rdc_views::share::{Pass, Summary};
use web_sys::{Blob, BlobPropertyBag, Url};

use crate::prelude::*;

pub fn view(summary: Rc<Summary>) -> View {
    let facts = facts(summary.facts().into_iter().map(|(label, value)| (label, value.into())));
    let passes = (!summary.passes.is_empty()).then(|| {
        section(
            "Most expensive passes",
            tags::table().class("passes").children(summary.passes.iter().map(pass).collect::<Vec<_>>()),
        )
    });
    let left = el("scroll").children((thumbnail(&summary.thumbnail), section("Capture", facts), passes));
    let omissions =
        summary.omissions().map(|sentence| View::from(tags::p().class("notice omissions").children(sentence)));
    (omissions, el("shared-summary").children((left, el("stack").children(tree(summary))))).into()
}

fn pass(pass: &Pass) -> View {
    let cells = [
        ("muted number", pass.eid.to_string()),
        ("", text::printable(&pass.name).to_string()),
        ("number", text::seconds(pass.seconds.into())),
    ];
    tags::tr().children(Vec::from(cells.map(|(class, text)| View::from(tags::td().class(class).children(text))))).into()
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

fn tree(summary: Rc<Summary>) -> View {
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
    columns.extend(
        summary.columns.iter().map(|column| Column::number(text::printable(&column.name).to_string(), "110px")),
    );
    let count = summary.tree.len() as u32;
    let list = List::new(move || count);
    let selected = summary.selection.as_ref().and_then(|it| summary.tree.iter().position(|row| row.eid == it.eid));
    list.cursor.set(selected.map(|row| row as u32));

    let cells = move |index: u32| {
        let row = &summary.tree[index as usize];
        let name = format!("{}{}", "\u{2003}".repeat(row.depth.into()), text::printable(row.label()));
        let work = if row.is_marker { text::count(row.work.into()) } else { String::new() };
        let known = [
            txt("muted", row.eid.to_string()).into(),
            txt(if row.is_marker { "" } else { "muted" }, name).into(),
            work.into(),
        ];
        known.into_iter().chain(summary.cells(row).into_iter().map(View::from)).collect()
    };
    table(list, "Marker tree", columns, None, cells).into()
}
