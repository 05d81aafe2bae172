//! A texture's shape, and its images at the frame's start.

use alloc::{string::String, string::ToString, vec, vec::Vec};
use core::fmt::Display;

use serde::{Deserialize, Serialize};

use super::Ycbcr;
use crate::{
    Blob, Capture, Error, ResourceId, Result,
    format::{Format, Numeric},
};

const IMAGE_BYTES: u64 = 1 << 30;

/// How a texture's texels are addressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum TextureKind {
    /// By one coordinate.
    #[serde(rename = "1d")]
    D1,
    /// By two.
    #[default]
    #[serde(rename = "2d")]
    D2,
    /// By three.
    #[serde(rename = "3d")]
    D3,
    /// Six layers to a cube: +X, -X, +Y, -Y, +Z, -Z.
    #[serde(rename = "cube")]
    Cube,
}

/// Every size and count is at least 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Texture {
    /// As the calls name it.
    pub id: ResourceId,
    /// An array has its elements' kind.
    pub kind: TextureKind,
    /// `None` for one that is not known.
    pub format: Option<Format>,
    /// In the API's own words.
    pub format_name: String,
    /// What its views make of a typeless format.
    pub read_as: Option<Numeric>,
    /// Of the largest mip, in texels.
    pub width: u32,
    /// Of the largest mip, in texels.
    pub height: u32,
    /// The slices of a 3D texture's largest mip.
    pub depth: u32,
    /// The largest included.
    pub mips: u32,
    /// Each face of a cube is one.
    pub layers: u32,
    /// In each texel.
    pub samples: u32,
    /// It is a swapchain's image, or a window's back buffer.
    pub is_back_buffer: bool,
    /// The format of a GL window's depth and stencil, which go by the window's own ID.
    #[serde(default)]
    pub window_depth: Option<Format>,
    /// `None` unless it holds video.
    #[serde(default)]
    pub ycbcr: Option<Ycbcr>,
    /// Its first row is the picture's lowest, as in GL.
    pub is_bottom_up: bool,
    /// Later ones lie over earlier ones.
    #[serde(skip)]
    pub(super) patches: Vec<Patch>,
}

/// One 2D image of a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct ImageIndex {
    /// 0 is the largest.
    pub mip: u32,
    /// An array layer, a cube face or a slice of a 3D texture.
    pub layer: u32,
    /// 0 unless the texture is multisampled.
    pub sample: u32,
}

/// With tight rows. Planes follow one another.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image {
    /// That of `bytes`.
    pub format: Format,
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// Still compressed, if the format is.
    pub bytes: Vec<u8>,
}

/// A box of texels in the stream. Its third axis runs over slices, or over layers and the samples within each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Patch {
    pub mip: u32,
    pub plane: u8,
    pub origin: [u32; 3],
    pub size: [u32; 3],
    pub format: Format,
    pub data: Blob,
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

impl Patch {
    pub fn tight(mip: u32, origin: [u32; 3], size: [u32; 3], format: Format, data: Blob) -> Self {
        let row_pitch = format.row_bytes(size[0]);
        let slice_pitch = row_pitch.saturating_mul(format.rows(size[1]).into());
        Self { mip, plane: 0, origin, size, format, data, row_pitch, slice_pitch }
    }

    /// The bytes of one slice, from its first texel to its last.
    pub fn slice(&self, z: u32) -> Option<Blob> {
        let z = z.checked_sub(self.origin[2]).filter(|&z| z < self.size[2])?;
        let row_bytes =
            Some(self.format.row_bytes(self.size[0])).filter(|bytes| (1..=self.row_pitch).contains(bytes))?;
        let rows = u64::from(self.format.rows(self.size[1]).checked_sub(1)?);
        let size = rows.checked_mul(self.row_pitch)?.checked_add(row_bytes)?;
        self.data.slice(self.slice_pitch.checked_mul(z.into())?, size)
    }

    /// The bytes from its first texel to its last.
    pub fn whole(&self) -> Option<Blob> {
        let last = self.slice(self.origin[2].checked_add(self.size[2].checked_sub(1)?)?)?;
        self.data.slice(0, last.offset - self.data.offset + last.size)
    }

    fn is_stored_as(&self, format: Format) -> bool {
        let is_untyped = self.format.numeric == Numeric::Typeless || format.is_srgb();
        self.format.layout == format.layout && (self.format.numeric == format.numeric || is_untyped)
    }

    /// Draws one slice on a plane of `width` texels.
    fn draw(&self, capture: &Capture, slice: Blob, format: Format, width: u32, mut plane: &mut [u8]) -> Result<()> {
        let is_whole =
            self.origin[..2] == [0, 0] && (self.row_pitch, slice.size) == (format.row_bytes(width), plane.len() as u64);
        if is_whole && self.is_stored_as(format) {
            return capture.pieces(slice, &mut |piece| {
                if let Some(part) = plane.split_off_mut(..piece.len()) {
                    part.copy_from_slice(piece);
                }
            });
        }
        self.draw_rows(&capture.bytes(slice)?, format, width, plane);
        Ok(())
    }

    /// `source` is the bytes of a [`slice`](Self::slice).
    pub fn draw_rows(&self, source: &[u8], format: Format, width: u32, plane: &mut [u8]) {
        let (pitch, block_bytes, is_same) =
            (format.row_bytes(width), format.block_bytes() as usize, self.is_stored_as(format));
        let left = format.row_bytes(self.origin[0]).min(pitch) as usize;
        let rows = plane.chunks_mut(pitch as usize).skip(format.rows(self.origin[1]) as usize);
        for (row, source) in rows.zip(source.chunks(self.row_pitch.min(source.len() as u64) as usize)) {
            let source = &source[..self.format.row_bytes(self.size[0]) as usize];
            if is_same {
                let length = source.len().min(row.len() - left);
                row[left..][..length].copy_from_slice(&source[..length]);
            } else {
                for (out, texel) in
                    row[left..].chunks_mut(block_bytes).zip(source.chunks(self.format.block_bytes() as usize))
                {
                    format.convert(self.format, texel, out);
                }
            }
        }
    }
}

impl Texture {
    pub(super) fn new(id: ResourceId, kind: TextureKind, format: Option<Format>, name: impl Display) -> Self {
        Self { id, kind, format, format_name: name.to_string(), ..Self::default() }
    }

    /// No mips at all means a whole chain.
    pub(super) fn within_limits(mut self) -> Self {
        for count in [&mut self.width, &mut self.height, &mut self.depth, &mut self.layers] {
            *count = (*count).max(1);
        }
        self.samples = self.samples.clamp(1, 64);
        self.mips = if self.mips == 0 { self.whole_chain() } else { self.mips.min(self.whole_chain()) };
        self
    }

    pub(super) fn whole_chain(&self) -> u32 {
        self.width.max(self.height).max(self.depth).max(1).ilog2() + 1
    }

    pub(super) fn add(&mut self, patch: Patch) {
        if patch.slice(patch.origin[2]).is_some() {
            self.patches.push(patch);
        }
    }

    /// The ranges of the stream that hold its contents at the frame's start.
    pub fn stored(&self) -> Vec<Blob> {
        let mut blobs: Vec<Blob> = Vec::new();
        for patch in &self.patches {
            if blobs.last().is_none_or(|last| !(last.offset..last.offset + last.size).contains(&patch.data.offset)) {
                blobs.push(patch.data);
            }
        }
        blobs
    }

    /// A mip's width, height and depth.
    pub fn size(&self, mip: u32) -> [u32; 3] {
        [self.width, self.height, self.depth].map(|side| side.checked_shr(mip).unwrap_or(0).max(1))
    }

    /// How many values [`ImageIndex::layer`] has in a mip.
    pub fn slices(&self, mip: u32) -> u32 {
        self.size(mip)[2].saturating_mul(self.layers)
    }

    /// Its size with tight rows. A driver may use more. `None` if the format is not known.
    pub fn bytes(&self) -> Option<u64> {
        let chain = (0..self.mips).try_fold(0u64, |sum, mip| {
            let [width, height, depth] = self.size(mip);
            sum.checked_add(self.format?.image_bytes(width, height, depth)?)
        })?;
        chain.checked_mul(u64::from(self.layers) * u64::from(self.samples))
    }

    /// Whether the capture holds any of its texels at the frame's start. Those that the frame does not read are often
    /// left out.
    pub fn has_contents(&self) -> bool {
        !self.patches.is_empty()
    }

    /// The format of its [`image`](Self::image)s. Typeless colour has the type that its views give it.
    pub fn stored_format(&self) -> Option<Format> {
        let uploaded = self.patches.last().map(|patch| patch.format);
        // A driver compresses what is uploaded plain. Such an upload is the nearest that the capture has.
        let is_reachable = |own: &Format| uploaded.is_none_or(|given| given.is_compressed() == own.is_compressed());
        let format = self.format.filter(is_reachable).or(uploaded)?;
        let read_as = self.read_as.filter(|_| format.numeric == Numeric::Typeless && format.has_colour());
        Some(Format { numeric: read_as.unwrap_or(format.numeric), ..format })
    }

    /// An image at the frame's start, or `None` if the capture holds none of it.
    pub fn image(&self, capture: &Capture, index: ImageIndex) -> Result<Option<Image>> {
        let is_inside = index.mip < self.mips && index.layer < self.slices(index.mip) && index.sample < self.samples;
        let z = index.layer.saturating_mul(self.samples).saturating_add(index.sample);
        let patches = self.patches.iter().filter(|patch| is_inside && patch.mip == index.mip);
        let patches: Vec<_> = patches.filter_map(|patch| Some((patch, patch.slice(z)?))).collect();
        let blank = if patches.is_empty() { None } else { self.blank(index.mip)? };
        let Some(Image { format, width, height, mut bytes }) = blank else { return Ok(None) };
        let mut rest = &mut bytes[..];
        for (number, plane) in (0..).zip(format.planes()) {
            let [width, height] = plane.size(width, height);
            let length = plane.format.row_bytes(width) as usize * plane.format.rows(height) as usize;
            let out = rest.split_off_mut(..length).unwrap_or_default();
            for (patch, slice) in patches.iter().filter(|(patch, _)| patch.plane == number) {
                patch.draw(capture, *slice, plane.format, width, out)?;
            }
        }
        Ok(Some(Image { format, width, height, bytes }))
    }

    /// An image of zeros, or `None` if its format is not known.
    pub(super) fn blank(&self, mip: u32) -> Result<Option<Image>> {
        let (Some(format), [width, height, _]) = (self.stored_format(), self.size(mip)) else { return Ok(None) };
        match format.image_bytes(width, height, 1).unwrap_or(u64::MAX) {
            size @ ..=IMAGE_BYTES => Ok(Some(Image { format, width, height, bytes: vec![0; size as usize] })),
            size => Err(Error::TooLarge { what: "the image", size, limit: IMAGE_BYTES }),
        }
    }

    /// What Vulkan and D3D12 copy out one at a time: each plane, or depth and then stencil. The patches have a mip's
    /// size and tight rows.
    pub(super) fn aspects(&self, mip: u32, data: Blob) -> Vec<Patch> {
        let (Some(format), [width, height, _]) = (self.format, self.size(mip)) else { return Vec::new() };
        let slices = self.slices(mip).saturating_mul(self.samples);
        let whole =
            |format, [width, height]: [u32; 2]| Patch::tight(mip, [0; 3], [width, height, slices], format, data);
        match (format.depth_aspect(), format.stencil_aspect()) {
            (Some(depth), Some(stencil)) => vec![whole(depth, [width, height]), whole(stencil, [width, height])],
            _ => (0..)
                .zip(format.planes())
                .map(|(plane, of)| Patch { plane, ..whole(of.format, of.size(width, height)) })
                .collect(),
        }
    }

    /// Adds patches that follow one another in `data`, each at a multiple of `alignment`, and then again for each
    /// further layer. Gives what is left of `data`.
    pub(super) fn add_by_layer(&mut self, patches: &[Patch], data: Blob, alignment: u64) -> Option<Blob> {
        let mut stride = 0u64;
        let mut offsets = Vec::new();
        for patch in patches {
            offsets.push(stride);
            stride = stride.checked_add(self.span(patch)?)?.checked_next_multiple_of(alignment)?;
        }
        let from = |offset| data.slice(offset, data.size.checked_sub(offset)?);
        for (patch, offset) in patches.iter().zip(offsets) {
            let slice_pitch = if self.kind == TextureKind::D3 { patch.slice_pitch } else { stride };
            self.add(Patch { data: from(offset)?, slice_pitch, ..*patch });
        }
        from(stride.checked_mul(u64::from(self.layers) * u64::from(self.samples))?)
    }

    /// The bytes of one layer of a patch, up to its last texel.
    pub(super) fn span(&self, patch: &Patch) -> Option<u64> {
        let padding = patch.row_pitch - patch.format.row_bytes(patch.size[0]);
        patch.slice_pitch.checked_mul(self.size(patch.mip)[2].into())?.checked_sub(padding)
    }
}
