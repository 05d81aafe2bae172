//! Input assembly: from a draw's indices to primitives, and the vertices that they need.

use std::ops::Range;

use rdc_core::state::{ProvokingVertex, Topology};

use super::{
    Draw,
    vertices::{Kind, Source, strip_triangle},
};
use crate::Storage;

/// The most entries of the vertex cache. It starts empty for each part.
const CACHE: usize = 2048;

/// The places of a draw from one restart to the next.
#[derive(Clone, Copy, Debug)]
struct Strip {
    start: u32,
    length: u32,
}

/// Consecutive primitives of one instance.
#[derive(Clone, Debug)]
pub struct Part {
    /// The strip that they start in.
    strip: Strip,
    /// How many of that strip's primitives come before them.
    skipped: u32,
    pub ids: Range<u32>,
}

/// The primitives of a part.
pub struct Assembled {
    /// The index of each vertex, before the base vertex is added. Few come twice.
    pub indices: Vec<u32>,
    /// Places in `indices`, for each primitive in turn.
    pub corners: Vec<u32>,
    pub sources: Vec<Source>,
}

pub struct Assembler<'a> {
    draw: &'a Draw,
    kind: Kind,
    /// From the draw's first index.
    bytes: &'a [u8],
    /// In bytes. 0 for a draw with no indices.
    width: usize,
}

/// The primitives that a topology makes. Only a geometry shader sees adjacent vertices.
pub fn kind_of(topology: Topology, keeps_adjacent: bool) -> Kind {
    use Topology::*;
    match topology {
        Points => Kind::Points,
        LinesAdjacent | LineStripAdjacent if keeps_adjacent => Kind::LinesAdjacent,
        TrianglesAdjacent | TriangleStripAdjacent if keeps_adjacent => Kind::TrianglesAdjacent,
        Lines | LineStrip | LineLoop | LinesAdjacent | LineStripAdjacent => Kind::Lines,
        Patches(size) => Kind::Patches(size),
        _ => Kind::Triangles,
    }
}

impl<'a> Assembler<'a> {
    pub fn new(draw: &'a Draw, kind: Kind, storage: &'a Storage) -> Self {
        let (bytes, width) = match &draw.indices {
            _ if !draw.work.is_indexed => (&[][..], 0),
            Some(indices) => (indices.buffer.bytes(storage), usize::from(indices.width).max(1)),
            None => (&[][..], size_of::<u32>()),
        };
        let bytes = bytes.get((draw.work.first as usize).saturating_mul(width)..).unwrap_or_default();
        Self { draw, kind, bytes, width }
    }

    /// Cuts an instance into parts of `size` primitives. Also gives how many of its places are not restarts.
    pub fn parts(&self, size: u32) -> (Vec<Part>, u32) {
        let mut parts: Vec<Part> = Vec::new();
        let mut vertices = 0;
        let mut next = Some(self.strip_at(0));
        while let Some(strip) = next {
            let primitives = self.draw.topology.primitives(strip.length);
            let mut skipped = 0;
            while skipped < primitives {
                let id = parts.last().map_or(0, |part| part.ids.end);
                let taken = (primitives - skipped).min(size - id % size);
                match parts.last_mut() {
                    Some(part) if !id.is_multiple_of(size) => part.ids.end += taken,
                    _ => parts.push(Part { strip, skipped, ids: id..id + taken }),
                }
                skipped += taken;
            }
            vertices += strip.length;
            next = self.strip_after(strip);
        }
        (parts, vertices)
    }

    /// The index at each of some places. `None` for a restart.
    pub fn indices(&self, places: Range<u32>) -> Vec<Option<u32>> {
        let restart = self.draw.restart_index.filter(|_| self.width > 0);
        places
            .map(|place| Some(index_at(self.bytes, self.width, place)).filter(|&index| Some(index) != restart))
            .collect()
    }

    pub fn assemble(&self, part: &Part) -> Assembled {
        let mut assembled = self.places(part);
        self.look_up(&mut assembled.corners);
        assembled.indices = share_vertices(&mut assembled.corners);
        assembled
    }

    /// The primitives of a part, with places in the draw as their corners, and no indices.
    pub fn places(&self, part: &Part) -> Assembled {
        let corners = Vec::with_capacity(part.ids.len() * self.kind.corners());
        let mut assembled = Assembled { indices: Vec::new(), corners, sources: Vec::with_capacity(part.ids.len()) };
        let mut rest = part.clone();
        loop {
            let left = self.draw.topology.primitives(rest.strip.length) - rest.skipped;
            let taken = left.min(rest.ids.len() as u32);
            self.list_places(rest.strip, rest.skipped..rest.skipped + taken, rest.ids.start, &mut assembled);
            let ids = rest.ids.start + taken..rest.ids.end;
            let Some(strip) = (!ids.is_empty()).then(|| self.strip_after(rest.strip)).flatten() else { break };
            rest = Part { strip, skipped: 0, ids };
        }
        assembled
    }

    fn strip_at(&self, start: u32) -> Strip {
        let end = self.draw.work.vertices;
        let restart = self.draw.restart_index.filter(|_| self.width > 0);
        let found =
            restart.and_then(|restart| (start..end).find(|&place| index_at(self.bytes, self.width, place) == restart));
        Strip { start, length: found.unwrap_or(end) - start }
    }

    fn strip_after(&self, strip: Strip) -> Option<Strip> {
        let start = strip.start + strip.length + 1;
        (start < self.draw.work.vertices).then(|| self.strip_at(start))
    }

    /// Adds some primitives of a strip, with places in the draw as their corners.
    fn list_places(&self, strip: Strip, primitives: Range<u32>, first_id: u32, out: &mut Assembled) {
        use Topology::*;
        let topology = self.draw.topology;
        let size = self.kind.corners() as u32;
        if matches!(topology, Points | Lines | Triangles | Patches(_)) {
            out.corners.extend(strip.start + primitives.start * size..strip.start + primitives.end * size);
            let ids = first_id..first_id + primitives.len() as u32;
            out.sources.extend(ids.map(|id| Source { id, ..Source::default() }));
            return;
        }

        let provoking = self.draw.fixed_function.rasteriser.provoking_vertex.value;
        let is_last = provoking == ProvokingVertex::Last;
        for (id, index) in (first_id..).zip(primitives) {
            let continues_strip = index > 0 && matches!(topology, LineStrip | LineLoop | LineStripAdjacent);
            let mut add = |places: &[u32], inner_edges| {
                match (places, self.kind) {
                    (&[_, from, to, _], Kind::Lines) => out.corners.extend([from, to].map(|place| strip.start + place)),
                    (&[a, _, b, _, c, _], Kind::Triangles) => {
                        out.corners.extend([a, b, c].map(|place| strip.start + place))
                    }
                    _ => out.corners.extend(places.iter().map(|place| strip.start + place)),
                }
                out.sources.push(Source { id, instance: 0, continues_strip, inner_edges });
            };
            match topology {
                LineStrip | LineLoop => add(&[index, (index + 1) % strip.length], 0),
                TriangleStrip => add(&strip_triangle(index, provoking), 0),
                TriangleFan if is_last => add(&[0, index + 1, index + 2], 0),
                TriangleFan => add(&[index + 1, index + 2, 0], 0),
                LinesAdjacent => add(&[0, 1, 2, 3].map(|corner| 4 * index + corner), 0),
                LineStripAdjacent => add(&[0, 1, 2, 3].map(|corner| index + corner), 0),
                TrianglesAdjacent => add(&[0, 1, 2, 3, 4, 5].map(|corner| 6 * index + corner), 0),
                TriangleStripAdjacent => {
                    add(&adjacent_strip_triangle(index, topology.primitives(strip.length), is_last), 0);
                }
                _ => {
                    // Both halves of a quad have its provoking vertex.
                    let [a, b, c, d] = match topology {
                        QuadStrip if is_last => [2, 0, 1, 3].map(|corner| 2 * index + corner),
                        QuadStrip => [0, 1, 3, 2].map(|corner| 2 * index + corner),
                        _ => [0, 1, 2, 3].map(|corner| 4 * index + corner),
                    };
                    if is_last {
                        add(&[a, b, d], 0b010);
                        add(&[b, c, d], 0b100);
                    } else {
                        add(&[a, b, c], 0b100);
                        add(&[a, c, d], 0b001);
                    }
                }
            }
        }
    }

    /// Turns places in the draw into their indices.
    fn look_up(&self, corners: &mut [u32]) {
        // Each arm is compiled for its own width.
        let mut each = |width| corners.iter_mut().for_each(|corner| *corner = index_at(self.bytes, width, *corner));
        match self.width {
            0 => {}
            2 => each(2),
            4 => each(4),
            width => each(width),
        }
    }
}

/// An index past the end of the buffer is 0. With no width, each place is its own index.
#[inline(always)]
fn index_at(bytes: &[u8], width: usize, place: u32) -> u32 {
    let at = place as usize;
    match width {
        0 => place,
        1 => bytes.get(at).map_or(0, |&byte| byte.into()),
        2 => bytes.as_chunks().0.get(at).map_or(0, |&bytes| u16::from_le_bytes(bytes).into()),
        _ => bytes.as_chunks().0.get(at).map_or(0, |&bytes| u32::from_le_bytes(bytes)),
    }
}

/// Turns indices into places in a list of indices, which it gives.
fn share_vertices(corners: &mut [u32]) -> Vec<u32> {
    #[derive(Clone, Copy)]
    struct Cached {
        index: u32,
        vertex: u32,
    }
    let size = corners.len().next_power_of_two().clamp(2, CACHE);
    // Each entry starts with an index that belongs in another.
    let mut cache: Vec<_> = (0..size as u32).map(|entry| Cached { index: !entry, vertex: 0 }).collect();
    let mut indices = vec![0; corners.len()];
    let mut count = 0;
    // It has no branch on a hit, which no processor could predict.
    for corner in corners {
        let index = *corner;
        let entry = &mut cache[index as usize & (size - 1)];
        let is_hit = entry.index == index;
        *corner = std::hint::select_unpredictable(is_hit, entry.vertex, count);
        *entry = Cached { index, vertex: *corner };
        indices[count as usize] = index;
        count += u32::from(!is_hit);
    }
    indices.truncate(count as usize);
    indices
}

/// Each corner of a triangle in a strip with adjacency, followed by the vertex across its edge to the next.
fn adjacent_strip_triangle(index: u32, triangles: u32, provokes_last: bool) -> [u32; 6] {
    let first = 2 * index;
    let before = if index == 0 { 1 } else { first - 2 };
    let after = if index + 1 == triangles { first + 5 } else { first + 6 };
    match index % 2 {
        0 => [first, before, first + 2, after, first + 4, first + 3],
        _ if provokes_last => [first + 2, before, first, first + 3, first + 4, after],
        _ => [first, first + 3, first + 4, after, first + 2, before],
    }
}
