//! Fixed-function state. What RenderDoc saved is the driver's own answer, so the calls must come to the same.

use rdc_core::state::{
    BlendFactor, BlendOp, ClipDepth, CompareOp, Coverage, CullMode, DepthBias, LineMode, LogicOp, ProvokingVertex,
    Setting, StencilOp,
};
use serde_json::Value;

use super::Scene;

impl Scene {
    /// Without the calls that set them.
    fn values(&self, marker: &str) -> Value {
        serde_json::to_value(&*self.state(marker).fixed_function).unwrap()
    }
}

#[test]
fn calls_come_to_the_state_that_the_driver_reported() {
    let scene = Scene::open("gl-fixed");
    assert_ne!(scene.values("Fresh"), scene.values("Saved"));
    assert_eq!(scene.values("Called"), scene.values("Saved"));
    assert_eq!(scene.values("Refused"), scene.values("Saved"));
}

#[test]
fn the_geometry_stages_have_the_scenes_values() {
    let fixed = Scene::open("gl-fixed").state("Called").fixed_function;
    let patches = fixed.tessellation;
    assert_eq!((patches.patch_size.value, patches.inner_levels.value), (5, [2.0, 3.0]));
    assert_eq!(patches.outer_levels.value, [4.0, 5.0, 6.0, 7.0]);
    assert!(fixed.primitive_restart.value && patches.is_domain_lower_left.value);

    let viewports = fixed.viewports.iter().map(|it| (it.area.value.width, it.depth_range.value, it.scissor_test.value));
    let first = (30.0, [0.25, 0.75], false);
    assert_eq!(Vec::from_iter(viewports), [first, first, (7.0, [1.0, 0.5], true)]);

    let it = &fixed.rasteriser;
    assert_eq!((it.clip_distances.value, it.depth_clamp.value, it.depth_clip.value), (0b10010, true, false));
    assert_eq!([it.biases_fills.value, it.biases_lines.value, it.biases_points.value], [false, true, false]);
    assert_eq!(it.depth_bias.value, DepthBias { constant: 3.0, slope: 2.0, clamp: 0.0 });
    assert_eq!((it.cull_mode.value, it.line_mode.value), (CullMode::Front, LineMode::Smooth));
    assert_eq!([it.line_width.value, it.point_size.value, it.point_fade_threshold.value], [0.5, 4.0, 2.0]);
    assert!(it.shader_sets_point_size.value && !it.is_point_origin_upper_left.value);
}

#[test]
fn the_fragment_stages_have_the_scenes_values() {
    let state = Scene::open("gl-fixed").state("Called");
    let fixed = &state.fixed_function;
    let samples = &fixed.multisampling;
    assert_eq!((samples.mask_test.value, samples.sample_mask.value, samples.min_sample_shading.value), (true, 5, 0.5));
    assert_eq!(samples.coverage.value, Some(Coverage { value: 0.25, is_inverted: true }));

    let faces = [fixed.depth_stencil.front, fixed.depth_stencil.back];
    let faces = faces.map(|it| (it.function.value, it.reference.value, it.write_mask.value, it.pass.value));
    assert_eq!(faces[0], (CompareOp::Less, 1, 0x33, StencilOp::IncrementAndClamp));
    assert_eq!(faces[1], (CompareOp::Greater, 2, 0x44, StencilOp::IncrementAndWrap));

    let [first, second, ..] = fixed.blending.targets[..] else { panic!("GL has eight targets") };
    assert_eq!([first, second].map(|it| (it.enabled.value, it.write_mask.value)), [(false, 0b0101), (true, 0b1111)]);
    assert_eq!((second.alpha.source.value, second.alpha.operation.value), (BlendFactor::ConstantAlpha, BlendOp::Max));
    assert_eq!((fixed.blending.logic_op.value, fixed.blending.dither.value), (LogicOp::Xor, false));

    for setting in [Setting::StencilFail, Setting::SourceColour] {
        assert_eq!(state.settings.get(setting, 0).unwrap().to_string(), "GL_ZERO");
    }
}

#[test]
fn values_are_clamped_and_a_plain_call_sets_every_viewport() {
    let fixed = Scene::open("gl-fixed").state("Clamped").fixed_function;
    let viewports = fixed.viewports.iter().map(|it| (it.area.value.width, it.depth_range.value));
    assert_eq!(Vec::from_iter(viewports), [(16.0, [0.0, 1.0]); 3]);
    let face = fixed.depth_stencil.back;
    assert_eq!((face.reference.value, face.read_mask.value), (255, 0xFF));
    assert_eq!(fixed.multisampling.min_sample_shading.value, 1.0);
}

#[test]
fn what_es_implies_has_its_value_and_no_row() {
    let state = Scene::open("gles-sampling").state("Cube");
    let it = &state.fixed_function.rasteriser;
    assert!(state.fixed_function.multisampling.enabled.value && it.shader_sets_point_size.value && it.depth_clip.value);
    assert_eq!((it.clip_depth.value, it.provoking_vertex.value), (ClipDepth::NegativeOneToOne, ProvokingVertex::Last));
    for setting in [Setting::Multisample, Setting::ShaderPointSize, Setting::PointSize, Setting::ProvokingVertex] {
        assert_eq!(state.settings.get(setting, 0), None);
    }
}
