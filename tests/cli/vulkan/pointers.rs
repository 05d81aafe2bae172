//! Shaders that read through device addresses, which are others in replay.

use std::fs;

use rdc_core::{Capture, api::vulkan::VkCmdPushConstants};
use tempfile::TempDir;

use super::validate;
use crate::{
    edited::Edited,
    replaying::*,
    support::{Ran, fixture},
};

const SCENE: &str = "vk-pointers";
const LAST_DISPATCH: u32 = 16;

/// The driver that made the fixture reports no addresses to RenderDoc. This is the capture that any other would give.
fn with_its_address() -> Edited {
    let capture = Capture::open(fs::read(fixture(SCENE)).unwrap()).unwrap();
    let push = capture.chunks().find(|chunk| chunk.name() == "vkCmdPushConstants").unwrap();
    let pushed = capture.bytes(push.read::<VkCmdPushConstants>().unwrap().values).unwrap();
    let address = u64::from_le_bytes(*pushed.first_chunk().unwrap());
    Edited::new(SCENE).set("vkAllocateMemory", 1, "opaqueCaptureAddress", address)
}

#[test]
fn a_matrix_keeps_its_layout_behind_a_translated_address() {
    let file = with_its_address().save();
    let out = TempDir::new().unwrap();
    let columns = id_of(SCENE, "Columns");
    let command = || replay(file.to_str().unwrap(), &[LAST_DISPATCH], &["--resource", &columns], &out);
    assert_eq!(validate(command()), "");
    let notes = Ran::of(&mut command()).expect(0).json()["notes"].to_string();
    assert!(notes.contains("uses the feature bufferDeviceAddress without enabling it"), "{notes}");
    assert!(!notes.contains("suspect"), "{notes}");

    let bytes = fs::read(out.path().join(format!("{LAST_DISPATCH}.bin"))).unwrap();
    let numbers: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    let expected =
        [[12, 13, 14, 15], [17, 21, 25, 29], [18, 22, 26, 30], [36, 37, 38, 39], [8, 9, 10, 11], [3, 4, 5, 0]];
    assert_eq!(numbers, expected.map(|column: [u8; 4]| column.map(f32::from)).as_flattened());
}

#[test]
fn a_buffer_whose_address_was_not_captured_is_named() {
    let (notes, _) = Edited::new(SCENE).replay(LAST_DISPATCH);
    let numbers = id_of(SCENE, "Numbers");
    assert!(notes.contains(&format!("lacks the address of buffer {numbers}")) && notes.contains("suspect"), "{notes}");
}
