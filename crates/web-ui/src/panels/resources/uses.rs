//! The events that use one resource.

use rdc_session::queries::resources::{LocateUse, UseListing, UseRow, Uses};

use super::{following, reached::Reached};
use crate::prelude::*;

pub fn view(session: Session, id: ResourceId) -> View {
    let writes_only = session.setting("resources.writes_only", false);
    let reached = Reached::follow(session);
    let listing = move || {
        reached.track();
        UseListing { id, writes_only: writes_only.get() }
    };
    let located = session.query(move || LocateUse { listing: listing(), eid: session.eid.get() });
    let place = move || located.get().map(|place| *place).unwrap_or_default();
    let list = List::new(move || place().count);
    let ask_rows = move |rows| session.ask(Uses { listing: listing(), rows });
    let rows = list.window(ask_rows);
    // Only the resource that was last scrolled keeps its place.
    let first_row = session.setting("resources.uses_scroll", 0);
    let scrolled = session.setting("resources.uses_of", None);
    if scrolled.replace(Some(id)) != Some(id) {
        first_row.set(0);
    }
    let list = list.keep_place(first_row).on_pick(move |index, is_click| {
        rows.with_row(session, index, ask_rows, move |row| session.go_or_step(is_click, |place| place.select(row.eid)));
    });
    list.on_move(move |rows| {
        let Some(last) = place().count.checked_sub(1) else { return };
        // An event that is no use, or has turned out to be none, is between two rows.
        let from = list.cursor.get().map_or(i64::from(place().earlier_rows) - i64::from(rows > 0), i64::from);
        list.pick((from + i64::from(rows)).clamp(0, last.into()) as u32, false);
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
    let count = move || text::counted(place().count.into(), "use", "uses");
    let follow = button("Follow in State", move || following::follow(session, listing()))
        .title("Step through these uses while other panels are on show")
        .disabled(move || place().count == 0);
    let toolbar = el("toolbar").children((
        tags::strong().children(count),
        following::steppers(session, listing, located),
        follow,
        checkbox("Writes only", writes_only),
        el("grow"),
        el("previous").children(located.marking(previous)),
    ));
    let failures = (located.failure(), rows.0.failure());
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
        let under = txt("muted", printable(&under));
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
    el("stack uses").children((toolbar, failures, cut, faults, none, rows.0.marking(table))).into()
}
