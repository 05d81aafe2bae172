//! Samplers, views, and the slots that give a shader nothing.

use rdc_core::{
    contents::{Aspect, Dimension, SwizzleSource::*},
    format::{Format, Numeric},
    state::{AddressMode::*, Binding, Class, Components, Filter, ImageAccess, Lack, Sampling},
};

use super::Scene;
use crate::{
    replaying::{BACKGROUND, BLUE, CYAN, GREEN, RED, YELLOW},
    support::{fixture, run},
};

const BLACK: [u8; 3] = [0; 3];

fn both() -> [Scene; 2] {
    ["gl-sampling", "gles-sampling"].map(Scene::open)
}

impl Scene {
    #[track_caller]
    fn binding(&self, marker: &str) -> Binding {
        let state = self.state(marker);
        assert_eq!(state.unsupplied, []);
        let [binding] = state.bindings.try_into().unwrap();
        binding
    }

    #[track_caller]
    fn sampling(&self, marker: &str) -> Sampling {
        *self.binding(marker).sampler.unwrap().sampling
    }
}

#[test]
fn saved_parameters_keep_their_axes_border_levels_and_swizzle() {
    for scene in both() {
        let sampler = scene.sampling("Saved sampler");
        assert_eq!(sampler.address, [MirroredRepeat, ClampToBorder, ClampToEdge]);
        assert_eq!(sampler.border, Components::Float([0.2, 0.4, 0.6, 1.0]));
        assert_eq!((sampler.min_filter, sampler.mip_filter), (Filter::Linear, Some(Filter::Nearest)));
        assert_eq!((sampler.mag_filter, sampler.min_lod, sampler.max_lod), (Filter::Nearest, 1.0, 3.0));

        let view = scene.binding("Saved texture").view;
        assert_eq!((view.mip, view.mips, view.swizzle.0), (1, Some(2), [Blue, One, Zero, Alpha]));
        assert_eq!(scene.sampling("Saved texture").address, [Repeat, ClampToEdge, MirroredRepeat]);
        assert_eq!(scene.sampling("Saved border").border, Components::Uint([10, 20, 30, 40]));
        scene.assert_paints(&[
            ("Saved sampler", [51, 102, 153]),
            ("Saved texture", YELLOW),
            ("Saved border", [10, 20, 30]),
        ]);
    }
}

#[test]
fn a_texture_keeps_the_mips_past_its_greatest_level() {
    for name in ["gl-sampling", "gles-sampling"] {
        let rows = crate::support::json(&["resources", &fixture(name), "--filter", "Saved"]);
        assert_eq!(rows[0]["texture"]["mips"], 4, "{name}");
    }
}

#[test]
fn the_command_shows_wrap_modes_levels_and_swizzle() {
    let scene = Scene::open("gl-sampling");
    let text =
        |marker| run(&["state", &fixture(scene.name), "--event", &scene.event(marker).to_string()]).expect(0).stdout;
    assert!(text("Saved sampler").contains("U MIRRORED_REPEAT, V CLAMP_TO_BORDER"));
    assert!(text("Saved texture").contains("mips 1 to 2, swizzle B10A"));
}

#[test]
fn every_form_of_parameter_call_counts_unless_gl_refuses_it() {
    for scene in both() {
        let sampling = scene.sampling("Edited");
        assert_eq!(sampling.address, [MirroredRepeat, Repeat, Repeat]);
        assert_eq!((sampling.mag_filter, sampling.decodes_srgb), (Filter::Nearest, false));
        let view = scene.binding("Edited").view;
        assert_eq!((view.mip, view.mips, view.swizzle.0), (3, Some(1), [Zero, Green, Blue, Alpha]));
        assert_eq!(scene.binding("Stencil").view.aspect, Aspect::Stencil);
        scene.assert_paints(&[("Edited", CYAN), ("Stencil", [77, 0, 0])]);
    }
}

#[test]
fn cubes_are_seamless_on_es_and_by_a_switch_elsewhere() {
    let [desktop, embedded] = both();
    assert!(embedded.sampling("Cube").is_seamless && !desktop.sampling("Cube").is_seamless);
    let sampling = desktop.sampling("Seamless");
    assert_eq!((sampling.is_seamless, sampling.max_anisotropy), (true, Some(4.0)));
    let view = desktop.binding("Seamless").view;
    assert_eq!((view.dimension, view.swizzle.0), (Some(Dimension::Cube), [Green, Red, One, Zero]));
    desktop.assert_paints(&[("Cube", GREEN), ("Seamless", [255, 0, 255])]);
}

#[test]
fn a_legacy_format_lies_under_the_programs_swizzle() {
    let scene = Scene::open("gles-sampling");
    assert_eq!(scene.binding("Luminance and alpha").view.swizzle.0, [Red, Red, Alpha, Alpha]);
    assert_eq!(scene.binding("Alpha").view.swizzle.0, [Zero, Zero, Zero, Alpha]);
    scene.assert_paints(&[("Luminance and alpha", [64, 64, 192]), ("Alpha", BLACK)]);
}

#[test]
fn views_rectangles_buffers_and_images_have_their_own_parts() {
    let scene = Scene::open("gl-sampling");
    let view = scene.binding("View").view;
    assert_eq!(scene.name_of(view.resource), "Layers");
    assert_eq!((view.mip, view.mips, view.layer, view.layers), (2, Some(1), 2, Some(2)));

    let rectangle = scene.sampling("Rectangle");
    assert_eq!((rectangle.address, rectangle.mip_filter, rectangle.is_unnormalised), ([ClampToEdge; 3], None, true));

    let [first, second] = ["First buffer", "Second buffer"].map(|marker| scene.binding(marker).view);
    assert_eq!([first, second].map(|view| scene.name_of(view.resource)), ["First", "Second"]);
    assert_eq!((first.offset, second.offset, second.size), (0, 256, Some(128)));

    let Binding { class, slot, access, view, .. } = scene.binding("Image");
    assert_eq!((class, slot, access), (Class::Image, 1, Some(ImageAccess::ReadOnly)));
    assert_eq!((view.mip, view.mips, view.layer, view.layers), (1, Some(1), 2, Some(1)));
    assert_eq!((view.dimension, view.format), (Some(Dimension::D2), Some(Format::plain("R32", Numeric::Uint))));

    scene.assert_paints(&[
        ("View", BLUE),
        ("Rectangle", GREEN),
        ("First buffer", RED),
        ("Second buffer", BLUE),
        ("Image", GREEN),
    ]);
}

#[test]
fn a_slot_that_gives_nothing_says_why() {
    for scene in both() {
        let causes = |marker| Vec::from_iter(scene.state(marker).unsupplied.iter().map(|slot| slot.cause));
        assert_eq!(causes("Unbound"), [Lack::Unbound]);
        assert_eq!(causes("Other target"), [Lack::OtherTarget]);
        assert_eq!(causes("Conflict"), [Lack::TypeConflict; 2]);
        assert_eq!([causes("No mips"), causes("Blended integers")], [[Lack::Incomplete]; 2]);
        assert_eq!(scene.name_of(scene.state("Other target").unsupplied[0].resource), "Cube");
        for marker in ["Generated", "Generated in the frame"] {
            assert_eq!(scene.binding(marker).view.mips, Some(4));
        }

        let [block] = scene.state("No block").unsupplied.try_into().unwrap();
        assert_eq!(
            (block.class, block.slot, &*block.name, block.cause),
            (Class::Constants, 3, "Missing", Lack::Unbound)
        );

        scene.assert_paints(&[
            ("Unbound", BLACK),
            ("Other target", BLACK),
            ("Conflict", BACKGROUND),
            ("No mips", BLACK),
            ("Generated", GREEN),
            ("Generated in the frame", GREEN),
            ("Blended integers", BLACK),
        ]);
    }
}
