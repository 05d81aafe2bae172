//! How a draw's vertices make primitives.

use rdc_core::state::Topology;

use super::{Buffers, Mesh, Provenance, Vertex, distinct, values};

/// A draw's vertices, with their positions.
pub(super) struct Assembly {
    pub topology: Topology,
    /// In the order that the draw takes them.
    pub vertices: Vec<Vertex>,
    /// The place of each of `vertices` in `elements`.
    places: Vec<Option<usize>>,
    /// The indices that are used, ascending.
    pub elements: Vec<u64>,
    /// One for each of `elements`. It is NaN if it could not be read.
    pub points: Vec<[f32; 3]>,
    /// How many of `points` are inside their buffer.
    pub points_read: usize,
}

impl Mesh {
    /// Reads the first `count` vertices, with the attribute at `position` as their points.
    pub(super) fn assemble(
        &self,
        buffers: Buffers,
        position: usize,
        instance: u32,
        count: u32,
        provenance: &mut Provenance,
    ) -> Assembly {
        let vertices = self.vertices(buffers, 0..count.into(), provenance);
        let (elements, places) = distinct(&vertices);
        let mut points = vec![[f32::NAN; 3]; elements.len()];
        let mut points_read = 0;
        if self.attributes.get(position).is_some_and(|attribute| attribute.constant.is_none()) {
            self.read(buffers, position, instance, &elements, provenance, &mut |at, [x, y, z, _]| {
                points[at] = [x, y, z].map(values::to_f32);
                points_read += 1;
            });
        }
        let topology = self.topology.unwrap_or(Topology::Points);
        Assembly { topology, vertices, places, elements, points, points_read }
    }
}

impl Assembly {
    pub fn is_finite(&self, place: usize) -> bool {
        self.points[place].iter().all(|value| value.is_finite())
    }

    /// Gives `take` each primitive's corners as places in `points`. One with no finite point is `None`.
    pub fn each_primitive(&self, take: &mut dyn FnMut(&[Option<u32>])) {
        let mut start = 0;
        let mut places = Vec::new();
        for strip in self.vertices.split(|&vertex| vertex == Vertex::Restart) {
            let place = |&corner: &usize| Some(self.places[start + corner].filter(|&at| self.is_finite(at))? as u32);
            primitives(self.topology, strip.len(), &mut |corners| {
                places.clear();
                places.extend(corners.iter().map(place));
                take(&places);
            });
            start += strip.len() + 1;
        }
    }
}

/// Gives `take` the corners of every primitive that `count` vertices make, in the order that sets its front face.
/// Adjacent vertices are not part of a primitive, and a patch that is no line, triangle or quad is its points.
pub(super) fn primitives(topology: Topology, count: usize, take: &mut dyn FnMut(&[usize])) {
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
        _ => return (0..count).for_each(|at| take(&[at])),
    };
    let mut own = corners.to_vec();
    for primitive in 0..topology.primitives(count as u32) as usize {
        for (own, corner) in own.iter_mut().zip(corners) {
            *own = (primitive * step + corner) % count;
        }
        match topology {
            Topology::TriangleFan => own[0] = 0,
            Topology::TriangleStrip | Topology::TriangleStripAdjacent if primitive % 2 == 1 => own.swap(1, 2),
            _ => {}
        }
        take(&own);
    }
}
