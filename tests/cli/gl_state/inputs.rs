//! Vertex input, transform feedback and conditions.

use rdc_core::state::{Components, State};

use super::Scene;
use crate::replaying::GREEN;

/// By location.
fn constants(state: &State) -> Vec<Option<Components>> {
    state.attributes.iter().filter(|it| it.name.is_some()).map(|attribute| attribute.constant).collect()
}

#[test]
fn an_input_with_no_array_has_its_constant() {
    let scene = Scene::open("gl-inputs");
    let expect = |marker, tint, steps| {
        let expected = [None, Some(Components::Float(tint)), Some(Components::Int(steps))];
        assert_eq!(constants(&scene.state(marker)), expected, "{marker}");
    };
    expect("Saved", [0.2, 0.4, 0.6, 1.0], [1, -2, 3, 4]);
    expect("Called", [1.0, 0.0, 0.2, 0.0], [-5, 6, 0, 1]);
    expect("Packed", [0.0, 1.0, 0.0, 1.0], [-5, 6, 0, 1]);
    assert_eq!(scene.state("Called").vertex_buffers.len(), 1);
    scene.assert_paints(&[("Saved", [52, 100, 156]), ("Called", [250, 6, 51]), ("Packed", GREEN)]);
}

#[test]
fn arrays_have_their_formats_and_hide_the_constants() {
    let scene = Scene::open("gl-inputs");
    let state = scene.state("Arrays");
    let formats: Vec<_> = state.attributes.iter().map(|attribute| attribute.format.unwrap().to_string()).collect();
    assert_eq!(formats, ["R32G32_FLOAT", "B8G8R8A8_UNORM", "R8G8B8A8_SINT", "R64_FLOAT"]);
    let steps = &state.attributes[2];
    assert_eq!((steps.slot, steps.offset, steps.divisor, steps.constant), (1, 4, Some(1), None));
    scene.assert_paints(&[("Arrays", [1, 102, 203])]);
}

#[test]
fn the_fixed_restart_index_wins() {
    let scene = Scene::open("gl-inputs");
    let indices = ["Arrays", "Own restart", "Fixed restart"].map(|marker| scene.state(marker).restart_index);
    assert_eq!(indices, [None, Some(7), Some(0xFFFF)]);
}

#[test]
fn feedback_appends_after_its_first_draw() {
    let scene = Scene::open("gl-inputs");
    let buffer = |marker| scene.state(marker).feedback.map(|feedback| feedback.buffers[0]);
    let appends = ["Arrays", "Recording", "Paused", "Appending", "Own restart"].map(|it| Some(buffer(it)?.appends));
    assert_eq!(appends, [None, Some(false), None, Some(true), None]);
    let view = buffer("Recording").unwrap().view;
    assert_eq!((&*scene.name_of(view.resource), view.offset, view.size), ("Recorded", 16, Some(192)));
}

#[test]
fn a_conditional_draw_names_its_query() {
    let scene = Scene::open("gl-feedback");
    assert_eq!(scene.state("Hidden").condition, None);
    let [visible, hidden] = ["If visible", "If hidden"].map(|marker| scene.state(marker).condition.unwrap());
    assert!(visible.resource != hidden.resource && !visible.runs_if_zero);
}
