//! Fixed-function state as rows.

use rdc_core::state::{Attachment, Entry, Group, Setting, Settings, State, Topology, Value};

use super::Row;

const SECTIONS: [(&str, &[Group]); 6] = [
    ("Viewports", &[Group::Viewport]),
    ("Depth and stencil", &[Group::Depth, Group::StencilFace]),
    ("Blending", &[Group::TargetBlending, Group::Blending]),
    ("Rasteriser", &[Group::Rasteriser]),
    ("Multisampling", &[Group::Multisampling]),
    ("Clearing", &[Group::Clearing]),
];

pub fn sections(state: &State) -> [(&'static str, Vec<Row>); 6] {
    let has_target =
        |index: u8| state.targets.iter().any(|target| target.attachment == Attachment::Colour(index.into()));
    let rows = |group: &Group| {
        let entries = state.settings.entries().iter().filter(|entry| entry.setting.group() == *group);
        let mut entries: Vec<_> =
            entries.filter(|entry| *group != Group::TargetBlending || has_target(entry.index)).collect();
        entries.sort_by_key(|entry| entry.index);
        entries.into_iter().map(|entry| row(state, entry))
    };
    SECTIONS.map(|(title, groups)| (title, groups.iter().flat_map(rows).collect()))
}

fn row(state: &State, entry: &Entry) -> Row {
    let name = entry.setting.name();
    let name = match (entry.setting.group(), entry.index) {
        (Group::StencilFace, 0) => format!("{name}, front"),
        (Group::StencilFace, _) => format!("{name}, back"),
        (_, 0) => name.into(),
        (_, index) => format!("{name} {index}"),
    };
    let has_patches = matches!(state.topology, Some((Topology::Patches(_), _)));
    let unused = is_switched_off(&state.settings, entry) || entry.setting == Setting::PatchSize && !has_patches;
    Row { unused, ..Row::new(name, entry.value, entry.origin) }
}

/// Whether the setting that it depends on is off.
fn is_switched_off(settings: &Settings, entry: &Entry) -> bool {
    let switch = match (entry.setting, entry.setting.group()) {
        (Setting::Scissor, _) => (Setting::ScissorTest, entry.index),
        (Setting::CullMode, _) => (Setting::Culling, 0),
        (Setting::DepthBias, _) => (Setting::DepthBiasTest, 0),
        (Setting::DepthWrite | Setting::DepthFunction, _) => (Setting::DepthTest, 0),
        (Setting::DepthBounds, _) => (Setting::DepthBoundsTest, 0),
        (Setting::LogicOperation, _) => (Setting::LogicTest, 0),
        (_, Group::StencilFace) => (Setting::StencilTest, 0),
        (Setting::Blend | Setting::WriteMask | Setting::ColourWrite, _) => return false,
        (_, Group::TargetBlending) => (Setting::Blend, entry.index),
        _ => return false,
    };
    settings.get(switch.0, switch.1) == Some(Value::Flag(false))
}
