//! `rdscope mesh --stage`

use anyhow::{Result, anyhow, bail, ensure};
use rdc_protocol::explain::{Command, MeshStage, Number, Reply, VertexMark, Vertices};
use rdc_session::{At, queries::mesh};
use rdc_views::text::printable;
use serde::{Serialize, Serializer};

use super::Args;
use crate::cli::{
    client::Client,
    output::{self, tell},
    replayer::Replayer,
};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Stage {
    /// The attributes, before any shader
    Input,
    Vertex,
    #[value(alias = "tess_control")]
    TessControl,
    #[value(alias = "tess_evaluation")]
    TessEvaluation,
    Geometry,
    /// Whichever comes before the rasteriser
    Last,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Row<'a> {
    vertex: u32,
    /// `None` for a restart.
    index: Option<u64>,
    /// Where rows are the corners of primitives, the ID of the one that the draw assembled.
    #[serde(skip_serializing_if = "Option::is_none")]
    primitive: Option<u32>,
    position: Option<Vec<Number>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mark: Option<VertexMark>,
    #[serde(serialize_with = "as_map")]
    #[cfg_attr(feature = "schema", schemars(with = "std::collections::BTreeMap<String, Vec<Number>>"))]
    values: Vec<(&'a str, Vec<Number>)>,
}

fn as_map<S: Serializer>(values: &[(&str, Vec<Number>)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(values.iter().map(|(name, value)| (name, value)))
}

pub fn run(args: &Args, stage: Stage) -> Result<()> {
    let stage = match stage {
        Stage::Input => return list_inputs(args),
        Stage::Vertex => MeshStage::Vertex,
        Stage::TessControl => MeshStage::TessControl,
        Stage::TessEvaluation => MeshStage::TessEvaluation,
        Stage::Geometry => MeshStage::Geometry,
        Stage::Last => MeshStage::Last,
    };
    let mut replayer = Replayer::start(&args.input, &args.replay.options)?;
    let question = Command::Mesh { eid: args.event, stage, instance: args.instance, view: args.view };
    let (Reply::Mesh(mesh), data) = replayer.explain(question)? else { bail!("the replay process gave no mesh") };
    mesh.notes.iter().for_each(|note| warn(note));
    let vertices = Vertices::new(mesh, &data);
    let mesh = &vertices.mesh;
    let names: Vec<_> = mesh.columns.iter().map(|column| &*column.name).collect();
    let ids: Vec<_> = vertices.primitives().filter(|_| mesh.stage != MeshStage::Vertex).map(|(id, _)| id).collect();
    let row = |vertex: u32| {
        let index = vertices.index(vertex);
        let values = names.iter().enumerate().filter(|_| index.is_some());
        Ok(Row {
            vertex,
            index: index.map(Into::into),
            primitive: ids.get((vertex / mesh.corners.max(1)) as usize).copied(),
            position: vertices.position(vertex).map(|position| position.map(Number::from).into()),
            mark: vertices.mark(vertex),
            values: values.map(|(column, &name)| (name, vertices.value(vertex, column))).collect(),
        })
    };
    print(&names, (0..mesh.rows).map(row), args.destination.json)
}

fn list_inputs(args: &Args) -> Result<()> {
    let Args { event: eid, instance, .. } = *args;
    // The later stages count events as a replay does, and the same ID must name the same draw.
    let mut replay = args.replay.clone();
    replay.is_chosen = true;
    let mut client = Client::open(&args.input, &replay)?;
    client.require_event(eid)?;
    let draw =
        client.session.ask(mesh::Describe { eid })?.map_err(|cause| anyhow!("event {eid} gives no mesh. {cause}"))?;
    ensure!(instance < draw.instances.max(1), "event {eid} has only {} instances", draw.instances);
    let names: Vec<_> = draw.attributes.iter().map(String::as_str).collect();
    let position = match &args.position {
        Some(name) => {
            Some(names.iter().position(|own| own == name).ok_or_else(|| anyhow!("it has no attribute {name}"))?)
        }
        None => draw.position,
    };

    let mut window = Vec::new().into_iter();
    let mut warned = None;
    let row = |vertex: u32| {
        if window.len() == 0 {
            let rows = mesh::Vertices { at: At::event(eid), instance, rows: vertex.into()..u64::MAX };
            let numbers = client.ask_current(mesh::VertexNumbers(rows))?;
            warned = warned.take().or_else(|| numbers.provenance.caveat().inspect(|caveat| warn(caveat)));
            window = numbers.indices.into_iter().zip(numbers.rows).collect::<Vec<_>>().into_iter();
        }
        let (index, values) = window.next().unwrap_or_default();
        let values: Vec<Vec<_>> =
            values.into_iter().map(|value| value.into_iter().map(Number::from).collect()).collect();
        let position = position.and_then(|attribute| values.get(attribute).cloned());
        Ok(Row {
            vertex,
            index,
            primitive: None,
            position,
            mark: None,
            values: names.iter().copied().zip(values).collect(),
        })
    };
    print(&names, (0..draw.vertices).map(row), args.destination.json)
}

fn warn(text: &str) {
    tell(format_args!("warning: {}", printable(text)));
}

fn print<'a>(names: &[&str], rows: impl Iterator<Item = Result<Row<'a>>>, as_json: bool) -> Result<()> {
    if as_json {
        return output::try_json_rows(rows);
    }
    let cells = |row: Row| {
        let spell =
            |(_, value): &(_, Vec<Number>)| value.iter().map(|it| format!("{it:.6}")).collect::<Vec<_>>().join(" ");
        let head = [row.vertex.to_string(), row.index.map_or("restart".into(), |index| index.to_string())];
        let mark = row.mark.map(|mark| mark.label().into());
        head.into_iter().chain(row.values.iter().map(spell)).chain(mark).collect()
    };
    let rows = rows.map(|row| row.map(cells)).collect::<Result<Vec<_>>>()?;
    Ok(output::table(&[&[">Vertex", ">Index"], names].concat(), rows)?)
}
