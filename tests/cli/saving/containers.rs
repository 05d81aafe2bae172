//! DDS, KTX2, EXR and PNG, against their specifications and against what a driver sampled.

use std::{collections::BTreeMap, path::Path};

use rdc_core::{
    contents::Texture,
    format::{Channel, Format, Numeric},
};
use rdc_protocol::Aspect;
use rdc_views::texture::{
    Container, Surface,
    file::{Images, Options, Png, Range, Whole},
};
use tempfile::TempDir;

use super::extract;
use crate::support::Picture;

pub const DDS_HEADER: usize = 148;

pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// The values of an EXR file, by the names of their part and channel.
pub fn read_exr(path: &Path) -> BTreeMap<String, Vec<f32>> {
    let mut found = BTreeMap::new();
    for part in exr::prelude::read_all_flat_layers_from_file(path).unwrap().layer_data {
        for channel in part.channel_data.list {
            let name = format!("{}.{}", part.attributes.layer_name.as_ref().unwrap(), channel.name);
            found.insert(name, channel.sample_data.values_as_f32().collect());
        }
    }
    found
}

fn is_close(ours: f32, theirs: f32, tolerance: f32) -> bool {
    ours == theirs || ours.is_nan() && theirs.is_nan() || (ours - theirs).abs() <= tolerance
}

#[test]
fn exr_holds_what_the_driver_sampled_upright() {
    let exr = extract("gl-formats", "--textures --format exr");
    let dds = extract("gl-formats", "--textures --format dds --upright");
    let names = exr.items.iter().filter_map(|item| item["name"].as_str()?.strip_prefix("Sampled "));
    let mut compared = 0;
    // The capture holds the 32 bits that the scene uploaded to its 24-bit depth.
    assert_eq!(exr.item("DEPTH_COMPONENT24")["notes"][0], "32-bit depth is held as integers");
    for name in names.filter(|name| !["R32I", "DEPTH_COMPONENT24"].contains(name)) {
        let sampled = words(&dds.bytes(&format!("Sampled {name}"))[DDS_HEADER..]);
        // The driver works these codecs out in 8 bits.
        let tolerance = if ["S3TC", "RGTC", "ASTC"].iter().any(|codec| name.contains(codec)) { 0.016 } else { 1e-6 };
        for (channel, values) in read_exr(&exr.path(name)) {
            let Some(place) = ["mip0.R", "mip0.G", "mip0.B", "mip0.A", "mip0.Z"].iter().position(|it| *it == channel)
            else {
                continue;
            };
            let theirs = sampled.iter().skip(place % 4).step_by(4).map(|&bits| f32::from_bits(bits));
            assert_eq!(values.len(), theirs.len());
            assert!(
                values.iter().zip(theirs).all(|(&ours, theirs)| is_close(ours, theirs, tolerance)),
                "{name} {channel}"
            );
        }
        compared += 1;
    }
    assert_eq!(compared, 45);
    assert_eq!(exr.item("R32I")["failed"], "EXR cannot hold R32_SINT without loss. KTX2 can");
    let refusal = &dds.item("RGBA_BPTC_UNORM")["failed"];
    assert_eq!(refusal, "the blocks of BC7_UNORM cannot be turned upright without loss");
}

#[test]
fn exr_has_a_part_for_each_image() {
    for (scene, top_row) in [("gl-shapes", 2.0), ("vk-shapes", 0.0)] {
        let out = extract(scene, "--textures --format exr");
        let array = read_exr(&out.path("Array"));
        assert_eq!(array.len(), 4 * 9);
        assert_eq!(array["mip0_layer0.R"][3], (3.0 + 16.0 * top_row) / 255.0);
        assert_eq!([&array["mip1_layer2.G"], &array["mip1_layer2.B"]], [&[2.0 / 255.0; 2], &[1.0 / 255.0; 2]]);
        assert_eq!(read_exr(&out.path("Cube"))["mip1_negz.G"], [5.0 / 255.0; 4]);
        assert_eq!(read_exr(&out.path("Volume"))["mip0_slice3.G"], [3.0 / 255.0; 15]);
        assert_eq!(read_exr(&out.path("Samples"))["mip0_sample3.R"], [1.0; 15]);
        let depth = read_exr(&out.path("../Depth"));
        assert_eq!([&depth["mip0.Z"], &depth["mip0.stencil"]], [&[0.25; 15], &[7.0; 15]]);
    }
}

#[test]
fn a_format_that_dds_lacks_is_widened_exactly_or_refused() {
    let out = extract("gl-formats", "--textures --format dds --convert");
    // Each with its DXGI_FORMAT.
    for (name, number) in [("RGB8", 28), ("R3_G3_B2", 6), ("RGB5_A1", 86), ("DEPTH24_STENCIL8", 45)] {
        let file = out.bytes(name);
        assert_eq!(words(&file)[32], number, "{name}");
        let format = Format::from_dxgi(number).unwrap();
        let texels = file[DDS_HEADER..].chunks(format.block_bytes() as usize);
        let sampled = words(&out.bytes(&format!("Sampled {name}"))[DDS_HEADER..]);
        assert_eq!(4 * texels.len(), sampled.len());
        for (texel, sampled) in texels.zip(sampled.chunks(4)) {
            let values = format.values(texel).filter(|(channel, _)| *channel != Channel::Stencil);
            let mut pairs =
                values.zip(sampled).map(|((_, ours), &theirs)| (ours.as_f64() as f32, f32::from_bits(theirs)));
            assert!(pairs.all(|(ours, theirs)| is_close(ours, theirs, 2e-7)), "{name}");
        }
    }
    assert_eq!(out.item("RGB8")["notes"][0], "DDS lacks R8G8B8_UNORM, so its values are held as R8G8B8A8_UNORM");
    let opaque = words(&out.bytes("RGB_S3TC_DXT1_EXT"));
    assert_eq!([opaque[32], opaque[36]], [71, 3], "BC1, with the alpha mode of opaque");
    assert_eq!(out.item("RGB8_ETC2")["failed"], "DDS cannot hold ETC2_R8G8B8_UNORM without loss. KTX2 can");
}

/// The file of a texture with one texel, of a format that no scene has.
fn file_of(format: Format, texel: &[u8], container: Container) -> Vec<u8> {
    let mut texture = Texture::default();
    texture.format = Some(format);
    [texture.width, texture.height, texture.depth, texture.mips, texture.layers, texture.samples] = [1; 6];
    let whole = Whole::stored(&texture);
    let read = |_| Ok(Some(Surface { format, width: 1, height: 1, bytes: texel.to_vec().into(), is_bottom_up: false }));
    let mut file = Vec::new();
    Images::new(&whole, Options::new(container), read).unwrap().write(&mut file).unwrap();
    file
}

#[test]
fn ktx2_has_the_layouts_of_its_specification() {
    let saved = |fields, numeric, texel: &[u8]| {
        let file = ktx2::Reader::new(file_of(Format::plain(fields, numeric), texel, Container::Ktx2)).unwrap();
        (file.header().format.unwrap(), file.levels().next().unwrap().data.to_vec())
    };
    use ktx2::Format as Named;
    // Stencil is in the low byte, where D3D has it in the high one.
    assert_eq!(saved("D24S8", Numeric::Unorm, &[1, 2, 3, 7]), (Named::D24_UNORM_S8_UINT, vec![7, 1, 2, 3]));
    assert_eq!(saved("D24S8", Numeric::Typeless, &[1, 2, 3, 7]), (Named::D24_UNORM_S8_UINT, vec![7, 1, 2, 3]));
    assert_eq!(saved("S8D24", Numeric::Unorm, &[7, 1, 2, 3]), (Named::D24_UNORM_S8_UINT, vec![7, 1, 2, 3]));
    assert_eq!(saved("D24X8", Numeric::Unorm, &[1, 2, 3, 9]), (Named::X8_D24_UNORM_PACK32, vec![1, 2, 3, 0]));
    assert_eq!(saved("B8G8R8X8", Numeric::Srgb, &[1, 2, 3, 9]), (Named::R8G8B8A8_SRGB, vec![3, 2, 1, 255]));
    assert_eq!(saved("L8A8", Numeric::Unorm, &[5, 9]), (Named::R8G8B8A8_UNORM, vec![5, 5, 5, 9]));
    assert_eq!(saved("I8", Numeric::Unorm, &[5]), (Named::R8G8B8A8_UNORM, vec![5; 4]));
    // GL's 24-bit depth is saved with its top byte repeated.
    assert_eq!(saved("D32", Numeric::Unorm, &[4, 2, 3, 4]), (Named::X8_D24_UNORM_PACK32, vec![2, 3, 4, 0]));
    // Depth that needs all its 32 bits keeps them.
    assert_eq!(saved("D32", Numeric::Unorm, &[128, 2, 3, 4]), (Named::R32_UINT, vec![128, 2, 3, 4]));
}

#[test]
fn exr_is_linear() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("texel.exr");
    std::fs::write(&path, file_of(Format::plain("B8G8R8A8", Numeric::Srgb), &[0, 255, 188, 51], Container::Exr))
        .unwrap();
    let values = read_exr(&path);
    let expected = [("mip0.R", 0.502_886), ("mip0.G", 1.0), ("mip0.B", 0.0), ("mip0.A", 0.2)];
    assert!(expected.iter().all(|&(name, value)| is_close(values[name][0], value, 1e-6)), "{values:?}");
}

#[test]
fn an_icon_and_far_depths_are_no_white_squares() {
    let folder = TempDir::new().unwrap();
    let picture = |format, bytes: &[u8]| {
        let image = Surface { format, width: 2, height: 1, bytes: bytes.into(), is_bottom_up: false };
        let path = folder.path().join("image.png");
        std::fs::write(&path, Png::of(&image, Aspect::Colour, Range::Stored).unwrap().bytes).unwrap();
        Picture::read(&path).rgba
    };
    let icon = [[255, 255, 255, 0], [255; 4]];
    assert_eq!(picture(Format::RGBA8, icon.as_flattened()), icon);
    let depths = [0.9985_f32, 1.0].map(f32::to_le_bytes);
    assert_eq!(picture(Format::plain("D32", Numeric::Float), depths.as_flattened()), [[0, 0, 0, 255], [255; 4]]);
}
