use anyhow::Result;
use rdc_session::queries::{
    Order,
    filter::{self, Find, FoundRow},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Desk, Page, Tool};
use crate::cli::mcp::answer::Fields;

/// Finds draws, dispatches and other calls by their names, state, resources or counters.
///
/// `where` is plain words, or a filter such as `kind == draw and samples_passed == 0`, `writes == 57`, `shader == 9414`,
/// `marker ~ shadow and vertices > 10k` or `eid in (100..140)`. It has == != < <= > >= ~ (contains), in, and, or, not.
/// The main fields: eid, kind, name, marker, pass, vertices, instances, primitives, shader, vertex_shader,
/// fragment_shader, target, reads, writes, uses, depth_test, depth_write, blend, cull, constant.NAME, and the counters
/// samples_passed, ps_invocations and gpu_duration, which are measured for it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindEvents {
    /// Default: every draw, dispatch, clear and copy.
    #[serde(default, rename = "where")]
    filter: String,
    /// Fields to give for each event, such as ["vertices", "fragment_shader"].
    #[serde(default)]
    columns: Vec<String>,
    /// A field. The largest comes first. Default: the frame's order.
    sort: Option<String>,
    /// The most events to give.
    limit: Option<usize>,
    /// List every field of the filter, with its meaning, in place of events.
    #[serde(default)]
    list_fields: bool,
}

impl Tool for FindEvents {
    const NAME: &str = "find_events";

    fn run(mut self, desk: &mut Desk, page: Page) -> Result<Answer> {
        let frame = desk.frame()?;
        if self.list_fields {
            let fields = frame.session().ask(filter::Fields)?.into_iter();
            let lines = fields.map(|field| format!("{} ({}): {}", field.name, field.of, field.meaning));
            return Ok(Answer::new("event", Fields::new()).rows("fields", lines));
        }
        self.columns.extend(self.sort.clone().filter(|field| !self.columns.contains(field)));
        let Self { filter, columns, .. } = self;
        let limit = self.limit.unwrap_or(usize::MAX);
        let mut rows = page.narrow_window();
        rows.end = rows.end.min(limit.try_into().unwrap_or(u32::MAX)).max(rows.start);
        let order = self.sort.map(|by| Order { by, is_descending: true });
        let find = Find { filter: filter.clone(), columns: columns.clone(), order, rows, ..Find::default() };
        let found = crate::cli::filter::find(&mut frame.client, find)?;

        let record = |row: &FoundRow| {
            let head = Fields::new()
                .with("eid", row.eid)
                .with("name", &row.name)
                .with("arguments", frame.arguments_of(row.eid))
                .with("in", row.markers.join(" / "));
            let cells = columns.iter().zip(&row.columns).map(|(name, cell)| (name.clone(), serde_json::json!(cell)));
            Fields(head.0.into_iter().chain(cells.filter(|(name, _)| name != "eid" && name != "name")).collect())
        };
        let head = Fields::new().with("matches", found.total);
        Ok(Answer::new("event", head)
            .rows("events", found.rows.iter().map(record))
            .part_of(page.from, limit.min(found.total as usize))
            .at(found.rows.first().map(|row| row.eid))
            .setting("tree.search", filter))
    }
}
