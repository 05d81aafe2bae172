//! The edges of a draw's primitives.

use rdc_core::state::Topology;

use super::{Buffers, Mesh, Provenance, Vertex, distinct};

/// Of a larger draw, only so many vertices are taken.
const VERTICES: u32 = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Wireframe {
    /// A missing z is 0, and w is left out. A point that could not be read is NaN.
    pub points: Vec<[f32; 3]>,
    /// Each once, as places in `points`. A lone point is an edge to itself.
    pub edges: Vec<[u32; 2]>,
    /// The index of each point. They ascend.
    pub indices: Vec<u64>,
    /// The draw has more vertices than were taken.
    pub is_cut: bool,
    pub provenance: Provenance,
}

impl Mesh {
    /// With the attribute at `position` as the points.
    pub fn wireframe(&self, buffers: Buffers, position: usize, instance: u32) -> Wireframe {
        let mut out = Wireframe { is_cut: self.draw.vertices > VERTICES, ..Wireframe::default() };
        let Some(attribute) = self.attributes.get(position) else { return out };
        let vertices = self.vertices(buffers, 0..self.draw.vertices.min(VERTICES).into(), &mut out.provenance);
        let (elements, places) = distinct(&vertices);
        out.points = vec![[f32::NAN; 3]; elements.len()];
        self.read(buffers, attribute, instance, &elements, &mut out.provenance, &mut |at, [x, y, z, _]| {
            out.points[at] = [x, y, z].map(|value| value.map_or(0.0, |value| value.as_f64() as f32));
        });

        let is_drawable = |&at: &usize| out.points[at].iter().all(|value| value.is_finite());
        let mut start = 0;
        for strip in vertices.split(|&vertex| vertex == Vertex::Restart) {
            edges(self.topology.unwrap_or(Topology::Points), strip.len(), &mut |one, other| {
                if let [Some(one), Some(other)] = [one, other].map(|at| places[start + at].filter(is_drawable)) {
                    out.edges.push([one.min(other) as u32, one.max(other) as u32]);
                }
            });
            start += strip.len() + 1;
        }
        out.edges.sort_unstable();
        out.edges.dedup();
        Wireframe { indices: elements, ..out }
    }
}

/// Gives `edge` the ends of every edge that `count` vertices make. Adjacent vertices are not part of a primitive.
fn edges(topology: Topology, count: usize, edge: &mut dyn FnMut(usize, usize)) {
    // How far one primitive is from the next, and its corners in order.
    let (step, corners): (usize, &[usize]) = match topology {
        Topology::Lines | Topology::Patches(2) => (2, &[0, 1]),
        Topology::LineStrip | Topology::LineLoop => (1, &[0, 1]),
        Topology::Triangles | Topology::Patches(3) => (3, &[0, 1, 2]),
        Topology::TriangleStrip | Topology::TriangleFan => (1, &[0, 1, 2]),
        Topology::Quads | Topology::Patches(4) => (4, &[0, 1, 2, 3]),
        Topology::QuadStrip => (2, &[0, 1, 3, 2]),
        Topology::LinesAdjacent => (4, &[1, 2]),
        Topology::LineStripAdjacent => (1, &[1, 2]),
        Topology::TrianglesAdjacent => (6, &[0, 2, 4]),
        Topology::TriangleStripAdjacent => (2, &[0, 2, 4]),
        _ => return (0..count).for_each(|at| edge(at, at)),
    };
    for primitive in 0..topology.primitives(count as u32) as usize {
        let place = |corner: usize| match topology {
            Topology::TriangleFan if corner == 0 => 0,
            _ => (primitive * step + corner) % count,
        };
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            edge(place(from), place(to));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn listed(topology: Topology, count: usize) -> String {
        let mut found = BTreeSet::new();
        edges(topology, count, &mut |one, other| _ = found.insert(format!("{}{}", one.min(other), one.max(other))));
        Vec::from_iter(found).join(" ")
    }

    #[test]
    fn each_topology_joins_its_own_vertices() {
        assert_eq!(listed(Topology::Points, 2), "00 11");
        assert_eq!(listed(Topology::Lines, 5), "01 23");
        assert_eq!(listed(Topology::LineLoop, 3), "01 02 12");
        assert_eq!(listed(Topology::Triangles, 5), "01 02 12");
        assert_eq!(listed(Topology::TriangleStrip, 4), "01 02 12 13 23");
        assert_eq!(listed(Topology::TriangleFan, 4), "01 02 03 12 23");
        assert_eq!(listed(Topology::QuadStrip, 4), "01 02 13 23");
        assert_eq!(listed(Topology::LineStripAdjacent, 5), "12 23");
        assert_eq!(listed(Topology::TriangleStripAdjacent, 8), "02 04 24 26 46");
        assert_eq!(listed(Topology::TriangleStrip, 0), "");
    }
}
