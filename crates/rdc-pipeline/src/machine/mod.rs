//! Runs a shader for a batch of invocations at once.
//!
//! | Step | How often | What it does |
//! |---|---|---|
//! | [`Program::compile`] | For a shader | Optimises the IR, and turns it into instructions |
//! | [`Program::bind`] | For a draw | Works out all that depends only on constants and uniforms |
//! | [`Batch::run`] | For [`LANES`](crate::LANES) invocations | Interprets the instructions |
//!
//! A value that is the same in every lane is a *scalar*: one word, computed once. The others are in *registers*, which
//! have a word for each lane. Arithmetic runs in every lane, active or not, as no operation can fail. A mask says which
//! lanes write memory, and which take a value where paths meet. Code is skipped where that mask is empty.

mod code;
mod compile;
mod compute;
mod host;
mod limits;
mod run;
#[cfg(test)]
mod tests;
mod trace;

use rdc_shader::ir::{self, Slot};

use self::{code::Code, compile::Usage};
pub use self::{
    compute::{Dispatch, dispatch, trace_group},
    host::{Host, PixelPlace},
    run::{Active, Batch, Bound},
    trace::{Event, Target, Watch, sites},
};
use crate::{Resources, Result};

/// A shader, made ready to run. It is `Send` and `Sync`.
pub struct Program {
    pub stage: rdc_shader::Stage,
    pub modes: ir::Modes,
    /// The shader's own, under the same indices.
    pub inputs: Vec<Slot>,
    pub outputs: Vec<Slot>,
    shared_bytes: u32,
    usage: Usage,
    code: Code,
}

/// What a program can do with a resource.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    #[default]
    None,
    Reads,
    Writes,
}

impl Program {
    /// The work for outputs that are not wanted is dropped, and they are zero.
    pub fn compile(shader: &ir::Shader, wants_output: &dyn Fn(&Slot) -> bool) -> Result<Self> {
        compile::compile(shader, compile::Options { wants_output, is_traced: false })
    }

    /// Keeps every statement and output, for a [`Watch`]. Its results are those of [`compile`](Self::compile).
    pub fn compile_for_tracing(shader: &ir::Shader) -> Result<Self> {
        compile::compile(shader, compile::Options { wants_output: &|_| true, is_traced: true })
    }

    /// Whether what is left of the shader reads an input.
    #[inline]
    pub fn reads_input(&self, slot: usize) -> bool {
        self.usage.inputs.get(slot) == Some(&true)
    }

    /// Whether any statement writes a wanted output.
    pub fn writes_output(&self, slot: usize) -> bool {
        self.usage.outputs.get(slot) == Some(&true)
    }

    #[inline]
    pub fn access(&self, resource: usize) -> Access {
        self.usage.resources.get(resource).copied().unwrap_or_default()
    }

    /// What it does through device addresses.
    pub fn address_access(&self) -> Access {
        self.usage.addresses
    }

    pub fn can_discard(&self) -> bool {
        self.usage.can_discard
    }

    /// Whether it can write a buffer or a texture.
    pub fn has_effects(&self) -> bool {
        self.usage.addresses == Access::Writes || self.usage.resources.contains(&Access::Writes)
    }

    /// Whether its lanes must be quads: it takes derivatives, or samples at an implicit level.
    #[inline]
    pub fn needs_quads(&self) -> bool {
        self.usage.needs_quads
    }

    /// Whether an invocation can tell which others are in its subgroup.
    pub fn uses_subgroups(&self) -> bool {
        self.usage.uses_subgroups
    }

    /// Works out, once for a draw, all that is the same in every invocation.
    pub fn bind<'a>(&'a self, resources: &'a Resources) -> Bound<'a> {
        Bound::new(self, resources, None)
    }
}
