//! The vertices of a draw, and any buffer as a table.

use std::{fmt, ops::Range};

use rdc_core::{
    ResourceId,
    frame::{Eid, Work},
    state::Stage,
};
use rdc_views::{
    mesh::{Layout, Mesh, Provenance, Span, Table, buffer_rows},
    pipeline::topology_name,
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Named;
use crate::{At, Query, ReadsBuffers, Result, Session};

/// Why an event has no vertices to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoMesh {
    NotADraw,
    UnknownSize,
    UnknownState,
}

impl fmt::Display for NoMesh {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::NotADraw => "Select a draw to see its vertices.",
            Self::UnknownSize => "Only the GPU knows how many vertices this call draws.",
            Self::UnknownState => "The state at this draw is not known.",
        })
    }
}

fn mesh_at(session: &Session, eid: Eid) -> Result<Mesh, NoMesh> {
    let draw = match session.frame().action(eid).map(|action| action.work) {
        Some(Work::Draw(draw)) => draw,
        Some(Work::Unknown) => return Err(NoMesh::UnknownSize),
        _ => return Err(NoMesh::NotADraw),
    };
    let state = session.state(eid).ok_or(NoMesh::UnknownState)?;
    let shader = state.shaders.iter().find(|shader| shader.stage == Stage::Vertex);
    let reflection = shader.and_then(|shader| session.library().reflection(session.capture(), shader));
    Ok(Mesh::new(&state, draw, &reflection.unwrap_or_default().inputs))
}

#[derive(Serialize, Deserialize)]
pub struct Describe {
    pub eid: Eid,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Description {
    /// For an indexed draw, the number of indices.
    pub vertices: u32,
    pub is_indexed: bool,
    pub topology: Option<String>,
    pub instances: u32,
    pub attributes: Vec<String>,
    /// The index of the attribute that is most likely the position.
    pub position: Option<usize>,
    /// The vertex buffers and the index buffer.
    pub buffers: Vec<Named>,
}

impl Query for Describe {
    const NAME: &str = "mesh.describe";
    type Answer = Result<Description, NoMesh>;

    fn answer(self, session: &Session) -> Result<Self::Answer> {
        Ok(mesh_at(session, self.eid).map(|mesh| Description::of(session, mesh)))
    }
}

impl Description {
    fn of(session: &Session, mesh: Mesh) -> Self {
        let mut buffers: Vec<_> = mesh.attributes.iter().filter_map(|attribute| attribute.buffer.non_null()).collect();
        buffers.extend(mesh.index_buffer().and_then(|indices| indices.buffer.non_null()));
        buffers.sort();
        buffers.dedup();
        Self {
            vertices: mesh.draw.vertices,
            is_indexed: mesh.draw.is_indexed,
            topology: mesh.topology.map(|topology| topology_name(topology).to_string()),
            instances: mesh.draw.instances,
            position: mesh.position(),
            attributes: mesh.attributes.into_iter().map(|attribute| attribute.name).collect(),
            buffers: buffers.into_iter().map(|id| Named::of(session, id)).collect(),
        }
    }
}

/// A draw's vertices as a table. It is empty where [`Describe`] gives [`NoMesh`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Vertices {
    pub at: At,
    pub instance: u32,
    pub rows: Range<u64>,
}

impl Query for Vertices {
    const NAME: &str = "mesh.vertices";
    type Answer = Table;

    fn answer(self, session: &Session) -> Result<Table> {
        let Ok(mesh) = mesh_at(session, self.at.eid) else { return Ok(Table::default()) };
        Ok(self.at.read(session, |buffers| mesh.rows(buffers, self.instance, self.rows)))
    }
}

impl ReadsBuffers for Vertices {
    fn at(&mut self) -> &mut At {
        &mut self.at
    }

    fn wanted(table: &Table) -> Vec<Span> {
        table.provenance.wanted.clone()
    }
}

/// A draw as a wireframe. It is empty where [`Describe`] gives [`NoMesh`].
#[derive(Clone, Serialize, Deserialize)]
pub struct Edges {
    pub at: At,
    pub instance: u32,
    /// The index of the attribute that gives the points.
    pub position: usize,
}

/// A [`Wireframe`](rdc_views::mesh::Wireframe) whose arrays are little-endian bytes, which travel in one piece.
#[derive(Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Model {
    /// Three `f32` for each point.
    pub points: ByteBuf,
    /// Two `u32` for each edge.
    pub edges: ByteBuf,
    /// A `u64` for each point.
    pub indices: ByteBuf,
    pub is_cut: bool,
    pub provenance: Provenance,
}

impl Query for Edges {
    const NAME: &str = "mesh.edges";
    type Answer = Model;

    fn answer(self, session: &Session) -> Result<Model> {
        let Ok(mesh) = mesh_at(session, self.at.eid) else { return Ok(Model::default()) };
        let wireframe = self.at.read(session, |buffers| mesh.wireframe(buffers, self.position, self.instance));
        Ok(Model {
            points: pack(wireframe.points.as_flattened(), f32::to_le_bytes),
            edges: pack(wireframe.edges.as_flattened(), u32::to_le_bytes),
            indices: pack(&wireframe.indices, u64::to_le_bytes),
            is_cut: wireframe.is_cut,
            provenance: wireframe.provenance,
        })
    }
}

fn pack<T: Copy, const N: usize>(numbers: &[T], to_bytes: fn(T) -> [u8; N]) -> ByteBuf {
    Vec::from_iter(numbers.iter().copied().flat_map(to_bytes)).into()
}

impl ReadsBuffers for Edges {
    fn at(&mut self) -> &mut At {
        &mut self.at
    }

    fn wanted(model: &Model) -> Vec<Span> {
        model.provenance.wanted.clone()
    }
}

/// Every buffer of the capture.
#[derive(Serialize, Deserialize)]
pub struct Buffers;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Buffer {
    pub id: ResourceId,
    pub name: String,
    pub size: u64,
}

impl Query for Buffers {
    const NAME: &str = "mesh.buffers";
    type Answer = Vec<Buffer>;

    fn answer(self, session: &Session) -> Result<Vec<Buffer>> {
        let resources = session.resources();
        let contents = session.contents();
        let buffers = contents.buffers();
        Ok(buffers.map(|it| Buffer { id: it.id, name: resources.name(it.id).into_owned(), size: it.size }).collect())
    }
}

/// Any buffer as a table.
#[derive(Clone, Serialize, Deserialize)]
pub struct Records {
    pub at: At,
    pub buffer: ResourceId,
    pub offset: u64,
    /// The text of a [`Layout`]. If it is empty, the rows are hex.
    pub layout: String,
    pub rows: Range<u64>,
}

impl Query for Records {
    const NAME: &str = "mesh.records";
    type Answer = Table;

    fn answer(self, session: &Session) -> Result<Table> {
        let layout: Layout = self.layout.parse()?;
        Ok(self.at.read(session, |buffers| buffer_rows(buffers, self.buffer, self.offset, &layout, self.rows)))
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
