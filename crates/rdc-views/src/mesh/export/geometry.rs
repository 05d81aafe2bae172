//! A draw as a plain list of points, lines or triangles, which both glTF and OBJ can hold.

use std::ops::Range;

use rdc_core::{format::Value, state::Topology};

use super::stream::Stream;
use crate::{
    mesh::{Buffers, Lack, Mesh, Provenance, assembly::Assembly},
    text,
};

#[derive(Default)]
pub struct Geometry {
    /// Of each primitive: 1, 2 or 3.
    pub corners: usize,
    pub indices: Vec<u32>,
    /// The vertices that primitives use, in the order of their buffers. All are finite.
    pub positions: Vec<[f32; 3]>,
    /// The other attributes.
    pub streams: Vec<Stream>,
    /// How many primitives were left out for a corner with no finite position.
    broken: u64,
}

impl Mesh {
    pub(super) fn geometry(
        &self,
        buffers: Buffers,
        position: usize,
        instances: Range<u32>,
        provenance: &mut Provenance,
        notes: &mut Vec<String>,
    ) -> Result<Geometry, Lack> {
        // A position's w has no place among the points.
        let least_components = |index| if index == position { 4 } else { 1 };
        let is_kept = |&index: &usize| self.attributes[index].components() >= least_components(index);
        let kept: Vec<_> = (0..self.attributes.len()).filter(is_kept).collect();
        let streams = kept.iter().map(|&index| &self.attributes[index]);
        let streams = streams.map(|it| Stream::new(it.name.clone(), it.type_name(), it.components()));
        let mut geometry = Geometry { streams: streams.collect(), ..Geometry::default() };
        let mut numbers = Stream::new("instance".into(), "the instance's number".into(), 1);

        let mut lack = None;
        for instance in instances.clone() {
            let assembly = self.assemble(buffers, position, instance, self.draw.vertices, provenance);
            let elements = geometry.add_primitives(&assembly);
            if elements.is_empty() {
                lack.get_or_insert_with(|| self.lack(buffers, position, &assembly, provenance));
            }
            for (stream, &index) in geometry.streams.iter_mut().zip(&kept) {
                let mut count = 0;
                self.read(buffers, index, instance, &elements, provenance, &mut |_, values| {
                    stream.push(Some(values));
                    count += 1;
                });
                // Elements ascend, so those past the buffer's end come last.
                (count..elements.len()).for_each(|_| stream.push(None));
            }
            elements.iter().for_each(|_| numbers.push(Some([Some(Value::Unsigned(instance.into())); 4])));
        }
        if geometry.indices.is_empty() {
            return Err(lack.unwrap_or(Lack::NoVertices));
        }
        geometry.streams.extend((instances.len() > 1).then_some(numbers));

        if matches!(self.topology, Some(Topology::Patches(_))) {
            notes.push("The draw has patches, so the file has their control points, before tessellation.".into());
        }
        if geometry.broken > 0 {
            let count = text::count(geometry.broken);
            notes.push(format!("Primitives left out for a corner that is out of range, NaN or infinite: {count}."));
        }
        Ok(geometry)
    }
}

impl Geometry {
    /// Adds the whole primitives and their positions, and gives the elements that they use.
    fn add_primitives(&mut self, assembly: &Assembly) -> Vec<u64> {
        let mut places = Vec::new();
        assembly.each_primitive(&mut |corners| {
            self.corners = corners.len().min(3);
            match *corners {
                [Some(a), Some(b), Some(c), Some(d)] => places.extend([a, b, c, a, c, d]),
                _ if corners.contains(&None) => self.broken += 1,
                _ => places.extend(corners.iter().flatten()),
            }
        });

        let mut indices = vec![None; assembly.points.len()];
        places.iter().for_each(|&place| indices[place as usize] = Some(0));
        let mut elements = Vec::new();
        for (place, index) in indices.iter_mut().enumerate().filter(|(_, index)| index.is_some()) {
            *index = Some(self.positions.len() as u32);
            self.positions.push(assembly.points[place]);
            elements.push(assembly.elements[place]);
        }
        self.indices.extend(places.iter().filter_map(|&place| indices[place as usize]));
        elements
    }
}
