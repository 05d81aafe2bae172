//! Where in a pixel coverage is tested.

use rdc_core::{
    Api,
    state::{ClipOrigin, Conservative, FixedFunction},
};

use super::{
    limits,
    shape::{Outline, Region, SUBPIXEL_BITS, SUBPIXELS},
};
use crate::{Error, Result};

/// The standard locations for 1, 2, 4, 8 and 16 samples in turn, in sixteenths of a pixel.
#[rustfmt::skip]
const STANDARD: [[u8; 2]; 31] = [
    [8, 8],
    [12, 12], [4, 4],
    [6, 2], [14, 6], [2, 10], [10, 14],
    [9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1],
    [9, 9], [7, 5], [5, 10], [12, 7], [3, 6], [10, 13], [13, 11], [11, 3],
    [6, 14], [8, 1], [4, 2], [2, 12], [0, 8], [15, 4], [14, 15], [1, 0],
];

/// Sample locations repeat after this many columns and rows, or after a share of them.
const PATTERN_SIDE: usize = 4;

/// One place of one sample.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub sample: usize,
    /// In subpixels, from the pixel's corner.
    pub place: [i32; 2],
    /// A bit for each pixel of a 4×4 block, row by row, that has the sample at this place.
    pub pixels: u16,
}

pub struct Samples {
    /// In each pixel.
    pub count: usize,
    /// The rules of multisampling apply. On GL, that takes several samples and a switch.
    pub is_multisampled: bool,
    /// Those of the samples that the fixed masks keep.
    pub probes: Vec<Probe>,
    /// The subpixels by which conservative rasterisation moves each edge outwards.
    pub growth: i32,
    /// 1 if a sample on a level edge belongs to the shape in the rows before it, and 0 if to that in the rows after.
    pub row_bias: i32,
    grid: [usize; 2],
    /// In subpixels: each sample of the grid's first pixel, then of the next in its row.
    places: Vec<[i32; 2]>,
    /// The least and the greatest of the places, with the growth.
    reach: [[i32; 2]; 2],
}

impl Samples {
    /// `stored` is how many the targets have. With `covers_pixels`, all the samples of a pixel go by its centre.
    pub fn new(fixed: &FixedFunction, api: Api, stored: u32, covers_pixels: bool) -> Result<Self> {
        let FixedFunction { multisampling, rasteriser, .. } = fixed;
        let stated = multisampling.samples.value.filter(|&samples| samples > 0);
        let count = stated.unwrap_or(1).max(stored) as usize;
        if !count.is_power_of_two() || count > limits::SAMPLES {
            return Err(Error::Unsupported(format!("{count} samples in a pixel")));
        }
        let is_multisampled = api != Api::Gl || multisampling.enabled.value && count > 1;
        let extra = rasteriser.extra_overestimation.value.clamp(0.0, 1.0);
        let growth = match rasteriser.conservative.value {
            Conservative::Overestimate => SUBPIXELS / 2 + (extra * SUBPIXELS as f32) as i32,
            Conservative::Underestimate => -SUBPIXELS / 2,
            _ => 0,
        };

        let mut grid = [1, 1];
        let places: Vec<_> = match &multisampling.locations.value {
            _ if covers_pixels || !is_multisampled || growth != 0 || stated == Some(1) && count > 1 => {
                vec![[SUBPIXELS / 2; 2]; count]
            }
            Some(locations) => {
                grid = locations.grid.map(|side| side as usize);
                if grid.iter().any(|&side| !PATTERN_SIDE.is_multiple_of(side)) {
                    return Err(Error::Unsupported(format!("a grid of {}×{} sample locations", grid[0], grid[1])));
                }
                if locations.positions.len() != grid[0] * grid[1] * count {
                    return Err(Error::Invalid(
                        "its sample locations are not one for each sample of their grid".into(),
                    ));
                }
                let subpixel = |place: f32| ((place * SUBPIXELS as f32) as i32).clamp(0, SUBPIXELS - 1);
                locations.positions.iter().map(|position| position.map(subpixel)).collect()
            }
            None => {
                let subpixel = |sixteenths| i32::from(sixteenths) * SUBPIXELS / 16;
                STANDARD[count - 1..][..count].iter().map(|place| place.map(subpixel)).collect()
            }
        };

        let mask = if is_multisampled { fixed_mask(fixed, count) } else { u32::MAX };
        let probe = |(index, &place)| Probe { sample: index % count, place, pixels: pixels_of(index / count, grid) };
        let probes = places.iter().enumerate().map(probe).filter(|probe| mask >> probe.sample & 1 != 0).collect();
        let along = |axis: usize| places.iter().map(move |place| place[axis]);
        let least = [0, 1].map(|axis| along(axis).min().unwrap_or(0) - growth);
        let greatest = [0, 1].map(|axis| along(axis).max().unwrap_or(0) + growth);
        let row_bias = i32::from(api == Api::Gl && rasteriser.clip_origin.value == ClipOrigin::PositiveY);
        Ok(Self { count, is_multisampled, probes, growth, row_bias, grid, places, reach: [least, greatest] })
    }

    /// Where a sample is, in pixels from its pixel's centre.
    #[inline(always)]
    pub fn offset(&self, sample: usize, [column, row]: [u32; 2]) -> [f32; 2] {
        // The grid's sides and the count are powers of two.
        let cell = (row as usize & (self.grid[1] - 1)) * self.grid[0] + (column as usize & (self.grid[0] - 1));
        let [x, y] = self.places[cell * self.count + (sample & (self.count - 1))];
        [from_centre(x), from_centre(y)]
    }

    /// The pixels that have a sample in an outline's box.
    #[inline(always)]
    pub fn region_of(&self, outline: &Outline) -> Region {
        let [columns, rows] = [extent(outline, 0), extent(outline, 1)];
        let [least, greatest] = self.reach;
        let pixel = |subpixels: i32| (subpixels + SUBPIXELS - 1) >> SUBPIXEL_BITS;
        Region {
            start: [pixel(columns[0] - greatest[0]), pixel(rows[0] + self.row_bias - greatest[1])],
            end: [pixel(columns[1] - least[0]), pixel(rows[1] + self.row_bias - least[1])],
        }
    }
}

/// The least and the greatest coordinate of an outline.
#[inline(always)]
pub fn extent([a, b, c, d]: &Outline, axis: usize) -> [i32; 2] {
    [a[axis].min(b[axis]).min(c[axis]).min(d[axis]), a[axis].max(b[axis]).max(c[axis]).max(d[axis])]
}

/// From subpixels past a pixel's corner to pixels past its centre.
#[inline(always)]
pub fn from_centre(subpixels: i32) -> f32 {
    subpixels as f32 / SUBPIXELS as f32 - 0.5
}

/// The samples that the sample mask and GL's fixed coverage keep.
fn fixed_mask(fixed: &FixedFunction, count: usize) -> u32 {
    let multisampling = &fixed.multisampling;
    let mask = if multisampling.mask_test.value { multisampling.sample_mask.value } else { u32::MAX };
    let Some(coverage) = multisampling.coverage.value else { return mask };
    let share: u32 = (1 << (coverage.value.clamp(0.0, 1.0) * count as f32) as u32) - 1;
    mask & if coverage.is_inverted { !share } else { share }
}

/// The pixels of a 4×4 block that are one cell of a grid.
fn pixels_of(cell: usize, grid: [usize; 2]) -> u16 {
    let cell_of = |pixel: usize| pixel / PATTERN_SIDE % grid[1] * grid[0] + pixel % grid[0];
    match grid {
        [1, 1] => u16::MAX,
        _ => (0..PATTERN_SIDE * PATTERN_SIDE).filter(|&pixel| cell_of(pixel) == cell).map(|pixel| 1 << pixel).sum(),
    }
}
