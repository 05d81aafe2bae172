//! `VkFormat`.

use super::{
    Codec::*, Family, Format, Layout::Compressed, Numeric, Numeric::*, by_number, members, pairs, plain, planar,
};

const UNORM: &[Numeric] = &[Unorm];
const BYTES: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Srgb];
const TENS: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
const HALVES: &[Numeric] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float];
const WORDS: &[Numeric] = &[Uint, Sint, Float];
const COLOURS: &[Numeric] = &[Unorm, Srgb];
const NORMS: &[Numeric] = &[Unorm, Snorm];

const FAMILIES: &[Family] = &[
    (1, plain("G4R4"), UNORM),
    (2, plain("A4B4G4R4"), UNORM),
    (3, plain("A4R4G4B4"), UNORM),
    (4, plain("B5G6R5"), UNORM),
    (5, plain("R5G6B5"), UNORM),
    (6, plain("A1B5G5R5"), UNORM),
    (7, plain("A1R5G5B5"), UNORM),
    (8, plain("B5G5R5A1"), UNORM),
    (9, plain("R8"), BYTES),
    (16, plain("R8G8"), BYTES),
    (23, plain("R8G8B8"), BYTES),
    (30, plain("B8G8R8"), BYTES),
    (37, plain("R8G8B8A8"), BYTES),
    (44, plain("B8G8R8A8"), BYTES),
    (51, plain("R8G8B8A8"), BYTES),
    (58, plain("B10G10R10A2"), TENS),
    (64, plain("R10G10B10A2"), TENS),
    (70, plain("R16"), HALVES),
    (77, plain("R16G16"), HALVES),
    (84, plain("R16G16B16"), HALVES),
    (91, plain("R16G16B16A16"), HALVES),
    (98, plain("R32"), WORDS),
    (101, plain("R32G32"), WORDS),
    (104, plain("R32G32B32"), WORDS),
    (107, plain("R32G32B32A32"), WORDS),
    (110, plain("R64"), WORDS),
    (113, plain("R64G64"), WORDS),
    (116, plain("R64G64B64"), WORDS),
    (119, plain("R64G64B64A64"), WORDS),
    (122, plain("R11G11B10"), &[Ufloat]),
    (123, plain("R9G9B9E5"), &[Ufloat]),
    (124, plain("D16"), UNORM),
    (125, plain("D24X8"), UNORM),
    (126, plain("D32"), &[Float]),
    (127, plain("S8"), &[Uint]),
    (128, plain("D16S8X8"), UNORM),
    (129, plain("D24S8"), UNORM),
    (130, plain("D32S8X24"), &[Float]),
    (131, Compressed(Bc1Rgb), COLOURS),
    (133, Compressed(Bc1), COLOURS),
    (135, Compressed(Bc2), COLOURS),
    (137, Compressed(Bc3), COLOURS),
    (139, Compressed(Bc4), NORMS),
    (141, Compressed(Bc5), NORMS),
    (143, Compressed(Bc6h), &[Ufloat, Float]),
    (145, Compressed(Bc7), COLOURS),
    (147, Compressed(Etc2Rgb), COLOURS),
    (149, Compressed(Etc2RgbA1), COLOURS),
    (151, Compressed(Etc2Rgba), COLOURS),
    (153, Compressed(EacR), NORMS),
    (155, Compressed(EacRg), NORMS),
    (1_000_054_000, Compressed(Pvrtc(2)), UNORM),
    (1_000_054_001, Compressed(Pvrtc(4)), UNORM),
    (1_000_054_002, Compressed(Pvrtc2(2)), UNORM),
    (1_000_054_003, Compressed(Pvrtc2(4)), UNORM),
    (1_000_054_004, Compressed(Pvrtc(2)), &[Srgb]),
    (1_000_054_005, Compressed(Pvrtc(4)), &[Srgb]),
    (1_000_054_006, Compressed(Pvrtc2(2)), &[Srgb]),
    (1_000_054_007, Compressed(Pvrtc2(4)), &[Srgb]),
    (1_000_156_000, pairs("G8B8G8R8"), UNORM),
    (1_000_156_001, pairs("B8G8R8G8"), UNORM),
    (1_000_156_002, planar(8, 3, [2, 2]), UNORM),
    (1_000_156_003, planar(8, 2, [2, 2]), UNORM),
    (1_000_156_004, planar(8, 3, [2, 1]), UNORM),
    (1_000_156_005, planar(8, 2, [2, 1]), UNORM),
    (1_000_156_006, planar(8, 3, [1, 1]), UNORM),
    (1_000_156_007, plain("X6R10"), UNORM),
    (1_000_156_008, plain("X6R10X6G10"), UNORM),
    (1_000_156_009, plain("X6R10X6G10X6B10X6A10"), UNORM),
    (1_000_156_010, pairs("X6G10X6B10X6G10X6R10"), UNORM),
    (1_000_156_011, pairs("X6B10X6G10X6R10X6G10"), UNORM),
    (1_000_156_012, planar(10, 3, [2, 2]), UNORM),
    (1_000_156_013, planar(10, 2, [2, 2]), UNORM),
    (1_000_156_014, planar(10, 3, [2, 1]), UNORM),
    (1_000_156_015, planar(10, 2, [2, 1]), UNORM),
    (1_000_156_016, planar(10, 3, [1, 1]), UNORM),
    (1_000_156_017, plain("X4R12"), UNORM),
    (1_000_156_018, plain("X4R12X4G12"), UNORM),
    (1_000_156_019, plain("X4R12X4G12X4B12X4A12"), UNORM),
    (1_000_156_020, pairs("X4G12X4B12X4G12X4R12"), UNORM),
    (1_000_156_021, pairs("X4B12X4G12X4R12X4G12"), UNORM),
    (1_000_156_022, planar(12, 3, [2, 2]), UNORM),
    (1_000_156_023, planar(12, 2, [2, 2]), UNORM),
    (1_000_156_024, planar(12, 3, [2, 1]), UNORM),
    (1_000_156_025, planar(12, 2, [2, 1]), UNORM),
    (1_000_156_026, planar(12, 3, [1, 1]), UNORM),
    (1_000_156_027, pairs("G16B16G16R16"), UNORM),
    (1_000_156_028, pairs("B16G16R16G16"), UNORM),
    (1_000_156_029, planar(16, 3, [2, 2]), UNORM),
    (1_000_156_030, planar(16, 2, [2, 2]), UNORM),
    (1_000_156_031, planar(16, 3, [2, 1]), UNORM),
    (1_000_156_032, planar(16, 2, [2, 1]), UNORM),
    (1_000_156_033, planar(16, 3, [1, 1]), UNORM),
    (1_000_330_000, planar(8, 2, [1, 1]), UNORM),
    (1_000_330_001, planar(10, 2, [1, 1]), UNORM),
    (1_000_330_002, planar(12, 2, [1, 1]), UNORM),
    (1_000_330_003, planar(16, 2, [1, 1]), UNORM),
    (1_000_340_000, plain("B4G4R4A4"), UNORM),
    (1_000_340_001, plain("R4G4B4A4"), UNORM),
    (1_000_470_000, plain("R5G5B5A1"), UNORM),
    (1_000_470_001, plain("A8"), UNORM),
];

/// In the order in which both Vulkan and GL number them.
pub(super) const ASTC_BLOCKS: [[u8; 2]; 14] = [
    [4, 4],
    [5, 4],
    [5, 5],
    [6, 5],
    [6, 6],
    [8, 5],
    [8, 6],
    [8, 8],
    [10, 5],
    [10, 6],
    [10, 8],
    [10, 10],
    [12, 10],
    [12, 12],
];

const ASTC: [Family; 28] = {
    let mut families = [(0, Compressed(Bc1), UNORM); 28];
    let mut index = 0;
    while index < ASTC_BLOCKS.len() {
        let layout = Compressed(Astc(ASTC_BLOCKS[index][0], ASTC_BLOCKS[index][1]));
        families[2 * index] = (157 + 2 * index as u32, layout, COLOURS);
        families[2 * index + 1] = (1_000_066_000 + index as u32, layout, &[Float]);
        index += 1;
    }
    families
};

impl Format {
    /// From a `VkFormat`.
    pub fn from_vulkan(format: u32) -> Option<Self> {
        by_number(FAMILIES, format).or_else(|| by_number(&ASTC, format))
    }

    /// The `VkFormat` with the same bits and the same meaning.
    pub fn to_vulkan(self) -> Option<u32> {
        members(FAMILIES).chain(members(&ASTC)).find(|member| member.1 == self).map(|member| member.0)
    }
}
