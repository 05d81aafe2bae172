//! Changes to the frame, and what they did.
//!
//! ```text
//! tree, forms, shader, exchange -> Edits, the list <-> storage
//!                                    \-> Applier -> replay, whose `revision` has every view ask again
//! ```

mod applying;
mod bar;
mod compare;
mod entries;
mod exchange;
mod forms;
mod list;
mod shader;
mod storage;
mod timing;
mod tree;

use self::list::Edits;
pub use self::{
    bar::view as bar,
    exchange::{for_finding, receive},
    forms::{constant::Setter, state::overrides, texture::replace_button},
    shader::{edit_button, editor, is_editing},
    tree::{actions as event_actions, marks as event_marks},
};
use crate::{app::file_button, prelude::*};

const HOW_TO_BEGIN: &str = "There are no edits. Skip a draw with Edit above the event list, set a constant with its ✎, \
    override State, replace a texture in Textures, or edit a shader in Shaders. The capture is never changed.";

/// Called once for each capture, when it has opened.
pub fn opened(session: Session) {
    exchange::take_awaited(Edits::of(session));
}

pub fn view(session: Session) -> View {
    let edits = Edits::of(session);
    let is_empty = create_selector(move || edits.entries().is_empty());
    let open = move |file| session.attempt(exchange::open_file(edits, file));
    let toolbar = el("toolbar").children((
        button("Undo", move || edits.undo()).disabled(move || !edits.can_undo()),
        button("Redo", move || edits.redo()).disabled(move || !edits.can_redo()),
        button("Remove all", move || edits.set_all(Vec::new())).disabled(is_empty),
        el("grow"),
        file_button("Open edits…", open),
        button("Save edits", move || exchange::save(edits)).disabled(is_empty),
    ));
    let body = move || {
        if is_empty.get() {
            return empty(HOW_TO_BEGIN);
        }
        untrack(|| {
            let parts = (section("Edits", entries::view(edits)), section("GPU time", timing::view(edits)));
            let list = scroller("edit-list", session.setting("edits.scroll", 0)).children(parts);
            split("edits", Axis::Row, 0.45, list, compare::view(session))
        })
    };
    (toolbar, body).into()
}
