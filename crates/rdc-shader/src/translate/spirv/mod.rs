//! SPIR-V to the IR.
//!
//! The translator runs through the entry point once, inlining each call, and keeps an [`Item`] for each ID. Composites
//! are flat lists of numbers. Pointers, images and samplers exist only while it runs: a load or a store through one
//! becomes whatever suits the variable at its root.
//!
//! Only what the entry point reaches can be refused, so a module may hold other stages and dead code of any kind.

mod arithmetic;
mod atomics;
mod built_ins;
mod calls;
mod composites;
mod debug;
mod extended;
mod flow;
mod globals;
mod images;
mod instructions;
mod integers;
mod interface;
mod items;
mod locals;
mod memory;
mod modes;
mod pointers;
mod ports;
mod sampling;
mod subgroups;
#[cfg(test)]
mod tests;
mod types;
mod view;

use std::{collections::HashMap, rc::Rc};

#[cfg(feature = "disassembly")]
pub use self::view::Site;
pub use self::view::View;
use self::{
    debug::DebugInfo,
    flow::Function,
    items::{Cell, Item},
    locals::Locals,
    modes::Conventions,
    types::Types,
};
use crate::{
    Entry, Stage,
    ir::{Builder, Error, Label, Result, Shader},
    limits::{self, Budget},
    spirv::{Declarations, Module, binary::Id},
};

struct Translator<'a> {
    declarations: &'a Declarations<'a>,
    builder: Builder,
    conventions: Conventions,
    types: Types,
    items: HashMap<Id, Item>,
    cells: Vec<Cell>,
    locals: Locals,
    /// The names of the extended instruction sets.
    imports: HashMap<Id, &'a [u8]>,
    functions: HashMap<Id, Rc<Function<'a>>>,
    /// The block of each call that is being inlined. The entry point's is first.
    calls: Vec<Label>,
    debug: DebugInfo<'a>,
    steps: Budget,
}

pub fn translate(code: &[u8], entry: &Entry, is_for_gl: bool) -> Result<Shader> {
    run(code, entry, is_for_gl, None, false)
}

/// As [`translate`], for a debugger that shows `view`, or else the module's source.
#[cfg(feature = "disassembly")]
pub fn listed(code: &[u8], source: super::Source, view: Option<View>) -> Result<Shader> {
    run(code, source.entry, source.is_for_gl, view, true)
}

fn run(code: &[u8], entry: &Entry, is_for_gl: bool, view: Option<View>, is_listed: bool) -> Result<Shader> {
    Module::parse(code).map_err(|error| Error::Invalid(error.to_string()))?;
    let declarations = Declarations::read(code, entry);
    let entry_point = declarations.entry_points.iter().find(|entry_point| entry_point.matches(entry));
    let entry_point = *entry_point.ok_or_else(|| invalid("it has no such entry point"))?;
    let stage = match entry_point.stage() {
        None => return Err(unsupported("a stage of ray tracing")),
        Some(Stage::Task | Stage::Mesh) => return Err(unsupported("mesh shading")),
        Some(stage) => stage,
    };
    let mut translator = Translator {
        declarations: &declarations,
        builder: Builder::new(stage),
        conventions: Conventions { is_for_gl, ..Conventions::default() },
        types: Types::default(),
        items: HashMap::new(),
        cells: Vec::new(),
        locals: Locals::survey(&declarations, code),
        imports: HashMap::new(),
        functions: HashMap::new(),
        calls: Vec::new(),
        debug: DebugInfo::new(view.unwrap_or_else(|| View::of_source(&declarations, code))),
        steps: Budget::new(limits::SPIRV_STEPS),
    };
    translator.builder.is_listed = is_listed;
    translator.read_modes(entry_point)?;
    translator.declare_globals(code, entry_point)?;
    translator.call(entry_point.function(), Vec::new(), &Rc::default())?;
    translator.builder.finish()
}

impl Translator<'_> {
    fn spend(&mut self, steps: usize) -> Result<()> {
        if self.steps.try_spend(steps) {
            return Ok(());
        }
        Err(Error::TooLarge { what: "operands once its calls are inlined", limit: limits::SPIRV_STEPS })
    }
}

fn invalid(fault: &str) -> Error {
    Error::Invalid(fault.into())
}

fn unsupported(feature: &str) -> Error {
    Error::Unsupported(feature.into())
}

fn wrong_type() -> Error {
    invalid("an instruction has an operand or a result of the wrong type")
}
