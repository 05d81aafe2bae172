//! Clears of images.

use alloc::vec::Vec;

use super::is_volume;
use crate::{
    ResourceId,
    api::vulkan::{self as vk, Call},
    contents::{Aspect, Contents},
    format::Numeric,
    state::{Aspects, ClearValue, Components, Operation, TexelBox, View},
};

pub fn add(contents: &Contents, call: &Call, out: &mut Vec<Operation>) {
    let (image, ranges, colour, depth_stencil) = match call {
        Call::VkCmdClearColorImage(c) => (c.image, &c.p_ranges, &c.color, &Default::default()),
        Call::VkCmdClearDepthStencilImage(c) => (c.image, &c.p_ranges, &Default::default(), &c.depth_stencil),
        _ => return,
    };
    for range in ranges {
        for texels in mips(contents, image, range) {
            out.extend(clear(texels, range.aspect_mask.into(), colour, depth_stencil));
        }
    }
}

/// The one layer of a volume is all its slices.
fn mips(contents: &Contents, image: ResourceId, range: &vk::VkImageSubresourceRange) -> impl Iterator<Item = TexelBox> {
    let texture = contents.texture(image);
    let mut view = View { format: texture.and_then(|texture| texture.format), ..View::whole(image) };
    if !is_volume(contents, image) {
        view.layer = range.base_array_layer;
        view.layers = Some(range.layer_count);
    }
    let end = range.base_mip_level.saturating_add(range.level_count).min(texture.map_or(1, |texture| texture.mips));
    (range.base_mip_level..end).map(move |mip| TexelBox::of(&View { mip, ..view }))
}

/// Clears those of `aspects` that the format of `texels` has.
pub fn clear(
    texels: TexelBox,
    aspects: Aspects,
    colour: &vk::VkClearColorValue,
    depth_stencil: &vk::VkClearDepthStencilValue,
) -> impl Iterator<Item = Operation> + use<> {
    let aspects = aspects & texels.format.map_or(Aspects::COLOUR, Aspects::of_format);
    let value = match texels.format.map(|format| format.numeric) {
        Some(Numeric::Uint) => Components::Uint(colour.uint32),
        Some(Numeric::Sint) => Components::Int(colour.int32),
        _ => Components::Float(colour.float32),
    };
    let values = [
        aspects.colour.then_some(ClearValue::Colour { value, write_mask: 0xF }),
        aspects.depth.then_some(ClearValue::Depth(depth_stencil.depth)),
        aspects.stencil.then_some(ClearValue::Stencil { value: depth_stencil.stencil as u8, write_mask: 0xFF }),
    ];
    let target = TexelBox { aspect: Aspect::All, ..texels };
    values.into_iter().flatten().map(move |value| Operation::Clear { target, value })
}
