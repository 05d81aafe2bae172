//! Buffers that are bound at offsets which the device does not allow.

use rdc_core::{frame::Eid, resources::Resources};
use rdc_replay::Replay;

use super::{Scene, driver::Fake, event};

const BACKGROUND: [u8; 3] = [32, 32, 64];
const WHITE: [u8; 3] = [255; 3];
const CYAN: [u8; 3] = [0, 255, 255];
const RED: [u8; 3] = [255, 0, 0];
const YELLOW: [u8; 3] = [255, 255, 0];

/// Where the dispatch of `vk-offsets` adds to `Colours`.
const SUM_OFFSET: u64 = 112;

fn open(alignment: u64) -> Scene {
    Scene::open("vk-offsets", Fake { offset_alignment: Some(alignment), ..Fake::default() }).unwrap()
}

fn quads(scene: &mut Scene, eid: Eid) -> [[u8; 3]; 4] {
    scene.replay.run_to(eid).unwrap();
    let window = scene.replay.targets().unwrap().colour[0];
    let bytes = scene.replay.read_texture(window).unwrap().bytes;
    [0, 16, 32, 48].map(|x| bytes.as_chunks().0[x]).map(|[blue, green, red, _alpha]| [red, green, blue])
}

fn sum(scene: &mut Scene, eid: Eid) -> Vec<f32> {
    let resources = Resources::scan(&scene.capture);
    let colours = resources.iter().find(|one| resources.name(one.id) == "Colours").unwrap().id;
    scene.replay.run_to(eid).unwrap();
    let bytes = scene.replay.read_buffer(colours, SUM_OFFSET, 16).unwrap();
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

#[test]
fn shaders_read_what_the_buffer_holds_at_each_draw() {
    for alignment in [64, 256] {
        let mut scene = open(alignment);
        assert_eq!(quads(&mut scene, 22), [WHITE, CYAN, BACKGROUND, BACKGROUND]);
        assert_eq!(quads(&mut scene, 32), [WHITE, CYAN, RED, YELLOW]);
        assert_eq!(quads(&mut scene, 25), [WHITE, CYAN, RED, BACKGROUND]);
        assert!(scene.has_note("uses aligned copies"));
    }
}

#[test]
fn what_a_shader_writes_reaches_the_buffer_and_is_undone() {
    let mut scene = open(64);
    let cyan = [0.0, 1.0, 1.0, 1.0];
    assert_eq!([12, 7].map(|eid| sum(&mut scene, eid)), [cyan, [0.0; 4]]);
    scene.measure(&["gpu_duration"], &[event(12)]).unwrap();
    assert_eq!(sum(&mut scene, 36), cyan);
    assert!(scene.has_note("do not share writes"));
}

#[test]
fn offsets_that_the_device_allows_need_no_copies() {
    let mut scene = open(16);
    assert_eq!(quads(&mut scene, 32), [WHITE, CYAN, RED, YELLOW]);
    assert!(scene.notes.borrow().is_empty());
}
