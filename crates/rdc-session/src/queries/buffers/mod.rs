//! The capture's buffers, and any of them as a table or a file.

mod bound;

use std::ops::Range;

use rdc_core::ResourceId;
use rdc_protocol::LeftOut;
use rdc_views::{
    buffer::{self, Form, Layout, Rules},
    file_name::FileName,
    mesh::{self, Provenance, Span, Table},
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub use self::bound::{BoundBuffer, Describe, Description, ListBound};
use crate::{At, Error, Query, ReadsBuffers, Result, Session};

/// Every buffer of the capture.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct List;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Buffer {
    pub id: ResourceId,
    pub name: String,
    pub size: u64,
}

impl Buffer {
    fn of(session: &Session, id: ResourceId) -> Result<Self> {
        let size = session.contents().buffer(id).ok_or(Error::NoBuffer(id))?.size;
        Ok(Self { id, name: session.resources().name(id).into_owned(), size })
    }
}

impl Query for List {
    const NAME: &str = "mesh.buffers";
    type Answer = Vec<Buffer>;

    fn answer(self, session: &Session) -> Result<Vec<Buffer>> {
        session.contents().buffers().map(|it| Buffer::of(session, it.id)).collect()
    }
}

/// Any buffer as a table.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Records {
    pub at: At,
    /// The buffer as the event finds it, and not as it leaves it.
    #[serde(default)]
    pub is_before: bool,
    pub buffer: ResourceId,
    pub offset: u64,
    /// The text of a [`Layout`]. If it is empty, the rows are hex.
    pub layout: String,
    /// In place of those that the text states or implies.
    #[serde(default)]
    pub rules: Option<Rules>,
    /// `None` takes the one that suits the layout.
    #[serde(default)]
    pub form: Option<Form>,
    pub rows: Range<u64>,
}

impl Records {
    fn read<T>(self, session: &Session, read: impl FnOnce(buffer::Records) -> T) -> Result<T> {
        #[derive(Clone, PartialEq)]
        struct Source {
            text: String,
            rules: Option<Rules>,
        }
        let source = Source { text: self.layout, rules: self.rules };
        let layout = session.cached_for(&source, || Layout::read(&source.text, source.rules));
        let layout = layout.as_ref().as_ref().map_err(|fault| Error::Layout(fault.clone()))?;
        let eid = self.at.eid.saturating_sub(self.is_before.into());
        Ok(self.at.read(session, |buffers| {
            let buffers = mesh::Buffers { eid, ..buffers };
            read(buffer::Records { buffers, buffer: self.buffer, offset: self.offset, layout })
        }))
    }
}

impl Query for Records {
    const NAME: &str = "mesh.records";
    type Answer = Table;

    fn answer(self, session: &Session) -> Result<Table> {
        let (form, rows) = (self.form, self.rows.clone());
        self.read(session, |records| records.table(form, rows))
    }
}

impl ReadsBuffers for Records {
    fn at(&mut self) -> &mut At {
        &mut self.at
    }

    fn wanted(table: &Table) -> Vec<Span> {
        table.provenance.wanted.clone()
    }

    fn mark(table: &mut Table, left_out: Vec<LeftOut>) {
        table.provenance.left_out = left_out;
    }
}

/// One piece of a file. Ask for piece 0, which tells how many there are.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Save {
    /// Its `rows` are not read.
    pub records: Records,
    pub format: FileFormat,
    pub piece: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum FileFormat {
    /// The whole buffer.
    Bytes,
    /// The table.
    Csv,
}

impl FileFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Bytes => "bin",
            Self::Csv => "csv",
        }
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Piece {
    #[cfg_attr(feature = "schema", schemars(with = "Vec<u8>"))]
    pub bytes: ByteBuf,
    pub count: u64,
    pub provenance: Provenance,
}

impl Save {
    pub fn file_name(&self, buffer_name: &str) -> FileName {
        let Records { at, is_before, buffer, offset, layout, rules, form, .. } = &self.records;
        let name = FileName::new().resource(*buffer, buffer_name).event(at.eid);
        let name = name.part(if *is_before { "before" } else { "" });
        if self.format == FileFormat::Bytes {
            return name;
        }
        let name = if *offset > 0 { name.part(&format!("from{offset}")) } else { name };
        match form {
            Some(Form::Hex) => name,
            Some(Form::Fields) => name.part(layout).part(rules.map_or("", Rules::name)).part("fields"),
            _ => name.part(layout).part(rules.map_or("", Rules::name)),
        }
    }
}

impl Query for Save {
    const NAME: &str = "buffers.save";
    type Answer = Piece;

    fn answer(self, session: &Session) -> Result<Piece> {
        Buffer::of(session, self.records.buffer)?;
        let form = self.records.form;
        let piece = self.records.read(session, |records| match self.format {
            FileFormat::Bytes => records.bytes_piece(self.piece),
            FileFormat::Csv => records.csv_piece(form, self.piece),
        })??;
        if let Some(cause) = piece.provenance.error {
            return Err(Error::Unreadable(cause));
        }
        Ok(Piece { bytes: piece.bytes.into(), count: piece.count, provenance: piece.provenance })
    }
}

impl ReadsBuffers for Save {
    fn at(&mut self) -> &mut At {
        &mut self.records.at
    }

    fn wanted(piece: &Piece) -> Vec<Span> {
        piece.provenance.wanted.clone()
    }

    fn mark(piece: &mut Piece, left_out: Vec<LeftOut>) {
        piece.provenance.left_out = left_out;
    }
}
