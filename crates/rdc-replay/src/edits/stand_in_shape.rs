//! How a stand-in fills a GPU's texture of any kind.

use super::StandIn;
use crate::{Result, require};

/// The most that the layers or slices of one stand-in take. Lookups past the last one are clamped to it.
const MOST_LAYERED_BYTES: u64 = 64 << 20;
const TEXEL_BYTES: usize = 4;

/// What a kind of texture asks of its images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outline {
    Row,
    Any,
    Square,
}

impl StandIn {
    /// Fails unless each mip has the bytes of its size.
    pub fn check(&self) -> Result<()> {
        let size = [self.width, self.height];
        require!(!size.contains(&0), BadRequest, "its stand-in is empty");
        let is_whole = self.mips.len() == mip_count(size) as usize
            && (0..).zip(&self.mips).all(|(mip, bytes)| bytes.len() as u64 == image_bytes(mip_size(size, mip)));
        require!(is_whole, BadRequest, "its stand-in lacks some of its texels");
        Ok(())
    }

    /// The width and height of the largest mip.
    pub fn size(&self, outline: Outline) -> [u32; 2] {
        match outline {
            Outline::Row => [self.width, 1],
            Outline::Any => [self.width, self.height],
            Outline::Square => [self.width.max(self.height); 2],
        }
    }

    pub fn mip_count(&self, outline: Outline) -> u32 {
        mip_count(self.size(outline))
    }

    /// How many layers or slices it gets, in place of a texture that has `wanted`.
    pub fn layer_count(&self, outline: Outline, wanted: u32) -> u32 {
        u64::from(wanted).min(MOST_LAYERED_BYTES / image_bytes(self.size(outline))).max(1) as u32
    }

    /// One image of a mip, stretched to its outline. The stand-in has passed its [`check`](Self::check).
    pub fn image(&self, outline: Outline, mip: u32) -> Vec<u8> {
        let [own_width, own_height] = mip_size([self.width, self.height], mip).map(|side| side as usize);
        let [width, height] = mip_size(self.size(outline), mip).map(|side| side as usize);
        let (texels, _) = self.mips[mip as usize].as_chunks::<TEXEL_BYTES>();
        let row = |y| (0..width).map(move |x| texels[y * own_height / height * own_width + x * own_width / width]);
        (0..height).flat_map(row).flatten().collect()
    }
}

fn mip_count([width, height]: [u32; 2]) -> u32 {
    width.max(height).max(1).ilog2() + 1
}

fn mip_size(size: [u32; 2], mip: u32) -> [u32; 2] {
    size.map(|side| (side >> mip).max(1))
}

fn image_bytes([width, height]: [u32; 2]) -> u64 {
    (u64::from(width) * u64::from(height)).saturating_mul(TEXEL_BYTES as u64).max(1)
}
