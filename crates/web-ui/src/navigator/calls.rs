//! The calls between the previous action and the selected one, which set it up.

use std::ops::Range;

use rdc_session::queries::events::{Calls, Row, Run, Subject};

use crate::prelude::*;

pub fn view(session: Session) -> View {
    let found = session.query(move || Run { eid: session.eid.get() });
    let run = create_selector(move || found.get().map_or(1..1, |run| Range::clone(&run)));
    let first = move || run.with(|run| run.start);
    let list = List::new(move || run.with(|run| run.end.saturating_sub(run.start)));
    let list = list.on_pick(move |row, is_click| super::select(session, Subject::Event(first() + row), is_click));
    let rows = list.window(move |rows| session.ask(Calls { events: first() + rows.start..first() + rows.end }));
    create_effect(move || {
        let (eid, run) = (session.eid.get(), run.get_clone());
        let row = run.contains(&eid).then(|| eid - run.start);
        list.cursor.set(row);
        row.inspect(|&row| list.reveal(row));
    });
    let cells = move |index| {
        rows.get(index).map_or_else(Vec::new, |row| {
            let number = super::number(&row);
            let Row { name, arguments, .. } = row;
            let call = tags::span().title(format!("{name} {arguments}")).children((name, txt("arguments", arguments)));
            vec![txt("muted", number).into(), call.into()]
        })
    };
    let columns =
        vec![Column::number("EID", "var(--eid)"), Column::text("Calls since the previous action", "minmax(0, 1fr)")];
    el("calls stack").children(found.marking(rows.0.marking(table(list, "Calls", columns, None, cells)))).into()
}
