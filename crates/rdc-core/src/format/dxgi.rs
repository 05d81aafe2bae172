//! `DXGI_FORMAT`.

use super::{
    Codec::*, Family, Format, Layout::Compressed, Numeric, Numeric::*, by_number, members, pairs, plain, planar,
};

const UNORM: &[Numeric] = &[Unorm];
const BYTES: &[Numeric] = &[Typeless, Unorm, Uint, Snorm, Sint];
const HALVES: &[Numeric] = &[Typeless, Float, Unorm, Uint, Snorm, Sint];
const WORDS: &[Numeric] = &[Typeless, Float, Uint, Sint];
const COLOURS: &[Numeric] = &[Typeless, Unorm, Srgb];
const NORMS: &[Numeric] = &[Typeless, Unorm, Snorm];

const FAMILIES: &[Family] = &[
    (1, plain("R32G32B32A32"), WORDS),
    (5, plain("R32G32B32"), WORDS),
    (9, plain("R16G16B16A16"), HALVES),
    (15, plain("R32G32"), WORDS),
    (19, plain("D32S8X24"), &[Typeless, Float]),
    (21, plain("R32X32"), &[Float]),
    (22, plain("X32G8X24"), &[Uint]),
    (23, plain("R10G10B10A2"), &[Typeless, Unorm, Uint]),
    (26, plain("R11G11B10"), &[Ufloat]),
    (27, plain("R8G8B8A8"), &[Typeless, Unorm, Srgb, Uint, Snorm, Sint]),
    (33, plain("R16G16"), HALVES),
    (39, plain("R32"), &[Typeless]),
    (40, plain("D32"), &[Float]),
    (41, plain("R32"), &[Float, Uint, Sint]),
    (44, plain("D24S8"), &[Typeless, Unorm]),
    (46, plain("R24X8"), UNORM),
    (47, plain("X24G8"), &[Uint]),
    (48, plain("R8G8"), BYTES),
    (53, plain("R16"), &[Typeless, Float]),
    (55, plain("D16"), UNORM),
    (56, plain("R16"), &[Unorm, Uint, Snorm, Sint]),
    (60, plain("R8"), BYTES),
    (65, plain("A8"), UNORM),
    (67, plain("R9G9B9E5"), &[Ufloat]),
    (68, pairs("R8G8B8G8"), UNORM),
    (69, pairs("G8R8G8B8"), UNORM),
    (70, Compressed(Bc1), COLOURS),
    (73, Compressed(Bc2), COLOURS),
    (76, Compressed(Bc3), COLOURS),
    (79, Compressed(Bc4), NORMS),
    (82, Compressed(Bc5), NORMS),
    (85, plain("B5G6R5"), UNORM),
    (86, plain("B5G5R5A1"), UNORM),
    (87, plain("B8G8R8A8"), UNORM),
    (88, plain("B8G8R8X8"), UNORM),
    (89, plain("R10G10B10A2"), &[Typeless]),
    (90, plain("B8G8R8A8"), &[Typeless, Srgb]),
    (92, plain("B8G8R8X8"), &[Typeless, Srgb]),
    (94, Compressed(Bc6h), &[Typeless, Ufloat, Float]),
    (97, Compressed(Bc7), COLOURS),
    (100, plain("R8B8G8A8"), UNORM),
    (101, plain("B10G10R10A2"), UNORM),
    (102, plain("B16G16R16A16"), UNORM),
    (103, planar(8, 2, [2, 2]), UNORM),
    (104, planar(10, 2, [2, 2]), UNORM),
    (105, planar(16, 2, [2, 2]), UNORM),
    (107, pairs("G8B8G8R8"), UNORM),
    (108, pairs("X6G10X6B10X6G10X6R10"), UNORM),
    (109, pairs("G16B16G16R16"), UNORM),
    (110, planar(8, 2, [4, 1]), UNORM),
    (115, plain("B4G4R4A4"), UNORM),
    (130, planar(8, 2, [2, 1]), UNORM),
    (131, planar(8, 3, [1, 2]), UNORM),
    (132, planar(8, 3, [1, 1]), UNORM),
    (191, plain("A4B4G4R4"), UNORM),
];

impl Format {
    /// From a `DXGI_FORMAT`.
    pub fn from_dxgi(format: u32) -> Option<Self> {
        by_number(FAMILIES, format)
    }

    /// The `DXGI_FORMAT` with the same bits and the same meaning.
    pub fn to_dxgi(self) -> Option<u32> {
        members(FAMILIES).find(|member| member.1 == self).map(|member| member.0)
    }
}
