//! The rows of the state panel.

use rdc_views::pipeline::{Filter, Named, Row, SetBy};

use crate::{
    panels::{buffers, shaders},
    prelude::*,
};

/// `None` if the filter admits no row. `title` is that of the section.
pub fn table(session: Session, title: &str, rows: &[Row], gone: &[Row], filter: &Filter) -> Option<View> {
    let is_admitted = |row: &&Row| filter.admits(title, row);
    let mut shown: Vec<_> = rows.iter().filter(is_admitted).map(|row| view(session, row)).collect();
    shown.extend(gone.iter().filter(is_admitted).map(removed));
    let is_empty = shown.is_empty();
    let table = tags::table().attr("aria-label", title.to_owned());
    (!is_empty).then(|| table.children(tags::tbody().children(shown)).into())
}

fn view(session: Session, row: &Row) -> View {
    let resource = row.resource.as_ref().map(|resource| View::from((resource_of(session, row, resource), " ")));
    let problem =
        row.problem.as_deref().map_or_else(View::new, |why| el("bad problem").children(printable(why)).into());
    let class = match (row.changed, row.unused) {
        (true, false) => "changed",
        (true, true) => "changed unused",
        (false, true) => "unused",
        (false, false) => "",
    };
    let cells = (
        name(row),
        tags::td().class("value").children((resource, printable(&row.value), was(row), problem)),
        tags::td().class("number set-by").children(set_by_link(session, row.set_by)),
    );
    tags::tr().class(class).children(cells).into()
}

/// A shader leads to its code, a buffer to its table, and the rest to their details.
fn resource_of(session: Session, row: &Row, &Named { id, ref name, .. }: &Named) -> View {
    let (stage, offset) = (row.stage, row.buffer_offset());
    let follow = move || match (stage, offset) {
        (Some(stage), _) => shaders::show_bound(session, stage, id),
        (None, Some(offset)) => buffers::show(session, id, "", offset),
        (None, None) => session.select_resource(id, Panel::Resources),
    };
    link(printable(name), follow).class("resource-link").into()
}

/// A slot that the previous action used, and this one does not.
fn removed(row: &Row) -> View {
    let value = tags::td().class("value").children((txt("muted", row.value.clone()), was(row)));
    tags::tr().class("changed removed").children((name(row), value, tags::td().class("set-by"))).into()
}

fn name(row: &Row) -> View {
    let declared =
        row.shader_names().map_or_else(View::new, |names| (" ", txt("mono declared", printable(&names))).into());
    tags::th().attr("scope", "row").children((row.name.clone(), declared)).into()
}

fn was(row: &Row) -> View {
    row.was.as_deref().map_or_else(View::new, |was| (" ", txt("muted was", format!("was {}", printable(was)))).into())
}

pub fn set_by_link(session: Session, SetBy { eid, chunk, .. }: SetBy) -> View {
    match eid {
        Some(eid) => set_at_link(session, eid),
        None => link("start", move || session.select_chunk(chunk)).title("Set before the frame").into(),
    }
}

pub fn set_at_link(session: Session, eid: Eid) -> View {
    let show_call = move || session.go_to(Panel::Event, |place| place.select(eid));
    link(eid.to_string(), show_call).title(format!("Set by event {eid}")).into()
}
