//! GL's clears, uploads, copies and queries, held to Mesa.

use crate::replaying::{events, words};

#[test]
fn each_way_to_write_without_drawing_leaves_what_mesa_leaves() {
    let last = [*events("gl-transfers").last().unwrap()];
    let layers = ["0", "1", "2", "3"].map(|layer| ("Layers", layer));
    for (name, layer) in ["Canvas", "Gamma", "Depth", "Words"].map(|name| (name, "0")).into_iter().chain(layers) {
        let [on_mesa] = words("gl-transfers", last, name, &["--layer", layer]);
        let [on_cpu] = words("gl-transfers", last, name, &["--layer", layer, "--device", "cpu"]);
        // A blit into `Canvas` decodes sRGB, which Mesa approximates.
        let slack = u8::from(name == "Canvas");
        let is_off = |ours: u32, theirs: u32| {
            ours.to_le_bytes().into_iter().zip(theirs.to_le_bytes()).any(|(a, b)| a.abs_diff(b) > slack)
        };
        let differing = on_cpu.iter().zip(&on_mesa).position(|(&ours, &theirs)| is_off(ours, theirs));
        assert_eq!((on_cpu.len(), differing), (on_mesa.len(), None), "{name}, layer {layer}");
    }
}
