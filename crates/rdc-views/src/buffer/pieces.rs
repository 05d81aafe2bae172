//! A buffer as a file of its bytes or of its table. It comes in pieces, so that no client holds it whole.

use std::ops::Range;

use super::{Form, Records, field::Field, layout::HEX_BYTES, records::FieldRow};
use crate::{
    mesh::Provenance,
    spreadsheet::{self, Sheet},
};

const PIECE_BYTES: u64 = 16 << 20;
const PIECE_CELLS: u64 = 256 << 10;
/// A small capture can claim a buffer of any size, and must not be able to fill the disk.
const FILE_BYTES: u64 = 4 << 30;
const FILE_CELLS: u64 = 200_000_000;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Piece {
    pub bytes: Vec<u8>,
    /// How many pieces the file has. Even an empty file has one.
    pub count: u64,
    pub provenance: Provenance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TooLarge {
    #[error("a buffer of more than 4 GiB cannot be saved")]
    Bytes,
    #[error("a table of more than 200 million cells cannot be saved")]
    Table,
}

impl Records<'_> {
    /// A piece of the whole buffer, whatever the layout and its offset.
    pub fn bytes_piece(self, index: u64) -> Result<Piece, TooLarge> {
        if self.size() > FILE_BYTES {
            return Err(TooLarge::Bytes);
        }
        let mut provenance = Provenance::default();
        let bytes = self.buffers.read(self.buffer, index.saturating_mul(PIECE_BYTES), PIECE_BYTES, &mut provenance);
        Ok(Piece { bytes, count: self.size().div_ceil(PIECE_BYTES).max(1), provenance })
    }

    /// A piece of the [table](Self::table) as CSV, with a column for each number. The first has the titles.
    pub fn csv_piece(self, wanted: Option<Form>, index: u64) -> Result<Piece, TooLarge> {
        let form = self.layout.form(wanted);
        let titles = self.titles(form);
        let length = self.length(form);
        if length.saturating_mul(titles.len() as u64) > FILE_CELLS {
            return Err(TooLarge::Table);
        }
        let piece_rows = (PIECE_CELLS / titles.len() as u64).clamp(1, PIECE_BYTES / self.layout.stride.max(HEX_BYTES));
        let start = index.saturating_mul(piece_rows).min(length);
        let rows = start..length.min(start + piece_rows);

        let mut sheet = Sheet::default();
        let mut provenance = Provenance::default();
        if index == 0 {
            sheet.add_row(titles.iter().map(|title| spreadsheet::text(title)));
        }
        match form {
            Form::Records => self.write_records(&mut sheet, rows, &mut provenance),
            Form::Fields => self.write_fields(&mut sheet, rows, titles.len(), &mut provenance),
            Form::Hex => {
                for row in self.hex_rows(rows, &mut provenance) {
                    sheet.add_row(row.iter().map(|cell| spreadsheet::text(cell)));
                }
            }
        }
        Ok(Piece { bytes: sheet.into_bytes(), count: length.div_ceil(piece_rows).max(1), provenance })
    }

    fn titles(self, form: Form) -> Vec<String> {
        let layout = self.layout;
        let plain = |titles: &[&str]| titles.iter().copied().map(String::from).collect::<Vec<_>>();
        match form {
            Form::Records => {
                let numbered = |field: &Field| -> Vec<String> {
                    let names = [&*field.name, &layout.array, "value"];
                    let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
                    (0..field.of.count()).map(|index| format!("{name}{}", field.of.suffix(index))).collect()
                };
                plain(&["row", "offset"]).into_iter().chain(layout.fields.iter().flat_map(numbered)).collect()
            }
            Form::Fields => {
                let most = layout.head.iter().chain(&layout.fields).map(|field| field.of.count()).max().unwrap_or(0);
                let values = (0..most).map(|index| format!("value{index}"));
                plain(&["offset", "field", "type"]).into_iter().chain(values).collect()
            }
            Form::Hex => plain(&["offset", "bytes", "text"]),
        }
    }

    fn write_records(self, sheet: &mut Sheet, rows: Range<u64>, provenance: &mut Provenance) {
        let bytes = self.read_records(rows.clone(), provenance);
        for row in rows {
            let offset = self.record_offset(row);
            let numbers = |field: &Field| field.of.numbers(bytes.at(offset.saturating_add(field.offset)));
            let place = [row.to_string(), offset.to_string()];
            sheet.add_row(place.into_iter().chain(self.layout.fields.iter().flat_map(numbers)));
        }
    }

    fn write_fields(self, sheet: &mut Sheet, rows: Range<u64>, width: usize, provenance: &mut Provenance) {
        let (rows, bytes) = self.field_rows(rows, provenance);
        for FieldRow { name, offset, field } in rows {
            let mut cells = vec![offset.to_string(), spreadsheet::text(&name), field.of.name()];
            cells.extend(field.of.numbers(bytes.at(offset)));
            cells.resize(width, String::new());
            sheet.add_row(cells);
        }
    }
}
