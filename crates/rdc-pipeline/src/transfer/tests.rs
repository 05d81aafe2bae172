//! What no scene on a driver shows: memory, D3D's rules, and the formats of pictures.

use rdc_core::{
    contents::{Aspect, ImageIndex, TextureKind},
    format::{Format, Numeric},
    state::{ClearValue, Components, ResolveMode, TexelBox},
};

use super::*;
use crate::texture::{Shape, Texture};

const FIRST: ImageIndex = ImageIndex { mip: 0, layer: 0, sample: 0 };

fn shape(format: Format, width: u32, height: u32) -> Shape {
    Shape {
        kind: TextureKind::D2,
        format,
        window_depth: None,
        size: [width, height, 1],
        mips: 1,
        layers: 1,
        samples: 1,
    }
}

fn whole() -> TexelBox {
    TexelBox {
        resource: Default::default(),
        format: None,
        aspect: Aspect::All,
        mip: 0,
        origin: [0; 3],
        size: [u32::MAX; 3],
    }
}

fn read(texture: &Texture, aspect: Aspect) -> Vec<u8> {
    texture.read_back(FIRST, aspect, false).unwrap().bytes.into()
}

#[test]
fn whole_clears_copies_and_resolves_take_no_memory() {
    let single = Shape { layers: 3, ..shape(Format::RGBA8, 4096, 4096) };
    let [mut samples, mut resolved, mut copied] =
        [Shape { samples: 4, ..single }, single, single].map(|it| Texture::new(it).unwrap());
    let value = ClearValue::Colour { value: Components::Float([1.0, 0.2, 0.0, 2.0]), write_mask: 0xF };
    clear(&mut samples, &whole(), value).unwrap();
    resolve(&samples, &whole(), &mut resolved, &whole(), ResolveMode::Average).unwrap();
    copy(&resolved, &whole(), &mut copied, &whole()).unwrap();
    assert_eq!(samples.images().chain(copied.images()).map(|image| image.weight()).sum::<usize>(), 0);
    assert!(copied.images().all(|image| image.bytes().ends_with(&[255, 51, 0, 255])));
    assert!(Texture::new(shape(Format::RGBA8, 1 << 15, 1 << 15)).is_err());
}

#[test]
fn depth_and_stencil_keep_their_bits_through_a_colour() {
    let bytes = [0x01, 0x00, 0x00, 0x5A, 0xFE, 0xFF, 0xFF, 0x00, 0x01, 0x00, 0x80, 0xFF];
    let mut colour = Texture::new(shape(Format::plain("R32", Numeric::Uint), 3, 1)).unwrap();
    let mut depth = Texture::new(shape(Format::plain("D24S8", Numeric::Typeless), 3, 1)).unwrap();
    colour.set_image(FIRST, bytes.into()).unwrap();
    copy(&colour, &whole(), &mut depth, &whole()).unwrap();
    assert_eq!(read(&depth, Aspect::All), bytes);

    let middle = TexelBox { origin: [1, 0, 0], ..whole() };
    clear(&mut depth, &middle, ClearValue::Stencil { value: 0x33, write_mask: 0x0F }).unwrap();
    copy(&depth, &whole(), &mut colour, &whole()).unwrap();
    assert_eq!(read(&colour, Aspect::All)[7..], [0x03, 0x01, 0x00, 0x80, 0xF3]);
    assert_eq!(read(&depth, Aspect::Stencil), [0x5A, 0x03, 0xF3]);
}

#[test]
fn integers_clear_the_bits_of_other_formats() {
    let pattern = clear_pattern(Format::plain("B5G6R5", Numeric::Unorm), Components::Uint([0x21, 2, 3, 4]));
    assert_eq!(pattern.unwrap(), (1_u16 << 11 | 2 << 5 | 3).to_le_bytes());
}

#[test]
fn every_format_is_read_back_in_one_that_vulkan_has() {
    for format in (0..200).filter_map(Format::from_dxgi).chain((0..0xA000).filter_map(Format::from_gl_internal)) {
        let mut texture = Texture::new(shape(format, 7, 5)).unwrap();
        texture.set_image(FIRST, vec![0x3C; format.image_bytes(7, 5, 1).unwrap() as usize]).unwrap();
        let surface = texture.read_back(FIRST, Aspect::All, false).unwrap();
        assert!(surface.format.to_vulkan().is_some(), "{format}");
        assert_eq!(surface.format.image_bytes(7, 5, 1), Some(surface.bytes.len() as u64), "{format}");
    }
}
