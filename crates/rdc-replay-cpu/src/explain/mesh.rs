//! A draw's vertices after one of its stages.

use rdc_core::{
    frame::Eid,
    state::{ClipDepth, ClipOrigin, Stage, State},
};
use rdc_pipeline::{
    draw::{
        Wanted,
        inspect::{self, Focus, Transformed},
    },
    lanes_of,
    machine::Program,
};
use rdc_protocol::explain::{Column, ColumnScalar, Frustum, Mesh, MeshStage};
use rdc_replay::{Result, fault, require};
use rdc_shader::{
    Scalar,
    ir::{BuiltIn, Slot},
};

use super::Explainer;
use crate::{
    limits, pipeline_fault,
    run::{Ready, Rehearsal},
};

const STAGES: [(MeshStage, Stage); 4] = [
    (MeshStage::Vertex, Stage::Vertex),
    (MeshStage::TessControl, Stage::TessControl),
    (MeshStage::TessEvaluation, Stage::TessEvaluation),
    (MeshStage::Geometry, Stage::Geometry),
];

/// A column, with the output that has each of its words.
struct Output {
    column: Column,
    slots: Vec<Option<usize>>,
    is_position: bool,
}

impl Explainer<'_> {
    pub fn mesh(&mut self, eid: Eid, wanted: MeshStage, instance: u32, view: Option<u32>) -> Result<(Mesh, Vec<u8>)> {
        let whole = self.draw(eid)?;
        let has = |stage| whole.state.shaders.iter().any(|shader| shader.stage == stage && !shader.only_records);
        require!(!has(Stage::Mesh), Unsupported, "the cpu device cannot run mesh shaders");
        let stages: Vec<_> = STAGES.into_iter().filter(|&(_, stage)| has(stage)).collect();
        let found = stages.iter().rposition(|&(own, _)| wanted == MeshStage::Last || own == wanted);
        let found = found.ok_or_else(|| fault!(BadRequest, "event {eid} has no shader for that stage"))?;
        let (stage, shader_stage) = stages[found];

        // A control shader cannot be linked alone.
        let linked_stages = &stages[..stages.len().min(found + 1 + usize::from(stage == MeshStage::TessControl))];
        let work = whole.keeping(|stage| linked_stages.iter().any(|&(_, linked)| linked == stage));
        let linked = self.link_wanting(&work, Wanted { all_vertex_outputs: true, ..Wanted::default() })?;
        let program = &linked.programs()[found];
        let outputs = outputs(program, work.state.fixed_function.rasteriser.stream.value);
        let views: Vec<_> =
            lanes_of(work.state.render_pass.unwrap_or_default().view_mask.into()).map(|it| it as u32).collect();
        let view = view.or(views.first().copied()).unwrap_or(0);
        require!(views.contains(&view) || views.is_empty() && view == 0, BadRequest, "event {eid} has no view {view}");

        let mut mesh = Mesh {
            stage,
            stages: stages.iter().map(|&(stage, _)| stage).collect(),
            instances: 0,
            views,
            columns: outputs.iter().map(|output| output.column.clone()).collect(),
            position: outputs.iter().position(|output| output.is_position),
            rows: 0,
            primitives: 0,
            corners: 1,
            frustum: self.frustum(&work.state),
            notes: Vec::new(),
        };
        let most_rows = (limits::MESH_WORDS / mesh.row_words().max(program.outputs.len())) as u32;
        let made = self.rehearse(&work, &linked, |Rehearsal { ready, mut workers, gaps }| {
            mesh.notes.extend(gaps.caveat("this mesh"));
            let Ready::Draw(draw) = ready else {
                let or_condition = if work.state.condition.is_some() { ", or its condition fails" } else { "" };
                mesh.notes.push(format!("the draw has no vertices or no instances{or_condition}"));
                return Ok(Transformed::default());
            };
            mesh.instances = draw.work.instances;
            require!(instance < mesh.instances, BadRequest, "event {eid} has only {} instances", mesh.instances);
            let focus = Focus { instance: Some(instance), view: Some(view), ..Focus::default() };
            inspect::transform(&draw, shader_stage, focus, most_rows, &mut workers).map_err(pipeline_fault)
        })?;
        mesh.rows = made.indices.len() as u32;
        mesh.corners = made.corners.max(1) as u32;
        mesh.primitives = made.primitives.len() as u32 / (mesh.corners + 1);
        mesh.notes.extend(made.is_cut.then(|| format!("only the first {} rows are given", mesh.rows)));
        Ok((mesh, data(&made, &outputs, program.outputs.len())))
    }

    fn frustum(&self, state: &State) -> Frustum {
        let rasteriser = &state.fixed_function.rasteriser;
        let area = state.fixed_function.viewports.first().map(|viewport| viewport.area.value).unwrap_or_default();
        let rows_follow_y = (rasteriser.clip_origin.value == ClipOrigin::PositiveY) == (area.height < 0.0);
        Frustum {
            near: if rasteriser.clip_depth.value == ClipDepth::NegativeOneToOne { -1.0 } else { 0.0 },
            clips_depth: rasteriser.depth_clip.value,
            is_y_up: rows_follow_y == self.is_bottom_up(),
            aspect: Some((area.width / area.height).abs()).filter(|aspect| aspect.is_normal()).unwrap_or(1.0),
        }
    }
}

/// The position comes first, and always has four components.
fn outputs(program: &Program, stream: u32) -> Vec<Output> {
    let is_shown = |index: usize, slot: &Slot| {
        program.writes_output(index) && (slot.stream == stream || program.stage != Stage::Geometry)
    };
    let mut groups: Vec<Vec<(usize, &Slot)>> = Vec::new();
    for (index, slot) in program.outputs.iter().enumerate().filter(|&(index, slot)| is_shown(index, slot)) {
        let is_own = |other: &Slot| match slot.built_in {
            Some(_) => other.built_in == slot.built_in,
            None => other.built_in.is_none() && other.name == slot.name && other.location == slot.location,
        };
        match groups.iter_mut().find(|group| is_own(group[0].1) && group[0].1.scalar == slot.scalar) {
            Some(group) => group.push((index, slot)),
            None => groups.push(vec![(index, slot)]),
        }
    }
    let mut outputs: Vec<_> = groups.iter().map(|group| output(group)).collect();
    outputs.sort_by_key(|output| !output.is_position);
    outputs
}

fn output(group: &[(usize, &Slot)]) -> Output {
    let first = group[0].1;
    let is_position = first.built_in == Some(BuiltIn::Position);
    let components = || group.iter().map(|(_, slot)| slot.component);
    let words = if is_position { 0..=3 } else { components().min().unwrap_or(0)..=components().max().unwrap_or(0) };
    let mut slots: Vec<_> =
        words.map(|word| group.iter().find(|(_, slot)| slot.component == word).map(|it| it.0)).collect();
    let (scalar, width) = match first.scalar {
        Scalar::Float(8) => (ColumnScalar::Double, 2),
        Scalar::Int(8) => (ColumnScalar::Int64, 2),
        Scalar::Uint(8) | Scalar::Address => (ColumnScalar::Uint64, 2),
        Scalar::Float(_) => (ColumnScalar::Float, 1),
        Scalar::Int(_) => (ColumnScalar::Int, 1),
        _ => (ColumnScalar::Uint, 1),
    };
    slots.resize(slots.len().next_multiple_of(width), None);
    let name = match (first.built_in, first.location) {
        (Some(_), _) if !first.name.is_empty() => first.name.trim_end_matches("[0]").into(),
        _ if !first.name.is_empty() => first.name.clone(),
        (Some(built_in), _) => format!("{built_in:?}"),
        (None, location) => format!("location {}", location.unwrap_or(0)),
    };
    Output { column: Column { name, scalar, components: (slots.len() / width) as u32 }, slots, is_position }
}

/// As [`Mesh`] describes it. Each row of `made` has `width` words.
fn data(made: &Transformed, outputs: &[Output], width: usize) -> Vec<u8> {
    let slots: Vec<_> = outputs.iter().flat_map(|output| &output.slots).collect();
    let mut data =
        Vec::with_capacity(4 * (made.indices.len() * (Mesh::ROW_HEAD + slots.len()) + made.primitives.len()));
    for (row, index) in made.indices.iter().enumerate() {
        let words = slots.iter().map(|slot| slot.map_or(0, |slot| made.words[row * width + slot]));
        data.extend([index.is_some().into(), index.unwrap_or(0)].into_iter().chain(words).flat_map(u32::to_le_bytes));
    }
    data.extend(made.primitives.iter().flat_map(|word| word.to_le_bytes()));
    data
}
