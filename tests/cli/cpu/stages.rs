//! Tessellation, geometry shaders and transform feedback.

use crate::replaying::words;

#[test]
fn the_recorded_vertices_are_mesas_in_the_same_order() {
    let [ours] = words("gl-stages", [61], "Recorded", &["--device", "cpu"]);
    let [theirs] = words("gl-stages", [61], "Recorded", &[]);
    assert!(theirs.chunks(theirs.len() / 8).all(|share| share.iter().any(|&word| word != 0)));
    let is_off = |(&ours, &theirs)| (f32::from_bits(ours) - f32::from_bits(theirs)).abs() > 1e-4;
    assert_eq!((ours.len(), ours.iter().zip(&theirs).position(is_off)), (theirs.len(), None));
}
