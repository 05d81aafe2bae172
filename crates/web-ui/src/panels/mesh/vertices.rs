//! The vertices of the selected draw.

use std::ops::Range;

use rdc_core::{frame::Work, state::Stage};
use rdc_views::{
    mesh::{Mesh, Provenance, Table},
    pipeline::topology_name,
};

use super::{
    Chosen,
    buffers::{At, ask_current, provenance_notice},
    rows,
    wireframe::{self, Model},
};
use crate::prelude::*;

pub fn register(registry: &mut Registry) {
    registry.query::<Describe>().query::<Rows>().query::<Edges>();
}

fn mesh(open: &Open, eid: Eid) -> std::result::Result<Mesh, &'static str> {
    let draw = match open.frame.action(eid).map(|action| action.work) {
        Some(Work::Draw(draw)) => draw,
        Some(Work::Unknown) => {
            return Err("Only the GPU knows how many vertices this call draws.");
        }
        _ => return Err("Select a draw to see its vertices."),
    };
    let state = open.state(eid).ok_or("The state at this draw is not known.")?;
    let shader = state.shaders.iter().find(|shader| shader.stage == Stage::Vertex);
    let reflection = shader.and_then(|shader| open.library().reflection(open.capture, shader)).unwrap_or_default();
    Ok(Mesh::new(&state, draw, &reflection.inputs))
}

#[derive(Serialize, Deserialize)]
struct Describe(Eid);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Summary {
    text: String,
    instances: u32,
    attributes: Vec<String>,
    position: Option<usize>,
    buffers: Vec<(ResourceId, String)>,
}

impl Query for Describe {
    /// Or why there is none.
    type Answer = std::result::Result<Summary, String>;

    fn answer(self, open: &Open) -> Result<Self::Answer> {
        Ok(mesh(open, self.0).map_err(String::from).map(|mesh| {
            let (draw, count) = (mesh.draw, text::count(mesh.draw.vertices.into()));
            let topology = mesh.topology.map(|topology| format!(", {}", topology_name(topology))).unwrap_or_default();
            let mut buffers: Vec<_> = mesh.attributes.iter().filter_map(|it| it.buffer.non_null()).collect();
            buffers.extend(mesh.index_buffer().and_then(|indices| indices.buffer.non_null()));
            buffers.sort();
            buffers.dedup();
            Summary {
                text: format!("{count} {}{topology}", if draw.is_indexed { "indices" } else { "vertices" }),
                instances: draw.instances,
                position: mesh.position(),
                attributes: mesh.attributes.into_iter().map(|it| it.name).collect(),
                buffers: buffers.into_iter().map(|id| (id, open.resources().name(id).into_owned())).collect(),
            }
        }))
    }
}

#[derive(Serialize, Deserialize)]
struct Rows {
    at: At,
    instance: u32,
    rows: Range<u64>,
}

impl Query for Rows {
    type Answer = Table;

    fn answer(self, open: &Open) -> Result<Table> {
        let Ok(mesh) = mesh(open, self.at.eid) else { return Ok(Table::default()) };
        Ok(self.at.read(open, |buffers| mesh.rows(buffers, self.instance, self.rows)))
    }
}

#[derive(Serialize, Deserialize)]
struct Edges {
    at: At,
    instance: u32,
    position: usize,
}

impl Query for Edges {
    type Answer = (Model, Provenance);

    fn answer(self, open: &Open) -> Result<Self::Answer> {
        let Ok(mesh) = mesh(open, self.at.eid) else { return Ok(Default::default()) };
        let wireframe = self.at.read(open, |buffers| mesh.wireframe(buffers, self.position, self.instance));
        Ok((Model::new(&wireframe), wireframe.provenance))
    }
}

/// `modes` begins the toolbar.
pub fn view(session: Session, modes: View) -> View {
    let described = session.query(move || Describe(session.eid.get()));
    let summary = create_selector(move || described.get().and_then(|summary| (*summary).clone().ok()));
    let (position, instance) = (create_signal(0), create_signal(0.0));
    let attributes = create_selector(move || summary.get_clone().map(|it| (it.attributes, it.position)));
    create_effect(move || position.set(attributes.get_clone().and_then(|it| it.1).unwrap_or(0)));
    let last_instance = create_selector(move || summary.get_clone().map_or(0, |it| it.instances.saturating_sub(1)));
    let shown_instance = create_selector(move || (instance.get() as u32).min(last_instance.get()));

    let controls = move || {
        let summary = summary.get_clone()?;
        let buffer = |(id, name)| link(name, move || Chosen::of(session).show(id, "", 0)).into();
        let names: Vec<_> = summary.attributes.into_iter().enumerate().collect();
        let instances = tags::input().r#type("number").min("0").max(summary.instances.saturating_sub(1).to_string());
        Some(View::from((
            txt("summary", summary.text),
            (summary.instances > 1).then(|| {
                let of = format!("of {}", text::count(summary.instances.into()));
                View::from(tags::label().children(("Instance", instances.bind(bind::valueAsNumber, instance), of)))
            }),
            (!names.is_empty())
                .then(|| View::from(tags::label().children(("Position", choice("Position", names, position))))),
            el("buffers").children(summary.buffers.into_iter().map(buffer).collect::<Vec<View>>()),
        )))
    };
    let absence = create_selector(move || match described.outcome.get_clone() {
        Some(Ok(summary)) => summary.as_ref().as_ref().err().cloned(),
        Some(Err(Failure(cause))) => Some(cause),
        None => Some(String::new()),
    });
    let body = move || absence.get_clone().map_or_else(|| untrack(|| panes(session, *position, shown_instance)), empty);
    (el("toolbar").children((modes, controls)), described.marking(body)).into()
}

fn panes(session: Session, position: ReadSignal<usize>, instance: ReadSignal<u32>) -> View {
    let picked = create_signal(None::<Vec<String>>);
    let query = move || {
        let instance = instance.get();
        move |at, rows| Rows { at, instance, rows }
    };
    let edges = load(move || {
        let (instance, position) = (instance.get(), position.get());
        ask_current(session, session.eid.get(), move |at| Edges { at, instance, position }, |it| it.1.wanted.clone())
    });
    let marked = create_selector(move || picked.with(|cells| cells.as_ref()?.get(1)?.parse().ok()));
    let picture = edges.view(move |it| (provenance_notice(session, &it.1), wireframe::view(&it.0, marked)));
    split("mesh", Axis::Column, 0.55, picture, rows::view(session, "Vertices", query, picked))
}
