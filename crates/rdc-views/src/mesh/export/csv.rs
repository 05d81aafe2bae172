//! A draw's table, with a column for each number.

use std::ops::Range;

use crate::{
    mesh::{
        Buffers, Mesh, Provenance, distinct,
        values::{self, AXES, Values},
    },
    spreadsheet::{self, Sheet},
};

/// So many vertices are decoded at a time.
const BATCH: u64 = 16_384;

impl Mesh {
    pub(super) fn csv(&self, buffers: Buffers, instances: Range<u32>, provenance: &mut Provenance) -> Vec<u8> {
        let mut titles: Vec<_> = ["instance", "vertex", "index"].map(String::from).into();
        for attribute in &self.attributes {
            let name = spreadsheet::text(&attribute.name);
            match attribute.components() {
                1 => titles.push(name),
                count => titles.extend(AXES[..count].iter().map(|axis| format!("{name}.{axis}"))),
            }
        }
        let mut sheet = Sheet::default();
        sheet.add_row(titles);
        let length = u64::from(self.draw.vertices);
        for instance in instances {
            for start in (0..length).step_by(BATCH as usize) {
                self.write_rows(&mut sheet, buffers, instance, start..length.min(start + BATCH), provenance);
            }
        }
        sheet.into_bytes()
    }

    fn write_rows(&self, sheet: &mut Sheet, buffers: Buffers, instance: u32, rows: Range<u64>, from: &mut Provenance) {
        const ABSENT: Values = [None; 4];
        let vertices = self.vertices(buffers, rows.clone(), from);
        let (elements, places) = distinct(&vertices);
        let mut columns = vec![vec![ABSENT; elements.len()]; self.attributes.len()];
        for (index, column) in columns.iter_mut().enumerate() {
            self.read(buffers, index, instance, &elements, from, &mut |at, values| column[at] = values);
        }
        for ((row, vertex), place) in rows.zip(vertices).zip(places) {
            let numbers = self.attributes.iter().zip(&columns).flat_map(|(attribute, column)| {
                place.map_or(ABSENT, |at| column[at]).into_iter().take(attribute.components()).map(values::exact)
            });
            sheet.add_row([instance.to_string(), row.to_string(), vertex.to_string()].into_iter().chain(numbers));
        }
    }
}
