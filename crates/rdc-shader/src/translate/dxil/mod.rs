//! DXIL to the IR.
//!
//! `flow` walks each function's blocks, and `arithmetic` and `memory` translate LLVM's own instructions. `operations`
//! has the calls that DXIL adds. LLVM's integers have no sign, so they are held as unsigned, and an `i1` as a bool.

mod arithmetic;
mod flow;
mod memory;
mod operand;
mod operations;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use rdc_core::state::Topology;

use self::{
    flow::Frame,
    operand::{Operand, Size},
    operations::{Interface, Views},
};
use super::d3d;
use crate::{
    Stage,
    d3d::{
        bitcode::{Module, Node, ValueId},
        container::Container,
        dxil::{
            self,
            debug::Lines,
            entry::{EntryPoint, property},
        },
    },
    ir::{Binary, Builder, BuiltIn, Error, Expression, Modes, Result, SUBGROUP_SIZE, Shader, Variable},
    limits::{self, Budget},
};

/// Instructions that fold add no statements, so they and their operands are counted too.
const STEPS: usize = 16 * limits::STATEMENTS;

struct Translator<'a> {
    module: &'a Module,
    builder: Builder,
    has_native_16_bits: bool,
    /// By type.
    sizes: Vec<Size>,
    /// The pointer to each global variable.
    globals: HashMap<ValueId, Operand>,
    /// The registers that code converted from DXBC can have, by number.
    temporaries: HashMap<u32, Variable>,
    interface: Interface,
    views: Views,
    lines: Lines<'a>,
    /// That of the function being written.
    frame: Frame<'a>,
    budget: Budget,
}

pub fn translate(code: &[u8]) -> Result<Shader> {
    let container = Container::new(code).unwrap_or_default();
    let stage = match container.profile().and_then(|profile| profile.stage()) {
        Some(Stage::Mesh | Stage::Task) => return Err(unsupported("mesh shaders")),
        None => return Err(unsupported("a library of ray tracing or work graph shaders")),
        Some(stage) => stage,
    };
    let module = &dxil::program(container)?;
    let entry = EntryPoint::of(module).ok_or_else(|| invalid("it has no entry point"))?;
    let mut builder = Builder::new(stage);
    builder.shader.modes = modes(&entry)?;
    let mut translator = Translator {
        module,
        has_native_16_bits: entry.has_native_16_bits(),
        sizes: operand::sizes(&module.types),
        globals: HashMap::new(),
        temporaries: HashMap::new(),
        interface: Interface::declare(&mut builder, module, &entry)?,
        views: Views::of(module),
        lines: Lines::of(module),
        frame: Frame::outermost(module),
        budget: Budget::new(STEPS),
        builder,
    };
    translator.declare_globals()?;
    match stage {
        Stage::TessControl => translator.hull(&entry)?,
        _ => translator.run(entry.function)?,
    }
    translator.builder.finish()
}

fn modes(entry: &EntryPoint) -> Result<Modes> {
    let numbers = |tag| entry.properties.tagged(tag).first::<6>().map(Node::number);
    for [least, most, ..] in [property::WAVE_SIZE, property::WAVE_SIZES].map(numbers) {
        if least != 0 && !(least..=most.max(least)).contains(&SUBGROUP_SIZE) {
            return Err(Error::Unsupported(format!("waves of {least} lanes")));
        }
    }
    let [x, y, z, ..] = numbers(property::GROUP_SIZE);
    let [_primitive, emitted, _streams, topology, invocations, _] = numbers(property::GEOMETRY);
    let [_function, _input_points, output_points, hull_domain, partitioning, output] = numbers(property::HULL);
    let [domain, ..] = numbers(property::DOMAIN);
    let mut modes = Modes {
        group_size: [x, y, z],
        output_vertices: emitted.max(output_points),
        invocations,
        output_topology: match topology {
            1 => Some(Topology::Points),
            3 => Some(Topology::LineStrip),
            5 => Some(Topology::TriangleStrip),
            _ => None,
        },
        domain: d3d::domain(domain.max(hull_domain)),
        spacing: d3d::spacing(partitioning),
        has_early_tests: entry.has_early_tests(),
        ..Modes::default()
    };
    d3d::set_tessellator_output(&mut modes, output);
    Ok(modes)
}

impl Translator<'_> {
    fn run(&mut self, function: Option<ValueId>) -> Result<()> {
        let function = function.ok_or_else(|| invalid("its entry point has no function"))?;
        self.inline(function, Vec::new()).map(drop)
    }

    /// Each invocation makes a control point, and then the first makes the patch's constants.
    fn hull(&mut self, entry: &EntryPoint) -> Result<()> {
        match entry.function {
            Some(_) => self.run(entry.function)?,
            None => self.interface.pass_through(&mut self.builder),
        }
        self.builder.effect(Expression::Barrier);
        let point = self.builder.built_in(BuiltIn::InvocationId, 0);
        let is_first = self.builder.binary_with(Binary::Equal, point, 0);
        self.builder.begin_if(is_first);
        self.run(entry.properties.tagged(property::HULL).at(0).value_id())?;
        self.builder.end();
        Ok(())
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        match self.budget.try_spend(steps) {
            true => Ok(()),
            false => {
                Err(Error::TooLarge { what: "instructions and operands once its calls are inlined", limit: STEPS })
            }
        }
    }
}

fn invalid(cause: &str) -> Error {
    Error::Invalid(cause.into())
}

fn unsupported(feature: &str) -> Error {
    Error::Unsupported(feature.into())
}
