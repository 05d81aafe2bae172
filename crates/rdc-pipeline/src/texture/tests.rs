//! What no scene on a driver shows: D3D's views, reductions, and reads that are out of range.

use rdc_core::{
    contents::ImageIndex,
    format::Numeric,
    state::{AddressMode, Filter, Reduction, Sampling},
};

use super::*;
use crate::{Descriptor, Lanes, Mask, Storage};

/// A view of one row of two texels, which it can write.
fn viewed(format: Format, bytes: &[u8], view: Option<Format>) -> (Descriptor, Storage) {
    let shape =
        Shape { kind: TextureKind::D2, format, window_depth: None, size: [2, 1, 1], mips: 1, layers: 1, samples: 1 };
    let mut texture = Texture::new(shape).unwrap();
    texture.set_image(ImageIndex::default(), bytes.into()).unwrap();
    let view = TextureView {
        backing: Backing::Stored(0),
        format: view,
        aspect: Aspect::All,
        dimension: None,
        mips: 0..9,
        layers: 0..9,
        swizzle: Swizzle::default(),
        min_lod: 0.0,
    };
    (
        Descriptor { texture: Some(view), ..Descriptor::default() },
        Storage { textures: vec![texture], ..Storage::default() },
    )
}

fn columns(lanes: &Lanes) -> Texels<'_> {
    Texels { coordinates: [lanes, &Lanes::ZERO, &Lanes::ZERO], mip: &Lanes::ZERO, sample: &Lanes::ZERO }
}

/// One channel of the two texels, and of what lies past them.
fn fetched((descriptor, storage): &(Descriptor, Storage), channel: usize) -> [u32; 3] {
    let mut out = [Lanes::splat(7); 4];
    descriptor.fetch(&columns(&Lanes::from_fn(|lane| lane as u32)), Mask::MAX, storage, &mut out);
    [0, 1, 2].map(|lane| out[channel][lane])
}

#[test]
fn d3d_views_choose_an_aspect_and_see_its_bits() {
    let both =
        |view| viewed(Format::from_dxgi(44).unwrap(), &[0xFF, 0xFF, 0xFF, 5, 0, 0, 0, 6], Format::from_dxgi(view));
    assert_eq!(fetched(&both(46), 0), [1_f32.to_bits(), 0, 0]);
    assert_eq!(fetched(&both(47), 1), [5, 6, 0]);
    let short =
        viewed(Format::plain("D16", Numeric::Unorm), &[1, 0, 0xFE, 0xFF], Some(Format::plain("R16", Numeric::Uint)));
    assert_eq!(fetched(&short, 0), [1, 0xFFFE, 0]);
}

#[test]
fn a_store_leaves_a_clone_alone() {
    let mut view = viewed(Format::RGBA8, &[1; 8], Some(Format::plain("R32", Numeric::Uint)));
    let clone = view.1.textures[0].clone();
    let lanes = Lanes::from_fn(|lane| lane as u32);
    view.0.store(&columns(&lanes), [&lanes; 4], !1, &mut view.1);
    view.0.texel_mut(&columns(&lanes), 0, &mut view.1)[3] = 0;
    assert!(view.0.texel_mut(&columns(&lanes), 2, &mut view.1).is_empty());
    assert_eq!(fetched(&view, 0), [0x01_0101, 1, 0]);
    assert!(clone.images().all(|image| image.bytes() == [1; 8]));
}

#[test]
fn reductions_take_only_texels_that_have_weight() {
    let (descriptor, storage) = viewed(Format::plain("R8", Numeric::Uscaled), &[8, 4], None);
    let places = Lanes::from_floats(|lane| [0.25, 0.375, 0.75, f32::NAN, f32::INFINITY][lane % 5]);
    let lookup = Lookup {
        dimension: Dimension::D2,
        coordinates: [&places; 3],
        layer: &places,
        level: Level::Bias(&places),
        offset: None,
        reference: None,
        min_lod: None,
        gather: None,
        channels: 1,
    };
    let sampled = |reduction| {
        let mut sampling = Sampling::default();
        sampling.min_filter = Filter::Linear;
        sampling.mag_filter = Filter::Linear;
        sampling.address = [AddressMode::ClampToEdge; 3];
        sampling.reduction = reduction;
        let mut out = [Lanes::ZERO; 4];
        descriptor.sample(&sampling, &lookup, Mask::MAX, &storage, &mut out);
        [0, 1, 2, 3, 4].map(|lane| out[0].float(lane))
    };
    assert_eq!(sampled(Reduction::Average), [8.0, 7.0, 4.0, 8.0, 4.0]);
    assert_eq!(sampled(Reduction::Min), [8.0, 4.0, 4.0, 8.0, 4.0]);
    assert_eq!(sampled(Reduction::Max), [8.0, 8.0, 4.0, 8.0, 4.0]);
}
