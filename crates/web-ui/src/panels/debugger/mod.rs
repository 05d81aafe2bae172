//! One invocation of a shader, with the values of every line.

use rdc_protocol::explain::Invocation;

use crate::prelude::*;

/// What the user has asked to debug. It holds while its event is selected.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Chosen {
    eid: Eid,
    invocation: Invocation,
}

fn chosen(session: Session) -> Signal<Option<Chosen>> {
    session.setting("debugger.of", None)
}

/// Selects an event, and debugs one of its invocations.
pub fn open(session: Session, eid: Eid, invocation: Invocation) {
    let chosen = chosen(session);
    session.go_to(Panel::Debugger, |place| {
        place.select(eid);
        chosen.set(Some(Chosen { eid, invocation }));
    });
}

pub fn view(_session: Session) -> View {
    empty("Select a draw or a dispatch.")
}
