//! A driver's device from one set of patches to another, as the page and timing take it.

use std::{collections::BTreeMap, env, fs, process::Command, rc::Rc, thread};

use rdc_core::{Capture, ResourceId, frame::Frame, state::Stage};
use rdc_protocol::Subresource;
use rdc_replay::{
    Journal, Replay, Setup,
    edits::{Code, Culprit, Overrides, Patch, Patches, StandIn},
};
use rdc_shader::Language;

use super::devices::{fragment_code, shader_of};
use crate::{
    replaying::id_of,
    support::{Ran, fixture},
};

/// Runs the current test again in a process of its own, and gives whether this is that process. Two builds of Mesa
/// cannot share one, as the tests' GL and Vulkan drivers would.
pub fn is_own_process() -> bool {
    const MARK: &str = "RDSCOPE_TEST_ALONE";
    if env::var_os(MARK).is_some() {
        return true;
    }
    let mut again = Command::new(env::current_exe().unwrap());
    let ran = Ran::of(again.args(["--exact", thread::current().name().unwrap()]).env(MARK, "1")).expect(0);
    assert!(ran.stdout.contains("1 passed"), "{}", ran.stdout);
    false
}

/// It stands at the scene's last draw.
fn open(scene: &str, last_draw: u32) -> Box<dyn Replay> {
    let capture = Rc::new(Capture::open(fs::read(fixture(scene)).unwrap()).unwrap());
    let frame = Rc::new(Frame::build(&capture));
    let setup = Setup { capture, frame, device: None, journal: Rc::new(Journal::new(drop, || false)) };
    let open = if scene.starts_with("gl") { rdc_replay_gl::open } else { rdc_replay_vulkan::open };
    let mut replay = open(setup).unwrap();
    replay.run_to(last_draw).unwrap();
    replay
}

fn picture(replay: &mut dyn Replay) -> Vec<u8> {
    let target: Subresource = replay.targets().unwrap().colour[0];
    replay.read_texture(target).unwrap().bytes
}

fn replacing(scene: &str, eid: u32, bytes: Vec<u8>) -> (Culprit, Patches) {
    let shader = ResourceId(shader_of(scene, eid, "fragment"));
    let language = if scene.starts_with("gl") { Language::Glsl } else { Language::Spirv };
    let shaders = BTreeMap::from([((shader, Stage::Fragment), Rc::new(Code { language, bytes, entry_point: None }))]);
    (Culprit::Shader(shader, Stage::Fragment), Patches { shaders, ..Patches::default() })
}

#[test]
fn gl_goes_from_set_to_set() {
    if is_own_process() {
        assert_each_set_keeps_its_picture("gl-edits", [18, 39, 45, 57]);
    }
}

#[test]
fn vulkan_goes_from_set_to_set() {
    if is_own_process() {
        assert_each_set_keeps_its_picture("vk-edits", [21, 33, 38, 47]);
    }
}

/// The first set is empty, so its picture is the original.
fn assert_each_set_keeps_its_picture(scene: &str, [near, far, block, last]: [u32; 4]) {
    let (_, replaced) = replacing(scene, near, fragment_code(scene, block));
    let cube = ResourceId(id_of(scene, "Cube").parse().unwrap());
    // There are more than a device keeps.
    let edited = (0..6).map(|index| {
        let stand_in = StandIn { width: 1, height: 1, mips: vec![vec![index; 4]], is_srgb: false };
        let overrides = Overrides { write_mask: Some(index), ..Overrides::default() };
        Patches {
            events: BTreeMap::from([(far, Patch { overrides, ..Patch::default() })]),
            textures: BTreeMap::from([(cube, Rc::new(stand_in))]),
            ..if index % 2 == 0 { replaced.clone() } else { Patches::default() }
        }
    });
    let sets: Vec<_> = [Patches::default()].into_iter().chain(edited).map(Rc::new).collect();
    let mut replay = open(scene, last);
    let mut show = |index: usize| {
        replay.set_patches(sets[index].clone()).unwrap();
        picture(&mut *replay)
    };
    let pictures: Vec<_> = (0..sets.len()).map(&mut show).collect();
    assert!((1..sets.len()).all(|index| !pictures[..index].contains(&pictures[index])), "{scene}");
    for index in [0, 6, 0, 1, 0, 1, 5, 3, 2, 4, 6, 1, 0] {
        assert!(show(index) == pictures[index], "{scene}, set {index}");
    }
}

#[test]
fn a_refused_shader_has_the_drivers_line_and_leaves_the_last_picture() {
    if !is_own_process() {
        return;
    }
    let mut replay = open("gl-edits", 57);
    replay.set_patches(Rc::new(replacing("gl-edits", 18, fragment_code("gl-edits", 45)).1)).unwrap();
    let last_good = picture(&mut *replay);

    let undeclared = "#version 450\n#line 70\nout vec4 result;\nvoid main() { result = missing; }\n";
    let unlinked = "#version 450\nin vec4 missing;\nout vec4 result;\nvoid main() { result = missing; }\n";
    for (text, failure, line) in [(undeclared, "does not compile", Some(4)), (unlinked, "does not link", None)] {
        let (culprit, patches) = replacing("gl-edits", 57, text.into());
        let refusal = replay.set_patches(Rc::new(patches)).unwrap_err();
        assert_eq!(refusal.culprit, Some(culprit));
        assert!(refusal.fault.to_string().contains(failure), "{refusal:?}");
        assert!(refusal.diagnostics.iter().any(|it| it.line == line && it.text.contains("missing")), "{refusal:?}");
        assert!(picture(&mut *replay) == last_good);
    }
}

#[test]
fn code_that_the_device_or_the_layout_cannot_serve_is_refused_by_name() {
    if !is_own_process() {
        return;
    }
    let mut replay = open("vk-edits", 47);
    replay.set_patches(Rc::new(replacing("vk-edits", 21, fragment_code("vk-edits", 38)).1)).unwrap();
    let last_good = picture(&mut *replay);

    let needs_feature = fragment_code("vk-sets", 19);
    let samples_binding_0 = fragment_code("vk-quads", 26);
    for (code, cause) in [(needs_feature, "runtimeDescriptorArray"), (samples_binding_0, "set 0, binding 0")] {
        let (culprit, patches) = replacing("vk-edits", 47, code);
        let refusal = replay.set_patches(Rc::new(patches)).unwrap_err();
        assert_eq!(refusal.culprit, Some(culprit));
        assert!(refusal.fault.to_string().contains(cause), "{refusal:?}");
        assert!(picture(&mut *replay) == last_good);
    }
}
