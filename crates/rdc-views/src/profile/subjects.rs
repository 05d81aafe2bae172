//! What each draw works with: the names that tell it from other draws, and the groups that share its time.

use std::collections::BTreeMap;

use rdc_core::{
    ResourceId,
    frame::{Eid, Kind, Part, Work},
    resources::Resources,
    state::{Access, Role, Shader, Stage, State, States},
};
use serde::{Deserialize, Serialize};

use super::{Group, GroupBy, Profile};
use crate::{
    pipeline::{Readers, Sources},
    text,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Subjects {
    /// In the order of their events.
    pub draws: Vec<DrawNames>,
    /// Of every kind but [`GroupBy::Waste`], which only replay can find.
    pub groups: Vec<Group>,
}

/// The names of a draw or a dispatch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DrawNames {
    pub eid: Eid,
    /// That of its last stage.
    pub shader: Option<String>,
    /// Its size, with the buffer of its indices or vertices.
    pub mesh: Option<String>,
}

/// The events of each group. One module can hold several shaders, which only their names tell apart.
#[derive(Default)]
struct Members(BTreeMap<(GroupBy, Option<ResourceId>, String), Vec<Eid>>);

impl Members {
    fn add(&mut self, by: GroupBy, id: Option<ResourceId>, name: String, eid: Eid) {
        let events = self.0.entry((by, id, name)).or_default();
        if events.last() != Some(&eid) {
            events.push(eid);
        }
    }

    fn into_groups(self) -> Vec<Group> {
        self.0.into_iter().map(|((by, id, name), events)| Group { by, id, name, events }).collect()
    }
}

impl Subjects {
    /// It takes one pass over the frame.
    pub fn of(sources: Sources) -> Self {
        let Sources { capture, frame, resources, library, .. } = sources;
        let (mut states, mut readers) = (States::new(capture), Readers::new(capture, library));
        let (mut draws, mut members) = (Vec::new(), Members::default());
        for (eid, event) in (1..).zip(frame.events()) {
            let kind = frame.action(eid).map(|action| action.kind);
            let call = capture.api().chunk_name(capture.chunk_ids()[event.chunk as usize]);
            let is_barrier = event.part == Part::Call && (call.contains("Barrier") || call.contains("WaitEvents"));
            if !is_barrier && !kind.is_some_and(Kind::is_work) {
                continue;
            }
            let runs_shaders = matches!(kind, Some(Kind::Draw | Kind::Dispatch));
            if let Some(state) = runs_shaders.then(|| states.at(capture, frame, eid)).flatten() {
                if let Some(shader) = state.shaders.last() {
                    members.add(GroupBy::Shader, Some(shader.resource), shader_name(resources, shader), eid);
                }
                if let Some((id, _)) = state.pipeline {
                    members.add(GroupBy::Pipeline, Some(id), resources.name(id).into(), eid);
                }
                draws.push(DrawNames { eid, shader: code_name(resources, &state), mesh: mesh_name(resources, &state) });
            }
            let accesses = states.event_uses(capture, frame, eid, &mut readers).accesses;
            for access in &accesses {
                if let Some(by) = grouping(sources, access, is_barrier) {
                    members.add(by, Some(access.resource), resources.name(access.resource).into(), eid);
                }
            }
            if is_barrier && accesses.is_empty() {
                members.add(GroupBy::Barrier, None, format!("{call}, of no one resource"), eid);
            }
        }
        Self { draws, groups: members.into_groups() }
    }
}

fn grouping(sources: Sources, access: &Access, is_barrier: bool) -> Option<GroupBy> {
    let is_texture = sources.contents.texture(access.resource).is_some();
    match access.role {
        _ if is_barrier => Some(GroupBy::Barrier),
        Role::ColourTarget | Role::DepthTarget | Role::DepthTest => Some(GroupBy::Target),
        Role::Clear | Role::ShaderWrite | Role::CopyDestination if is_texture => Some(GroupBy::Target),
        Role::ShaderRead if is_texture => Some(GroupBy::Texture),
        _ => None,
    }
}

fn shader_name(resources: &Resources, shader: &Shader) -> String {
    let entry = shader.entry_point.as_deref().filter(|&entry| entry != "main");
    let stage = (shader.stage != Stage::Fragment).then(|| shader.stage.name().to_lowercase());
    let details: Vec<_> = entry.into_iter().chain(stage.as_deref()).collect();
    let name = resources.name(shader.resource);
    if details.is_empty() { name.into() } else { format!("{name} ({})", details.join(", ")) }
}

/// Programs often label a pipeline and not its shaders, and a label says more than a number.
fn code_name(resources: &Resources, state: &State) -> Option<String> {
    let shader = state.shaders.last()?;
    let of_pipeline = state.pipeline.and_then(|(id, _)| resources.label(id));
    let of_pipeline = of_pipeline.filter(|_| resources.label(shader.resource).is_none());
    Some(of_pipeline.map_or_else(|| shader_name(resources, shader), String::from))
}

fn mesh_name(resources: &Resources, state: &State) -> Option<String> {
    let draw = match state.work {
        Work::Draw(draw) => draw,
        Work::Groups([x, y, z]) => return Some(format!("{x} × {y} × {z} groups")),
        _ => return None,
    };
    let (one, many) = if draw.is_indexed { ("index", "indices") } else { ("vertex", "vertices") };
    let instances =
        if draw.instances == 1 { String::new() } else { format!("{} × ", text::count(draw.instances.into())) };
    let indices = state.index_buffer.filter(|_| draw.is_indexed).map(|indices| indices.buffer);
    let buffer = indices.or_else(|| Some(state.vertex_buffers.first()?.buffer)).filter(|id| !id.is_null());
    let source = buffer.map(|id| format!(" of {}", resources.name(id))).unwrap_or_default();
    Some(format!("{instances}{}{source}", text::counted(draw.vertices.into(), one, many)))
}

impl Profile {
    /// `None` unless the row is one draw or dispatch.
    pub fn draw_names(&self, row: usize) -> Option<&DrawNames> {
        let row = self.rows.get(row).filter(|row| row.kind.is_some())?;
        let draws = &self.subjects.draws;
        draws.get(draws.binary_search_by_key(&row.eid, |draw| draw.eid).ok()?)
    }

    /// A draw's marker, shader and mesh, such as `Trees · Leaves · 96 vertices of Buffer 7`.
    pub fn describe_draw(&self, row: usize) -> Option<String> {
        let DrawNames { shader, mesh, .. } = self.draw_names(row)?;
        let parts = self.rows[row].markers.last().into_iter().chain(shader).chain(mesh);
        Some(parts.map(String::as_str).collect::<Vec<_>>().join(" · ")).filter(|words| !words.is_empty())
    }
}
