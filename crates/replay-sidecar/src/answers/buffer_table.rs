//! Some rows of a buffer, under the layout that it is bound with or another.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use rdc_core::{ResourceId, frame::Eid};
use rdc_session::{
    At, Session,
    queries::buffers::{Buffer, Describe, Records},
};
use rdc_views::{
    buffer::{Form, Rules},
    mesh::Table,
};
use serde::Serialize;

use super::columns::align;

#[derive(Clone)]
pub struct Choice {
    pub buffer: ResourceId,
    pub eid: Eid,
    /// The buffer as the event finds it, and not as it leaves it.
    pub is_before: bool,
    /// In GLSL or HLSL. With none, it and the offset are those that the buffer is bound with.
    pub layout: Option<String>,
    pub rules: Option<Rules>,
    pub offset: Option<u64>,
    pub form: Option<Form>,
}

/// A [`Choice`] with nothing left open.
pub struct Request {
    pub buffer: Buffer,
    pub records: Records,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BufferTable {
    pub buffer: Buffer,
    pub eid: Eid,
    /// If it is empty, the rows are hex.
    pub layout: String,
    pub offset: u64,
    /// The values that come before the records, such as `count = 3`.
    pub head: Vec<String>,
    pub columns: Vec<Column>,
    pub first_row: u64,
    /// Of the whole table.
    pub row_count: u64,
    pub rows: Vec<Vec<String>>,
    /// Why the values may be wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Column {
    pub name: String,
    pub type_name: String,
}

impl Choice {
    pub fn new(buffer: ResourceId, eid: Eid) -> Self {
        Self { buffer, eid, is_before: false, layout: None, rules: None, offset: None, form: None }
    }

    pub fn request(self, session: &Session) -> Result<Request> {
        let described = session.ask(Describe { eid: self.eid, buffer: Some(self.buffer) })?;
        let description = described.context("there is no such buffer")?;
        let binding = description.bindings.first().filter(|_| self.layout.is_none());
        let records = Records {
            at: At::event(self.eid),
            is_before: self.is_before,
            buffer: description.buffer.id,
            offset: self.offset.or(binding.map(|it| it.offset)).unwrap_or(0),
            layout: self.layout.or(binding.map(|it| it.layout.clone())).unwrap_or_default(),
            rules: self.rules,
            form: self.form,
            rows: 0..0,
        };
        Ok(Request { buffer: description.buffer, records })
    }
}

impl Request {
    /// `ask` answers the query for each window of the rows, with or without replay's bytes.
    pub fn table(self, rows: Range<u64>, mut ask: impl FnMut(Records) -> Result<Table>) -> Result<BufferTable> {
        let mut read = |first: u64| {
            let window = ask(Records { rows: first..rows.end, ..self.records.clone() })?;
            if let Some(cause) = window.provenance.error {
                bail!(cause);
            }
            Ok(window)
        };
        let mut table = read(rows.start)?;
        let length = table.length;
        ensure!(rows.start < length.max(1), "there is no row {}: the table has {length}, from 0", rows.start);
        let mut caveat = table.provenance.caveat();
        loop {
            let next = rows.start + table.rows.len() as u64;
            if next >= rows.end.min(length) {
                break;
            }
            let window = read(next)?;
            ensure!(!window.rows.is_empty(), "row {next} of the buffer cannot be read");
            caveat = caveat.or_else(|| window.provenance.caveat());
            table.rows.extend(window.rows);
        }
        Ok(BufferTable {
            buffer: self.buffer,
            eid: self.records.at.eid,
            layout: self.records.layout,
            offset: self.records.offset,
            head: table.head,
            columns: table.columns.into_iter().map(|(name, type_name)| Column { name, type_name }).collect(),
            first_row: rows.start,
            row_count: length,
            rows: table.rows,
            caveat,
        })
    }
}

impl BufferTable {
    pub fn lines(&self) -> Vec<String> {
        let title = |Column { name, type_name }: &Column| {
            if type_name.is_empty() { name.clone() } else { format!("{name} ({type_name})") }
        };
        let titles = self.columns.iter().map(title).collect();
        let mut lines = align(&[], self.head.iter().map(|value| vec![value.clone()]));
        lines.extend(align(&[], [titles].into_iter().chain(self.rows.iter().cloned())));
        lines
    }
}
