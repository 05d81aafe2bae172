//! The tessellator. GL and Vulkan leave much of its pattern open, so it is D3D's, as on Mesa and on GPUs.
//!
//! A patch is a nest of rings. Each has a side for each edge of the patch, and runs clockwise when v points down.

use rdc_shader::ir::{Domain, Spacing};

use super::{
    division::{Division, ONE_STEP, effective_level, to_steps},
    stitch::Band,
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Levels {
    pub outer: [f32; 4],
    pub inner: [f32; 2],
}

#[derive(Default)]
pub struct Pattern {
    /// Each one's u and v.
    pub points: Vec<[f32; 2]>,
    /// Indices of `points`, for each line or triangle.
    pub corners: Vec<u32>,
}

/// The points of each side. Each side ends where the next starts.
type Ring = Vec<Vec<u32>>;

impl Pattern {
    /// It is empty if a level culls the patch.
    pub fn new(domain: Domain, spacing: Spacing, levels: &Levels) -> Self {
        let (outer, inner) = match domain {
            Domain::Isolines => (&levels.outer[..2], &levels.inner[..0]),
            Domain::Triangles => (&levels.outer[..3], &levels.inner[..1]),
            Domain::Quads => (&levels.outer[..], &levels.inner[..]),
        };
        let mut pattern = Self::default();
        if !outer.iter().all(|&level| level > 0.0) {
            return pattern;
        }
        let is_whole = outer.iter().chain(inner).all(|&level| effective_level(level, spacing) == 1.0);
        let divide = |level, spacing| Division::new(effective_level(level, spacing), spacing);
        let edges: Vec<_> = outer.iter().map(|&level| divide(level, spacing)).collect();
        // Once anything is divided, there must be a ring inside the edges.
        let insides: Vec<_> = inner.iter().map(|&level| divide(level.max(1.0 + ONE_STEP), spacing)).collect();
        match domain {
            Domain::Isolines => pattern.add_isolines(divide(outer[0], Spacing::Equal), edges[1]),
            Domain::Triangles if is_whole => {
                pattern = Self { points: vec![[0.0, 1.0], [0.0, 0.0], [1.0, 0.0]], corners: vec![0, 1, 2] }
            }
            Domain::Quads if is_whole => {
                pattern.points = vec![[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
                pattern.corners = vec![0, 1, 3, 1, 2, 3];
            }
            Domain::Triangles => pattern.add_triangle(&edges, insides[0]),
            Domain::Quads => pattern.add_quad(&edges, [insides[0], insides[1]]),
        }
        pattern
    }

    fn add_point(&mut self, point: [f32; 2]) -> u32 {
        self.points.push(point);
        self.points.len() as u32 - 1
    }

    fn add_isolines(&mut self, lines: Division, along: Division) {
        for line in 0..lines.segments() {
            for point in 0..=along.segments() {
                let end = self.add_point([along.place(point), lines.place(line)]);
                if point > 0 {
                    self.corners.extend([end - 1, end]);
                }
            }
        }
    }

    /// `point` takes a side and a place on it, and is not asked for a side's last.
    fn add_ring(&mut self, segments: &[usize], point: impl Fn(usize, usize) -> [f32; 2]) -> Ring {
        let add_side = |side: usize| (0..segments[side]).map(|place| self.add_point(point(side, place))).collect();
        let mut ring: Ring = (0..segments.len()).map(add_side).collect();
        for side in 0..ring.len() {
            let last = ring[(side + 1) % ring.len()][0];
            ring[side].push(last);
        }
        ring
    }

    /// `insides` has the division of the inner rings along each side.
    fn stitch(&mut self, rings: &[Ring], edges: &[Division], insides: &[Division]) {
        for (depth, pair) in rings.windows(2).enumerate() {
            for side in 0..edges.len() {
                let band = Band { outer: &pair[0][side], inner: &pair[1][side], corners: &mut self.corners };
                if depth == 0 { band.fill_frame(edges[side], insides[side]) } else { band.fill_ring() }
            }
        }
    }

    fn add_triangle(&mut self, edges: &[Division], inside: Division) {
        let point = |division: Division, depth: usize, side: usize, place: usize| {
            let inset = to_steps(division.place(depth) * to_steps(2.0 / 3.0));
            let index = if side == 1 { depth + place } else { division.segments() - depth - place };
            let along = division.place(index) - to_steps(inset / 2.0);
            [[inset, along], [along, inset], [along, 1.0 - along - inset]][side]
        };
        let segments: Vec<_> = edges.iter().map(|edge| edge.segments()).collect();
        let mut rings = vec![self.add_ring(&segments, |side, place| point(edges[side], 0, side, place))];
        for depth in 1..=inside.half {
            rings.push(match inside.segments() - 2 * depth {
                0 => vec![vec![self.add_point([to_steps(1.0 / 3.0); 2])]; 3],
                segments => self.add_ring(&[segments; 3], |side, place| point(inside, depth, side, place)),
            });
        }
        self.stitch(&rings, edges, &[inside; 3]);
        if inside.is_odd {
            self.corners.extend(rings[inside.half].iter().map(|side| side[0]));
        }
    }

    fn add_quad(&mut self, edges: &[Division], [across, down]: [Division; 2]) {
        let segments: Vec<_> = edges.iter().map(|edge| edge.segments()).collect();
        let mut rings = vec![self.add_ring(&segments, |side, place| {
            let along = edges[side].place(place);
            [[0.0, 1.0 - along], [along, 0.0], [1.0, along], [1.0 - along, 1.0]][side]
        })];

        // The last ring can be a line, whose two sides share their points.
        let [columns, rows] = [across.segments(), down.segments()];
        let mut grid = vec![None; columns * rows];
        for depth in 1..=across.half.min(down.half) {
            let mut at = |column: usize, row: usize| {
                *grid[row * columns + column]
                    .get_or_insert_with(|| self.add_point([across.place(column), down.place(row)]))
            };
            let [right, bottom] = [columns - depth, rows - depth];
            rings.push(vec![
                (depth..=bottom).rev().map(|row| at(depth, row)).collect(),
                (depth..=right).map(|column| at(column, depth)).collect(),
                (depth..=bottom).map(|row| at(right, row)).collect(),
                (depth..=right).rev().map(|column| at(column, bottom)).collect(),
            ]);
        }
        self.stitch(&rings, edges, &[down, across, down, across]);

        let is_wide = columns > rows;
        if columns.min(rows) % 2 == 1 {
            let last = &rings[rings.len() - 1][usize::from(is_wide)..];
            let opposite: Vec<_> = last[2].iter().rev().copied().collect();
            Band { outer: &last[0], inner: &opposite, corners: &mut self.corners }.fill_centre(!is_wide && down.is_odd);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn triangles_tile_the_domain_and_wind_alike() {
        let choices = [1.0, 1.2, 2.0, 3.0, 4.5, 7.0, 12.3, 33.0, 64.0, f32::INFINITY];
        let spacings = [Spacing::Equal, Spacing::FractionalEven, Spacing::FractionalOdd];
        for seed in 0..1200 {
            let level = |place: u32| choices[(seed * 7919 / 10_usize.pow(place)) % choices.len()];
            let levels = Levels { outer: [0, 1, 2, 3].map(level), inner: [4, 5].map(level) };
            let (domain, area) = [(Domain::Triangles, 0.5), (Domain::Quads, 1.0)][seed % 2];
            let pattern = Pattern::new(domain, spacings[seed % 3], &levels);
            let mut edges = BTreeSet::new();
            let mut total = 0.0;
            for corners in pattern.corners.as_chunks::<3>().0 {
                let [a, b, c] = corners.map(|corner| pattern.points[corner as usize].map(f64::from));
                let own = ((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])) / 2.0;
                assert!(own > -1e-5, "{domain:?} {levels:?}");
                assert!((0..3).all(|side| edges.insert([corners[side], corners[(side + 1) % 3]])));
                total += own;
            }
            assert!((total - area).abs() < 1e-9, "{domain:?} {levels:?}");
            // Euler's formula holds of a disc.
            let outline = edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from])).count();
            assert_eq!(pattern.points.len() + pattern.corners.len() / 3, 1 + (edges.len() + outline) / 2);
        }
    }
}
