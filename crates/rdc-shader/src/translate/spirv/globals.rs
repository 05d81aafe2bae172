//! What precedes the functions: types, constants, and the variables of every storage class.

use std::{collections::BTreeSet, rc::Rc};

use ::spirv::{Decoration, Op, StorageClass};

use super::{
    Translator, invalid,
    items::Item,
    pointers::{Pointer, Root},
    types::{Shape, Type},
    unsupported,
};
use crate::{
    Kind, Resource, Scalar,
    ir::{Builder, Error, Handle, Memory, Result, Uniform, library::Number},
    limits,
    spirv::{
        EntryPoint, Target,
        binary::{Id, Instruction, Instructions},
        bound_resource,
    },
};

impl<'a> Translator<'a> {
    pub fn declare_globals(&mut self, code: &'a [u8], entry_point: EntryPoint) -> Result<()> {
        let interface: BTreeSet<_> = entry_point.interface().collect();
        for instruction in Instructions::of(code).take_while(|instruction| !instruction.is(Op::Function)) {
            let Some(op) = instruction.op() else { continue };
            self.spend(instruction.operand_count())?;
            match op {
                Op::ExtInstImport => drop(self.imports.insert(instruction.operand(0), instruction.string(1))),
                Op::String | Op::ExtInst => self.debug.declare(instruction),
                Op::TypeForwardPointer => {
                    let declaration = self.declarations.type_declaration(instruction.operand(0));
                    if let Some(pointer) = declaration.filter(|declaration| declaration.is(Op::TypePointer)) {
                        self.declare_type(pointer)?;
                    }
                }
                _ if (Op::TypeVoid..=Op::TypePointer).contains(&op) => self.declare_type(instruction)?,
                _ => {
                    if let Err(error) = self.declare_value(op, instruction, &interface) {
                        self.items.insert(instruction.operand(1), Item::Refused(Rc::new(error)));
                    }
                }
            }
        }
        self.share_strides();
        Ok(())
    }

    fn declare_value(&mut self, op: Op, instruction: Instruction, interface: &BTreeSet<Id>) -> Result<()> {
        let [result_type, id, opcode] = instruction.operands();
        let of = self.types.get(result_type);
        let item = match op {
            Op::Variable => return self.declare_variable(instruction, interface.contains(&id)),
            Op::UntypedVariableKHR => return Err(unsupported("untyped pointers")),
            Op::Constant
            | Op::ConstantTrue
            | Op::ConstantFalse
            | Op::SpecConstant
            | Op::SpecConstantTrue
            | Op::SpecConstantFalse => {
                let bits = self.declarations.constant(id).unwrap_or(0);
                Item::numbers(&of, vec![self.builder.literal(of.numeric_scalar()?, bits)])?
            }
            Op::ConstantNull | Op::Undef => Item::zeros(&of),
            Op::ConstantComposite | Op::SpecConstantComposite => {
                self.evaluate(Op::CompositeConstruct, &of, instruction.skip(2))?
            }
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
                self.evaluate(Op::CompositeConstructReplicateEXT, &of, instruction.skip(2))?
            }
            Op::SpecConstantOp => {
                let op = Op::from_u32(opcode).ok_or_else(|| invalid("a constant has an unknown operation"))?;
                self.evaluate(op, &of, instruction.skip(3))?
            }
            _ => return Ok(()),
        };
        self.items.insert(id, item);
        Ok(())
    }

    fn declare_variable(&mut self, variable: Instruction, is_listed: bool) -> Result<()> {
        let [pointer_type, id, class, initialiser] = variable.operands();
        let pointee = self.pointee(pointer_type);
        let of = self.types.get(pointee);
        let pointer = match StorageClass::from_u32(class) {
            Some(StorageClass::Private) => return self.declare_local(variable),
            Some(StorageClass::Input | StorageClass::Output) if !is_listed => return Ok(()),
            Some(StorageClass::Input) => self.declare_ports(id, of, false)?,
            Some(StorageClass::Output) => {
                let pointer = self.declare_ports(id, of, true)?;
                // Outputs start as zeros, so only a constant that is not null need be stored.
                if let Some(initial @ Item::Numbers { .. }) = self.items.get(&initialiser).cloned() {
                    self.store(&pointer, initial)?;
                }
                pointer
            }
            Some(StorageClass::Workgroup) => self.declare_shared(of),
            Some(StorageClass::UniformConstant) if of.is_plain => self.declare_uniform(id, of, initialiser)?,
            Some(StorageClass::UniformConstant) if matches!(of.innermost().shape, Shape::Struct { .. }) => {
                return Err(unsupported("a structure that holds images or samplers"));
            }
            known => {
                let resource = known.and_then(|class| bound_resource(self.declarations, id, class, pointee));
                let resource = resource.ok_or_else(|| Error::Unsupported(format!("SPIR-V's storage class {class}")))?;
                self.declare_resource(id, resource, of)
            }
        };
        self.items.insert(id, Item::Pointer(Rc::new(pointer)));
        Ok(())
    }

    fn add_resource(&mut self, resource: Resource) -> Handle {
        let resources = &mut self.builder.shader.resources;
        resources.push(resource);
        Handle { resource: resources.len() as u32 - 1, element: Builder::ZERO }
    }

    fn declare_resource(&mut self, id: Id, resource: Resource, of: Rc<Type>) -> Pointer {
        let kind = resource.kind;
        let handle = self.add_resource(Resource { count: of.element_count(), ..resource });
        if kind != Kind::AtomicCounter {
            return Pointer::new(self.resource_root(handle, &of), of);
        }
        // An array of counters lies in one buffer.
        let root = Root::Memory { memory: Memory::Buffer(handle), is_explicit: false, is_read_only: false };
        let displacement = self.declarations.decoration(Target::whole(id), Decoration::Offset).unwrap_or(0);
        Pointer { displacement, ..Pointer::new(root, of) }
    }

    /// Blocks have an explicit layout, and all lie over one another.
    fn declare_shared(&mut self, of: Rc<Type>) -> Pointer {
        let is_block = |id| self.declarations.has_decoration(Target::whole(id), Decoration::Block);
        let is_explicit = matches!(of.shape, Shape::Struct { id, .. } if is_block(id));
        let used = &mut self.builder.shader.shared_bytes;
        let (displacement, size) = if is_explicit { (0, of.bytes) } else { (*used, of.words.saturating_mul(4)) };
        *used = displacement.saturating_add(size).max(*used);
        let root = Root::Memory { memory: Memory::Shared, is_explicit, is_read_only: false };
        Pointer { displacement, ..Pointer::new(root, of) }
    }

    /// One of GL's uniforms outside any block.
    fn declare_uniform(&mut self, id: Id, of: Rc<Type>, initialiser: Id) -> Result<Pointer> {
        let shader = &self.builder.shader;
        let end = shader.uniforms.last().map_or(0, |it| it.offset + it.components * it.scalar.size().max(4));
        let handle = match shader.resources.iter().position(|resource| resource.kind == Kind::Uniforms) {
            Some(resource) => Handle { resource: resource as u32, element: Builder::ZERO },
            None => self.add_resource(Resource::new("Uniforms".into(), Kind::Uniforms, "")),
        };
        let root = Root::Memory { memory: Memory::Buffer(handle), is_explicit: false, is_read_only: true };
        let pointer = Pointer { displacement: end, ..Pointer::new(root, of) };
        let name = Some(self.declarations.name_or_number(Target::whole(id)).into());
        let mut location = self.declarations.decoration(Target::whole(id), Decoration::Location);
        let initial = if initialiser == 0 { Rc::default() } else { self.numbers(initialiser)? };
        self.list_uniforms(&Pointer { name, ..pointer.clone() }, &mut location, &mut &*initial)?;
        Ok(pointer)
    }

    /// Each scalar, vector and matrix takes a location, and its share of `initial`.
    fn list_uniforms(&mut self, pointer: &Pointer, location: &mut Option<u32>, initial: &mut &[Number]) -> Result<()> {
        let Some(scalar) = pointer.of.scalar else {
            for index in 0..pointer.of.parts() {
                let name = pointer.name.as_ref().map(|name| self.part_name(name, &pointer.of, Some(index)));
                let part = Pointer { name, ..self.part(pointer, index)? };
                self.list_uniforms(&part, location, initial)?;
            }
            return Ok(());
        };
        if self.builder.shader.uniforms.len() >= limits::DECLARATIONS {
            return Err(Error::TooLarge { what: "uniforms", limit: limits::DECLARATIONS });
        }
        let own = initial.split_off(..pointer.of.numbers as usize).unwrap_or_default();
        let stored = |bits: u32| if scalar == Scalar::Bool { bits & 1 } else { bits };
        let words = own.iter().flat_map(Number::used_words).map(|&word| self.builder.known(word).map_or(0, stored));
        let uniform = Uniform {
            name: pointer.name.as_deref().unwrap_or_default().into(),
            location: *location,
            scalar,
            components: pointer.of.numbers,
            offset: pointer.displacement,
            initial: words.collect(),
        };
        self.builder.shader.uniforms.push(uniform);
        *location = location.map(|location| location.saturating_add(1));
        Ok(())
    }
}
