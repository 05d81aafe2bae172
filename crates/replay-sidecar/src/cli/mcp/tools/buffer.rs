use anyhow::Result;
use rdc_core::{ResourceId, frame::Eid};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Desk, Page, Tool};
use crate::{answers::buffer_table::Choice, cli::mcp::answer::Fields};

/// A buffer's contents after an event, as a table. For constants `state` is easier, and for a draw's vertices `vertices`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Buffer {
    /// The buffer's ID.
    resource: u64,
    /// Default: the frame's last.
    eid: Option<Eid>,
    /// One record in GLSL or HLSL, such as "vec3 position; uint colour;", or "" for hex. Default: as the event binds it.
    layout: Option<String>,
    /// In bytes.
    offset: Option<u64>,
    /// The most rows to give. Default: 32.
    limit: Option<usize>,
}

const USUAL_LIMIT: usize = 32;

impl Tool for Buffer {
    const NAME: &str = "buffer";

    fn run(self, desk: &mut Desk, page: Page) -> Result<Answer> {
        let frame = desk.frame()?;
        let eid = frame.event(self.eid)?;
        let choice = Choice { layout: self.layout, offset: self.offset, ..Choice::new(ResourceId(self.resource), eid) };
        let end = page.from.saturating_add(self.limit.unwrap_or(USUAL_LIMIT)).min(page.window().end);
        let request = choice.request(frame.session())?;
        let table = request.table(page.from as u64..end as u64, |records| frame.client.ask_current(records))?;
        let columns = table.columns.iter().map(|column| format!("{} {}", column.type_name, column.name));
        let head = Fields::new()
            .with("name", table.buffer.name)
            .with("bytes", table.buffer.size)
            .with("offset", table.offset)
            .with("caveat", table.caveat)
            .with("before_the_rows", table.head)
            .with("columns", columns.collect::<Vec<_>>().join(" | "));
        Ok(Answer::new("buffers", head)
            .rows("rows", table.rows.iter().map(|row| row.join(" | ")))
            .part_of(page.from, table.row_count as usize)
            .at(eid)
            .setting("buffers.resource", table.buffer.id))
    }
}
