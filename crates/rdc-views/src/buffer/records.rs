//! A buffer's bytes as the rows of a table.

use std::{fmt::Write, ops::Range};

use rdc_core::ResourceId;

use super::{Form, Layout, field::Field, layout::HEX_BYTES};
use crate::mesh::{Buffers, Provenance, Table, window};

/// Of the fields before the records, so many stand above a table of records.
const HEAD_FIELDS: usize = 32;

/// A buffer under a layout.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    pub buffers: Buffers<'a>,
    pub buffer: ResourceId,
    /// Where the layout begins.
    pub offset: u64,
    pub layout: &'a Layout,
}

/// A row of the form [`Form::Fields`].
pub(super) struct FieldRow<'a> {
    pub name: String,
    /// In the buffer.
    pub offset: u64,
    pub field: &'a Field,
}

/// Part of a buffer.
pub(super) struct Bytes {
    start: u64,
    bytes: Vec<u8>,
}

impl Bytes {
    /// Those from an offset in the buffer on.
    pub fn at(&self, offset: u64) -> &[u8] {
        let skipped = offset.checked_sub(self.start).and_then(|skipped| usize::try_from(skipped).ok());
        skipped.and_then(|skipped| self.bytes.get(skipped..)).unwrap_or_default()
    }
}

/// Some of the records that begin at `offset` in a buffer.
pub fn buffer_rows(buffers: Buffers, buffer: ResourceId, offset: u64, layout: &Layout, rows: Range<u64>) -> Table {
    Records { buffers, buffer, offset, layout }.table(Some(Form::Records), rows)
}

impl<'a> Records<'a> {
    /// Some rows, in the [form](Layout::form) that the layout takes for `wanted`.
    pub fn table(self, wanted: Option<Form>, rows: Range<u64>) -> Table {
        let form = self.layout.form(wanted);
        let mut table = Table { length: self.length(form), ..Table::default() };
        let rows = window(rows, table.length);
        match form {
            Form::Records => self.fill_records(&mut table, rows),
            Form::Fields => self.fill_fields(&mut table, rows),
            Form::Hex => {
                table.add_plain_columns(&["Offset", "Bytes", "Text"]);
                table.rows = self.hex_rows(rows, &mut table.provenance);
            }
        }
        table
    }

    /// How many rows there are. The last record can be cut short.
    pub(super) fn length(self, form: Form) -> u64 {
        let Layout { head, fields, stride, count, .. } = self.layout;
        let records = self.size().saturating_sub(self.record_offset(0)).div_ceil(*stride);
        let records = count.map_or(records, |count| records.min(count.into()));
        match form {
            Form::Records => records,
            _ if self.offset >= self.size() => 0,
            Form::Fields => records.saturating_mul(fields.len() as u64).saturating_add(head.len() as u64),
            Form::Hex => (self.size() - self.offset).div_ceil(HEX_BYTES),
        }
    }

    pub(super) fn size(self) -> u64 {
        self.buffers.contents.size(self.buffer).unwrap_or(0)
    }

    pub(super) fn record_offset(self, record: u64) -> u64 {
        record.saturating_mul(self.layout.stride).saturating_add(self.layout.start).saturating_add(self.offset)
    }

    fn fill_records(self, table: &mut Table, rows: Range<u64>) {
        let Layout { head, fields, array, .. } = self.layout;
        table.add_plain_columns(&["Row", "Offset"]);
        let title = |field: &Field| if field.name.is_empty() { array.clone() } else { field.name.clone() };
        table.columns.extend(fields.iter().map(|field| (title(field), field.of.name())));

        let bytes = self.read_records(rows.clone(), &mut table.provenance);
        for row in rows {
            let offset = self.record_offset(row);
            let values = fields.iter().map(|field| field.of.spell(bytes.at(offset.saturating_add(field.offset))));
            table.rows.push([row.to_string(), offset.to_string()].into_iter().chain(values).collect());
        }

        let (listed, bytes) = self.field_rows(0..head.len().min(HEAD_FIELDS) as u64, &mut table.provenance);
        let spell = |row: &FieldRow| format!("{} = {}", row.name, row.field.of.spell(bytes.at(row.offset)));
        table.head = listed.iter().map(spell).collect();
        table.head.extend((head.len() > HEAD_FIELDS).then(|| format!("and {} more", head.len() - HEAD_FIELDS)));
    }

    fn fill_fields(self, table: &mut Table, rows: Range<u64>) {
        table.add_plain_columns(&["Offset", "Field", "Type", "Value"]);
        let (rows, bytes) = self.field_rows(rows, &mut table.provenance);
        let cells = |FieldRow { name, offset, field }| {
            vec![offset.to_string(), name, field.of.name(), field.of.spell(bytes.at(offset))]
        };
        table.rows = rows.into_iter().map(cells).collect();
    }

    pub(super) fn read_records(self, rows: Range<u64>, provenance: &mut Provenance) -> Bytes {
        let start = self.record_offset(rows.start);
        // A record can be longer than its stride.
        let reach = self.layout.fields.iter().map(Field::end).max().unwrap_or(0);
        let end = if rows.is_empty() { start } else { self.record_offset(rows.end - 1).saturating_add(reach) };
        self.read(start..end, provenance)
    }

    /// The rows, with the bytes that hold them.
    pub(super) fn field_rows(self, rows: Range<u64>, provenance: &mut Provenance) -> (Vec<FieldRow<'a>>, Bytes) {
        let rows: Vec<_> = rows.map(|row| self.field_row(row)).collect();
        let start = rows.iter().map(|row| row.offset).min().unwrap_or(0);
        let end = rows.iter().map(|row| row.offset.saturating_add(row.field.end() - row.field.offset)).max();
        let bytes = self.read(start..end.unwrap_or(0), provenance);
        (rows, bytes)
    }

    fn field_row(self, row: u64) -> FieldRow<'a> {
        let Layout { head, fields, array, count, .. } = self.layout;
        let Some(row) = row.checked_sub(head.len() as u64) else {
            let field = &head[row as usize];
            return FieldRow { name: field.name.clone(), offset: self.offset.saturating_add(field.offset), field };
        };
        let record = row / fields.len() as u64;
        let field = &fields[(row % fields.len() as u64) as usize];
        let dot = if field.name.is_empty() || field.name.starts_with('[') { "" } else { "." };
        let name = match count {
            Some(1) if array.is_empty() => field.name.clone(),
            _ => format!("{array}[{record}]{dot}{}", field.name),
        };
        FieldRow { name, offset: self.record_offset(record).saturating_add(field.offset), field }
    }

    pub(super) fn hex_rows(self, rows: Range<u64>, provenance: &mut Provenance) -> Vec<Vec<String>> {
        let offset_of = |row: u64| self.offset + row * HEX_BYTES;
        let size = (rows.end - rows.start) * HEX_BYTES;
        let bytes = self.buffers.read(self.buffer, offset_of(rows.start), size, provenance);
        rows.zip(bytes.chunks(HEX_BYTES as usize)).map(|(row, bytes)| hex(offset_of(row), bytes)).collect()
    }

    fn read(self, range: Range<u64>, provenance: &mut Provenance) -> Bytes {
        let bytes = self.buffers.read(self.buffer, range.start, range.end - range.start, provenance);
        Bytes { start: range.start, bytes }
    }
}

fn hex(offset: u64, bytes: &[u8]) -> Vec<String> {
    let mut digits = String::new();
    for (at, byte) in bytes.iter().enumerate() {
        _ = write!(digits, "{}{byte:02x}", if at % 4 == 0 { "  " } else { " " });
    }
    let text = bytes.iter().map(|&byte| if byte.is_ascii_graphic() { byte.into() } else { '·' });
    vec![format!("{offset:08x}"), digits.trim_start().into(), text.collect()]
}
