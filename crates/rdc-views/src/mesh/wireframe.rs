//! The edges of a draw's primitives.

use super::{Buffers, Lack, Mesh, Provenance};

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
    /// Why there are no edges.
    pub lack: Option<Lack>,
}

impl Mesh {
    /// With the attribute at `position` as the points.
    pub fn wireframe(&self, buffers: Buffers, position: usize, instance: u32) -> Wireframe {
        let mut provenance = Provenance::default();
        let assembly = self.assemble(buffers, position, instance, self.draw.vertices.min(VERTICES), &mut provenance);
        let mut edges = Vec::new();
        assembly.each_primitive(&mut |corners| {
            outline(corners, &mut |one, other| edges.extend(one.zip(other).map(|(a, b)| [a.min(b), a.max(b)])));
        });
        edges.sort_unstable();
        edges.dedup();
        Wireframe {
            lack: edges.is_empty().then(|| self.lack(buffers, position, &assembly, &provenance)),
            points: assembly.points,
            edges,
            indices: assembly.elements,
            is_cut: self.draw.vertices > VERTICES,
            provenance,
        }
    }
}

/// Gives `edge` each corner with the next, and the last with the first.
fn outline<T: Copy>(corners: &[T], edge: &mut dyn FnMut(T, T)) {
    corners.iter().zip(corners.iter().cycle().skip(1)).for_each(|(&from, &to)| edge(from, to));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rdc_core::state::Topology;

    use super::{super::assembly::primitives, *};

    fn listed(topology: Topology, count: usize) -> String {
        let mut found = BTreeSet::new();
        primitives(topology, count, &mut |corners| {
            outline(corners, &mut |one, other| _ = found.insert(format!("{}{}", one.min(other), one.max(other))));
        });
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
