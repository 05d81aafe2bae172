//! D3D's `R16` and `R32` typeless textures, which only their use shows to be depth or colour.

use rdc_core::{
    ResourceId,
    contents::Aspect,
    format::{Format, Numeric},
    state::TexelBox,
};
use rdc_pipeline::{
    texture::{Shape, Texture},
    transfer,
};
use rdc_replay::Result;

use crate::pipeline_fault;

/// Each as colour, and as depth.
const TWINS: [[Format; 2]; 2] = [
    [Format::plain("R16", Numeric::Unorm), Format::plain("D16", Numeric::Unorm)],
    [Format::plain("R32", Numeric::Float), Format::plain("D32", Numeric::Float)],
];

/// The format in which a texture must be stored to be written as depth, or as colour, if that is not its present one.
pub fn other_format(shape: Shape, as_depth: bool) -> Option<Format> {
    let present = usize::from(!as_depth);
    let twins = TWINS.iter().find(|twins| twins[present].layout == shape.format.layout)?;
    Some(twins[1 - present])
}

/// Keeps the texture's bits.
pub fn store_as(texture: &mut Texture, as_depth: bool) -> Result<()> {
    let Some(format) = other_format(texture.shape, as_depth) else { return Ok(()) };
    let mut converted = Texture::new(Shape { format, ..texture.shape }).map_err(pipeline_fault)?;
    for mip in 0..texture.shape.mips {
        let (resource, aspect) = (ResourceId::NULL, Aspect::All);
        let whole = TexelBox { resource, format: None, aspect, mip, origin: [0; 3], size: [u32::MAX; 3] };
        transfer::copy(texture, &whole, &mut converted, &whole).map_err(pipeline_fault)?;
    }
    *texture = converted;
    Ok(())
}
