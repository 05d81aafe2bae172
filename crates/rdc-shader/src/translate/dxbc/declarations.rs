//! What a program declares: its modes, its resources, and its memory.
//!
//! Index ranges are not kept. An index that leaves its range is undefined, so every register can be a candidate.

use std::collections::{BTreeMap, HashMap};

use rdc_core::{contents::Dimension, state::Topology};

use super::{
    FLOAT,
    instruction::{Operand, controls},
    invalid,
    registers::Word,
};
use crate::{
    Resource, Scalar,
    d3d::{
        self,
        bytes::Bytes,
        container::Profile,
        declarations::Instruction,
        opcodes::{File, Opcode},
    },
    ir::{Array, ArrayDeclaration, Builder, Error, Modes, Result},
    limits,
    translate::d3d::{domain, set_tessellator_output, spacing},
};

/// The class of custom data that is an immediate constant buffer.
const IMMEDIATE_CONSTANTS: u32 = 3;
/// Among the global flags.
const EARLY_TESTS: u32 = 1 << 2;

pub struct Declarations {
    /// From shader model 5.1 on, an operand names a range of registers, and then a register.
    pub has_ranges: bool,
    /// The named resources of the reflection, by their first registers.
    reflected: BTreeMap<Register, Resource>,
    /// By file, and by the number that operands give.
    resources: BTreeMap<(File, u32), Declared>,
    pub indexable: HashMap<u32, Rows>,
    pub immediate_constants: Option<Rows>,
    /// The `D3D_INTERPOLATION_MODE` of each input that a pixel shader reads.
    pub interpolation_modes: HashMap<Word, u32>,
    /// The outputs that have files of their own, such as depth.
    pub special_outputs: Vec<File>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Register {
    class: char,
    space: u32,
    number: u32,
}

impl Register {
    fn first_of(resource: &Resource) -> Self {
        Self { class: resource.register_class(), space: resource.set, number: resource.binding.unwrap_or(0) }
    }
}

/// A resource, or a part of the group's shared memory.
#[derive(Clone, Copy)]
pub struct Declared {
    /// Its index among the shader's resources.
    pub resource: u32,
    /// Its first register, or its first byte in shared memory.
    pub first: u32,
    pub shape: Shape,
    /// That of a texel's channels.
    pub scalar: Scalar,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Raw,
    Structured {
        stride: u32,
    },
    /// A typed buffer has no dimension.
    Typed(Option<Dimension>),
}

/// An array of registers.
#[derive(Clone, Copy)]
pub struct Rows {
    pub array: Array,
    /// The words in each.
    pub width: u32,
}

impl Declarations {
    pub fn new(code: &[u8], profile: Profile) -> Self {
        let reflected = d3d::reflect(code).resources.into_iter();
        Self {
            has_ranges: profile.has_register_spaces(),
            reflected: reflected.map(|resource| (Register::first_of(&resource), resource)).collect(),
            resources: BTreeMap::new(),
            indexable: HashMap::new(),
            immediate_constants: None,
            interpolation_modes: HashMap::new(),
            special_outputs: Vec::new(),
        }
    }

    pub fn resource(&self, operand: &Operand) -> Result<Declared> {
        let number = operand.number()?;
        let declared = self.resources.get(&(operand.file, number)).copied();
        declared.ok_or_else(|| invalid(format!("it does not declare its {:?} {number}", operand.file)))
    }

    pub fn add(&mut self, opcode: Opcode, tokens: Bytes, builder: &mut Builder) -> Result<()> {
        let [token, first, second, third] = tokens.words();
        match opcode {
            Opcode::DclInterface | Opcode::DclFunctionTable | Opcode::DclFunctionBody => {
                return Err(Error::Unsupported("interfaces and class linkage".into()));
            }
            Opcode::CustomData if token >> 11 == IMMEDIATE_CONSTANTS => {
                let words: Vec<_> = tokens.skip_words(2).word_list(u32::MAX).collect();
                let table = ArrayDeclaration { name: "icb".into(), words: words.len() as u32, constant: Some(words) };
                self.immediate_constants = Some(Rows { array: builder.array(table), width: 4 });
            }
            Opcode::DclIndexableTemp => self.add_indexable(first, second, third, builder),
            Opcode::DclSharedRaw | Opcode::DclSharedStructured => self.add_shared(opcode, tokens, builder)?,
            Opcode::DclInputPs | Opcode::DclInputPsSgv | Opcode::DclInputPsSiv => {
                let operand = Operand::declared(tokens)?;
                let register = operand.number().unwrap_or(0);
                let words = operand.components().map(|component| Word { file: operand.file, component, register });
                self.interpolation_modes.extend(words.map(|word| (word, controls(token) & 0xf)));
            }
            Opcode::DclOutput => {
                let file = Operand::declared(tokens)?.file;
                if file != File::Output && !self.special_outputs.contains(&file) {
                    self.special_outputs.push(file);
                }
            }
            _ => {
                set_modes(opcode, tokens, &mut builder.shader.modes);
                self.add_resource(opcode, tokens, builder)?;
            }
        }
        builder.check()
    }

    /// The phases of a hull shader each declare their own, and run one after another. So they share the largest.
    fn add_indexable(&mut self, register: u32, rows: u32, width: u32, builder: &mut Builder) {
        let mut width = width.clamp(1, 4);
        let mut rows = rows;
        if let Some(earlier) = self.indexable.get(&register) {
            width = width.max(earlier.width);
            rows = rows.max(builder.shader.arrays[earlier.array.0 as usize].words / earlier.width);
        }
        let words = rows.saturating_mul(width);
        let array = builder.array(ArrayDeclaration { name: format!("x{register}"), words, constant: None });
        self.indexable.insert(register, Rows { array, width });
    }

    fn add_shared(&mut self, opcode: Opcode, tokens: Bytes, builder: &mut Builder) -> Result<()> {
        let [_opcode, _operand, register, bytes, count] = tokens.words();
        let (shape, size) = match opcode {
            Opcode::DclSharedRaw => (Shape::Raw, Some(bytes)),
            _ => (Shape::Structured { stride: bytes }, bytes.checked_mul(count)),
        };
        let first = builder.shader.shared_bytes;
        let end = size.and_then(|size| first.checked_add(size));
        builder.shader.shared_bytes = end.ok_or_else(|| invalid("its shared memory is over 4 GiB"))?;
        self.resources.insert((File::Shared, register), Declared { resource: 0, first, shape, scalar: FLOAT });
        Ok(())
    }

    /// Does nothing for a declaration of anything else.
    fn add_resource(&mut self, opcode: Opcode, tokens: Bytes, builder: &mut Builder) -> Result<()> {
        let encoded = Instruction { tokens };
        let Some(mut resource) = encoded.resource(self.has_ranges) else { return Ok(()) };
        let resources = &mut builder.shader.resources;
        if resources.len() >= limits::DECLARATIONS {
            return Err(Error::TooLarge { what: "resources", limit: limits::DECLARATIONS });
        }
        let shape = match opcode {
            Opcode::DclResource | Opcode::DclUavTyped => Shape::Typed(resource.texture.and_then(|it| it.dimension)),
            Opcode::DclResourceStructured | Opcode::DclUavStructured => {
                Shape::Structured { stride: encoded.after_registers(self.has_ranges) }
            }
            _ => Shape::Raw,
        };
        let scalar = resource.texture.map_or(FLOAT, |texture| texture.scalar);
        let register = Register::first_of(&resource);
        let declared = Declared { resource: resources.len() as u32, first: register.number, shape, scalar };
        let operand = Operand::declared(tokens)?;
        self.resources.insert((operand.file, operand.number()?), declared);

        if let Some(name) = self.name_of(register) {
            resource.name = name;
        }
        resources.push(resource);
        Ok(())
    }

    /// Before shader model 5.1, each element of an array is declared by itself.
    fn name_of(&self, register: Register) -> Option<String> {
        let (first, resource) = self.reflected.range(Register { number: 0, ..register }..=register).next_back()?;
        match register.number - first.number {
            0 if self.has_ranges || resource.count == Some(1) => Some(resource.name.clone()),
            element if element < resource.count? => Some(format!("{}[{element}]", resource.name)),
            _ => None,
        }
    }
}

fn set_modes(opcode: Opcode, tokens: Bytes, modes: &mut Modes) {
    let controls = controls(tokens.word(0));
    match opcode {
        Opcode::DclGlobalFlags => modes.has_early_tests = controls & EARLY_TESTS != 0,
        Opcode::DclThreadGroup => modes.group_size = tokens.skip_words(1).words(),
        Opcode::DclMaxOutputVertices => modes.output_vertices = tokens.word(1),
        Opcode::DclGsInstances => modes.invocations = tokens.word(1),
        Opcode::DclOutputTopology => modes.output_topology = topology(controls),
        // With no control points, one invocation must still run the other phases.
        Opcode::DclOutputControlPoints => modes.output_vertices = (controls & 0x3f).max(1),
        Opcode::DclTessDomain => modes.domain = domain(controls),
        Opcode::DclTessPartitioning => modes.spacing = spacing(controls),
        Opcode::DclTessOutputPrimitive => set_tessellator_output(modes, controls),
        _ => {}
    }
}

/// Takes a `D3D_PRIMITIVE_TOPOLOGY`.
fn topology(number: u32) -> Option<Topology> {
    match number {
        1 => Some(Topology::Points),
        3 => Some(Topology::LineStrip),
        5 => Some(Topology::TriangleStrip),
        _ => None,
    }
}
