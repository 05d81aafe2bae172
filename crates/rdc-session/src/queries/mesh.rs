//! The vertices of a draw, as a table, a wireframe or a file.

use std::ops::Range;

use rdc_core::{
    frame::{Eid, Kind, Work},
    state::Stage,
};
use rdc_protocol::LeftOut;
use rdc_views::{
    file_name::FileName,
    mesh::{FileFormat, Lack, Mesh, Numbers, Provenance, Span, Table},
    pipeline::topology_name,
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Named;
use crate::{At, Query, ReadsBuffers, Result, Session};

/// Why an event has no vertices to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum NoMesh {
    #[error("Select a draw to see its vertices.")]
    NotADraw,
    #[error("This call makes several draws. Select one of those that follow it to see its vertices.")]
    SeveralDraws,
    #[error("This draw runs a mesh shader, which makes its own vertices, so it has no vertex input.")]
    MeshShader,
    #[error("Only the GPU knows how many vertices this call draws.")]
    UnknownSize,
    #[error("Only the GPU knows how many vertices this call draws. Replay may tell.")]
    Unsettled,
    #[error("The state at this draw is not known.")]
    UnknownState,
}

fn mesh_at(session: &Session, eid: Eid) -> Result<Mesh, NoMesh> {
    let frame = session.frame();
    let action = frame.action(eid).ok_or(NoMesh::NotADraw)?;
    let mut inside = (eid + 1..=action.last).filter_map(|eid| frame.action(eid));
    match action.kind {
        Kind::Draw => {}
        Kind::Group if inside.any(|it| it.kind == Kind::Draw) => return Err(NoMesh::SeveralDraws),
        _ => return Err(NoMesh::NotADraw),
    }
    let state = session.state(eid).ok_or(NoMesh::UnknownState)?;
    let extent = session.extent();
    match action.work {
        Work::Draw(draw) => Ok(Mesh::reflected(session.capture(), &session.library(), &state, draw)),
        Work::Groups(_) => Err(NoMesh::MeshShader),
        _ if state.shaders.iter().any(|shader| shader.stage == Stage::Mesh) => Err(NoMesh::MeshShader),
        _ if extent.wants_readbacks && !extent.is_settled && extent.can_replay() => Err(NoMesh::Unsettled),
        _ => Err(NoMesh::UnknownSize),
    }
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Describe {
    pub eid: Eid,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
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

    fn mark(table: &mut Table, left_out: Vec<LeftOut>) {
        table.provenance.left_out = left_out;
    }
}

/// The same as [`Vertices`], as numbers.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct VertexNumbers(pub Vertices);

impl Query for VertexNumbers {
    const NAME: &str = "mesh.numbers";
    type Answer = Numbers;

    fn answer(self, session: &Session) -> Result<Numbers> {
        let Vertices { at, instance, rows } = self.0;
        let Ok(mesh) = mesh_at(session, at.eid) else { return Ok(Numbers::default()) };
        Ok(at.read(session, |buffers| mesh.numbers(buffers, instance, rows)))
    }
}

impl ReadsBuffers for VertexNumbers {
    fn at(&mut self) -> &mut At {
        &mut self.0.at
    }

    fn wanted(numbers: &Numbers) -> Vec<Span> {
        numbers.provenance.wanted.clone()
    }

    fn mark(numbers: &mut Numbers, left_out: Vec<LeftOut>) {
        numbers.provenance.left_out = left_out;
    }
}

/// A draw as a wireframe. It is empty where [`Describe`] gives [`NoMesh`].
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Edges {
    pub at: At,
    pub instance: u32,
    /// The index of the attribute that gives the points.
    pub position: usize,
}

/// A [`Wireframe`](rdc_views::mesh::Wireframe) whose arrays are little-endian bytes, which travel in one piece.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Model {
    /// Three `f32` for each point.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<u8>"))]
    pub points: ByteBuf,
    /// Two `u32` for each edge.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<u8>"))]
    pub edges: ByteBuf,
    /// A `u64` for each point.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<u8>"))]
    pub indices: ByteBuf,
    pub is_cut: bool,
    /// Why there are no edges.
    pub lack: Option<Lack>,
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
            lack: wireframe.lack,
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

    fn mark(model: &mut Model, left_out: Vec<LeftOut>) {
        model.provenance.left_out = left_out;
    }
}

/// A draw's vertices as a file.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Save {
    pub at: At,
    pub format: FileFormat,
    /// The name of the attribute that gives the points. `None` takes the likeliest.
    pub position: Option<String>,
    /// `None` for all.
    pub instance: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Saved {
    /// Or the sentences that say why there is none.
    #[cfg_attr(feature = "schema", schemars(with = "Result<Vec<u8>, String>"))]
    pub file: Result<ByteBuf, String>,
    notes: Vec<String>,
    provenance: Provenance,
}

impl Saved {
    /// Sentences on what the file leaves out, and on how far its values can be trusted.
    pub fn notes(&self) -> Vec<String> {
        self.notes.iter().cloned().chain(self.provenance.caveat()).collect()
    }
}

impl Save {
    pub fn file_name(&self) -> FileName {
        let name = FileName::new().event(self.at.eid).part("mesh").part(self.position.as_deref().unwrap_or_default());
        match self.instance {
            Some(0) => name,
            Some(instance) => name.part(&format!("instance{instance}")),
            None => name.part("instances"),
        }
    }

    fn position(&self, mesh: &Mesh) -> Result<usize, String> {
        let Some(wanted) = &self.position else { return Ok(mesh.position().unwrap_or(0)) };
        let names: Vec<_> = mesh.attributes.iter().map(|attribute| &*attribute.name).collect();
        let unknown = || format!("It has no attribute called {wanted}, among: {}.", names.join(", "));
        names.iter().position(|name| name == wanted).ok_or_else(unknown)
    }

    /// A draw of no instances still has the vertices of one.
    fn instances(&self, mesh: &Mesh) -> Result<Range<u32>, String> {
        let count = mesh.draw.instances.max(1);
        match self.instance {
            None => Ok(0..count),
            Some(instance) if instance < count => Ok(instance..instance + 1),
            Some(instance) => Err(format!("It has no instance {instance}: its last is {}.", count - 1)),
        }
    }

    fn export(self, session: &Session) -> Result<Saved, String> {
        let mesh = mesh_at(session, self.at.eid).map_err(|cause| cause.to_string())?;
        let position = self.position(&mesh)?;
        let instances = self.instances(&mesh)?;
        let exported = self.at.read(session, |buffers| mesh.export(buffers, self.format, position, instances));
        let caveat = exported.provenance.caveat().map(|caveat| format!(" {caveat}")).unwrap_or_default();
        let file = exported.file.map(ByteBuf::from).map_err(|cause| format!("{cause}{caveat}"));
        Ok(Saved { file, notes: exported.notes, provenance: exported.provenance })
    }
}

impl Query for Save {
    const NAME: &str = "mesh.save";
    type Answer = Saved;

    fn answer(self, session: &Session) -> Result<Saved> {
        let refusal = |cause| Saved { file: Err(cause), notes: Vec::new(), provenance: Provenance::default() };
        Ok(self.export(session).unwrap_or_else(refusal))
    }
}

impl ReadsBuffers for Save {
    fn at(&mut self) -> &mut At {
        &mut self.at
    }

    fn wanted(saved: &Saved) -> Vec<Span> {
        saved.provenance.wanted.clone()
    }

    fn mark(saved: &mut Saved, left_out: Vec<LeftOut>) {
        saved.provenance.left_out = left_out;
    }
}
