//! Devices of Vulkan 1.2 with no dynamic rendering, extended dynamic state or push descriptors, and few vertex formats.

use std::rc::Rc;

use ash::vk::{self, Format};
use rdc_core::{frame::Eid, state::CullMode};
use rdc_protocol::{Subresource, counters::Value};
use rdc_replay::{
    Replay,
    edits::{Overrides, Patch, Patches},
};

use super::{Scene, driver::Fake, event, open_bare_device};
use crate::driver::Need;

const BACKGROUND: [u8; 3] = [32, 32, 64];
const RED: [u8; 3] = [255, 0, 0];
const YELLOW: [u8; 3] = [255, 255, 0];
const STATES: [[u8; 3]; 8] = [RED, YELLOW, YELLOW, BACKGROUND, BACKGROUND, YELLOW, BACKGROUND, YELLOW];
const LAST_EVENT: Eid = 160;

fn bare() -> Fake {
    let lacking_extensions = vec![
        vk::EXT_COLOR_WRITE_ENABLE_NAME,
        vk::EXT_EXTENDED_DYNAMIC_STATE_NAME,
        vk::EXT_EXTENDED_DYNAMIC_STATE2_NAME,
        vk::EXT_VERTEX_INPUT_DYNAMIC_STATE_NAME,
        vk::KHR_DYNAMIC_RENDERING_NAME,
        vk::KHR_PUSH_DESCRIPTOR_NAME,
    ];
    Fake { is_validated_1_2: true, lacking_extensions, ..Fake::default() }
}

/// The middles of the window's cells of 8 × 8 in a row.
fn cells(scene: &mut Scene, eid: Eid, row: usize) -> [[u8; 3]; 8] {
    scene.replay.run_to(eid).unwrap();
    let window = scene.replay.targets().unwrap().colour[0];
    let bytes = scene.replay.read_texture(window).unwrap().bytes;
    let middle = |cell| bytes.as_chunks().0[64 * (8 * row + 4) + 8 * cell + 4];
    std::array::from_fn(middle).map(|[blue, green, red, _alpha]| [red, green, blue])
}

#[test]
fn every_draw_has_its_own_state_forwards_and_backwards() {
    let mut scene = Scene::open("vk-adaptations", bare()).unwrap();
    for (eid, drawn) in [(42, 1), (53, 2), (59, 3), (82, 8), (71, 6), (LAST_EVENT, 8)] {
        let expected = std::array::from_fn(|cell| if cell < drawn { STATES[cell] } else { BACKGROUND });
        assert_eq!(cells(&mut scene, eid, 0), expected, "{eid}");
    }
    let samples = scene.measure(&["samples_passed"], &[59, 65, 77, 146].map(event)).unwrap();
    assert_eq!(samples, [[64, 0, 0, 256].map(|count| Ok(Value::Integer(count)))]);
    assert!(["lacks dynamic rendering", "STENCIL_OP", "lacks push descriptors"].iter().all(|it| scene.has_note(it)));
}

#[test]
fn a_suspended_pass_goes_on_and_resolves_only_at_its_end() {
    let mut scene = Scene::open("vk-adaptations", bare()).unwrap();
    let mut texel = |eid, name, at| scene.texel(eid, name, Subresource::default(), at);
    let [green, blue, black] = [[0, 255, 0, 255], [255, 0, 0, 255], [0, 0, 0, 255]];
    assert_eq!([148, 152, 154].map(|eid| texel(eid, "Resolved", [4, 4])), [blue, blue, green]);
    assert_eq!([[12, 12], [12, 4]].map(|at| texel(154, "Resolved", at)), [green, black]);
}

#[test]
fn converted_attributes_have_the_values_that_the_driver_reads_itself() {
    let own = cells(&mut Scene::open("vk-adaptations", Fake::default()).unwrap(), LAST_EVENT, 1);
    let lacking_formats = vec![
        Format::R8G8B8_UNORM,
        Format::R8G8B8_SNORM,
        Format::R16G16B16_SFLOAT,
        Format::R8G8B8A8_USCALED,
        Format::R16G16_SSCALED,
        Format::A2R10G10B10_SNORM_PACK32,
        Format::B8G8R8_UNORM,
        Format::B10G11R11_UFLOAT_PACK32,
    ];
    let mut scene = Scene::open("vk-adaptations", Fake { lacking_formats, ..bare() }).unwrap();
    assert_eq!(cells(&mut scene, LAST_EVENT, 1), own);
    assert_eq!(scene.notes.borrow().iter().filter(|note| note.contains("replay converts")).count(), 8);
}

#[test]
fn an_edit_overrides_baked_state_for_its_one_draw() {
    let mut scene = Scene::open("vk-adaptations", bare()).unwrap();
    let mut patches = Patches::default();
    for (eid, cull_mode) in [(42, CullMode::Both), (65, CullMode::None)] {
        let overrides = Overrides { cull_mode: Some(cull_mode), ..Overrides::default() };
        patches.events.insert(eid, Patch { overrides, ..Patch::default() });
    }
    scene.replay.set_patches(Rc::new(patches)).unwrap();
    let mut expected = STATES;
    expected[0] = BACKGROUND;
    expected[4] = YELLOW;
    assert_eq!(cells(&mut scene, LAST_EVENT, 0), expected);
}

#[test]
fn robust_access_gives_way_to_updates_after_binding_only_where_the_device_cannot_have_both() {
    const UPDATES: &str = "descriptorBindingUniformBufferUpdateAfterBind";
    let enabled = |lacks_robust_updates, needs: &[Need]| {
        let (loader, _verdict) = Fake { lacks_robust_updates, ..Fake::default() }.install();
        let gpu = open_bare_device(loader, needs).unwrap();
        ["robustBufferAccess", "robustBufferAccess2", UPDATES].map(|feature| gpu.features.has(feature))
    };
    assert_eq!(enabled(false, &[Need::Feature(UPDATES)]), [true, true, true]);
    assert_eq!(enabled(true, &[Need::Feature(UPDATES)]), [false, false, true]);
    assert_eq!(enabled(true, &[]), [true, true, false]);
}
