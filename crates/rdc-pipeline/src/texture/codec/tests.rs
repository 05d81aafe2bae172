//! Every plain format of every API, against `Format::values`.

use rdc_core::format::{Channel, Format, Layout, Numeric, Value};

use super::Codec;
use crate::{LANES, Lanes, Mask, texture::vector::ONE};

fn plain_formats() -> Vec<Format> {
    let extensions = [1_000_156_000, 1_000_340_000, 1_000_470_000].into_iter().flat_map(|first| first..first + 34);
    let vulkan = (0..200).chain(extensions).filter_map(Format::from_vulkan);
    let dxgi = (0..200).filter_map(Format::from_dxgi);
    let internal = (0..0xA000).filter_map(Format::from_gl_internal);
    let attribute = |kind| [false, true].map(|is_normalised| Format::from_gl_attribute(kind, 3, is_normalised, false));
    let attributes = (0x1400..0x1410).flat_map(attribute).flatten();
    let all = vulkan.chain(dxgi).chain(internal).chain(attributes);
    all.filter(|format| matches!(format.layout, Layout::Plain(_))).collect()
}

fn linear(srgb: f64) -> f64 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

fn check_texel(format: Format, texel: &[u8], decoded: [u32; 4]) {
    let mut missing = [Some(0), Some(0), Some(0), Some(if format.is_integer() { 1 } else { ONE })];
    for (channel, value) in format.values(texel) {
        let places = match channel {
            Channel::Luminance => 0..3,
            Channel::Intensity => 0..4,
            Channel::Stencil if format.has_depth() => 1..2,
            _ => "RGBA".find(channel.letter()).map_or(0..1, |place| place..place + 1),
        };
        for place in places {
            missing[place] = None;
            let is_integer = format.is_integer() || channel == Channel::Stencil;
            let is_srgb = format.is_srgb() && channel != Channel::Alpha;
            let expected = if is_srgb { linear(value.as_f64()) } else { value.as_f64() } as f32;
            let found = f32::from_bits(decoded[place]);
            let holds = match value {
                Value::Unsigned(integer) if is_integer => decoded[place] == integer as u32,
                Value::Signed(integer) if is_integer => decoded[place] == integer as u32,
                Value::Normalised { .. } => (found - expected).abs() <= expected.abs() * 2e-7,
                _ => found == expected || found.is_nan() && expected.is_nan(),
            };
            assert!(holds, "{format} {texel:x?}: {channel:?} is {value:?}, not {found} ({:#x})", decoded[place]);
        }
    }
    assert!((0..4).all(|place| missing[place].is_none_or(|word| word == decoded[place])), "{format}");
}

#[test]
fn every_format_decodes_to_its_values_and_encodes_them_again() {
    let mut seed = 1_u64;
    let mut random_byte = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 56) as u8
    };
    for format in plain_formats().repeat(8) {
        let codec = Codec::new(format).unwrap();
        let size = format.block_bytes() as usize;
        let offsets = Lanes::from_fn(|lane| (lane * size) as u32);
        let mut bytes: Vec<_> = (0..LANES * size).map(|_| random_byte()).collect();
        bytes[..size].fill(0xFF);
        let mut decoded = [Lanes::ZERO; 4];
        codec.decode(&bytes, &offsets, Mask::MAX, &mut decoded);
        let mut encoded = vec![0x55; bytes.len()];
        codec.encode(decoded.each_ref(), 0xF, &offsets, Mask::MAX, &mut encoded);
        for lane in 0..LANES {
            let texel = decoded.map(|channel| channel[lane]);
            check_texel(format, &bytes[lane * size..], texel);
            check_texel(format, &encoded[lane * size..], texel);
        }
    }
}

#[test]
fn masks_and_the_end_of_the_bytes_bound_a_write() {
    let codec = Codec::new(Format::plain("B5G6R5", Numeric::Unorm)).unwrap();
    let offsets = Lanes::from_fn(|lane| 2 * lane as u32);
    let mut bytes = [0x01; 5];
    codec.encode([&Lanes::splat(7_f32.to_bits()); 4], 0b0001, &offsets, !1, &mut bytes);
    assert_eq!(bytes, [0x01, 0x01, 0x01, 0xF9, 0x01]);
    let mut decoded = [Lanes::ZERO; 4];
    codec.decode(&bytes, &offsets, Mask::MAX, &mut decoded);
    assert_eq!(decoded.map(|channel| channel[2]), [0, 0, 0, ONE]);
}
