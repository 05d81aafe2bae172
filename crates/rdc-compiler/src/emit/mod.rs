//! The IR as SPIR-V 1.0, which every Vulkan device takes.
//!
//! The IR's words have no types. Here each has the [`Kind`] of the operation that made it, and is cast where another
//! is wanted. Drivers make scalars of everything and have untyped registers, so neither costs them anything.

mod arithmetic;
mod buffers;
mod built_ins;
mod descriptors;
mod flow;
mod images;
mod interface;
mod modes;
mod module;
mod sampling;
mod types;
mod wide;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rdc_shader::{
    Scalar, Stage,
    ir::{self, Array, Axis, Expression, Shader, Value, Variable},
    translate::Declarations,
};
use rspirv::spirv::{BuiltIn, Capability, Op, Scope};

use self::{
    descriptors::Bound,
    flow::Construct,
    interface::Ports,
    module::{Id, Module},
};
use crate::{Error, Liveness, Result, unsupported};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Float,
    Uint,
    Int,
    /// The word is all ones or all zeros.
    Bool,
}

impl Kind {
    fn of(scalar: Scalar) -> ir::Result<Self> {
        Ok(match scalar {
            Scalar::Float(4) => Self::Float,
            Scalar::Uint(4) => Self::Uint,
            Scalar::Int(4) => Self::Int,
            Scalar::Bool => Self::Bool,
            _ => return unsupported("inputs, outputs or images whose numbers do not have 32 bits"),
        })
    }
}

#[derive(Clone, Copy)]
struct Word {
    id: Id,
    kind: Kind,
}

struct Writer<'a> {
    shader: &'a Shader,
    declarations: &'a Declarations,
    liveness: Liveness,
    module: Module,
    words: HashMap<Value, Word>,
    /// The remainder by 16 of each value for which that is known.
    remainders: HashMap<Value, u32>,
    /// The results of `nonuniformEXT`, and what has been worked out from them.
    nonuniform: BTreeSet<Value>,
    nonuniform_variables: BTreeSet<Variable>,
    variables: HashMap<Variable, Id>,
    arrays: HashMap<Array, Id>,
    /// By resource. A resource that is never used is not declared.
    bound: BTreeMap<u32, Bound>,
    shared: Option<Id>,
    ports: Ports,
    /// The open loops and blocks that a break leaves, outermost first.
    constructs: Vec<Construct>,
    /// The source line, from 1.
    line: Option<u32>,
}

pub fn module(shader: Shader, declarations: &Declarations, text: &str) -> Result<Vec<u32>> {
    let mut writer = Writer {
        shader: &shader,
        declarations,
        liveness: Liveness::of(&shader),
        module: Module::new(text),
        words: HashMap::new(),
        remainders: HashMap::new(),
        nonuniform: declarations.nonuniform.clone(),
        nonuniform_variables: BTreeSet::new(),
        variables: HashMap::new(),
        arrays: HashMap::new(),
        bound: BTreeMap::new(),
        shared: None,
        ports: Ports::default(),
        constructs: Vec::new(),
        line: None,
    };
    let model = writer.declare_modes()?;
    writer.declare_outputs()?;
    writer.main().map_err(|fault| Error { line: writer.line, fault })?;
    writer.decorate_accesses();
    Ok(writer.module.finish(model))
}

impl Writer<'_> {
    fn define(&mut self, first: Value, expression: &Expression) -> ir::Result<()> {
        let results = self.expression(first, expression)?;
        self.words.extend((first.0..).map(Value).zip(results));
        self.track_remainder(first, expression);
        self.track_nonuniform(first, expression);
        Ok(())
    }

    /// Gives the expression's results, up to the last that is needed.
    fn expression(&mut self, first: Value, expression: &Expression) -> ir::Result<Vec<Word>> {
        Ok(vec![match *expression {
            Expression::Unary(operation, operand) => self.unary(operation, operand),
            Expression::Binary(operation, left, right) => self.binary(operation, left, right),
            Expression::Select { condition, then, otherwise } => self.select(condition, then, otherwise),
            Expression::Wide(operation, left, right) => return Ok(self.wide(operation, left, right)),
            Expression::Get(variable) => {
                let pointer = self.variable(variable);
                self.module.word(Op::Load, Kind::Uint, &[pointer])
            }
            Expression::Element { array, index } => {
                let pointer = self.element(array, index)?;
                self.module.word(Op::Load, Kind::Uint, &[pointer])
            }
            Expression::Input { slot, vertex } => self.input(slot, vertex)?,
            Expression::Interpolate { slot, at } => self.interpolate(slot, at)?,
            Expression::ReadOutput { slot, vertex } => self.read_output(slot, vertex)?,
            Expression::Load { memory, offset, bytes } => self.load(memory, offset, bytes)?,
            Expression::Atomic { memory, offset, ref atomic } => self.memory_atomic(memory, offset, atomic)?,
            Expression::BufferSize(buffer) => self.buffer_size(buffer)?,
            Expression::Sample(ref sample) => return self.sample(sample),
            Expression::LevelOfDetail(ref sample) => return self.level_of_detail(sample),
            Expression::Fetch(ref texel) => return self.fetch(texel),
            Expression::TexelAtomic(ref texel, ref atomic) => self.texel_atomic(texel, atomic)?,
            Expression::TextureSize { texture, mip } => return self.texture_size(first, texture, mip),
            Expression::Derivative { axis, is_fine, value } => self.derivative(axis, is_fine, value),
            Expression::IsHelper => self.lone_input(BuiltIn::HelperInvocation, Kind::Bool),
            _ => return self.effect(expression).map(|()| Vec::new()),
        }])
    }

    fn effect(&mut self, expression: &Expression) -> ir::Result<()> {
        match *expression {
            Expression::Set(variable, value) => {
                let pointer = self.variable(variable);
                self.store_word(pointer, value, Kind::Uint);
            }
            Expression::SetElement { array, index, value } => {
                let pointer = self.element(array, index)?;
                self.store_word(pointer, value, Kind::Uint);
            }
            Expression::Output { slot, vertex, value } => self.output(slot, vertex, value)?,
            Expression::Store { memory, offset, bytes, value } => self.store(memory, offset, bytes, value)?,
            Expression::StoreTexel(ref texel, channels) => self.store_texel(texel, channels)?,
            Expression::Discard => self.module.end_block(Op::Kill, &[]),
            Expression::Barrier if self.shader.stage == Stage::Compute => self.workgroup_barrier(),
            Expression::Barrier => {
                let operands = [Scope::Workgroup as u32, Scope::Invocation as u32, 0].map(|it| self.module.uint(it));
                self.module.statement(Op::ControlBarrier, &operands);
            }
            Expression::EmitVertex { stream: 0 } => self.module.statement(Op::EmitVertex, &[]),
            Expression::EndPrimitive { stream: 0 } => self.module.statement(Op::EndPrimitive, &[]),
            Expression::EmitVertex { .. } | Expression::EndPrimitive { .. } => return unsupported("vertex streams"),
            _ => return unsupported("subgroup operations"),
        }
        Ok(())
    }

    /// The IR's plain derivatives are fine ones. A driver is left to choose, unless the source asks for those.
    fn derivative(&mut self, axis: Axis, is_fine: bool, value: Value) -> Word {
        let is_plain = is_fine && !self.declarations.has_fine_derivatives;
        let [across, down] = match is_fine {
            _ if is_plain => [Op::DPdx, Op::DPdy],
            true => [Op::DPdxFine, Op::DPdyFine],
            false => [Op::DPdxCoarse, Op::DPdyCoarse],
        };
        if !is_plain {
            self.module.require(Capability::DerivativeControl);
        }
        let operand = self.id(value, Kind::Float);
        self.module.word(if axis == Axis::X { across } else { down }, Kind::Float, &[operand])
    }

    fn known(&self, value: Value) -> Option<u32> {
        *self.shader.constants.get(value.0 as usize)?
    }

    /// A value as `kind`. One that only unreachable code defines is zero.
    fn id(&mut self, value: Value, kind: Kind) -> Id {
        match self.words.get(&value) {
            Some(&word) => self.module.cast(word, kind),
            None => self.module.constant(kind, self.known(value).unwrap_or(0)),
        }
    }

    /// A scalar for one value, and otherwise a vector.
    fn vector(&mut self, values: &[Value], kind: Kind) -> Id {
        let components: Vec<_> = values.iter().map(|&value| self.id(value, kind)).collect();
        let of = self.module.vector_type(kind, values.len());
        match components[..] {
            [only] => only,
            _ if values.iter().all(|&value| self.known(value).is_some()) => {
                self.module.declare_constant(Op::ConstantComposite, of, &components)
            }
            _ => self.module.value(Op::CompositeConstruct, of, &components),
        }
    }

    fn store_word(&mut self, pointer: Id, value: Value, kind: Kind) {
        let id = self.id(value, kind);
        self.module.statement(Op::Store, &[pointer, id]);
    }
}
