//! Any buffer, as hex or as records.

use rdc_session::{
    At,
    queries::mesh::{Buffer, Records},
};

use super::{Chosen, rows};
use crate::prelude::*;

/// `modes` begins the toolbar.
pub fn view(session: Session, modes: View, buffers: &[Buffer]) -> View {
    let Chosen { buffer, layout, offset, .. } = Chosen::of(session);
    let Some(first) = buffers.first() else {
        return (el("toolbar").children(modes), empty("The capture has no buffers.")).into();
    };
    if buffer.get().is_null() {
        buffer.set(first.id);
    }
    let option = |it: &Buffer| (it.id, format!("{} ({})", it.name, text::bytes(it.size)));
    let fields = tags::input().class("layout grow mono").attr("aria-label", "Layout").attr("spellcheck", "false");
    let start = tags::input().r#type("number").min("0").bind(bind::valueAsNumber, offset);
    let toolbar = el("toolbar").children((
        modes,
        choice("Buffer", buffers.iter().map(option).collect(), buffer),
        move || resource_link(session, buffer.get(), "Uses"),
        tags::label().children(("From byte", start)),
        fields.placeholder("Hex, or a layout such as: vec3 position; uint id; stride 32").bind(bind::value, layout),
    ));
    let query = move |rows| Records {
        at: At::event(session.eid.get()),
        buffer: buffer.get(),
        offset: offset.get() as u64,
        layout: layout.get_clone(),
        rows,
    };
    (toolbar, rows::view(session, "Buffer", query, create_signal(None))).into()
}
