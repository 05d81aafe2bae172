use anyhow::Result;
use rdc_core::ResourceId;
use rdc_session::queries::{
    Named, Order,
    events::Subject,
    resources::{Column, Describe, Listing, Locate, LocateUse, Rows, UseListing, UseRow, Uses},
};
use rdc_views::inventory;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Desk, Page, Tool};
use crate::cli::mcp::{answer::Fields, frame::Frame};

/// Lists textures, buffers, shaders and other resources, the largest first. With `resource`, it describes that one:
/// how it was created, and each event that reads or writes it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resources {
    /// Only those whose name, kind and format have all these words.
    #[serde(default)]
    search: String,
    /// A resource's ID.
    resource: Option<u64>,
    /// Of its uses, only the writes.
    #[serde(default)]
    writes: bool,
}

impl Tool for Resources {
    const NAME: &str = "resources";

    fn run(self, desk: &mut Desk, page: Page) -> Result<Answer> {
        let frame = desk.frame()?;
        let session = frame.session();
        if let Some(id) = self.resource.map(ResourceId) {
            return one(frame, UseListing { id, writes_only: self.writes }, page);
        }
        let order = Order { by: Column::Size, is_descending: true };
        let listing = Listing { filter: self.search.clone(), kind: None, order };
        let total = session.ask(Locate { listing: listing.clone(), id: None })?.count;
        let rows = session.ask(Rows { listing, rows: page.narrow_window() })?;
        Ok(Answer::new("resources", Fields::new())
            .rows("resources", rows.into_iter().map(record))
            .part_of(page.from, total as usize)
            .setting("resources.filter", self.search))
    }
}

fn one(frame: &Frame, listing: UseListing, page: Page) -> Result<Answer> {
    let session = frame.session();
    let about = session.ask(Describe { id: listing.id })?;
    let located = session.ask(LocateUse { listing, eid: 0 })?;
    let named = |Named { id, name }| format!("{name} (#{id})");
    let creation = frame.fields_of(Subject::Chunk(about.row.chunk))?;
    let head = record(about.row)
        .with("created_by", about.created_by)
        .with("created_with", creation)
        .with("parent", about.parent.map(named))
        .with("children", about.children.into_iter().map(named).collect::<Vec<_>>())
        .with("uses_are_cut_after_eid", located.cut_after)
        .with("uses_may_be_missing", located.has_faults);
    let used = |used: UseRow| {
        Fields::new()
            .with("eid", used.eid)
            .with("role", used.role)
            .with("part", used.part)
            .with("name", used.short_name)
            .with("in", used.markers.last().or(used.pass.as_ref()))
    };
    Ok(Answer::new("resources", head)
        .rows("uses", session.ask(Uses { listing, rows: page.narrow_window() })?.into_iter().map(used))
        .part_of(page.from, located.count as usize)
        .setting("resources.resource", listing.id))
}

fn record(row: inventory::Row) -> Fields {
    Fields::new()
        .with("resource", row.id)
        .with("kind", row.kind)
        .with("name", row.name)
        .with("format", row.format)
        .with("shape", row.shape)
        .with("bytes", row.bytes)
}
