//! Clip space, unfolded into a space that can be looked at from any side: x to the right, y up, and z away from the eye.
//!
//! Under a perspective, w is the distance along the view. So x, y and w are view space but for the field of view, which
//! no draw states, and they have a place for what is behind the eye.

use rdc_protocol::explain::{Frustum, Vertices};

pub type Point = [f64; 3];

/// The tangent of half the field of view that is assumed, 60° from top to bottom.
pub const SPREAD: f64 = 0.577;
/// How far the frustum is drawn, as a multiple of the furthest vertex's distance.
const BEYOND: f64 = 1.25;

pub struct Space {
    /// Of each row. That of a restart or of a position that is not finite is NaN.
    points: Vec<[f32; 3]>,
    pub has_perspective: bool,
    pub aspect: f64,
    /// What the view turns about. It is inside the frustum.
    pub pivot: Point,
    /// Of the sphere round the pivot that holds the mesh and the frustum.
    pub radius: f64,
    /// The z of the frustum's ends as they are drawn, and between them that of its near plane.
    planes: [f64; 3],
}

impl Space {
    pub fn of(vertices: &Vertices) -> Option<Self> {
        vertices.mesh.position?;
        let frustum = vertices.mesh.frustum;
        let is_finite = |position: &[f32; 4]| position.iter().all(|number| number.is_finite());
        let positions = Vec::from_iter((0..vertices.mesh.rows).map(|row| vertices.position(row).filter(is_finite)));
        let finite = || positions.iter().flatten().copied();
        let has_perspective = finite().any(|[.., w]| w != 1.0);
        let scale = if has_perspective { SPREAD as f32 } else { 1.0 };
        let up = if frustum.is_y_up { scale } else { -scale };
        let unfold = |[x, y, z, w]: [f32; 4]| [x * scale * frustum.aspect, y * up, if has_perspective { w } else { z }];

        let planes =
            if has_perspective { planes(frustum, finite()) } else { [frustum.near, frustum.near, 1.0].map(f64::from) };
        let inside = finite().filter(|&position| frustum.mark(position).is_none()).map(unfold);
        let pivot = middle(inside).unwrap_or([0.0, 0.0, planes[0].midpoint(planes[2])]);
        let points = positions.iter().map(|position| position.map_or([f32::NAN; 3], unfold)).collect();
        let mut space = Self { points, has_perspective, aspect: frustum.aspect.into(), pivot, radius: 0.0, planes };
        let all = space.points.iter().map(|point| point.map(f64::from)).chain(space.frustum().into_iter().flatten());
        let square = |point: Point| (0..3).map(|axis| (point[axis] - pivot[axis]).powi(2)).sum();
        space.radius = all.map(square).fold(0.0, f64::max).sqrt();
        Some(space)
    }

    pub fn point(&self, row: u32) -> Option<Point> {
        self.points.get(row as usize).filter(|point| point[0].is_finite()).map(|point| point.map(f64::from))
    }

    /// Its edges.
    pub fn frustum(&self) -> Vec<[Point; 2]> {
        let [first, near, last] = self.planes.map(|z| {
            let half = if self.has_perspective { z * SPREAD } else { 1.0 };
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| [x * half * self.aspect, y * half, z])
        });
        let edges = |at: usize| [[first[at], last[at]], [near[at], near[(at + 1) % 4]], [last[at], last[(at + 1) % 4]]];
        (0..4).flat_map(edges).collect()
    }
}

/// The eye, the near plane, and the far plane or a place before it. A projection makes z a linear function of w, so two
/// vertices tell where the planes are.
fn planes(frustum: Frustum, positions: impl Iterator<Item = [f32; 4]> + Clone) -> [f64; 3] {
    let by_w = |one: &[f32; 4], other: &[f32; 4]| one[3].total_cmp(&other[3]);
    let ends = [positions.clone().min_by(by_w), positions.max_by(by_w)];
    let [[.., least_z, least_w], [.., most_z, most_w]] = ends.map(|end| end.unwrap_or_default().map(f64::from));
    let reach = Some(BEYOND * most_w.max(-least_w)).filter(|&reach| reach > 0.0).unwrap_or(1.0);
    let slope = (most_z - least_z) / (most_w - least_w);
    let [one, other] = [frustum.near.into(), 1.0].map(|depth: f64| (least_z - slope * least_w) / (depth - slope));
    // Reversed depth swaps them, and an infinite projection has only one.
    let [one, other] = [one, other].map(|w| if w > 0.0 { w.min(reach) } else { reach });
    [0.0, one.min(other), one.max(other)]
}

/// Of the points' bounds.
fn middle(points: impl Iterator<Item = [f32; 3]>) -> Option<Point> {
    let widen = |[least, most]: [[f32; 3]; 2], [point, _]: [[f32; 3]; 2]| {
        [[0, 1, 2].map(|axis| least[axis].min(point[axis])), [0, 1, 2].map(|axis| most[axis].max(point[axis]))]
    };
    let [least, most] = points.map(|point| [point; 2]).reduce(widen)?;
    Some([0, 1, 2].map(|axis| least[axis].midpoint(most[axis]).into()))
}
