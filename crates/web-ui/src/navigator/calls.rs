//! The calls between the previous action and the selected one, which set it up.

use std::ops::Range;

use rdc_session::queries::events::{Calls, Run};

use super::rows::{label, number};
use crate::prelude::*;

pub fn view(session: Session) -> View {
    let found = session.query(move || Run { eid: session.eid.get() });
    let run = create_selector(move || found.get().map_or(1..1, |run| Range::clone(&run)));
    let first = move || run.with(|run| run.start);
    let list = List::new(move || run.with(|run| run.end.saturating_sub(run.start)));
    let list = list.on_pick(move |row, is_click| session.go_or_step(is_click, |place| place.select(first() + row)));
    let rows = list.window(move |rows| session.ask(Calls { events: first() + rows.start..first() + rows.end }));
    create_effect(move || {
        list.height.track();
        let (eid, run) = (session.eid.get(), run.get_clone());
        let row = run.contains(&eid).then(|| eid - run.start);
        list.cursor.set(row);
        row.inspect(|&row| list.reveal(row));
    });
    let cells = move |index| {
        rows.get(index).map_or_else(Vec::new, |row| {
            let call = el("main").children(untrack(|| label(session, &row)));
            vec![txt("muted", number(&row)).into(), call.into()]
        })
    };
    let columns =
        vec![Column::number("EID", "var(--eid)"), Column::text("Calls since the previous action", "minmax(0, 1fr)")];
    let table = found.marking(rows.0.marking(table(list, "Calls", columns, None, cells)));
    el("calls stack").children((found.failure(), rows.0.failure(), table)).into()
}
