use rdc_core::{
    contents::Ycbcr,
    format::{Channel, Numeric, Value},
};

use super::*;

fn surface(format: Format, width: u32, height: u32, bytes: &[u8]) -> Surface<'_> {
    Surface { format, width, height, bytes: bytes.into(), is_bottom_up: false }
}

#[test]
fn display_options_change_the_picture() {
    let bgra = surface(Format::plain("B8G8R8A8", Numeric::Srgb), 1, 1, &[10, 51, 55, 40]);
    let shown = |display| bgra.picture(&display).unwrap().rgba;
    let stored = Display::default();
    assert_eq!(shown(stored), [55, 51, 10, 40]);
    assert_eq!(shown(Display { channels: [true, true, true, false], ..stored }), [55, 51, 10, 255]);
    assert_eq!(shown(Display { channels: [true, false, true, false], ..stored }), [55, 0, 10, 255]);
    assert_eq!(shown(Display { channels: [false, false, false, true], ..stored }), [40, 40, 40, 255]);
    assert_eq!(shown(Display { range: Some([0.0, 0.2]), ..stored }), [255, 255, 50, 40]);
    assert_eq!(shown(Display { gamma: true, ..stored }), [128, 124, 56, 40]);
    assert_eq!(bgra.extremes(&stored), Ok(Some([10.0 / 255.0, 55.0 / 255.0])));
}

#[test]
fn a_smaller_picture_averages() {
    let stripes = surface(Format::plain("L8", Numeric::Unorm), 4, 2, &[0, 200, 10, 10, 0, 200, 10, 10]);
    let picture = stripes.picture(&Display { fit: Some(2), ..Display::default() }).unwrap();
    assert_eq!(picture.rgba, [100, 100, 100, 255, 10, 10, 10, 255]);
}

#[test]
fn video_formats_share_their_chroma() {
    let stored = |number, bytes: &[u8], x, y| -> Vec<_> {
        let values = surface(Format::from_vulkan(number).unwrap(), 2, 2, bytes).texel(x, y).unwrap();
        values.iter().map(|(_, value)| (value.as_f64() * 255.0).round() as u8).collect()
    };
    // Y Cb Y Cr, then NV12, then three planes. Texels are Cr, Y, Cb.
    assert_eq!(stored(1_000_156_000, &[1, 2, 3, 4, 5, 6, 7, 8], 1, 1), [8, 7, 6]);
    assert_eq!(stored(1_000_156_003, &[1, 2, 3, 4, 5, 6], 1, 1), [6, 4, 5]);
    assert_eq!(stored(1_000_156_004, &[1, 2, 3, 4, 5, 6, 7, 8], 0, 1), [8, 3, 6]);
}

#[test]
fn stencil_is_the_second_channel_of_depth() {
    let both = surface(Format::plain("S8D24", Numeric::Unorm), 1, 1, &[7, 255, 255, 255]);
    assert_eq!(both.texel(0, 0).unwrap()[1], (Channel::Stencil, Value::Unsigned(7)));
    let stencil = Display { channels: [false, true, false, false], ..Display::default() };
    assert_eq!([Display::default(), stencil].map(|display| both.picture(&display).unwrap().rgba[0]), [255, 7]);
}

#[test]
fn sizes_are_checked_before_anything_is_allocated() {
    let bc1 = Format::from_vulkan(131).unwrap();
    assert_eq!(surface(bc1, 8, 4, &[0; 8]).to_png(), Err(Error::TooFewBytes { found: 8, needed: 16 }));
    assert_eq!(surface(bc1, 0, 4, &[]).to_png(), Err(Error::Size { width: 0, height: 4 }));
    assert_eq!(surface(bc1, !0, !0, &[]).to_png(), Err(Error::Size { width: !0, height: !0 }));
}

fn range_of(fields: &str, values: &[f32], held: Option<[f64; 2]>) -> [f64; 2] {
    let format = Format::plain(fields, Numeric::Float);
    let bytes: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
    let surface = surface(format, bytes.len() as u32 / format.block_bytes(), 1, &bytes);
    surface.clearest_range(Display::first_channels(format), held).unwrap()
}

#[test]
fn a_depth_range_passes_over_cleared_texels_and_outliers() {
    let drawn = (0..=100_u8).map(|step| 0.99 + f32::from(step) * 5e-5);
    let depths: Vec<_> = drawn.chain([1.0; 900]).chain([0.0, 0.1, f32::NAN]).collect();
    assert_eq!(range_of("D32", &depths, None), [0.989, 0.996]);
    assert_eq!(range_of("R32", &depths, None), [0.989, 0.996]);
    assert_eq!(range_of("D32", &[1.0, 0.75, 0.25], None), [0.0, 1.0]);
    assert_eq!(range_of("D32", &[1.0; 4], None), [0.0, 1.0]);
    // One flat quad, in usual and in reversed depth.
    assert_eq!(range_of("D32", &[1.0, 0.9988], None), [0.997, 1.0]);
    assert_eq!(range_of("D32", &[0.0, 0.0012], None), [0.0, 0.003]);
}

#[test]
fn a_range_is_held_while_it_serves() {
    let held = Some([0.98, 1.0]);
    assert_eq!(range_of("D32", &[0.99, 0.995], held), [0.98, 1.0]);
    assert_eq!(range_of("D32", &[1.0; 2], held), [0.98, 1.0]);
    assert_eq!(range_of("D32", &[0.905, 0.995], held), [0.88, 1.0]);
    assert_eq!(range_of("D32", &[0.9901, 0.9906], held), [0.9899, 0.9908]);
}

#[test]
fn a_float_range_reaches_the_bright_values_but_not_the_broken_ones() {
    let ramp = (0..198_u8).map(|step| f32::from(step) / 25.0);
    let colours: Vec<_> = ramp.chain([f32::INFINITY, f32::NAN, 5000.0]).chain([f32::MAX; 90]).collect();
    assert_eq!(range_of("R32G32B32", &colours, None), [0.0, 8.0]);
    assert_eq!(range_of("R32G32B32", &[0.25, 0.5, 0.75], None), [0.0, 1.0]);
    assert_eq!(range_of("R32G32B32", &[-0.5, 0.0, 0.75], None), [-1.0, 1.0]);
    assert_eq!(range_of("R32G32B32", &[f32::NAN; 3], None), [0.0, 1.0]);
}

#[test]
fn alpha_is_shown_unless_it_hides_the_picture() {
    let has_alpha = |texels: &[[u8; 4]]| {
        let surface = surface(Format::RGBA8, texels.len() as u32, 1, texels.as_flattened());
        [false, true].map(|is_rendered| surface.clearest_channels(is_rendered).unwrap()[3])
    };
    assert_eq!(has_alpha(&[[255, 255, 255, 0], [255, 255, 255, 90], [255; 4]]), [true; 2]);
    assert_eq!(has_alpha(&[[0; 4], [90, 0, 0, 90], [200, 0, 0, 255]]), [true; 2]);
    assert_eq!(has_alpha(&[[90, 9, 9, 0]; 2]), [false; 2]);
    assert_eq!(has_alpha(&[[100, 0, 0, 0], [200, 0, 0, 30], [9, 0, 0, 255]]), [true, false]);
}

/// The codes are those of the 100% colour bars in BT.709.
#[test]
fn video_has_the_colours_of_its_standard() {
    let ycbcr = Ycbcr::default();
    let colour = |format: Format, bytes: &[u8]| {
        let surface = surface(format, 1, 1, bytes);
        surface.to_rgb(ycbcr, surface.conversion(ycbcr).unwrap()).unwrap().bytes.into_owned()
    };
    let p010 = Format::from_dxgi(104).unwrap();
    let words = |codes: [u16; 3]| codes.map(|code| (code << 6).to_le_bytes());
    assert_eq!(colour(p010, words([250, 409, 960]).as_flattened()), [255, 0, 0, 255]);
    assert_eq!(colour(p010, words([691, 167, 105]).as_flattened()), [0, 255, 0, 255]);
    // AYUV's bytes are Cr, Cb, Y and alpha. A luma of 250 is outside the narrow range.
    let ayuv = Format::from_dxgi(100).unwrap();
    assert_eq!(colour(ayuv, &[128, 128, 235, 7]), [255, 255, 255, 7]);
    assert_eq!(colour(ayuv, &[128, 128, 250, 7]), [250, 250, 250, 7]);
}
