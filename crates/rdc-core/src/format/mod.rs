//! One description for the texel and vertex formats of every API.
//!
//! A format that is not compressed is a list of bit fields in a little-endian texel, and is named from its lowest bit
//! up, as DXGI does it. So `VK_FORMAT_A2B10G10R10_UNORM_PACK32`, `GL_RGB10_A2` and `DXGI_FORMAT_R10G10B10A2_UNORM` are
//! one value, `R10G10B10A2_UNORM`.

mod convert;
mod dxgi;
mod fields;
mod gl;
#[cfg(test)]
mod tests;
mod vulkan;

use core::fmt;

pub use fields::{Channel, Field, Fields, Value};
pub use gl::gl_stored_as;
use serde::{Deserialize, Serialize};

/// A format of texels or vertices, in terms that all the APIs share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Format {
    /// Where the bits are.
    pub layout: Layout,
    /// What they mean.
    pub numeric: Numeric,
}

/// Where the bits of each channel are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Layout {
    /// Each texel on its own.
    Plain(Fields),
    /// Two neighbours, each with a green (luma) of its own, that share red and blue (chroma).
    Pairs(Fields),
    /// A plane of green, then blue and red in one plane or in two. Past 8 bits, a value is the top of a 16-bit word.
    Planar {
        /// In each value.
        bits: u8,
        /// Two or three.
        planes: u8,
        /// How many texels across and down share a blue and a red.
        subsampling: [u8; 2],
    },
    /// Blocks of texels.
    Compressed(Codec),
}

/// A kind of block compression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the APIs' own")]
pub enum Codec {
    Bc1Rgb,
    Bc1,
    Bc2,
    Bc3,
    Bc4,
    Bc5,
    Bc6h,
    Bc7,
    Etc2Rgb,
    Etc2RgbA1,
    Etc2Rgba,
    EacR,
    EacRg,
    /// With the block's width and height.
    Astc(u8, u8),
    /// With the bits per texel.
    Pvrtc(u8),
    Pvrtc2(u8),
}

/// What a channel's bits mean. Stencil is always an unsigned integer, and alpha is never sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the APIs' own")]
pub enum Numeric {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    Float,
    Ufloat,
    Srgb,
    /// Signed 16.16.
    Fixed,
    /// Views decide. On its own it reads as floats from 32 bits up, and otherwise as [`Unorm`](Self::Unorm).
    Typeless,
}

/// One plane of an image, and how many texels across and down share each of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plane {
    /// That of the plane's own texels.
    pub format: Format,
    /// Across, then down.
    pub subsampling: [u32; 2],
}

/// Formats with one layout and consecutive numbers in their API: the first number, the layout, and what varies.
type Family = (u32, Layout, &'static [Numeric]);

fn members(families: &[Family]) -> impl Iterator<Item = (u32, Format)> {
    families.iter().flat_map(|&(first, layout, numerics)| {
        (first..).zip(numerics).map(move |(number, &numeric)| (number, Format { layout, numeric }))
    })
}

fn by_number(families: &[Family], number: u32) -> Option<Format> {
    families.iter().find_map(|&(first, layout, numerics)| {
        Some(Format { layout, numeric: *numerics.get(number.checked_sub(first)? as usize)? })
    })
}

const fn plain(fields: &str) -> Layout {
    Layout::Plain(Fields::parse(fields))
}

const fn pairs(fields: &str) -> Layout {
    Layout::Pairs(Fields::parse(fields))
}

const fn planar(bits: u8, planes: u8, subsampling: [u8; 2]) -> Layout {
    Layout::Planar { bits, planes, subsampling }
}

impl Format {
    /// Four normalised bytes.
    pub const RGBA8: Self = Self::plain("R8G8B8A8", Numeric::Unorm);

    /// From fields such as `"B5G6R5"` or `"D24X8"`, lowest bit first.
    ///
    /// # Panics
    /// If `fields` is not of that form.
    pub const fn plain(fields: &str, numeric: Numeric) -> Self {
        Self { layout: plain(fields), numeric }
    }

    /// `None` unless it is compressed.
    pub fn codec(self) -> Option<Codec> {
        if let Layout::Compressed(codec) = self.layout { Some(codec) } else { None }
    }

    /// Whether it has a [`Codec`].
    pub fn is_compressed(self) -> bool {
        self.codec().is_some()
    }

    /// Whether its colours are sRGB-encoded.
    pub fn is_srgb(self) -> bool {
        self.numeric == Numeric::Srgb
    }

    /// Shaders read its colour as integers.
    pub fn is_integer(self) -> bool {
        matches!(self.numeric, Numeric::Uint | Numeric::Sint)
    }

    /// Whether it stores a channel.
    pub fn has(self, channel: Channel) -> bool {
        match self.layout {
            Layout::Plain(fields) | Layout::Pairs(fields) => fields.find(channel).is_some(),
            Layout::Planar { .. } => matches!(channel, Channel::Red | Channel::Green | Channel::Blue),
            Layout::Compressed(_) => self.decompressed().has(channel),
        }
    }

    /// With or without stencil.
    pub fn has_depth(self) -> bool {
        self.has(Channel::Depth)
    }

    /// With or without depth.
    pub fn has_stencil(self) -> bool {
        self.has(Channel::Stencil)
    }

    /// Whether it has neither depth nor stencil.
    pub fn has_colour(self) -> bool {
        !self.has_depth() && !self.has_stencil()
    }

    /// Its depth alone, as Vulkan and D3D12 copy it to a buffer.
    pub fn depth_aspect(self) -> Option<Self> {
        let Layout::Plain(fields) = self.layout else { return None };
        let alone = match fields.find(Channel::Depth)?.bits {
            16 => "D16",
            24 => "D24X8",
            _ => "D32",
        };
        Some(Self::plain(alone, self.numeric))
    }

    /// The format of its stencil alone, if it has any.
    pub fn stencil_aspect(self) -> Option<Self> {
        self.has_stencil().then_some(const { Self::plain("S8", Numeric::Uint) })
    }

    /// The plain format that holds what the blocks decode to. Any other format is its own.
    pub fn decompressed(self) -> Self {
        let (fields, numeric) = match (self.codec(), self.numeric) {
            (None, _) => return self,
            (Some(Codec::Bc6h), _) | (_, Numeric::Float) => ("R16G16B16A16", Numeric::Float),
            (Some(Codec::Bc4 | Codec::EacR), numeric) => ("R16", numeric),
            (Some(Codec::Bc5 | Codec::EacRg), numeric) => ("R16G16", numeric),
            (_, numeric) => ("R8G8B8A8", numeric),
        };
        Self::plain(fields, if numeric == Numeric::Typeless { Numeric::Unorm } else { numeric })
    }

    /// The width and height, in texels, of the smallest piece that is stored on its own. Never 0.
    pub fn block_size(self) -> [u32; 2] {
        match self.layout {
            Layout::Plain(_) | Layout::Planar { .. } => [1, 1],
            Layout::Pairs(_) => [2, 1],
            Layout::Compressed(Codec::Astc(width, height)) => [width, height].map(|side| side.max(1).into()),
            Layout::Compressed(Codec::Pvrtc(2) | Codec::Pvrtc2(2)) => [8, 4],
            Layout::Compressed(_) => [4, 4],
        }
    }

    /// The bytes of a block, a texel or a vertex attribute. For a planar format, those of its first plane. Never 0.
    pub fn block_bytes(self) -> u32 {
        use Codec::*;
        match self.layout {
            Layout::Plain(fields) | Layout::Pairs(fields) => fields.bytes(),
            Layout::Planar { bits, .. } => 1 + u32::from(bits > 8),
            Layout::Compressed(Bc1Rgb | Bc1 | Bc4 | Etc2Rgb | Etc2RgbA1 | EacR | Pvrtc(_) | Pvrtc2(_)) => 8,
            Layout::Compressed(_) => 16,
        }
    }

    /// A format that is not planar is its own single plane.
    pub fn planes(self) -> impl Iterator<Item = Plane> {
        let whole = Plane { format: self, subsampling: [1, 1] };
        let Layout::Planar { bits, planes, subsampling } = self.layout else { return [whole; 3].into_iter().take(1) };
        let [one, two] = match bits {
            8 => ["R8", "R8G8"],
            10 => ["X6R10", "X6R10X6G10"],
            12 => ["X4R12", "X4R12X4G12"],
            _ => ["R16", "R16G16"],
        };
        let luma = Plane { format: Self::plain(one, self.numeric), ..whole };
        let chroma = Plane {
            format: Self::plain(if planes == 2 { two } else { one }, self.numeric),
            subsampling: subsampling.map(|step| step.max(1).into()),
        };
        [luma, chroma, chroma].into_iter().take(if planes == 2 { 2 } else { 3 })
    }

    /// The bytes of one tight row of blocks.
    pub fn row_bytes(self, width: u32) -> u64 {
        u64::from(width.div_ceil(self.block_size()[0])) * u64::from(self.block_bytes())
    }

    /// How many rows of blocks hold `height` rows of texels.
    pub fn rows(self, height: u32) -> u32 {
        height.div_ceil(self.block_size()[1])
    }

    /// The bytes of an image with tight rows, all its planes together. `None` on overflow.
    pub fn image_bytes(self, width: u32, height: u32, depth: u32) -> Option<u64> {
        let slice = self.planes().try_fold(0u64, |sum, plane| {
            let [width, height] = plane.size(width, height);
            sum.checked_add(plane.format.row_bytes(width).checked_mul(plane.format.rows(height).into())?)
        })?;
        slice.checked_mul(depth.into())
    }

    /// The channels of one texel or vertex attribute of a plain format, in the order red, green, blue, alpha, depth,
    /// stencil. There are none if `bytes` is too short.
    pub fn values(self, bytes: &[u8]) -> impl Iterator<Item = (Channel, Value)> {
        let fields = if let Layout::Plain(fields) = self.layout { Some(fields) } else { None };
        Channel::SHOWN.into_iter().filter_map(move |channel| {
            let fields = fields.as_ref()?;
            Some((channel, fields.value(fields.find(channel)?, self.numeric, bytes)?))
        })
    }
}

impl Plane {
    /// Its own width and height, in an image of this size.
    pub fn size(self, width: u32, height: u32) -> [u32; 2] {
        [width.div_ceil(self.subsampling[0]), height.div_ceil(self.subsampling[1])]
    }
}

impl fmt::Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let numeric = alloc::format!("{:?}", self.numeric).to_ascii_uppercase();
        match self.layout {
            Layout::Plain(fields) => write!(out, "{fields}_{numeric}"),
            Layout::Pairs(fields) => write!(out, "{fields}_422_{numeric}"),
            Layout::Planar { bits, planes, subsampling } => {
                let sampling = match subsampling {
                    [1, 1] => 444,
                    [1, _] => 440,
                    [2, 1] => 422,
                    [2, _] => 420,
                    _ => 411,
                };
                write!(out, "YUV{bits}_{planes}PLANE_{sampling}_{numeric}")
            }
            Layout::Compressed(codec) => write!(out, "{codec}_{numeric}"),
        }
    }
}

impl fmt::Display for Codec {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Bc1Rgb => "BC1_RGB",
            Self::Bc1 => "BC1",
            Self::Bc2 => "BC2",
            Self::Bc3 => "BC3",
            Self::Bc4 => "BC4",
            Self::Bc5 => "BC5",
            Self::Bc6h => "BC6H",
            Self::Bc7 => "BC7",
            Self::Etc2Rgb => "ETC2_R8G8B8",
            Self::Etc2RgbA1 => "ETC2_R8G8B8A1",
            Self::Etc2Rgba => "ETC2_R8G8B8A8",
            Self::EacR => "EAC_R11",
            Self::EacRg => "EAC_R11G11",
            Self::Astc(width, height) => return write!(out, "ASTC_{width}x{height}"),
            Self::Pvrtc(bits) => return write!(out, "PVRTC1_{bits}BPP"),
            Self::Pvrtc2(bits) => return write!(out, "PVRTC2_{bits}BPP"),
        })
    }
}
