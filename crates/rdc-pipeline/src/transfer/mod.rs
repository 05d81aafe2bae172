//! Clears, copies, blits, resolves and mips. Where a texture is both source and target, the source is a clone of it.

use rdc_core::{
    format::Format,
    state::{Blit, ClearValue, Components, Packing, ResolveMode, TexelBox},
};

use crate::{Result, texture::Texture};

pub fn clear(texture: &mut Texture, target: &TexelBox, value: ClearValue) -> Result<()> {
    todo!()
}

/// The bytes of one texel that [`clear`] would write.
pub fn clear_pattern(format: Format, value: Components) -> Result<Vec<u8>> {
    todo!()
}

pub fn upload(bytes: &[u8], packing: Packing, texture: &mut Texture, target: &TexelBox) -> Result<()> {
    todo!()
}

pub fn download(texture: &Texture, source: &TexelBox, bytes: &mut [u8], packing: Packing) -> Result<()> {
    todo!()
}

pub fn copy(from: &Texture, source: &TexelBox, to: &mut Texture, target: &TexelBox) -> Result<()> {
    todo!()
}

pub fn blit(from: &Texture, to: &mut Texture, blit: &Blit) -> Result<()> {
    todo!()
}

pub fn resolve(
    from: &Texture,
    source: &TexelBox,
    to: &mut Texture,
    target: &TexelBox,
    mode: ResolveMode,
) -> Result<()> {
    todo!()
}

pub fn generate_mips(texture: &mut Texture, base: &TexelBox, mips: u32) -> Result<()> {
    todo!()
}
