//! The user's own bookmarks, notes and names.

use rdc_protocol::Subresource;

use crate::prelude::*;

/// What a note can be about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Event(Eid),
    Resource(ResourceId),
    /// A pixel as an event leaves it, counted from the picture's top left corner.
    Pixel {
        eid: Eid,
        image: Subresource,
        x: u32,
        y: u32,
    },
}

pub fn view(_session: Session) -> View {
    View::new()
}

/// The bookmark's star and the button that edits a topic's name and note, for a heading or a toolbar.
pub fn controls(_session: Session, _topic: impl Fn() -> Option<Topic> + 'static) -> View {
    View::new()
}

/// The star and the user's own name, for an event's row in a list. It follows the notes by itself.
pub fn event_mark(_session: Session, _eid: Eid) -> View {
    View::new()
}

/// The text of the user's notes on the pinned pixel, the selected event and the resource on show. It is tracked.
pub fn on_show(_session: Session) -> String {
    String::new()
}

/// Adds a note that came with a link to the selected event's own.
pub fn keep(_session: Session, _text: String) {}
