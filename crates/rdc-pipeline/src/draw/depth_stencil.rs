//! The depth bounds, stencil and depth tests.

use rdc_core::state::{CompareOp, DepthStencil, StencilFace, StencilOp};

use super::{
    shape::Facet,
    targets::{Band, Rows, Targets},
    tile::{TILE_PIXELS, Tile, TileMask, mask_where, per_pixel},
};
use crate::{
    Error, Result,
    texture::{depth_steps, round_to_steps, vector::clamp},
};

/// A [`CompareOp`] as the orders that pass, so that comparing takes no branch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Comparison {
    less: bool,
    equal: bool,
    greater: bool,
}

impl Comparison {
    const ALWAYS: Self = Self { less: true, equal: true, greater: true };

    pub fn new(function: CompareOp) -> Self {
        use CompareOp::*;
        Self {
            less: matches!(function, Less | LessOrEqual | NotEqual | Always),
            equal: matches!(function, Equal | LessOrEqual | GreaterOrEqual | Always),
            greater: matches!(function, Greater | GreaterOrEqual | NotEqual | Always),
        }
    }

    /// NaN only passes where both less and greater do.
    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        let is_unequal = (left != right) & self.less & self.greater;
        (left < right) & self.less | (left == right) & self.equal | (left > right) & self.greater | is_unequal
    }
}

#[derive(Clone, Copy)]
pub struct Tests {
    depth: Option<DepthTest>,
    stencil: Option<StencilTest>,
    samples: usize,
}

#[derive(Clone, Copy)]
struct DepthTest {
    comparison: Comparison,
    writes: bool,
    bounds: Option<[f32; 2]>,
    /// From 0 to 1. `None` for floats.
    steps: Option<f32>,
    width: usize,
}

#[derive(Clone, Copy)]
struct StencilTest {
    front: Face,
    back: Face,
    width: usize,
}

#[derive(Clone, Copy)]
struct Face {
    comparison: Comparison,
    reference: u8,
    read_mask: u8,
    /// 0 if no operation changes anything.
    write_mask: u8,
    fail: StencilOp,
    depth_fail: StencilOp,
    pass: StencilOp,
}

/// The depth and the stencil of one sample of one layer.
pub struct Images<'a, 'b> {
    depth: Option<&'a mut Rows<'b>>,
    stencil: Option<&'a mut Rows<'b>>,
}

/// The samples of a tile that are to be tested.
pub struct Incoming {
    pub tile: Tile,
    pub mask: TileMask,
    pub depths: [f32; TILE_PIXELS],
    /// The shader's stencil references.
    pub references: Option<[u8; TILE_PIXELS]>,
}

/// The samples that are left after each test in turn.
#[derive(Clone, Copy)]
pub struct Passed {
    pub bounds: TileMask,
    pub stencil: TileMask,
    pub depth: TileMask,
}

impl Tests {
    /// `None` if every sample would pass, and change nothing.
    pub fn new(state: &DepthStencil, targets: &Targets, samples: usize) -> Result<Option<Self>> {
        let depth = targets.depth.as_ref().map(|target| DepthTest {
            comparison: if state.depth_test.value {
                Comparison::new(state.depth_function.value)
            } else {
                Comparison::ALWAYS
            },
            writes: state.depth_test.value && state.depth_write.value && !target.attachment.is_read_only,
            bounds: state.bounds_test.value.then_some(state.bounds.value),
            steps: depth_steps(target.format),
            width: target.width,
        });
        let depth = depth.filter(|test| test.comparison != Comparison::ALWAYS || test.writes || test.bounds.is_some());
        let stencil = targets.stencil.as_ref().filter(|_| state.stencil_test.value).map(|target| {
            let [front, back] = [&state.front, &state.back].map(|face| Face::new(face, target.attachment.is_read_only));
            StencilTest { front, back, width: target.width }
        });
        if depth.is_none() && stencil.is_none() {
            return Ok(None);
        }
        if targets.depth.iter().chain(&targets.stencil).any(|target| target.samples != samples) {
            return Err(Error::Unsupported("a depth target with fewer samples than are rasterised".into()));
        }
        Ok(Some(Self { depth, stencil, samples }))
    }

    pub fn writes_depth(&self) -> bool {
        self.depth.is_some_and(|test| test.writes)
    }

    pub fn writes_stencil(&self) -> bool {
        self.stencil.is_some_and(|test| test.front.write_mask | test.back.write_mask != 0)
    }

    /// A test that writes nothing, and only rejects samples that the real one will, whatever is written meanwhile.
    pub fn preview(&self) -> Option<Self> {
        let counts_failures = |face: Face| face.write_mask != 0 && [face.fail, face.depth_fail] != [StencilOp::Keep; 2];
        if self.stencil.is_some_and(|test| counts_failures(test.front) || counts_failures(test.back)) {
            return None;
        }
        let depth = self.depth.filter(|test| !(test.comparison.less && test.comparison.greater))?;
        Some(Self { depth: Some(DepthTest { writes: false, bounds: None, ..depth }), stencil: None, ..*self })
    }

    #[inline(always)]
    pub fn images<'a, 'b>(&self, band: &'a mut Band<'b>, layer: u32, sample: usize) -> Images<'a, 'b> {
        let index = layer as usize * self.samples + sample;
        Images { depth: band.depth.get_mut(index), stencil: band.stencil.get_mut(index) }
    }

    #[inline(always)]
    pub fn run(&self, images: &mut Images, facet: &Facet, incoming: &Incoming) -> Passed {
        let Incoming { tile, mask, .. } = *incoming;
        let mut passed = Passed { bounds: mask, stencil: mask, depth: mask };
        let stencil = self.stencil.as_ref().zip(images.stencil.as_deref_mut());
        let Some((test, rows)) = self.depth.as_ref().zip(images.depth.as_deref_mut()) else {
            return stencil.map_or(passed, |(test, rows)| test.run(rows, facet, incoming, passed));
        };

        let bytes = tile.load(rows, test.width);
        let stored = per_pixel(|pixel| f32::from_le_bytes(bytes[pixel]));
        let mut depths = per_pixel(|pixel| clamp_depth(incoming.depths[pixel], facet));
        if let Some(steps) = test.steps {
            depths = per_pixel(|pixel| round_to_steps(depths[pixel], steps));
        }
        if let Some([least, greatest]) = test.bounds {
            passed.bounds &= mask_where(|pixel| (stored[pixel] >= least) & (stored[pixel] <= greatest));
            passed.stencil = passed.bounds;
        }
        passed.depth = passed.bounds & mask_where(|pixel| test.comparison.holds(depths[pixel], stored[pixel]));
        if let Some((test, rows)) = stencil {
            passed = test.run(rows, facet, incoming, passed);
        }
        if test.writes && passed.depth != 0 {
            let kept = per_pixel(|pixel| if passed.depth & 1 << pixel != 0 { depths[pixel] } else { stored[pixel] });
            tile.store(per_pixel(|pixel| kept[pixel].to_le_bytes()), rows, test.width);
        }
        passed
    }
}

/// NaN becomes the least depth.
#[inline(always)]
pub fn clamp_depth(depth: f32, facet: &Facet) -> f32 {
    let [least, greatest] = facet.depth_limits;
    clamp(depth, least, greatest)
}

impl StencilTest {
    /// `passed` has the outcome of the other two tests.
    #[inline(always)]
    fn run(&self, rows: &mut Rows, facet: &Facet, incoming: &Incoming, passed: Passed) -> Passed {
        let face = if facet.is_front { &self.front } else { &self.back };
        let bytes = incoming.tile.load::<1>(rows, self.width);
        let stored = per_pixel(|pixel| bytes[pixel][0]);
        let references = incoming.references.unwrap_or([face.reference; TILE_PIXELS]);
        let holds =
            |pixel: usize| face.comparison.holds(references[pixel] & face.read_mask, stored[pixel] & face.read_mask);
        let stencil =
            if face.comparison == Comparison::ALWAYS { passed.bounds } else { passed.bounds & mask_where(holds) };
        let depth = passed.depth & stencil;
        if face.write_mask != 0 {
            let mut values = stored;
            let outcomes =
                [(face.fail, passed.bounds & !stencil), (face.depth_fail, stencil & !depth), (face.pass, depth)];
            for (operation, mask) in outcomes {
                if operation != StencilOp::Keep && mask != 0 {
                    let changed = apply(operation, stored, references);
                    let bits = per_pixel(|pixel| if mask as u8 & 1 << pixel != 0 { face.write_mask } else { 0 });
                    values = per_pixel(|pixel| changed[pixel] & bits[pixel] | values[pixel] & !bits[pixel]);
                }
            }
            incoming.tile.store(per_pixel(|pixel| [values[pixel]]), rows, self.width);
        }
        Passed { stencil, depth, ..passed }
    }
}

impl Face {
    fn new(face: &StencilFace, is_read_only: bool) -> Self {
        let [fail, depth_fail, pass] = [face.fail.value, face.depth_fail.value, face.pass.value];
        let writes = !is_read_only && [fail, depth_fail, pass] != [StencilOp::Keep; 3];
        Self {
            comparison: Comparison::new(face.function.value),
            reference: face.reference.value as u8,
            read_mask: face.read_mask.value as u8,
            write_mask: if writes { face.write_mask.value as u8 } else { 0 },
            fail,
            depth_fail,
            pass,
        }
    }
}

#[inline(always)]
fn apply(operation: StencilOp, stored: [u8; TILE_PIXELS], references: [u8; TILE_PIXELS]) -> [u8; TILE_PIXELS] {
    match operation {
        StencilOp::Zero => [0; TILE_PIXELS],
        StencilOp::Replace => references,
        StencilOp::IncrementAndClamp => per_pixel(|pixel| stored[pixel].saturating_add(1)),
        StencilOp::DecrementAndClamp => per_pixel(|pixel| stored[pixel].saturating_sub(1)),
        StencilOp::Invert => per_pixel(|pixel| !stored[pixel]),
        StencilOp::IncrementAndWrap => per_pixel(|pixel| stored[pixel].wrapping_add(1)),
        StencilOp::DecrementAndWrap => per_pixel(|pixel| stored[pixel].wrapping_sub(1)),
        _ => stored,
    }
}
