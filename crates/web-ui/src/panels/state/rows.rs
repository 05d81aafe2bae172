//! One row of the state panel.

use rdc_views::pipeline::{Row, SetBy};

use crate::prelude::*;

pub fn view(session: Session, row: &Row) -> View {
    let resource = row.resource.as_ref().map_or_else(View::new, |resource| {
        let id = resource.id;
        let panel = if row.has_code { Panel::Shaders } else { Panel::Resources };
        (link(printable(&resource.name), move || session.select_resource(id, panel)).class("resource-link"), " ").into()
    });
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
        tags::td().class("number set-by").children(set_by(session, row.set_by)),
    );
    tags::tr().class(class).children(cells).into()
}

/// A slot that the previous action used, and this one does not.
pub fn removed(row: &Row) -> View {
    let value = tags::td().class("value").children((txt("muted", row.value.clone()), was(row)));
    tags::tr().class("changed removed").children((name(row), value, tags::td().class("set-by"))).into()
}

fn printable(text: &str) -> String {
    text::printable(text).to_string()
}

fn name(row: &Row) -> View {
    let declared =
        row.shader_names().map_or_else(View::new, |names| (" ", txt("mono declared", printable(&names))).into());
    tags::th().attr("scope", "row").children((row.name.clone(), declared)).into()
}

fn was(row: &Row) -> View {
    row.was.as_deref().map_or_else(View::new, |was| (" ", txt("muted was", format!("was {}", printable(was)))).into())
}

fn set_by(session: Session, SetBy { eid, chunk, .. }: SetBy) -> View {
    let Some(eid) = eid else {
        return link("start", move || session.select_chunk(chunk)).title("Set before the frame").into();
    };
    let show_call = move || {
        session.go_to(Panel::Event, |place| place.select(eid));
    };
    link(eid.to_string(), show_call).title(format!("Set by event {eid}")).into()
}
