//! The part of a buffer or texture that an event uses.

use core::ops::{BitAnd, BitOr, Range};

use serde::{Deserialize, Serialize};

use crate::{
    contents::{Aspect, Texture},
    format::Format,
};

/// Part of a resource. An event uses nothing outside it, and need not use all that is inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Region {
    /// All of it.
    Whole,
    /// Of a buffer, or of a memory object.
    Bytes {
        /// Of the first.
        offset: u64,
        /// How many.
        size: u64,
    },
    /// Of a texture.
    Images(Images),
}

/// Some layers of some mips of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Images {
    /// The first.
    pub mip: u32,
    /// How many.
    pub mips: u32,
    /// The first. Cube faces and the slices of a 3D texture count as layers.
    pub layer: u32,
    /// How many.
    pub layers: u32,
    /// The parts of each texel.
    pub aspects: Aspects,
}

/// A set of the parts of a texel. A GL window can have all three.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[allow(missing_docs, reason = "the names are the APIs' own")]
pub struct Aspects {
    pub colour: bool,
    pub depth: bool,
    pub stencil: bool,
}

#[allow(missing_docs, reason = "the names are the APIs' own")]
impl Aspects {
    pub const NONE: Self = Self { colour: false, depth: false, stencil: false };
    pub const ALL: Self = Self { colour: true, depth: true, stencil: true };
    pub const COLOUR: Self = Self { colour: true, ..Self::NONE };
    pub const DEPTH: Self = Self { depth: true, ..Self::NONE };
    pub const STENCIL: Self = Self { stencil: true, ..Self::NONE };

    /// Those that a texture has. A format that is not known counts as colour.
    pub fn of(texture: &Texture) -> Self {
        let own = texture.format.map_or(Self::COLOUR, Self::of_format);
        own | texture.window_depth.map_or(Self::NONE, Self::of_format)
    }

    pub(crate) fn of_format(format: Format) -> Self {
        Self { colour: format.has_colour(), depth: format.has_depth(), stencil: format.has_stencil() }
    }

    pub(crate) fn depth_stencil(depth: bool, stencil: bool) -> Self {
        Self { colour: false, depth, stencil }
    }
}

impl From<Aspect> for Aspects {
    fn from(aspect: Aspect) -> Self {
        match aspect {
            Aspect::All => Self::ALL,
            Aspect::Depth => Self::DEPTH,
            Aspect::Stencil => Self::STENCIL,
            Aspect::Plane(_) => Self::COLOUR,
        }
    }
}

impl BitOr for Aspects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            colour: self.colour | other.colour,
            depth: self.depth | other.depth,
            stencil: self.stencil | other.stencil,
        }
    }
}

impl BitAnd for Aspects {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self {
            colour: self.colour & other.colour,
            depth: self.depth & other.depth,
            stencil: self.stencil & other.stencil,
        }
    }
}

impl Images {
    /// Every image, however many the texture has.
    pub(crate) const ALL: Self = Self { mip: 0, mips: u32::MAX, layer: 0, layers: u32::MAX, aspects: Aspects::ALL };

    /// Every image of a texture.
    pub fn of(texture: &Texture) -> Self {
        Self { mips: texture.mips, layers: texture.slices(0), aspects: Aspects::of(texture), ..Self::ALL }
    }

    /// One image.
    pub fn one(mip: u32, layer: u32, aspects: Aspects) -> Self {
        Self { mip, mips: 1, layer, layers: 1, aspects }
    }

    /// Every layer of one mip.
    pub(crate) fn in_mip(mip: u32) -> Self {
        Self { mip, mips: 1, ..Self::ALL }
    }

    /// Without what a texture lacks. Calls can give a GL texture more mips than it starts with, so one always remains.
    pub(super) fn within(self, texture: &Texture) -> Self {
        let own = Aspects::of(texture);
        Self {
            mips: self.mips.min(texture.mips.saturating_sub(self.mip)).max(1),
            layers: self.layers.min(texture.slices(self.mip).saturating_sub(self.layer)).max(1),
            // D3D can keep depth in a texture whose own format is a typeless colour.
            aspects: if own == Aspects::COLOUR && !texture.is_back_buffer { own } else { own & self.aspects },
            ..self
        }
    }

    fn mip_range(self) -> Range<u64> {
        span(self.mip.into(), self.mips.into())
    }

    fn layer_range(self) -> Range<u64> {
        span(self.layer.into(), self.layers.into())
    }
}

impl Region {
    /// Whether it holds any of some images.
    pub fn has_any(self, wanted: Images) -> bool {
        let Self::Images(own) = self else { return true };
        let cross = |one: Range<u64>, other: Range<u64>| one.start < other.end && other.start < one.end;
        cross(own.mip_range(), wanted.mip_range())
            && cross(own.layer_range(), wanted.layer_range())
            && own.aspects & wanted.aspects != Aspects::NONE
    }

    /// The least region that holds both.
    pub(super) fn hull(self, other: Self) -> Self {
        match (self, other) {
            (Self::Bytes { offset, size }, Self::Bytes { offset: other_offset, size: other_size }) => {
                let bytes = hull(span(offset, size), span(other_offset, other_size));
                Self::Bytes { offset: bytes.start, size: bytes.end - bytes.start }
            }
            (Self::Images(one), Self::Images(other)) => {
                let mips = hull(one.mip_range(), other.mip_range());
                let layers = hull(one.layer_range(), other.layer_range());
                let count = |range: Range<u64>| u32::try_from(range.end - range.start).unwrap_or(u32::MAX);
                Self::Images(Images {
                    mip: one.mip.min(other.mip),
                    mips: count(mips),
                    layer: one.layer.min(other.layer),
                    layers: count(layers),
                    aspects: one.aspects | other.aspects,
                })
            }
            _ => Self::Whole,
        }
    }

    /// Whether their [hull](Self::hull) holds nothing more than the two.
    pub(super) fn adjoins(self, other: Self) -> bool {
        let meet = |one: Range<u64>, other: Range<u64>| one.start <= other.end && other.start <= one.end;
        match (self, other) {
            (Self::Bytes { offset, size }, Self::Bytes { offset: other_offset, size: other_size }) => {
                meet(span(offset, size), span(other_offset, other_size))
            }
            (Self::Images(one), Self::Images(other)) => {
                let same_mips = one.mip_range() == other.mip_range();
                let same_layers = one.layer_range() == other.layer_range();
                if one.aspects != other.aspects {
                    return same_mips && same_layers;
                }
                same_mips && meet(one.layer_range(), other.layer_range())
                    || same_layers && meet(one.mip_range(), other.mip_range())
            }
            _ => self == Self::Whole || other == Self::Whole,
        }
    }
}

fn span(first: u64, count: u64) -> Range<u64> {
    first..first.saturating_add(count)
}

fn hull(one: Range<u64>, other: Range<u64>) -> Range<u64> {
    one.start.min(other.start)..one.end.max(other.end)
}
