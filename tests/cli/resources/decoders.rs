//! Each texture decoder, against what a driver samples from the same bytes in `gl-formats`.

use rdc_core::{
    contents::{ImageIndex, Texture},
    format::{Channel, Codec, Format, Numeric},
};
use rdc_views::texture::Surface;
use tempfile::TempDir;

use super::{contents::Scene, extract};
use crate::support::{Picture, fixture, run};

pub const FORMATS: usize = 47;

/// The scene's textures of random bytes, in its order, with their names.
fn formats(scene: &Scene) -> Vec<(&str, &Texture)> {
    let named = scene.contents.textures().filter_map(|texture| Some((scene.resources.label(texture.id)?, texture)));
    let formats: Vec<_> =
        named.filter(|(name, texture)| !name.starts_with("Sampled") && !texture.is_back_buffer).collect();
    assert_eq!(formats.len(), FORMATS);
    formats
}

/// The driver works these codecs out in 8 bits, with rounding of its own. All others are exact.
fn tolerance(format: Format) -> f64 {
    match format.codec() {
        Some(Codec::Bc4 | Codec::Bc5) if format.numeric == Numeric::Snorm => 2.0 / 127.0,
        Some(Codec::Bc1Rgb | Codec::Bc1 | Codec::Bc2 | Codec::Bc3 | Codec::Bc4 | Codec::Bc5) => 2.0 / 255.0,
        Some(Codec::Astc(..)) => 1.0 / 255.0,
        _ => 0.0,
    }
}

#[test]
fn values_equal_those_that_the_driver_sampled() {
    let scene = Scene::open("gl-formats");
    let surface = |texture| Surface::at_start(&scene.capture, texture, ImageIndex::default()).unwrap().unwrap();
    let mut wrong = Vec::new();
    for (name, texture) in formats(&scene) {
        let (stored, theirs) =
            (surface(texture), surface(scene.contents.texture(scene.id(&format!("Sampled {name}"))).unwrap()));
        let ours = stored.decompressed().unwrap();
        let mut worst = 0f64;
        for (x, y) in (0..ours.height).flat_map(|y| (0..ours.width).map(move |x| (x, y))) {
            let values = ours.texel(x, y).unwrap().into_iter().filter(|(channel, _)| *channel != Channel::Stencil);
            for ((_, ours), (_, theirs)) in values.zip(theirs.texel(x, y).unwrap()) {
                let (ours, theirs) = (ours.as_f64(), theirs.as_f64());
                if ours != theirs && !(ours.is_nan() && theirs.is_nan()) {
                    // `min` makes a lone NaN count.
                    worst = worst.max(((ours - theirs).abs() / theirs.abs().max(1.0)).min(1.0));
                }
            }
        }
        // The driver's answers are 32-bit floats.
        wrong.extend((worst > tolerance(stored.format) + 1e-6).then(|| format!("{name} is off by {worst}")));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn pictures_equal_those_that_replay_draws() {
    let (scene, extracted, out) =
        (Scene::open("gl-formats"), extract("gl-formats", &["--textures"]), TempDir::new().unwrap());
    run(&["replay", &fixture("gl-formats"), "--out", out.path().to_str().unwrap()]).expect(0);
    let window = Picture::read(&std::fs::read_dir(&out).unwrap().next().unwrap().unwrap().path());
    for (place, (name, texture)) in (0..).zip(formats(&scene)) {
        let format = texture.format.unwrap();
        // A picture shows integers from 0 to 255, where the window clamps them to 1.
        if !format.is_integer() {
            let ours = Picture::read(&extracted.files[name]);
            let (left, top) = (32 * (place % 8), window.height - 16 * (place / 8) - ours.height);
            let channels = if format.has_depth() { 1 } else { 3 };
            let levels = (255.0 * tolerance(format)) as u8 + 1;
            for (x, y) in (0..ours.height).flat_map(|y| (0..ours.width).map(move |x| (x, y))) {
                let (ours, theirs) = (ours.rgb(x, y), window.rgb(left + x, top + y));
                assert!(
                    (0..channels).all(|at| ours[at].abs_diff(theirs[at]) <= levels),
                    "{name} at {x}, {y}: {ours:?}, {theirs:?}"
                );
            }
        }
    }
}

#[test]
fn no_blocks_make_a_decoder_panic() {
    let mut state = 1u64;
    let mut random = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 56) as u8
    };
    let bytes: Vec<_> = std::iter::repeat_with(&mut random).take(1 << 14).collect();
    for format in (131..=184).map(|number| Format::from_vulkan(number).unwrap()) {
        let surface = Surface { format, width: 125, height: 125, bytes: bytes[..].into(), is_bottom_up: false };
        assert_eq!(surface.decompressed().map(|plain| plain.format), Ok(format.decompressed()));
    }
}
