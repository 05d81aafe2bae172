//! One resource: what it is, what made it, and the events that use it.

use rdc_session::queries::{
    Named,
    resources::{Describe, Description, Held, LocateUse, UseListing, UseRow, Uses},
};

use crate::prelude::*;

pub fn view(session: Session, id: ResourceId) -> View {
    let about = session.query(move || Describe { id }).view(move |description| about(session, &description));
    split("resource", Axis::Row, 0.42, el("scroll resource").children(about), uses(session, id))
}

fn about(session: Session, description: &Description) -> View {
    let Description { row, created_by, creation_arguments, parent, children, more_children, is_memory, holds, .. } =
        description;
    let linked = |Named { id, name }: &Named| resource_link(session, *id, name.clone());
    let size = |bytes| format!("{} ({} bytes)", text::bytes(bytes), text::count(bytes)).into();
    let creation = (chunk_link(session, row.chunk, created_by.clone()), txt("muted", format!(" {creation_arguments}")));
    let more = (*more_children > 0).then(|| View::from(txt("muted", format!("and {more_children} more"))));
    let children = (!children.is_empty())
        .then(|| el("children").children((children.iter().map(linked).collect::<Vec<_>>(), more)));
    let open = holds.map(|held| {
        let (label, panel, id) = match held {
            Held::Texture(id) => ("Show in Textures", Panel::Textures, id),
            Held::Buffer(id) => ("Show its bytes", Panel::Mesh, id),
            Held::Shader(id) => ("Show in Shaders", Panel::Shaders, id),
        };
        link(label, move || session.select_resource(id, panel)).class("open").into()
    });
    let known: [(_, Option<View>); 8] = [
        ("Kind", Some(format!("{}, ID {}", row.kind, row.id).into())),
        ("Format", row.format.clone().map(View::from)),
        ("Shape", row.shape.clone().map(View::from)),
        ("Size", row.bytes.map(size)),
        ("Part of", parent.as_ref().map(linked)),
        (if *is_memory { "Holds" } else { "Views" }, children.map(View::from)),
        ("Created by", Some(creation.into())),
        ("Contents", open),
    ];
    section(row.name.clone(), facts(known.into_iter().filter_map(|(name, value)| Some((name, value?)))))
}

fn uses(session: Session, id: ResourceId) -> View {
    let writes_only = create_signal(false);
    let listing = move || UseListing { id, writes_only: writes_only.get() };
    let located = session.query(move || LocateUse { listing: listing(), eid: session.eid.get() });
    let place = move || located.get().map(|place| *place).unwrap_or_default();
    let list = List::new(move || place().count);
    let rows = list.window(move |rows| session.ask(Uses { listing: listing(), rows }));
    let list = list.on_pick(move |index, is_click| {
        let asked = session.ask(Uses { listing: listing(), rows: index..index + 1 });
        session.spawn(async move {
            let Some(eid) = asked.await.ok().and_then(|rows| Some(rows.first()?.eid)) else { return };
            if is_click { session.select_event(eid) } else { session.step(|place| place.select(eid)) }
        });
    });
    create_effect(move || {
        let row = place().row;
        // An event can have several rows, and the cursor must be able to pass them.
        let is_there = |cursor| untrack(|| rows.get(cursor).is_some_and(|it| it.eid == session.eid.get()));
        if !list.cursor.get_untracked().is_some_and(is_there) {
            list.cursor.set(row);
            row.inspect(|&row| list.reveal(row));
        }
    });

    let previous = move || match place().previous_write {
        Some(write) => previous_write(session, write),
        None => txt("muted", format!("No write before event {}", session.eid.get())).into(),
    };
    let count =
        move || format!("{} {}", text::count(place().count.into()), if place().count == 1 { "use" } else { "uses" });
    let toolbar = el("toolbar").children((
        tags::strong().children(count),
        checkbox("Writes only", writes_only),
        el("grow"),
        el("previous").children(located.marking(previous)),
    ));
    let cut = move || {
        place().cut_after.map(|eid| notice(format!("The frame has too many uses to list those after event {eid}.")))
    };
    let faults = move || place().has_faults.then(|| notice("Some calls cannot be read, so uses may be missing."));
    let columns = vec![
        Column::number("EID", "60px"),
        Column::text("Access", "56px"),
        Column::text("As", "minmax(80px, 2fr)"),
        Column::text("Part", "minmax(60px, 2fr)"),
        Column::text("Call", "minmax(80px, 3fr)"),
        Column::text("Under", "minmax(60px, 3fr)"),
    ];
    let cells = move |it: UseRow| {
        let under = it.pass.unwrap_or_else(|| it.markers.join(" › "));
        let under = txt("muted", text::printable(&under).to_string());
        let access = txt(if it.role.is_write() { "warn" } else { "" }, it.role.access_name());
        let part = txt("muted", it.part.clone()).title(it.part);
        let (eid, role) = (it.eid.to_string(), it.role.name());
        vec![eid.into(), access.into(), role.into(), part.into(), it.short_name.into(), under.into()]
    };
    let table = table(list, "Uses", columns, None, move |index| rows.get(index).map(cells).unwrap_or_default());
    let is_unused = create_selector(move || located.get().is_some_and(|place| place.count == 0));
    let none = move || {
        let verb = if writes_only.get() { "writes" } else { "reads or writes" };
        is_unused.get().then(|| empty(format!("No event of this frame {verb} it.")))
    };
    let table = table.bool_attr("hidden", move || is_unused.get());
    el("stack uses").children((toolbar, cut, faults, none, rows.0.marking(table))).into()
}
