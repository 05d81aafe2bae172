//! Programs that use features and extensions without enabling them.

use serde_json::Value;
use tempfile::TempDir;

use super::validate;
use crate::{
    edited::Edited,
    replaying::*,
    support::{Picture, Ran},
};

const DRAW: u32 = 16;

const FEATURES: [&str; 7] = [
    "customBorderColors",
    "depthClamp",
    "dynamicRendering",
    "extendedDynamicState",
    "indexTypeUint8",
    "samplerMirrorClampToEdge",
    "shaderFloat64",
];

fn without_features(scene: Edited) -> Edited {
    FEATURES.into_iter().fold(scene, |scene, feature| scene.set("vkCreateDevice", 0, feature, 0))
}

fn without_extensions(scene: Edited) -> Edited {
    scene
        .replace(b"VK_EXT_custom", b"VK_EXT_no_suc")
        .replace(b"VK_EXT_extended", b"VK_EXT_no_such_")
        .replace(b"VK_EXT_index", b"VK_EXT_no_su")
        .replace(b"VK_KHR_dynamic", b"VK_KHR_no_such")
        .replace(b"VK_KHR_push", b"VK_KHR_no_s")
}

/// Checks that the draw is right and breaks no rule, and gives what replay says it enabled, in order.
fn enabled_for(scene: Edited) -> Vec<String> {
    let file = scene.save();
    let path = file.to_str().unwrap();
    let out = TempDir::new().unwrap();
    assert_eq!(validate(replay(path, &[DRAW], &[], &out)), "");
    let report = Ran::of(&mut replay(path, &[DRAW], &[], &out)).expect(0).json();
    assert_eq!(area(&Picture::read(&out.path().join(format!("{DRAW}.png"))), YELLOW), 1024);

    let name = |note: &Value| {
        let text = note["text"].as_str().unwrap();
        let (start, _) = text.split_once(" without enabling it").expect(text);
        start.rsplit(' ').next().unwrap().to_owned()
    };
    let mut names: Vec<_> = report["notes"].as_array().unwrap().iter().map(name).collect();
    names.sort();
    names
}

#[test]
fn a_program_that_enables_what_it_uses_gets_no_note() {
    assert_eq!(enabled_for(Edited::new("vk-features")), [""; 0]);
}

#[test]
fn each_feature_and_extension_that_the_frame_needs_is_enabled_and_named() {
    assert_eq!(
        enabled_for(without_extensions(without_features(Edited::new("vk-features")))),
        [
            "VK_EXT_extended_dynamic_state",
            "VK_KHR_push_descriptor",
            "customBorderColors",
            "depthClamp",
            "dynamicRendering",
            "indexTypeUint8",
            "samplerMirrorClampToEdge",
            "shaderFloat64",
        ]
    );
}

#[test]
fn a_feature_that_was_asked_for_without_its_extension_gets_that_too() {
    let names = enabled_for(without_extensions(Edited::new("vk-features")));
    assert!(names.contains(&"VK_EXT_custom_border_color".into()), "{names:?}");
    assert!(names.iter().all(|name| name.starts_with("VK_")), "{names:?}");
}

#[test]
fn a_fragment_shader_that_writes_is_found() {
    let (notes, _) = Edited::new("vk-steps").set("vkCreateDevice", 0, "fragmentStoresAndAtomics", 0).replay(68);
    assert!(notes.contains("uses the feature fragmentStoresAndAtomics without enabling it"), "{notes}");
}
