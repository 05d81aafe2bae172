//! One row of the constants: a block's heading, or a value.

use rdc_views::shader::rows::{Body, Cell, Grid, Heading, NonFinite, Row, Source, Value};

use crate::{
    panels::{
        buffers,
        edits::Setter,
        state::{set_at_link, set_by_link},
    },
    prelude::*,
};

/// An open row leaves the mark of a change to the rows under it.
pub fn class(row: &Row) -> &'static str {
    let is_closed = row.is_open != Some(true);
    match &row.body {
        Body::Block(_) if row.changed && is_closed => "constant block changed",
        Body::Block(_) => "constant block",
        Body::Value(value) if row.changed && (is_closed || value.grid.is_some()) => "constant changed",
        Body::Value(_) => "constant",
    }
}

pub fn view(session: Session, setter: Setter, row: Row, toggle: impl Fn() + Copy + 'static) -> View {
    let twisty = twisty(row.depth, row.is_open, toggle);
    let name = printable(&row.name);
    let flags = flags(row.non_finite);
    match row.body {
        Body::Block(heading) => {
            let name = tags::b().on(on::click, move |_| toggle()).children(name);
            block(session, twisty, (name, flags).into(), heading)
        }
        Body::Value(it) => {
            let title = format!("{} {name}", printable(&it.type_name));
            let name = txt("name", name).title(title).on(on::click, move |_| toggle());
            let (set, below) =
                it.settable.clone().map(|it| setter.controls(it)).map(|it| (it.button, it.below)).unzip();
            let label = el("label").children((twisty, tags::span().children((name, flags)), set));
            (value(session, label.into(), it, row.is_open), below).into()
        }
    }
}

fn flags(NonFinite { has_nan, has_infinity }: NonFinite) -> View {
    let flag = |label, title| View::from(txt("badge non-finite", label).title(title));
    (has_nan.then(|| flag("NaN", "It holds a NaN")), has_infinity.then(|| flag("∞", "It holds an infinity"))).into()
}

fn block(session: Session, twisty: View, name: View, heading: Heading) -> View {
    let buffer = heading.buffer.map(|Source { id, name, offset, .. }| {
        let label = if offset == 0 { printable(&name) } else { format!("{} + {offset}", printable(&name)) };
        View::from(link(label, move || buffers::show(session, id, "", offset)).class("resource-link"))
    });
    let about = tags::span().class("about").children((
        name,
        txt("muted stages", heading.stages),
        (!heading.slot.is_empty()).then(|| View::from(txt("muted", heading.slot))),
        buffer,
        heading.is_replayed.then(|| View::from(txt("badge", "from replay"))),
        heading.unused.then(|| View::from(txt("badge", "unused"))),
    ));
    let set_by = el("set-by number").children(heading.set_by.map(|set_by| set_by_link(session, set_by)));
    let caveats: Vec<_> = heading.caveats.into_iter().map(notice).collect();
    (el("label").children((twisty, about)), set_by, el("caveats").children(caveats)).into()
}

fn value(session: Session, label: View, value: Value, is_open: Option<bool>) -> View {
    let set_by = value.set_at.map(|eid| match eid {
        0 => txt("muted", "start").title("Set before the frame").into(),
        _ => set_at_link(session, eid),
    });
    let was = |colour, text| View::from(el("was muted").children(("was ", swatch(colour), text)));
    let (now, before) = ((swatch(value.swatch), value.text), value.was.map(|text| was(value.previous_swatch, text)));
    let (numbers, grids): (View, Option<View>) = match (is_open, value.grid) {
        (Some(true), Some(now)) => {
            let before = value.previous_grid.map(|it| View::from(el("was muted").children(("was", grid(it)))));
            (View::new(), Some(el("grids").children((grid(now), before)).into()))
        }
        (Some(true), None) => (View::new(), None),
        (Some(false), _) => (now.into(), None),
        (None, _) => ((el(if value.has_numbers { "now" } else { "muted" }).children(now), before).into(), None),
    };
    let type_name = txt("type muted", printable(&value.type_name));
    let is_preview = is_open == Some(false);
    let numbers = el(if is_preview { "value preview muted" } else { "value" }).children(numbers);
    (el("entry").children((label, numbers)), type_name, el("set-by number").children(set_by), grids).into()
}

/// Its left half is opaque, and its right half has the colour's alpha.
pub fn swatch(colour: Option<[f64; 4]>) -> Option<View> {
    let [red, green, blue, alpha] = colour?.map(|channel| channel * 100.0);
    let style = move || format!("--colour: {red:.1}% {green:.1}% {blue:.1}%; --alpha: {alpha:.1}%");
    Some(tags::span().class("colour").title("Its name and type suggest a colour").css(style).into())
}

/// The style sheet shows each number in full where there is room.
fn grid(Grid { columns, cells, .. }: Grid) -> View {
    let cell = |Cell { exact, rounded, changed, is_finite, .. }| -> View {
        let cell = tags::span().class(if is_finite { "" } else { "bad" }).flag("data-changed", move || changed);
        cell.title(exact.clone()).children((txt("exact", exact), txt("rounded", rounded))).into()
    };
    let cells: Vec<_> = cells.into_iter().map(cell).collect();
    el("matrix").css(move || format!("--columns: {columns}")).children(cells).into()
}
