//! From the IR to instructions. Each pass takes time about in proportion to the shader.
//!
//! | Pass | What it does |
//! |---|---|
//! | `survey` | Checks the IR, and lists the places that change as it runs |
//! | `flatten` | Builds the [`Graph`](graph::Graph): forwards variables, folds, numbers values and unrolls loops |
//! | `liveness` | Drops what no output or effect depends on |
//! | `uniformity` | Finds the values that are scalars |
//! | `tidy` | Drops control flow that costs more than it saves |
//! | `fuse` | Joins products with their sums |
//! | `registers` | Gives each value a place |
//! | `emit` | Writes the instructions |
//!
//! No pass changes how a result is rounded, so two shaders that compute a position alike give the same bits.

mod cells;
mod emit;
mod flatten;
mod forward;
mod fuse;
mod graph;
mod liveness;
mod loops;
mod numbering;
mod registers;
mod select;
mod simplify;
mod survey;
mod tidy;
mod uniformity;
mod usage;

use rdc_shader::ir::{Shader, Slot};

pub use self::usage::Usage;
use super::Program;
use crate::Result;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub wants_output: &'a dyn Fn(&Slot) -> bool,
    pub is_traced: bool,
}

pub fn compile(shader: &Shader, options: Options) -> Result<Program> {
    let survey = survey::survey(shader)?;
    let mut graph = flatten::flatten(shader, &survey, options)?;
    liveness::sweep(&mut graph, shader.arrays.len());
    uniformity::analyse(&mut graph, shader);
    tidy::tidy(&mut graph);
    fuse::fuse(&mut graph);
    let usage = Usage::of(&graph, shader);
    let places = registers::allocate(&mut graph, shader.inputs.len())?;
    let code = emit::emit(graph, places, shader, &usage)?;
    Ok(Program {
        stage: shader.stage,
        modes: shader.modes.clone(),
        inputs: shader.inputs.clone(),
        outputs: shader.outputs.clone(),
        shared_bytes: shader.shared_bytes,
        usage,
        code,
    })
}
