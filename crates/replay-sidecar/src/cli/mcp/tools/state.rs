use anyhow::{Context, Result};
use rdc_core::frame::Eid;
use rdc_session::{
    At,
    queries::{constants, events::Subject, state::Pipeline},
};
use rdc_views::{
    pipeline::{Filter, Report, Row},
    shader::rows::{self, Body, Choice},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Desk, Page, Tool};
use crate::cli::mcp::answer::Fields;

/// An event's call and arguments, and the pipeline there: shaders, targets, vertex input, bound textures and buffers,
/// fixed-function state, and the values of the shaders' constants. `(#12)` is a resource's ID, `[set at 30]` the event
/// that set a value, `*` a change since the draw before, and `!` a plain fault; `problems` finds many
/// more. It is as captured, with no edits.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct State {
    eid: Eid,
    /// Only the lines with all these words, such as "depth" or a constant's name. It looks inside folded constants too.
    #[serde(default)]
    search: String,
    /// Only what changed since the draw before.
    #[serde(default)]
    changed: bool,
    /// Also what is set or bound, but has no effect on this event.
    #[serde(default)]
    unused: bool,
    /// Folded constants to open, by the keys that their lines give.
    #[serde(default)]
    unfold: Vec<String>,
}

impl Tool for State {
    const NAME: &str = "state";

    fn run(self, desk: &mut Desk, _: Page) -> Result<Answer> {
        let frame = desk.frame()?;
        let eid = frame.event(self.eid)?;
        let report = frame.session().ask(Pipeline { eid })?.context("this capture's API is not decoded")?;
        let filter = Filter { search: self.search.clone(), only_changed: self.changed, hides_unused: !self.unused };
        let mut lines = pipeline_lines(&report, &filter);
        let choice = Choice { filter, opened: self.unfold.into_iter().map(|key| (key, true)).collect() };
        let constants = frame.client.ask_current(constants::List {
            at: At::event(eid).in_revision(frame.revision),
            stage: None,
            choice,
        })?;
        lines.extend(constants.rows.iter().map(constant_line));

        let head = Fields::new()
            .with("eid", eid)
            .with("call", &report.name)
            .with("arguments", frame.fields_of(Subject::Event(eid))?)
            .with("in", frame.session().frame().markers(eid).join(" / "))
            .with("compared_with", report.compared_with)
            .with("caveats", &report.notes);
        Ok(Answer::new("state", head)
            .rows("lines", lines)
            .at(eid)
            .setting("state.filter", self.search)
            .setting("state.only_changed", self.changed)
            .setting("state.unused", self.unused))
    }
}

fn pipeline_lines(report: &Report, filter: &Filter) -> Vec<String> {
    let mut lines = Vec::new();
    for section in &report.sections {
        let rows = section.rows.iter().chain(&section.removed);
        let mut rows = rows.filter(|row| filter.admits(&section.title, row)).peekable();
        lines.extend(rows.peek().map(|_| section.title.clone()));
        lines.extend(rows.map(row_line));
    }
    let unlisted = report.arrays.iter().map(|it| format!("{} also has the elements {:?}", it.name, it.elements));
    lines.into_iter().chain(unlisted).collect()
}

fn row_line(row: &Row) -> String {
    let parts = [
        Some(format!("{}{}", if row.changed { "*" } else { " " }, row.name)),
        row.shader_names().map(|names| format!(" {names}")),
        Some(":".into()),
        row.resource.as_ref().map(|resource| format!(" {} (#{})", resource.name, resource.id)),
        (!row.value.is_empty()).then(|| format!(" {}", row.value)),
        row.unused.then(|| " (unused)".into()),
        row.set_by.eid.map(|eid| format!(" [set at {eid}]")),
        row.problem.as_ref().map(|problem| format!(" ! {problem}")),
    ];
    parts.into_iter().flatten().collect()
}

fn constant_line(row: &rows::Row) -> String {
    let line = match &row.body {
        Body::Block(block) => {
            let parts = [
                Some(format!("Constants of {}: {}", block.stages, row.name)),
                (!block.slot.is_empty()).then(|| format!(" at {}", block.slot)),
                block.buffer.as_ref().map(|it| format!(", in {} (#{}) from byte {}", it.name, it.id, it.offset)),
                block.unused.then(|| " (unused)".into()),
                (!block.caveats.is_empty()).then(|| format!(" ! {}", block.caveats.join(" "))),
            ];
            parts.into_iter().flatten().collect()
        }
        Body::Value(value) => {
            let (mark, indent) =
                (if row.changed { "*" } else { " " }, " ".repeat(row.depth.saturating_sub(1) as usize));
            let set_at = value.set_at.filter(|&eid| eid > 0).map(|eid| format!(" [set at {eid}]")).unwrap_or_default();
            let fault = if row.non_finite.has_nan { " ! has NaN" } else { "" };
            format!("{mark}{indent}{} {} = {}{set_at}{fault}", value.type_name, row.name, value.text)
        }
    };
    let is_matrix = matches!(&row.body, Body::Value(value) if value.grid.is_some());
    if row.is_open == Some(false) && !is_matrix { format!("{line} [folded, key {}]", row.key) } else { line }
}
