//! What GLSL shaders work out, word by word.

use crate::{
    replaying::words,
    support::{fixture, json},
};

/// Functions such as `acos` differ by this much from one driver to another.
const TOLERANCE: f32 = 1e-3;

/// Holds a scene's buffer `Results` to Mesa's. `holds_floats` says which of its rows of four words need only be close.
pub fn assert_results_are_mesas(scene: &str, holds_floats: fn(usize) -> bool) {
    let events = json(&["events", &fixture(scene)]);
    let last = events.as_array().unwrap().last().unwrap()["eid"].as_u64().unwrap() as u32;
    let [ours] = words(scene, [last], "Results", &["--device", "cpu"]);
    let [theirs] = words(scene, [last], "Results", &[]);
    assert!(theirs.iter().filter(|&&word| word != 0).count() > 500 && ours.len() == theirs.len());

    let is_close = |ours: f32, theirs: f32| (ours - theirs).abs() <= TOLERANCE * theirs.abs().max(1.0);
    let mut differences = Vec::new();
    for (index, (&ours, &theirs)) in ours.iter().zip(&theirs).enumerate() {
        let row = index / 4;
        if ours != theirs && !(holds_floats(row) && is_close(f32::from_bits(ours), f32::from_bits(theirs))) {
            differences.push(format!("row {row}: {ours:#x} for {theirs:#x}"));
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn the_language_means_what_it_does_on_mesa() {
    assert_results_are_mesas("gl-language", |_| true);
}

#[test]
fn random_expressions_have_mesas_values() {
    assert_results_are_mesas("gl-expressions", |row| row % 2 == 1);
}
