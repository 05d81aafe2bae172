use anyhow::{Result, anyhow, bail};
use rdc_core::frame::Eid;
use rdc_protocol::explain::{self, Command, MeshStage, Number, Reply};
use rdc_session::{At, queries::mesh};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, Desk, Page, Tool};
use crate::cli::mcp::{answer::Fields, frame::Frame};

/// A draw's vertices, before or after its shaders: the attributes that go in, or the clip-space positions and varyings
/// that come out, with those marked that are NaN, clipped or behind the eye.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Vertices {
    eid: Eid,
    /// Default: input. "last" is what reaches the rasteriser.
    #[serde(default)]
    stage: Stage,
    #[serde(default)]
    instance: u32,
    /// After a shader, only the vertices that are NaN, clipped or behind the eye (w <= 0).
    #[serde(default)]
    marked: bool,
    /// The most vertices to give. Default: 24.
    limit: Option<usize>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Stage {
    #[default]
    Input,
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Last,
}

const USUAL_LIMIT: usize = 24;

impl Tool for Vertices {
    const NAME: &str = "vertices";

    fn run(self, desk: &mut Desk, page: Page) -> Result<Answer> {
        let frame = desk.frame()?;
        let eid = frame.event(self.eid)?;
        let end = page.from.saturating_add(self.limit.unwrap_or(USUAL_LIMIT)).min(page.window().end);
        let rows = page.from as u64..end as u64;
        let stage = match self.stage {
            Stage::Input => return inputs(frame, eid, self.instance, rows),
            Stage::Vertex => MeshStage::Vertex,
            Stage::TessControl => MeshStage::TessControl,
            Stage::TessEvaluation => MeshStage::TessEvaluation,
            Stage::Geometry => MeshStage::Geometry,
            Stage::Last => MeshStage::Last,
        };
        let question = Command::Mesh { eid, stage, instance: self.instance, view: None };
        let (Reply::Mesh(mesh), data) = frame.replayer()?.explain(question)? else {
            bail!("the replay process gave no mesh")
        };
        let vertices = explain::Vertices::new(mesh, &data);
        let mesh = &vertices.mesh;
        let is_marked = |&row: &u32| vertices.mark(row).is_some();
        let listed = (0..mesh.rows).filter(|row| !self.marked || is_marked(row));
        let names = mesh.columns.iter().map(|column| column.name.as_str());
        let head = Fields::new()
            .with("instances", mesh.instances)
            .with("nan_clipped_or_behind_the_eye", (0..mesh.rows).filter(is_marked).count())
            .with("caveats", &mesh.notes)
            .with("columns", ["vertex", "index"].into_iter().chain(names).collect::<Vec<_>>().join(" | "));
        let spell = |value: Vec<Number>| value.iter().map(|it| format!("{it:.6}")).collect::<Vec<_>>().join(" ");
        let line = |row: u32| {
            let index = vertices.index(row).map_or("restart".into(), |index| index.to_string());
            let values = (0..mesh.columns.len()).map(|column| spell(vertices.value(row, column)));
            let mark = vertices.mark(row).map(|mark| mark.label().into());
            [row.to_string(), index].into_iter().chain(values).chain(mark).collect::<Vec<_>>().join(" | ")
        };
        Ok(Answer::new("mesh", head)
            .rows("vertices", listed.clone().take(end).skip(page.from).map(line))
            .part_of(page.from, listed.count())
            .at(eid)
            .setting("mesh.stage", stage)
            .setting("mesh.instance", self.instance))
    }
}

fn inputs(frame: &mut Frame, eid: Eid, instance: u32, rows: std::ops::Range<u64>) -> Result<Answer> {
    let draw =
        frame.session().ask(mesh::Describe { eid })?.map_err(|cause| anyhow!("event {eid} has no mesh. {cause}"))?;
    let first = rows.start as usize;
    let table = frame.client.ask_current(mesh::Vertices { at: At::event(eid), instance, rows })?;
    let columns = table.columns.iter().map(|(title, format)| format!("{title} {format}"));
    let head = Fields::new()
        .with("topology", draw.topology)
        .with("instances", draw.instances)
        .with("caveat", table.provenance.caveat())
        .with("columns", columns.collect::<Vec<_>>().join(" | "));
    Ok(Answer::new("mesh", head)
        .rows("vertices", table.rows.iter().map(|row| row.join(" | ")))
        .part_of(first, table.length as usize)
        .at(eid)
        .setting("mesh.inputs", true)
        .setting("mesh.instance", instance))
}
