//! The calls between the previous action and the selected one, which set it up.

use std::ops::Range;

use super::rows::{Row, Subject, plain_row};
use crate::prelude::*;

/// The events after the action before this event, up to and with the next action.
#[derive(Serialize, Deserialize)]
pub struct Run(Eid);

impl Query for Run {
    type Answer = Range<Eid>;

    fn answer(self, open: &Open) -> Result<Range<Eid>> {
        let actions = open.frame.actions();
        let (before, after) = actions.split_at(actions.partition_point(|action| action.eid < self.0));
        let last = after.first().map_or(open.frame.last_eid(), |action| action.eid);
        Ok(before.last().map_or(0, |action| action.eid) + 1..last + 1)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Calls(Range<Eid>);

impl Query for Calls {
    type Answer = Vec<Row>;

    fn answer(self, open: &Open) -> Result<Vec<Row>> {
        Ok(self.0.take_while(|&eid| eid <= open.frame.last_eid()).map(|eid| plain_row(open, eid)).collect())
    }
}

pub fn view(session: Session) -> View {
    let found = session.query(move || Run(session.eid.get()));
    let run = create_selector(move || found.get().map_or(1..1, |run| Range::clone(&run)));
    let first = move || run.with(|run| run.start);
    let list = List::new(move || run.with(|run| run.end.saturating_sub(run.start)));
    let list = list.on_pick(move |row, is_click| super::select(session, Subject::Event(first() + row), is_click));
    let rows = list.window(move |rows| session.ask(Calls(first() + rows.start..first() + rows.end)));
    create_effect(move || {
        let (eid, run) = (session.eid.get(), run.get_clone());
        let row = run.contains(&eid).then(|| eid - run.start);
        list.cursor.set(row);
        row.inspect(|&row| list.reveal(row));
    });
    let cells = move |index| {
        rows.get(index).map_or_else(Vec::new, |Row { number, name, arguments, .. }| {
            let call = tags::span().title(format!("{name} {arguments}")).children((name, txt("arguments", arguments)));
            vec![txt("muted", number).into(), call.into()]
        })
    };
    let columns =
        vec![Column::number("EID", "var(--eid)"), Column::text("Calls since the previous action", "minmax(0, 1fr)")];
    el("calls stack").children(found.marking(rows.0.marking(table(list, "Calls", columns, None, cells)))).into()
}
