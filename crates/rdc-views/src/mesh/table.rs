//! A window of a table's rows, and a draw's vertices as such a table.

use std::ops::Range;

use rdc_core::format::Value;
use serde::{Deserialize, Serialize};

use super::{Buffers, Mesh, Provenance, Vertex, distinct, values};

/// The most rows that one call gives.
const WINDOW: u64 = 1024;

/// A window of rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Table {
    /// Each with its title and its type.
    pub columns: Vec<(String, String)>,
    /// How many rows there are in all.
    pub length: u64,
    pub rows: Vec<Vec<String>>,
    pub provenance: Provenance,
    /// Of a buffer, the values that come before its records, such as `count = 3`.
    #[serde(default)]
    pub head: Vec<String>,
    /// Of a draw, the index of the vertex in each of `rows`.
    #[serde(default)]
    pub indices: Vec<Option<u64>>,
}

/// A window of a draw's vertices, as numbers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Numbers {
    /// The index of the vertex in each row. `None` for a restart, and where it is not known.
    pub indices: Vec<Option<u64>>,
    /// By row, and then by attribute. One that cannot be read is empty.
    pub rows: Vec<Vec<Vec<Value>>>,
    pub provenance: Provenance,
}

impl Table {
    /// Adds columns that have no type.
    pub(crate) fn add_plain_columns(&mut self, titles: &[&str]) {
        self.columns.extend(titles.iter().map(|&title| (title.into(), String::new())));
    }
}

pub(crate) fn window(rows: Range<u64>, length: u64) -> Range<u64> {
    rows.start.min(length)..rows.end.max(rows.start).min(length).min(rows.start.saturating_add(WINDOW))
}

impl Mesh {
    /// The same vertices as [`rows`](Self::rows) gives.
    pub fn numbers(&self, buffers: Buffers, instance: u32, rows: Range<u64>) -> Numbers {
        let mut provenance = Provenance::default();
        let vertices = self.vertices(buffers, window(rows, self.draw.vertices.into()), &mut provenance);
        let (elements, places) = distinct(&vertices);
        let read = |attribute: usize| {
            let mut column = vec![Vec::new(); elements.len()];
            self.read(buffers, attribute, instance, &elements, &mut provenance, &mut |at, values| {
                column[at] = values.into_iter().flatten().collect();
            });
            column
        };
        let columns: Vec<_> = (0..self.attributes.len()).map(read).collect();
        let row = |at: usize| columns.iter().map(|column| column[at].clone()).collect();
        let rows = places.iter().map(|place| place.map(row).unwrap_or_default()).collect();
        Numbers { indices: vertices.into_iter().map(Vertex::element).collect(), rows, provenance }
    }

    /// Some of the draw's vertices, in the order that it takes them.
    pub fn rows(&self, buffers: Buffers, instance: u32, rows: Range<u64>) -> Table {
        let mut table = Table { length: self.draw.vertices.into(), ..Table::default() };
        let rows = window(rows, table.length);
        let vertices = self.vertices(buffers, rows.clone(), &mut table.provenance);
        table.add_plain_columns(&["Vertex", "Index"]);
        table.rows = rows.zip(&vertices).map(|(row, vertex)| vec![row.to_string(), vertex.to_string()]).collect();
        table.indices = vertices.iter().copied().map(Vertex::element).collect();
        let (elements, places) = distinct(&vertices);
        for (index, attribute) in self.attributes.iter().enumerate() {
            table.columns.push((attribute.name.clone(), attribute.type_name()));
            let mut texts = vec![None; elements.len()];
            self.read(buffers, index, instance, &elements, &mut table.provenance, &mut |at, values| {
                texts[at] = Some(values::spell(&values));
            });
            let absent = match attribute.format {
                _ if attribute.buffer.is_null() => "not bound",
                Some(_) => "out of range",
                None => "",
            };
            for (row, place) in table.rows.iter_mut().zip(&places) {
                row.push(place.map(|at| texts[at].clone().unwrap_or_else(|| absent.into())).unwrap_or_default());
            }
        }
        table
    }
}
