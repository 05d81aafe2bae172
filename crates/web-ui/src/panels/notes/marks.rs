//! What the event tree shows of notes. It is in the page's first download, so it only shows what later code gives it.

use crate::prelude::*;

#[derive(Clone, PartialEq)]
pub struct Mark {
    pub eid: Eid,
    pub label: String,
    pub hint: String,
}

/// In the order of their events, with at most one for each.
pub fn of(session: Session) -> Signal<Vec<Mark>> {
    session.shared(|| create_signal(Vec::new()))
}

/// The star and the user's own name, for an event's row in a list. It follows the notes by itself.
pub fn event_mark(session: Session, eid: Eid) -> View {
    let marks = of(session);
    View::from_dynamic(move || {
        let find = |marks: &Vec<Mark>| Some(marks[marks.binary_search_by_key(&eid, |mark| mark.eid).ok()?].clone());
        marks.with(find).map(|mark| View::from(txt("own-mark", mark.label).title(mark.hint)))
    })
}
