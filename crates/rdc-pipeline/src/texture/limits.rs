//! The bounds on a texture's size. Offsets into an image fit 31 bits, and a count of texels is exact as a float.

pub const SIDE: u32 = 1 << 16;
pub const TEXELS: u64 = rdc_views::texture::TEXELS;
pub const IMAGE_BYTES: u64 = 1 << 30;
/// Layers or slices, times samples.
pub const IMAGES_IN_MIP: u64 = 1 << 16;
/// Of all mips, layers and samples, were they all written.
pub const TEXTURE_BYTES: u64 = if usize::BITS > 32 { 16 << 30 } else { 2 << 30 };
/// The most probes along a footprint.
pub const ANISOTROPY: f32 = 16.0;
