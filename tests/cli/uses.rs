//! What each event reads and writes, on `gl-uses` and `vk-uses`, whose sources give the right values.

use std::fs;

use rdc_core::{
    Capture, ResourceId,
    api::vulkan::VkBufferUsageFlags,
    contents::Aspect,
    frame::{Eid, Kind},
    state::{Attachment, Role, State},
};
use rdc_protocol::Subresource;
use rdc_session::{
    Session,
    queries::textures::{ListUsed, Writes},
};
use serde_json::json;

use crate::{
    edited::Edited,
    support::{fixture, json, run},
};

fn open(path: impl AsRef<std::path::Path>) -> Session {
    Session::new(Capture::open(fs::read(path).unwrap()).unwrap())
}

fn id(session: &Session, name: &str) -> ResourceId {
    let resources = session.resources();
    let contents = session.contents();
    let mut stored = contents.textures().map(|it| it.id).chain(contents.buffers().map(|it| it.id));
    stored.find(|&id| resources.name(id).starts_with(name)).expect(name)
}

/// The first action inside a marker region.
fn event(session: &Session, marker: &str) -> Eid {
    let actions = session.frame().actions();
    let region = actions.iter().position(|it| it.kind == Kind::Region && it.label.as_deref() == Some(marker));
    actions[region.expect(marker) + 1].eid
}

fn state(session: &Session, marker: &str) -> State {
    session.state(event(session, marker)).unwrap()
}

/// Each use as `MARKER: ROLE, PART`.
fn uses(session: &Session, name: &str) -> Vec<String> {
    let id = id(session, name);
    let contents = session.contents();
    let words = |it: rdc_views::inventory::PartUse| {
        let text = format!(
            "{}: {}, {}",
            session.frame().markers(it.eid).join("/"),
            it.role.name(),
            it.describe(contents.texture(id))
        );
        text.trim_end_matches(", ").to_owned()
    };
    rdc_views::inventory::part_uses(id, &session.usage(), &contents).into_iter().map(words).collect()
}

/// What `state` prints at an event.
fn report(path: &str, session: &Session, marker: &str) -> String {
    run(&["state", path, "--event", &event(session, marker).to_string()]).expect(0).stdout
}

#[test]
fn read_only_storage_is_read_and_a_range_is_kept() {
    for scene in ["gl-uses", "vk-uses"] {
        let uses = uses(&open(fixture(scene)), "Values");
        let by_shaders: Vec<_> = uses.iter().filter(|it| it.contains("shader")).take(3).collect();
        let expected = [
            "Read: shader read, 256 bytes at 0",
            "Write: shader read or write, 256 bytes at 256",
            "Read unwritten: shader read, 256 bytes at 0",
        ];
        assert_eq!(by_shaders, expected, "{scene}");
    }
}

#[test]
fn values_are_out_of_date_only_after_an_event_that_can_write_them() {
    for scene in ["gl-uses", "vk-uses"] {
        let path = fixture(scene);
        let session = open(&path);
        let current = report(&path, &session, "Read unwritten");
        assert!(current.contains("scale  float  8") && !current.contains("out of date"), "{current}");
        let stale = report(&path, &session, "Read written");
        assert!(stale.contains(&format!("written the buffer at event {},", event(&session, "Write"))), "{stale}");

        // With no reflection, all that is bound for storage counts, and nothing else.
        let before = event(&session, "Read unwritten") - 1;
        let first_half = session.contents().buffer_bytes(session.capture(), id(&session, "Values"), 0, 256, before);
        assert_eq!(first_half.unwrap().stale_since, Some(event(&session, "Read")), "{scene}");
    }
}

#[test]
fn only_a_shader_with_pointers_can_write_a_buffer_by_its_address() {
    let usage = VkBufferUsageFlags::VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
        | VkBufferUsageFlags::VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    let addressed = || {
        let edited = Edited::new("vk-uses").set("vkCreateDevice", 0, "bufferDeviceAddress", 1);
        edited.set("vkCreateBuffer", 1, "usage", usage.0.into())
    };
    // The first module is the reader's. Its `OpCapability Shader` becomes `PhysicalStorageBufferAddresses`.
    let pointing = addressed().replace(&[17, 0, 2, 0, 1, 0, 0, 0], &[17, 0, 2, 0, 0xE3, 0x14, 0, 0]);
    for (edited, is_stale) in [(addressed(), false), (pointing, true)] {
        let path = edited.save();
        let session = open(&path);
        let report = report(path.to_str().unwrap(), &session, "Read unwritten");
        assert_eq!(report.contains(&format!("buffer at event {},", event(&session, "Read"))), is_stale, "{report}");
        assert_eq!(report.contains("out of date"), is_stale, "{report}");
    }
}

#[test]
fn a_clear_of_a_buffer_gives_its_value_in_the_buffers_format() {
    let session = open(fixture("gl-uses"));
    let last = session.frame().last_eid();
    let held = session.contents().buffer_bytes(session.capture(), id(&session, "Halves"), 0, 32, last).unwrap();
    let texel = [0, 0x3C, 0, 0, 0, 0x3C, 0, 0];
    assert_eq!((held.bytes, held.stale_since), ([[0; 8], texel, texel, [0; 8]].concat(), None));
}

#[test]
fn a_copy_from_an_image_leaves_the_rest_of_its_buffer_known() {
    let session = open(fixture("vk-uses"));
    let copy = event(&session, "Read back");
    let stale_since = |offset| {
        session
            .contents()
            .buffer_bytes(session.capture(), id(&session, "Readback"), offset, 4, copy)
            .unwrap()
            .stale_since
    };
    assert_eq!([60, 64, 124, 128].map(stale_since), [None, Some(copy), Some(copy), None]);
}

#[test]
fn every_element_of_an_array_can_be_reached() {
    let session = open(fixture("vk-uses"));
    let reaches = |at| ["Index", "Counted"].map(|marker| format!("{marker}: shader read, can reach it at index {at}"));
    assert_eq!(uses(&session, "Green"), reaches("700"));
    assert_eq!(uses(&session, "Red"), reaches("0 and 998 more"));

    let draw = event(&session, "Index");
    let listed = json(&["resources", &fixture("vk-uses"), "--uses", "Green"]);
    assert_eq!([&listed[0]["eid"], &listed[0]["indices"]], [&json!(draw), &json!({"first": 700, "count": 1})]);
    assert_eq!(session.usage().uses(id(&session, "Green"))[0].eid, draw);
    let cards = session.ask(ListUsed { eid: draw }).unwrap();
    let slots: Vec<_> = cards.iter().map(|card| card.slot.as_deref().unwrap()).collect();
    assert_eq!(slots, ["colour 0", "pictures[0]", "pictures[700]"]);
}

#[test]
fn vulkans_passes_and_barriers_discard_by_aspect_and_layer() {
    let session = open(fixture("vk-uses"));
    assert_eq!(uses(&session, "Layers"), ["Load: discard, layer 1", "Draw: colour target, layer 1"]);
    let depth = [
        "Load: clear, depth",
        "Load: discard, stencil",
        "Draw: depth target, depth",
        "Store: discard, stencil",
        "Suspended: clear, stencil",
        "Resumed: discard, stencil",
    ];
    assert_eq!(uses(&session, "Depth"), depth);
    let window = session.state(event(&session, "Index")).unwrap().targets[0].view.resource;
    let roles: Vec<_> = session.usage().uses(window).iter().take(4).map(|it| it.role).collect();
    assert_eq!(roles, [Role::Barrier, Role::Discard, Role::Clear, Role::Barrier]);
}

#[test]
fn counts_conditions_and_mapped_images_are_used() {
    let session = open(fixture("vk-uses"));
    // Each is used by the call, and by its one draw.
    assert_eq!(uses(&session, "Count"), ["Counted: indirect arguments, 4 bytes at 4"; 2]);
    assert_eq!(uses(&session, "Condition"), ["Counted: condition, 4 bytes at 4"; 2]);
    assert_eq!(
        uses(&session, "Arguments"),
        ["Counted: indirect arguments", "Counted: indirect arguments, 16 bytes at 0"]
    );
    assert_eq!(uses(&session, "Linear"), [": upload", "Read back: copy source"]);
}

#[test]
fn gl_writes_only_what_its_masks_and_operations_can_change() {
    let session = open(fixture("gl-uses"));
    let window = [
        "Colour: clear, colour",
        "Depth and stencil: clear, depth and stencil",
        "Stencil kept: depth test, stencil",
        "Stencil kept: depth target, depth",
        "Stencil counted: depth test, depth",
        "Stencil counted: depth target, stencil",
        "All masked: depth test, depth and stencil",
        "Invalidate: discard, depth",
        ": present, colour",
    ];
    assert_eq!(uses(&session, "Back Buffer"), window);
    let picture = [
        "Unpack: copy destination, mip 0",
        "Mips: copy source, mip 0",
        "Mips: copy destination, mips 1 to 2",
        "Read: shader read, mip 0",
    ];
    assert_eq!(uses(&session, "Picture")[..4], picture);
    assert_eq!(uses(&session, "Unpacked"), ["Unpack: copy source, 64 bytes at 16"]);
    assert_eq!(uses(&session, "Packed"), ["Pack: pixel pack buffer"]);
}

#[test]
fn the_last_write_is_that_of_the_image() {
    use rdc_protocol::Aspect::{Colour, Depth, Stencil};
    let session = open(fixture("gl-uses"));
    for (name, mip, layer, aspect, marker) in [
        ("Probe", 0, 0, Colour, Some("First face")),
        ("Probe", 0, 1, Colour, None),
        ("Probe", 0, 5, Colour, Some("Last face")),
        ("Probe", 1, 3, Colour, Some("Layered")),
        ("Back Buffer", 0, 0, Colour, Some("Colour")),
        ("Back Buffer", 0, 0, Depth, Some("Invalidate")),
        ("Back Buffer", 0, 0, Stencil, Some("Stencil counted")),
    ] {
        let id = id(&session, name);
        let image = Some(Subresource { resource: id, mip, layer, sample: None, aspect });
        let history = session.ask(Writes { id, eid: session.frame().last_eid(), image }).unwrap();
        assert_eq!(history.last_write.map(|it| it.eid), marker.map(|marker| event(&session, marker)), "{image:?}");
    }
}

#[test]
fn targets_have_their_exact_images_formats_and_layouts() {
    let gl = open(fixture("gl-uses"));
    let images = |state: State| {
        let view = state.targets[0].view;
        (view.mip, view.mips, view.layer, view.layers)
    };
    assert_eq!(images(state(&gl, "Last face")), (0, Some(1), 5, Some(1)));
    assert_eq!(images(state(&gl, "Layered")), (1, Some(1), 0, Some(6)));
    let window = state(&gl, "Stencil kept");
    assert_eq!(window.targets[1].view.format.unwrap().to_string(), "S8D24_UNORM");
    assert_eq!(window.render_pass.unwrap().framebuffer, id(&gl, "Back Buffer"));

    let vulkan = open(fixture("vk-uses"));
    assert_eq!(images(state(&vulkan, "Draw")), (0, Some(1), 1, Some(1)));
    assert_eq!(state(&vulkan, "Draw").render_pass.unwrap().area.unwrap().width, 64);
    let read_only = state(&vulkan, "Read-only").targets[0];
    assert_eq!((read_only.is_depth_read_only, read_only.is_stencil_read_only), (true, false));
    let stencil = state(&vulkan, "Resumed").targets[0];
    assert_eq!((stencil.attachment, stencil.view.aspect), (Attachment::Stencil, Aspect::Stencil));

    let passes = open(fixture("vk-passes"));
    let multiview = state(&passes, "Views");
    assert_eq!((multiview.render_pass.unwrap().view_mask, multiview.targets[0].view.layers), (3, Some(2)));
}

#[test]
fn all_uses_are_those_of_each_resource() {
    let all = json(&["resources", &fixture("gl-uses"), "--all-uses"]);
    let probe = id(&open(fixture("gl-uses")), "Probe");
    let mut of_probe: Vec<_> = all.as_array().unwrap().iter().filter(|it| it["resource"] == probe.0).cloned().collect();
    of_probe.iter_mut().for_each(|it| _ = it.as_object_mut().unwrap().remove("resource"));
    assert_eq!(json!(of_probe), json(&["resources", &fixture("gl-uses"), "--uses", "Probe"]));
    let colour = json!({"colour": true, "depth": false, "stencil": false});
    let face = json!({"mip": 0, "mips": 1, "layer": 5, "layers": 1, "aspects": colour});
    assert_eq!(of_probe[1]["regions"], json!([{"images": face}]));
}

#[test]
fn a_call_that_cannot_be_read_is_owned_up_to() {
    let path = Edited::new("vk-uses").renumber("vkCmdCopyImageToBuffer", 9999).save();
    let ran = run(&["resources", path.to_str().unwrap(), "--uses", "Readback"]).expect(0);
    assert!(ran.stderr.contains("uses may be missing"), "{}", ran.stderr);
}
