//! The capture's buffers: which are bound, and any of them as a table or a file.

use std::ops::Range;

use rdc_core::{ResourceId, frame::Eid, state::Role};
use rdc_views::{
    buffer::{self, Bound, Form, Layout, Rules},
    file_name::FileName,
    inventory,
    mesh::{self, Provenance, Span, Table},
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{At, Error, Query, ReadsBuffers, Result, Session};

/// A buffer that is not bound takes its layout from one of so many of its nearest uses.
const NEAREST_USES: usize = 4;

/// Every buffer of the capture.
#[derive(Serialize, Deserialize)]
pub struct List;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

fn bound(session: &Session, eid: Eid, laid_out: Option<ResourceId>) -> Vec<Bound> {
    let state = session.state(eid).unwrap_or_default();
    buffer::bound(session.capture(), &session.library(), &session.contents(), &state, laid_out)
}

/// The buffers that an event has bound, once for each of their roles.
#[derive(Serialize, Deserialize)]
pub struct ListBound {
    pub eid: Eid,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoundBuffer {
    pub buffer: Buffer,
    pub role: String,
}

impl Query for ListBound {
    const NAME: &str = "buffers.bound";
    type Answer = Vec<BoundBuffer>;

    fn answer(self, session: &Session) -> Result<Vec<BoundBuffer>> {
        let named = |it: Bound| Ok(BoundBuffer { buffer: Buffer::of(session, it.buffer)?, role: it.role });
        bound(session, self.eid, None).into_iter().map(named).collect()
    }
}

/// A buffer, with the layouts that are declared for it.
#[derive(Serialize, Deserialize)]
pub struct Describe {
    pub eid: Eid,
    /// A buffer or a view of one. `None` takes the first that the event has bound, if there is any.
    pub buffer: Option<ResourceId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Description {
    pub buffer: Buffer,
    pub bindings: Vec<Bound>,
    /// The event that has `bindings`, if the one that was asked about does not have the buffer bound.
    pub bound_at: Option<Eid>,
}

impl Query for Describe {
    const NAME: &str = "buffers.describe";
    type Answer = Option<Description>;

    fn answer(self, session: &Session) -> Result<Self::Answer> {
        let chosen = self.buffer.map(|id| session.contents().resolve(id));
        let Some(id) = chosen.or_else(|| Some(bound(session, self.eid, None).first()?.buffer)) else { return Ok(None) };
        let mut description = Description { buffer: Buffer::of(session, id)?, bindings: Vec::new(), bound_at: None };
        let bindings_at = |eid| Vec::from_iter(bound(session, eid, Some(id)).into_iter().filter(|it| it.buffer == id));
        description.bindings = bindings_at(self.eid);
        if description.bindings.is_empty() {
            for eid in nearest_uses(session, id, self.eid) {
                description.bindings = bindings_at(eid);
                if !description.bindings.is_empty() {
                    description.bound_at = Some(eid);
                    break;
                }
            }
        }
        Ok(Some(description))
    }
}

/// The draws and dispatches that use a buffer, the nearest to `eid` first.
fn nearest_uses(session: &Session, id: ResourceId, eid: Eid) -> Vec<Eid> {
    const BOUND: [Role; 5] = [Role::Vertices, Role::Indices, Role::Constants, Role::ShaderRead, Role::ShaderWrite];
    let uses = inventory::own_uses(id, &session.usage());
    let mut events: Vec<_> = uses.iter().filter(|it| BOUND.contains(&it.role)).map(|it| it.eid).collect();
    events.dedup();
    events.sort_by_key(|own| own.abs_diff(eid));
    events.truncate(NEAREST_USES);
    events
}

/// Any buffer as a table.
#[derive(Clone, Serialize, Deserialize)]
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
}

/// One piece of a file. Ask for piece 0, which tells how many there are.
#[derive(Clone, Serialize, Deserialize)]
pub struct Save {
    /// Its `rows` are not read.
    pub records: Records,
    pub format: FileFormat,
    pub piece: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
#[non_exhaustive]
pub struct Piece {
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
}
