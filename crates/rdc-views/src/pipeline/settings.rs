//! Fixed-function state as rows.

use rdc_core::state::{Attachment, Conservative, Entry, FillMode, Group, Setting, Stage, State, Topology};

use super::{Row, Subject};

const SECTIONS: [(Subject, &[Group]); 6] = [
    (Subject::Viewports, &[Group::Viewport]),
    (Subject::DepthStencil, &[Group::Depth, Group::StencilFace]),
    (Subject::Blending, &[Group::TargetBlending, Group::Blending]),
    (Subject::Rasteriser, &[Group::Rasteriser]),
    (Subject::Multisampling, &[Group::Multisampling]),
    (Subject::Clearing, &[Group::Clearing]),
];

pub fn sections(state: &State) -> [(Subject, Vec<Row>); 6] {
    let has_target =
        |index: u8| state.targets.iter().any(|target| target.attachment == Attachment::Colour(index.into()));
    let rows = |group: &Group| {
        let entries = state.settings.entries().iter().filter(|entry| entry.setting.group() == *group);
        let mut entries: Vec<_> =
            entries.filter(|entry| *group != Group::TargetBlending || has_target(entry.index)).collect();
        entries.sort_by_key(|entry| entry.index);
        entries.into_iter().map(|entry| row(state, entry))
    };
    SECTIONS.map(|(subject, groups)| (subject, groups.iter().flat_map(rows).collect()))
}

fn row(state: &State, entry: &Entry) -> Row {
    let name = entry.setting.name();
    let name = match (entry.setting.group(), entry.index) {
        (Group::StencilFace, 0) => format!("{name}, front"),
        (Group::StencilFace, _) => format!("{name}, back"),
        (_, 0) => name.into(),
        (_, index) => format!("{name} {index}"),
    };
    Row { unused: !has_effect(state, entry), ..Row::new(name, entry.value, entry.origin) }
}

/// False where a switch that it depends on is off, or it is for primitives of another kind.
pub(crate) fn has_effect(state: &State, entry: &Entry) -> bool {
    let fixed = &state.fixed_function;
    let (rasteriser, tests) = (&fixed.rasteriser, &fixed.depth_stencil);
    let index = usize::from(entry.index);
    let topology = state.topology.map(|(topology, _)| topology);
    let has_patches = matches!(topology, Some(Topology::Patches(_)));
    let has_stage = |stage| state.shaders.iter().any(|shader| shader.stage == stage);
    let may_draw_points = topology == Some(Topology::Points)
        || has_patches
        || has_stage(Stage::Geometry)
        || rasteriser.fill_mode.value == FillMode::Points;
    match (entry.setting, entry.setting.group()) {
        (Setting::PatchSize | Setting::DomainIsLowerLeft, _) => has_patches,
        (Setting::InnerLevels | Setting::OuterLevels, _) => has_patches && !has_stage(Stage::TessControl),
        (Setting::Scissor, _) => fixed.viewports.get(index).is_none_or(|viewport| viewport.scissor_test.value),
        (Setting::CullMode, _) => rasteriser.culling.value,
        (Setting::DepthBias, _) => {
            rasteriser.biases_fills.value || rasteriser.biases_lines.value || rasteriser.biases_points.value
        }
        (Setting::LineDepthBiasTest, _) => rasteriser.fill_mode.value == FillMode::Lines,
        (Setting::PointDepthBiasTest, _) => rasteriser.fill_mode.value == FillMode::Points,
        (Setting::ShaderPointSize | Setting::PointFade | Setting::PointOriginIsUpperLeft, _) => may_draw_points,
        (Setting::ExtraOverestimation, _) => rasteriser.conservative.value == Conservative::Overestimate,
        (Setting::MinSampleShading, _) => fixed.multisampling.sample_shading.value,
        (Setting::SampleMask, _) => fixed.multisampling.mask_test.value,
        (Setting::DepthWrite | Setting::DepthFunction, _) => tests.depth_test.value,
        (Setting::DepthBounds, _) => tests.bounds_test.value,
        (Setting::LogicOperation, _) => fixed.blending.logic_test.value,
        (_, Group::StencilFace) => tests.stencil_test.value,
        (Setting::Blend | Setting::WriteMask | Setting::ColourWrite, _) => true,
        (_, Group::TargetBlending) => fixed.blending.targets.get(index).is_none_or(|target| target.enabled.value),
        _ => true,
    }
}
