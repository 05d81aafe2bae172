use rdc_core::format::{Channel, Numeric, Value};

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
