//! Runs a shader for a batch of invocations at once.

use rdc_shader::ir::{self, Slot};

use crate::{Lanes, Mask, Resources, Result, Storage, Tick};

/// A shader, made ready to run. It is `Send` and `Sync`.
pub struct Program {
    pub stage: rdc_shader::Stage,
    pub modes: ir::Modes,
    /// The shader's own, under the same indices.
    pub inputs: Vec<Slot>,
    pub outputs: Vec<Slot>,
}

/// What a program can do with a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    None,
    Reads,
    Writes,
}

impl Program {
    /// The work for outputs that are not wanted is dropped, and they are zero.
    pub fn compile(shader: &ir::Shader, wants_output: &dyn Fn(&Slot) -> bool) -> Result<Self> {
        todo!()
    }

    /// Whether what is left of the shader reads an input.
    pub fn reads_input(&self, slot: usize) -> bool {
        todo!()
    }

    /// Whether any statement writes a wanted output.
    pub fn writes_output(&self, slot: usize) -> bool {
        todo!()
    }

    pub fn access(&self, resource: usize) -> Access {
        todo!()
    }

    /// What it does through device addresses.
    pub fn address_access(&self) -> Access {
        todo!()
    }

    pub fn can_discard(&self) -> bool {
        todo!()
    }

    /// Whether it can write a buffer or a texture.
    pub fn has_effects(&self) -> bool {
        todo!()
    }

    /// Whether its lanes must be quads: it takes derivatives, or samples at an implicit level.
    pub fn needs_quads(&self) -> bool {
        todo!()
    }

    /// Works out, once for a draw, all that is the same in every invocation.
    pub fn bind<'a>(&'a self, resources: &'a Resources) -> Bound<'a> {
        todo!()
    }
}

/// A program with its resources. It is `Sync`.
pub struct Bound<'a> {
    pub program: &'a Program,
    pub resources: &'a Resources,
}

/// The registers of one batch. A thread keeps one for each stage, from draw to draw.
#[derive(Default)]
pub struct Batch {}

/// The lanes that a run starts with.
#[derive(Clone, Copy)]
pub struct Active {
    /// Those that count.
    pub live: Mask,
    /// Those that only serve derivatives, and write nothing.
    pub helpers: Mask,
}

impl Batch {
    /// Readies the registers for any number of runs of `bound`.
    pub fn load(&mut self, bound: &Bound) {
        todo!()
    }

    /// Where an input with no vertex index is put before each run. `None` if the program does not read it.
    pub fn input(&mut self, bound: &Bound, slot: usize) -> Option<&mut Lanes> {
        todo!()
    }

    /// Gives the live lanes that were not discarded. `storage` is empty unless some stage of the draw has effects.
    pub fn run(&mut self, bound: &Bound, active: Active, storage: &mut Storage, host: &mut dyn Host) -> Result<Mask> {
        todo!()
    }

    /// An output, as the last run left it. Tessellation control's go to the [`Host`] instead.
    pub fn output(&self, bound: &Bound, slot: usize) -> &Lanes {
        todo!()
    }
}

/// What a stage of the pipeline does for its shader. Vertex indices can be anything, and in any lane.
pub trait Host {
    /// An input with a vertex index.
    fn vertex_input(&mut self, slot: usize, vertex: &Lanes) -> Lanes {
        Lanes::ZERO
    }

    fn interpolate(&mut self, slot: usize, at: PixelPlace) -> Lanes {
        Lanes::ZERO
    }

    /// Every output of tessellation control. `vertex` is `None` for the patch's own.
    fn write_patch(&mut self, slot: usize, vertex: Option<&Lanes>, value: &Lanes, mask: Mask) {}

    fn read_patch(&mut self, slot: usize, vertex: Option<&Lanes>) -> Lanes {
        Lanes::ZERO
    }

    /// `output` gives each slot as it is now.
    fn emit_vertex<'a>(&mut self, stream: u32, mask: Mask, output: &dyn Fn(usize) -> &'a Lanes) {}

    fn end_primitive(&mut self, stream: u32, mask: Mask) {}
}

/// For stages that need nothing of the pipeline.
impl Host for () {}

/// Where in each lane's pixel an input is wanted.
pub enum PixelPlace<'a> {
    Centroid,
    Sample(&'a Lanes),
    Offset([&'a Lanes; 2]),
}

/// A run of a compute shader.
pub struct Dispatch<'a> {
    pub program: &'a Program,
    pub resources: &'a Resources,
    pub groups: [u32; 3],
    pub first_group: [u32; 3],
}

/// Gives the number of invocations.
pub fn dispatch(dispatch: &Dispatch, storage: &mut Storage, tick: Tick) -> Result<u64> {
    todo!()
}
