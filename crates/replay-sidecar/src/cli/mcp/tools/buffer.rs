use anyhow::{Context, Result};
use rdc_core::{ResourceId, frame::Eid};
use rdc_session::{At, queries::buffers};
use rdc_views::mesh::Table;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Desk, Page, Tool};
use crate::cli::mcp::answer::Fields;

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
        let described = frame.session().ask(buffers::Describe { eid, buffer: Some(ResourceId(self.resource)) })?;
        let buffers::Description { buffer, bindings, .. } =
            described.with_context(|| format!("resource {} is no buffer", self.resource))?;
        let bound = bindings.first().filter(|_| self.layout.is_none());
        let layout = self.layout.or(bound.map(|bound| bound.layout.clone())).unwrap_or_default();
        let offset = self.offset.or(bound.map(|bound| bound.offset)).unwrap_or(0);
        let end = page.from.saturating_add(self.limit.unwrap_or(USUAL_LIMIT)).min(page.window().end);
        let head =
            Fields::new().with("name", buffer.name).with("bytes", buffer.size).with("offset", offset).with("layout", &layout);
        let table = frame.client.ask_current(buffers::Records {
            at: At::event(eid).in_revision(frame.revision),
            is_before: false,
            buffer: buffer.id,
            offset,
            layout,
            rules: None,
            form: None,
            rows: page.from as u64..end as u64,
        })?;
        Ok(table_answer("buffers", head, "rows", table, page.from).at(eid).setting("buffers.resource", buffer.id))
    }
}

/// `first` is the place of the table's first row.
pub fn table_answer(panel: &str, head: Fields, name: &'static str, table: Table, first: usize) -> Answer {
    let columns: Vec<_> = table.columns.iter().map(|(title, of)| format!("{of} {title}").trim().to_owned()).collect();
    let head =
        head.with("caveat", table.provenance.caveat()).with("before_the_rows", table.head).with("columns", columns.join(" | "));
    Answer::new(panel, head).rows(name, table.rows.iter().map(|row| row.join(" | "))).part_of(first, table.length as usize)
}
