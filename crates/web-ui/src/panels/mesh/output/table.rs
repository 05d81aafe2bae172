//! The table of vertices, with a stage's outputs beside the inputs.

use std::{collections::BTreeMap, ops::Range};

use rdc_protocol::explain::{Column, ColumnScalar, MeshStage, Number};
use rdc_session::{At, queries::mesh::Vertices};
use rdc_views::mesh::Table;

use super::{Made, Outputs, marks};
use crate::{panels::buffers::rows, prelude::*};

/// How long the inputs wait for the outputs, so that the columns do not change twice at each step.
const PATIENCE_MS: i32 = 250;
/// The vertex's place and its index.
const LEADING_COLUMNS: usize = 2;

impl Outputs {
    pub fn table(self) -> View {
        let corners = create_selector(move || self.picked_corners());
        let cell = move |row, text: String| match marks::ALL.into_iter().find(|&mark| marks::words(mark) == text) {
            Some(mark) => marks::view(mark),
            None if corners.with(|corners| corners.contains(&row)) => txt("corner", text).into(),
            None => text.into(),
        };
        let (session, choices) = (self.shown.session, self.choices);
        rows::fetched(session, "Vertices", move |rows| self.fetch(rows), cell, choices.scroll, choices.row)
    }

    fn fetch(self, rows: Range<u64>) -> impl Future<Output = Result<Table>> + 'static {
        let shown = self.shown;
        let (made, shows_inputs) = (self.current(), self.shows_inputs.get());
        let is_awaited = self.made.is_busy.get() && shown.session.replay.is_ready();
        let query = Vertices { at: At::event(shown.eid.get()), instance: shown.instance(), rows: rows.clone() };
        let inputs = shown.session.ask_current(query);
        async move {
            if is_awaited {
                sleep(PATIENCE_MS).await;
            }
            let Some(made) = made else { return inputs.await };
            let mut table = if made.mesh().stage == MeshStage::Vertex { inputs.await? } else { corners(&made, &rows) };
            add_outputs(&mut table, &made, rows.start as u32, !shows_inputs);
            Ok(table)
        }
    }
}

/// The rows of a later stage, which belong to no one input.
fn corners(made: &Made, rows: &Range<u64>) -> Table {
    let mut table = Table::default();
    table.length = made.mesh().rows.into();
    table.columns = ["Row", "Primitive"].map(|title| (title.into(), String::new())).into();
    let owned = made.primitives().flat_map(|(id, corners)| corners.iter().map(move |&row| (u64::from(row), id)));
    let owners = BTreeMap::from_iter(owned.filter(|(row, _)| rows.contains(row)));
    let row = |row: u64| vec![row.to_string(), owners.get(&row).map(u32::to_string).unwrap_or_default()];
    table.rows = (rows.start..rows.end.min(table.length)).map(row).collect();
    table
}

/// The side whose shape is on show comes first.
fn add_outputs(table: &mut Table, made: &Made, first_row: u32, are_first: bool) {
    let (mesh, leading) = (made.mesh(), LEADING_COLUMNS.min(table.columns.len()));
    let place = if are_first { leading } else { table.columns.len() };
    table.columns.iter_mut().skip(leading).for_each(|(name, _)| name.insert_str(0, "in "));
    let titles = mesh.columns.iter().map(|column| (format!("out {}", column.name), type_name(column)));
    let has_marks = !made.census.counts.is_empty();
    table.columns.splice(place..place, has_marks.then(|| ("Mark".into(), String::new())).into_iter().chain(titles));
    for (cells, row) in table.rows.iter_mut().zip(first_row..) {
        let mark = has_marks.then(|| made.census.mark(row).map(marks::words).unwrap_or_default());
        let value = |column| match made.vertices.index(row).filter(|_| row < mesh.rows) {
            Some(_) => Vec::from_iter(made.vertices.value(row, column).into_iter().map(spell)).join(", "),
            None => String::new(),
        };
        cells.splice(place..place, mark.into_iter().chain((0..mesh.columns.len()).map(value)));
    }
}

/// As the inputs are spelt, with no point in a whole number.
fn spell(number: Number) -> String {
    number.to_string().trim_end_matches(".0").into()
}

fn type_name(column: &Column) -> String {
    let scalar = match column.scalar {
        ColumnScalar::Int => "int",
        ColumnScalar::Uint => "uint",
        ColumnScalar::Float => "float",
        ColumnScalar::Int64 => "int64_t",
        ColumnScalar::Uint64 => "uint64_t",
        ColumnScalar::Double => "double",
    };
    if column.components > 1 { format!("{scalar}{}", column.components) } else { scalar.into() }
}
