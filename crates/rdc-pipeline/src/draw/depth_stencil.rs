//! The depth bounds, stencil and depth tests, in that order.

use std::ops::Range;

use rdc_core::state::{CompareOp, DepthStencil};
use wide::{bytemuck::cast, f32x4};

use super::{
    bins::BAND_ROWS,
    foreign,
    quad::{QuadMask, Texels, WHOLE_QUAD, choose},
    shape::{DEPTH, Facet},
    stencil::StencilTest,
    targets::{Band, Rows, Targets},
};
use crate::{
    Error, Result,
    texture::{depth_steps, round_quad_to_steps, round_to_steps, vector::clamp},
};

/// A [`CompareOp`] as the orders that pass, so that comparing takes no branch. Each is a whole quad, or nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Comparison {
    less: QuadMask,
    equal: QuadMask,
    greater: QuadMask,
}

impl Comparison {
    pub const ALWAYS: Self = Self { less: WHOLE_QUAD, equal: WHOLE_QUAD, greater: WHOLE_QUAD };

    pub fn new(function: CompareOp) -> Self {
        use CompareOp::*;
        let passes = |functions: [CompareOp; 4]| if functions.contains(&function) { WHOLE_QUAD } else { 0 };
        Self {
            less: passes([Less, LessOrEqual, NotEqual, Always]),
            equal: passes([Equal, LessOrEqual, GreaterOrEqual, Always]),
            greater: passes([Greater, GreaterOrEqual, NotEqual, Always]),
        }
    }

    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        self.of_orders((left < right).into(), (left == right).into(), (left > right).into()) & 1 != 0
    }

    #[inline(always)]
    fn holds_in_quad(self, left: f32x4, right: f32x4) -> QuadMask {
        let [less, equal, greater] = [left.simd_lt(right), left.simd_eq(right), left.simd_gt(right)];
        self.of_orders(less.to_bitmask(), equal.to_bitmask(), greater.to_bitmask())
    }

    /// NaN only passes where both less and greater do.
    #[inline(always)]
    fn of_orders(self, less: QuadMask, equal: QuadMask, greater: QuadMask) -> QuadMask {
        less & self.less | equal & self.equal | greater & self.greater | !equal & self.less & self.greater
    }
}

#[derive(Clone, Copy)]
pub struct Tests {
    depth: Option<DepthTest>,
    stencil: Option<StencilTest>,
    samples: usize,
    pub has_foreign_depths: bool,
}

#[derive(Clone, Copy)]
pub struct DepthTest {
    comparison: Comparison,
    writes: bool,
    bounds: Option<[f32; 2]>,
    /// From 0 to 1. `None` for floats.
    steps: Option<f32>,
    width: usize,
}

/// One sample of a quad's pixels, on its way to the tests.
pub struct Incoming {
    pub first_pixel: [i32; 2],
    pub sample: usize,
    pub mask: QuadMask,
    pub depths: f32x4,
    /// The shader's stencil references.
    pub references: Option<[u8; 4]>,
}

/// The samples that are left after each test in turn.
#[derive(Clone, Copy)]
pub struct Passed {
    pub bounds: QuadMask,
    pub stencil: QuadMask,
    pub depth: QuadMask,
}

/// What one sample of a quad's pixels holds. What is not tested is zero.
#[derive(Clone, Copy)]
pub struct StoredQuad {
    pub depths: [f32; 4],
    pub stencils: [u8; 4],
}

impl Tests {
    /// `None` if every sample would pass, and change nothing.
    pub fn new(state: &DepthStencil, targets: &Targets, samples: usize) -> Result<Option<Self>> {
        let function = if state.depth_test.value { state.depth_function.value } else { CompareOp::Always };
        let depth = targets.depth.as_ref().map(|target| DepthTest {
            comparison: Comparison::new(function),
            writes: state.depth_test.value && state.depth_write.value && !target.attachment.is_read_only,
            bounds: state.bounds_test.value.then_some(state.bounds.value),
            steps: depth_steps(target.format),
            width: target.width,
        });
        let depth = depth.filter(|test| function != CompareOp::Always || test.writes || test.bounds.is_some());
        let stencil = targets.stencil.as_ref().filter(|_| state.stencil_test.value);
        let stencil = stencil.map(|target| StencilTest::new(&state.front, &state.back, target));
        if depth.is_none() && stencil.is_none() {
            return Ok(None);
        }
        if targets.depth.iter().chain(&targets.stencil).any(|target| target.samples != samples) {
            return Err(Error::Unsupported("a depth target with fewer samples than are rasterised".into()));
        }
        Ok(Some(Self { depth, stencil, samples, has_foreign_depths: targets.has_foreign_depths }))
    }

    pub fn writes_depth(&self) -> bool {
        self.depth.is_some_and(|test| test.writes)
    }

    pub fn writes_stencil(&self) -> bool {
        self.stencil.is_some_and(|test| test.writes())
    }

    /// A test that writes nothing, and only rejects samples that the real one will, whatever is written meanwhile.
    pub fn preview(&self) -> Option<Self> {
        if self.stencil.is_some_and(|test| test.counts_failures()) {
            return None;
        }
        let depth = self.depth.filter(|test| test.comparison.less & test.comparison.greater == 0)?;
        Some(Self { depth: Some(DepthTest { writes: false, bounds: None, ..depth }), stencil: None, ..*self })
    }

    /// The depth test, if it writes and there is no other.
    pub fn only_depth(&self) -> Option<DepthTest> {
        self.depth.filter(|test| test.writes && test.bounds.is_none() && self.stencil.is_none())
    }

    #[inline(always)]
    pub fn run(&self, band: &mut Band, facet: &Facet, incoming: &Incoming) -> Passed {
        let mut passed = Passed { bounds: incoming.mask, stencil: incoming.mask, depth: incoming.mask };
        let image = facet.layer as usize * self.samples + incoming.sample;
        let (Some(test), Some(rows)) = (&self.depth, band.depth.get_mut(image)) else {
            return self.run_stencil(&mut band.stencil, image, facet, incoming, passed);
        };

        let texels = Texels::<8>::new(incoming.first_pixel, test.width);
        let stored: f32x4 = cast(texels.load(rows));
        let mut depths = clamp_depths(incoming.depths, facet);
        if let Some(steps) = test.steps {
            depths = round_quad_to_steps(depths, steps);
        }
        if let Some([least, greatest]) = test.bounds {
            passed.bounds &= (stored.simd_ge(least) & stored.simd_le(greatest)).to_bitmask();
            passed.stencil = passed.bounds;
        }
        passed.depth = passed.bounds & test.comparison.holds_in_quad(depths, stored);
        passed = self.run_stencil(&mut band.stencil, image, facet, incoming, passed);
        if test.writes {
            texels.store(cast(choose(passed.depth, depths, stored)), rows);
        }
        passed
    }

    #[inline(always)]
    pub fn stored(&self, band: &Band, facet: &Facet, incoming: &Incoming) -> StoredQuad {
        let image = facet.layer as usize * self.samples + incoming.sample;
        let depths = self.depth.zip(band.depth.get(image));
        let stencils = self.stencil.zip(band.stencil.get(image));
        StoredQuad {
            depths: depths
                .map_or([0.0; 4], |(test, rows)| cast(Texels::<8>::new(incoming.first_pixel, test.width).load(rows))),
            stencils: stencils
                .map_or([0; 4], |(test, rows)| cast(Texels::<2>::new(incoming.first_pixel, test.width).load(rows))),
        }
    }

    /// Moves each depth onto the stored one, if another device drew that and may have meant the same.
    #[inline(always)]
    pub fn meet(&self, depths: f32x4, stored: [f32; 4], facet: &Facet) -> f32x4 {
        let Some(test) = self.depth.filter(|_| self.has_foreign_depths) else { return depths };
        let depths = depths.to_array();
        f32x4::from_array(std::array::from_fn(|pixel| foreign::meet(depths[pixel], stored[pixel], facet, test.steps)))
    }

    #[inline(always)]
    fn run_stencil(
        &self,
        images: &mut [Rows],
        image: usize,
        facet: &Facet,
        incoming: &Incoming,
        passed: Passed,
    ) -> Passed {
        match &self.stencil {
            Some(test) if image < images.len() => test.run(&mut images[image], facet.is_front, incoming, passed),
            _ => passed,
        }
    }
}

impl DepthTest {
    /// Tests and writes some pixels of a row that has one sample, at `offset` from their centres. Gives how many pass.
    #[inline(always)]
    pub fn run_span(&self, band: &mut Band, facet: &Facet, row: i32, columns: Range<i32>, offset: [f32; 2]) -> u32 {
        let Some(Rows::Written(bytes)) = band.depth.get_mut(facet.layer as usize) else { return 0 };
        let first = row as usize % BAND_ROWS * self.width + columns.start as usize;
        let Some(texels) = bytes.as_chunks_mut().0.get_mut(first..first + columns.len()) else { return 0 };
        let Facet { planes, depth_limits: [least, greatest], .. } = *facet;
        let Self { comparison, steps, .. } = *self;
        let y = (row - planes.origin[1]) as f32 + offset[1];
        let first_column = columns.start - planes.origin[0];
        let mut passed = 0;
        for (index, texel) in texels.iter_mut().enumerate() {
            let column = first_column + index as i32;
            let depth = clamp(planes.at(DEPTH, column as f32 + offset[0], y), least, greatest);
            let depth = steps.map_or(depth, |steps| round_to_steps(depth, steps));
            let stored = f32::from_le_bytes(*texel);
            let holds = comparison.holds(depth, stored);
            *texel = if holds { depth } else { stored }.to_le_bytes();
            passed += u32::from(holds);
        }
        passed
    }
}

/// NaN becomes the least depth.
#[inline(always)]
pub fn clamp_depths(depths: f32x4, facet: &Facet) -> f32x4 {
    let least = f32x4::splat(facet.depth_limits[0]);
    let greatest = f32x4::splat(facet.depth_limits[1]);
    let raised = depths.simd_gt(least).select(depths, least);
    raised.simd_lt(greatest).select(raised, greatest)
}
