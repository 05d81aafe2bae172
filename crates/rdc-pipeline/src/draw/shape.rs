//! What the rasteriser draws. Every primitive, or piece of one, becomes a triangle or a parallelogram.

use std::array;

use rdc_core::state::Rectangle;

/// Corners are snapped to 8 bits of a pixel.
pub const SUBPIXEL_BITS: u32 = 8;
pub const SUBPIXELS: i32 = 1 << SUBPIXEL_BITS;

/// Columns and rows of pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    pub start: [i32; 2],
    pub end: [i32; 2],
}

impl Region {
    #[inline(always)]
    pub fn within(self, other: Self) -> Self {
        Self {
            start: [self.start[0].max(other.start[0]), self.start[1].max(other.start[1])],
            end: [self.end[0].min(other.end[0]), self.end[1].min(other.end[1])],
        }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        (self.start[0] >= self.end[0]) | (self.start[1] >= self.end[1])
    }

    pub fn contains(self, [x, y]: [i32; 2]) -> bool {
        (self.start[0]..self.end[0]).contains(&x) && (self.start[1]..self.end[1]).contains(&y)
    }

    /// Of one that is not empty.
    #[inline(always)]
    pub fn pixels(self) -> u64 {
        u64::from(self.end[0].abs_diff(self.start[0])) * u64::from(self.end[1].abs_diff(self.start[1]))
    }
}

impl From<Rectangle> for Region {
    fn from(Rectangle { x, y, width, height }: Rectangle) -> Self {
        Self { start: [x, y], end: [x.saturating_add_unsigned(width), y.saturating_add_unsigned(height)] }
    }
}

/// Corners in subpixels, in the order that gives a positive [`area`]. A triangle repeats one.
pub type Outline = [[i32; 2]; 4];

/// Twice a triangle's area. It is positive if the corners turn from the x axis towards the y axis.
#[inline(always)]
pub fn area([a, b, c]: [[i32; 2]; 3]) -> i64 {
    let side = |to: [i32; 2], axis: usize| i64::from(to[axis] - a[axis]);
    side(b, 0) * side(c, 1) - side(c, 0) * side(b, 1)
}

/// The values that are linear across a primitive's picture, by their places in [`Planes`]. `SECOND` and `THIRD` are the
/// weights of those corners, over w.
pub type Terms = [f32; 4];
pub const DEPTH: usize = 0;
pub const INVERSE_W: usize = 1;
pub const SECOND: usize = 2;
pub const THIRD: usize = 3;

/// A corner in the target.
#[derive(Clone, Copy, Debug, Default)]
pub struct Corner {
    /// In pixels.
    pub place: [f32; 2],
    /// In subpixels.
    pub snapped: [i32; 2],
    pub terms: Terms,
}

/// The [`Terms`] at any place.
#[derive(Clone, Copy, Debug, Default)]
pub struct Planes {
    /// A pixel near the shape, which keeps the sums precise. No scissor or band moves it, so depths are the same in all.
    pub origin: [i32; 2],
    /// At the centre of that pixel.
    pub base: Terms,
    pub across: Terms,
    pub down: Terms,
}

impl Planes {
    /// From the terms at one corner, and their change for each column and row.
    #[inline(always)]
    pub fn new(origin: [i32; 2], corner: &Corner, across: [f64; 4], down: [f64; 4]) -> Self {
        let x = f64::from(origin[0]) + 0.5 - f64::from(corner.place[0]);
        let y = f64::from(origin[1]) + 0.5 - f64::from(corner.place[1]);
        let mut planes = Self { origin, ..Self::default() };
        for term in 0..4 {
            planes.base[term] = (f64::from(corner.terms[term]) + across[term] * x + down[term] * y) as f32;
            planes.across[term] = across[term] as f32;
            planes.down[term] = down[term] as f32;
        }
        planes
    }

    /// `snapped_area` is not zero.
    #[inline(always)]
    pub fn of_triangle(origin: [i32; 2], [a, b, c]: &[Corner; 3], snapped_area: i64) -> Self {
        let exact = |to: &Corner, axis: usize| f64::from(to.place[axis]) - f64::from(a.place[axis]);
        let mut sides = [[exact(b, 0), exact(b, 1)], [exact(c, 0), exact(c, 1)]];
        let mut area = sides[0][0] * sides[1][1] - sides[1][0] * sides[0][1];
        // Snapping can give a sliver most of its area. Its samples then lie far outside the exact triangle.
        let snapped_area = snapped_area as f64 / f64::from(SUBPIXELS * SUBPIXELS);
        if area * snapped_area < 0.25 * snapped_area * snapped_area {
            let side = |to: &Corner| {
                array::from_fn(|axis| f64::from(to.snapped[axis] - a.snapped[axis]) / f64::from(SUBPIXELS))
            };
            sides = [side(b), side(c)];
            area = snapped_area;
        }

        let scale = 1.0 / area;
        let (mut across, mut down) = ([0.0; 4], [0.0; 4]);
        for term in 0..4 {
            let to_b = f64::from(b.terms[term]) - f64::from(a.terms[term]);
            let to_c = f64::from(c.terms[term]) - f64::from(a.terms[term]);
            across[term] = (to_b * sides[1][1] - to_c * sides[0][1]) * scale;
            down[term] = (to_c * sides[0][0] - to_b * sides[1][0]) * scale;
        }
        Self::new(origin, a, across, down)
    }

    /// `x` and `y` count pixels from the origin's centre.
    #[inline(always)]
    pub fn at(&self, term: usize, x: f32, y: f32) -> f32 {
        self.base[term] + self.down[term] * y + self.across[term] * x
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub outline: Outline,
    /// The pixels that it can touch, and that may be drawn.
    pub region: Region,
    pub facet: Facet,
}

/// What the fragments of a shape share.
#[derive(Clone, Copy, Debug)]
pub struct Facet {
    pub planes: Planes,
    /// Its place in its chunk.
    pub primitive: u32,
    /// The vertices that the planes weigh. A line or a point repeats its last.
    pub corners: [u32; 3],
    pub layer: u32,
    /// The least and the greatest that a fragment can have.
    pub depth_limits: [f32; 2],
    pub is_front: bool,
    /// What alpha is multiplied by: a point can fade.
    pub opacity: f32,
    /// Of a smooth or stippled line: an index of its chunk's strokes.
    pub stroke: Option<u32>,
}
