use anyhow::Result;
use rdc_core::Severity;
use rdc_session::queries::{Order, overview, statistics};
use rdc_views::text::bytes;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Desk, Page, Tool};
use crate::cli::mcp::{answer::Fields, frame::Frame};

/// The frame's structure: its totals, its memory, the API's debug messages, and its marker regions (or, with no
/// markers, its render passes) in order, each with its first event and the work in it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Summarise {
    /// Leave out the regions that are nested deeper. 0 is the outermost.
    depth: Option<u32>,
}

impl Tool for Summarise {
    const NAME: &str = "summarise";

    fn run(self, desk: &mut Desk, _: Page) -> Result<Answer> {
        let frame = desk.frame()?;
        let session = frame.session();
        let summary = session.ask(statistics::Totals)?;
        let amount = |amount: statistics::Amount| format!("{}, in {}", amount.count, bytes(amount.bytes));
        let message =
            |it: &overview::EventMessage| format!("event {}: {}: {}", it.eid, it.message.severity, it.message.text);
        let head = at_a_glance(frame)?
            .with("primitives", summary.totals.primitives)
            .with("uploaded", bytes(summary.totals.upload_bytes))
            .with("textures", amount(summary.textures))
            .with("buffers", amount(summary.buffers))
            .with("api_messages", session.debug_messages().iter().map(message).collect::<Vec<_>>());

        let order = Order { by: None, is_descending: false };
        let mut regions =
            session.ask(statistics::Regions { filter: String::new(), order, rows: 0..summary.regions })?;
        regions.retain(|row| self.depth.is_none_or(|deepest| row.region.depth <= deepest));
        let record = |statistics::RegionRow { region, name, .. }| {
            let if_any = |count: u64| (count > 0).then_some(count);
            Fields::new()
                .with("eid", region.eid)
                .with("name", name)
                .with("depth", if_any(region.depth.into()))
                .with("draws", if_any(region.totals.draws))
                .with("dispatches", if_any(region.totals.dispatches))
                .with("primitives", if_any(region.totals.primitives))
        };
        let name = if summary.are_passes { "passes" } else { "regions" };
        Ok(Answer::new("statistics", head).rows(name, regions.into_iter().map(record)))
    }
}

pub fn at_a_glance(frame: &Frame) -> Result<Fields> {
    let session = frame.session();
    let overview::Overview { header, inside, .. } = session.ask(overview::Describe)?;
    let findings = session.capture().findings().into_iter();
    let damage = findings.filter(|finding| finding.problem.severity() == Severity::Damage);
    Ok(Fields::new()
        .with("capture", frame.input.file.display().to_string())
        .with("api", header.outside.api)
        .with("renderdoc", header.outside.renderdoc)
        .with("program", inside.about.program)
        .with("engine", inside.about.engine)
        .with("captured_on", inside.about.gpu)
        .with("size", inside.about.back_buffer)
        .with("last_eid", session.extent().last_eid)
        .with("draws", inside.counts.draws)
        .with("dispatches", inside.counts.dispatches)
        .with("resources", inside.counts.resources)
        .with("damage", damage.map(|finding| finding.to_string()).collect::<Vec<_>>()))
}
