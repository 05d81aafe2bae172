//! Any buffer, as hex or as records.

use std::ops::Range;

use rdc_views::mesh::{Layout, Table, buffer_rows};

use super::{Chosen, buffers::At, rows};
use crate::prelude::*;

pub fn register(registry: &mut Registry) {
    registry.query::<ListBuffers>().query::<Records>();
}

#[derive(Serialize, Deserialize)]
pub struct ListBuffers;

impl Query for ListBuffers {
    type Answer = Vec<(ResourceId, String)>;

    fn answer(self, open: &Open) -> Result<Self::Answer> {
        let title = |id, size| format!("{} ({})", open.resources().name(id), text::bytes(size));
        Ok(open.contents().buffers().map(|buffer| (buffer.id, title(buffer.id, buffer.size))).collect())
    }
}

#[derive(Serialize, Deserialize)]
struct Records {
    at: At,
    buffer: ResourceId,
    offset: u64,
    layout: String,
    rows: Range<u64>,
}

impl Query for Records {
    type Answer = Table;

    fn answer(self, open: &Open) -> Result<Table> {
        let layout: Layout = self.layout.parse()?;
        Ok(self.at.read(open, |buffers| buffer_rows(buffers, self.buffer, self.offset, &layout, self.rows)))
    }
}

/// `modes` begins the toolbar.
pub fn view(session: Session, modes: View, buffers: Vec<(ResourceId, String)>) -> View {
    let Chosen { buffer, layout, offset, .. } = Chosen::of(session);
    let Some(&(first, _)) = buffers.first() else {
        return (el("toolbar").children(modes), empty("The capture has no buffers.")).into();
    };
    if buffer.get().is_null() {
        buffer.set(first);
    }
    let fields = tags::input().class("layout grow mono").attr("aria-label", "Layout").attr("spellcheck", "false");
    let start = tags::input().r#type("number").min("0").bind(bind::valueAsNumber, offset);
    let toolbar = el("toolbar").children((
        modes,
        choice("Buffer", buffers, buffer),
        move || resource_link(session, buffer.get(), "Uses"),
        tags::label().children(("From byte", start)),
        fields.placeholder("Hex, or a layout such as: vec3 position; uint id; stride 32").bind(bind::value, layout),
    ));
    let query = move || {
        let (buffer, offset, layout) = (buffer.get(), offset.get() as u64, layout.get_clone());
        move |at, rows| Records { at, buffer, offset, layout: layout.clone(), rows }
    };
    (toolbar, rows::view(session, "Buffer", query, create_signal(None))).into()
}
