//! From clip space to the target, and which side of each clipping plane a vertex is on.

use rdc_core::{
    Api,
    state::{self, ClipDepth, ClipOrigin, Rasteriser},
};

use super::{
    clipper::{self, Outcode},
    interface::VertexColumns,
    shape::{Corner, Region, SUBPIXELS},
    vertices::Vertices,
};
use crate::{LANES, vectorised};

/// The places, in pixels, that [`snap`] can take. Triangles are not cut at the viewport, but only here.
pub const GUARD_BAND: [f32; 2] = [-8190.0, 24574.0];

pub struct Viewport {
    pub scale: [f32; 3],
    pub offset: [f32; 3],
    /// The near plane's z over w.
    pub near: f32,
    /// The pixels that triangles may touch.
    pub region: Region,
    /// Those for lines and points. On GL they can reach past the viewport.
    pub wide_region: Region,
    /// The viewport's first pixel.
    pub corner: [i32; 2],
    /// The least and the greatest that a fragment can have.
    pub depth_limits: [f32; 2],
}

impl Viewport {
    /// `target` is all that may be drawn.
    pub fn new(viewport: &state::Viewport, rasteriser: &Rasteriser, api: Api, target: Region) -> Self {
        let area = viewport.area.value;
        let [near, far] = viewport.depth_range.value;
        let y_sign = if rasteriser.clip_origin.value == ClipOrigin::PositiveY { -1.0 } else { 1.0 };
        let is_symmetric = rasteriser.clip_depth.value == ClipDepth::NegativeOneToOne;
        let (depth_scale, depth_offset) =
            if is_symmetric { ((far - near) * 0.5, (far + near) * 0.5) } else { (far - near, near) };

        // A pixel is in the viewport if its centre is.
        let pixel = |edge: f32| (edge - 0.5).ceil() as i32;
        let rows = [area.y, area.y + area.height];
        let own = Region {
            start: [pixel(area.x), pixel(rows[0].min(rows[1]))],
            end: [pixel(area.x + area.width), pixel(rows[0].max(rows[1]))],
        };
        let allowed = if viewport.scissor_test.value { target.within(viewport.scissor.value.into()) } else { target };
        let region = allowed.within(own);

        let range = [near.min(far), near.max(far)];
        Self {
            scale: [area.width * 0.5, area.height * 0.5 * y_sign, depth_scale],
            offset: [area.x + area.width * 0.5, area.y + area.height * 0.5, depth_offset],
            near: if is_symmetric { -1.0 } else { 0.0 },
            region,
            wide_region: if api == Api::Gl && !own.is_empty() { allowed } else { region },
            corner: own.start.map(|start| start.clamp(0, GUARD_BAND[1] as i32)),
            depth_limits: if rasteriser.depth_clamp.value { range } else { [range[0].min(0.0), range[1].max(1.0)] },
        }
    }

    /// The column, the row, the depth and 1 over w.
    #[inline(always)]
    pub fn project(&self, position: [f32; 4]) -> [f32; 4] {
        let inverse_w = 1.0 / position[3];
        let axis = |axis: usize| position[axis] * inverse_w * self.scale[axis] + self.offset[axis];
        [axis(0), axis(1), axis(2), inverse_w]
    }

    /// The planes of the view volume that a position is outside, and whether it is outside the guard band.
    #[inline(always)]
    pub fn outcode(&self, position: [f32; 4]) -> Outcode {
        let [x, y, z, w] = position;
        let [column, row, depth, _] = self.project(position);
        #[allow(clippy::manual_range_contains, reason = "`contains` branches, and would not vectorise")]
        let is_guarded = |place: f32| (place >= GUARD_BAND[0]) & (place <= GUARD_BAND[1]);
        let is_safe = is_guarded(column) & is_guarded(row) & (w > 0.0) & (depth.abs() < f32::INFINITY);
        let code = |is_outside: bool, code: Outcode| if is_outside { code } else { 0 };
        code(x < -w, clipper::LEFT)
            | code(x > w, clipper::RIGHT)
            | code(y < -w, clipper::BELOW)
            | code(y > w, clipper::ABOVE)
            | code(z < self.near * w, clipper::NEAR)
            | code(z > w, clipper::FAR)
            | code(!is_safe, clipper::GUARDS)
    }
}

/// The nearest subpixel to a place in the guard band.
#[inline(always)]
pub fn snap(place: f32) -> i32 {
    // The sum's last bit is worth 1. A cast would saturate, which vector instructions do not.
    const SHIFT: f32 = 1.25 * (1 << 23) as f32;
    (place * SUBPIXELS as f32 + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()).cast_signed()
}

/// A batch of vertices in the target.
#[derive(Clone)]
pub struct Projected {
    /// As [`Viewport::project`] gives them.
    window: [[f32; LANES]; 4],
    snapped: [[i32; LANES]; 2],
    outcodes: [Outcode; LANES],
}

/// One vertex of those.
#[derive(Clone, Copy)]
pub struct ProjectedVertex<'a> {
    batch: &'a Projected,
    lane: usize,
}

impl<'a> ProjectedVertex<'a> {
    #[inline(always)]
    pub fn new(batches: &'a [Projected], vertex: u32) -> Self {
        Self { batch: &batches[vertex as usize / LANES], lane: vertex as usize % LANES }
    }

    #[inline(always)]
    pub fn outcode(self) -> Outcode {
        self.batch.outcodes[self.lane]
    }

    #[inline(always)]
    pub fn snapped(self) -> [i32; 2] {
        [self.batch.snapped[0][self.lane], self.batch.snapped[1][self.lane]]
    }

    /// As a triangle's corner `index`.
    #[inline(always)]
    pub fn corner(self, index: usize) -> Corner {
        let window = |axis: usize| self.batch.window[axis][self.lane];
        let weight = |own| if index == own { window(3) } else { 0.0 };
        Corner {
            place: [window(0), window(1)],
            snapped: self.snapped(),
            terms: [window(2), window(3), weight(1), weight(2)],
        }
    }
}

vectorised! {
    pub fn project_all(vertices: &Vertices, columns: &VertexColumns, viewport: &Viewport) -> Vec<Projected> {
        let float = f32::from_bits;
        let blank = Projected { window: [[0.0; LANES]; 4], snapped: [[0; LANES]; 2], outcodes: [0; LANES] };
        let mut batches = vec![blank; (vertices.count() as usize).div_ceil(LANES)];
        for (index, projected) in batches.iter_mut().enumerate() {
            let batch = vertices.words_from((index * LANES) as u32).as_chunks::<LANES>().0;
            let words = |column: Option<usize>| column.and_then(|column| batch.get(column)).unwrap_or(&[0; LANES]);
            let [x, y, z, w] = columns.position.map(words);
            for lane in 0..LANES {
                let position = [float(x[lane]), float(y[lane]), float(z[lane]), float(w[lane])];
                let window = viewport.project(position);
                projected.window[0][lane] = window[0];
                projected.window[1][lane] = window[1];
                projected.window[2][lane] = window[2];
                projected.window[3][lane] = window[3];
                projected.snapped[0][lane] = snap(window[0]);
                projected.snapped[1][lane] = snap(window[1]);
                projected.outcodes[lane] = viewport.outcode(position);
            }
            for (code, column) in clipper::distance_columns(columns) {
                let Some(distances) = batch.get(column) else { continue };
                for (outcode, &distance) in projected.outcodes.iter_mut().zip(distances) {
                    *outcode |= if float(distance) >= 0.0 { 0 } else { code };
                }
            }
        }
        batches
    }
}
