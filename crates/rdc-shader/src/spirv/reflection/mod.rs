//! The inputs, outputs and resources of a module's entry point.

mod access;
mod declarations;
mod specialisation;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeSet;

use ::spirv::{BuiltIn, Decoration, Op, StorageClass};

use self::{
    access::Access,
    types::{Resolver, is_storage_image, texture_type},
};
pub use self::{
    declarations::{Declarations, Target},
    types::Image,
};
use super::{
    binary::{self, Id, Instruction},
    entry_points::EntryPoint,
};
use crate::{
    Entry, Kind, Member, Parameter, Reflection, Resource, Stage, Type, limits,
    locations::{Direction, LocationRules},
    names,
};

pub fn reflect(code: &[u8], entry: &Entry) -> Reflection {
    let declarations = Declarations::read(code, entry);
    let mut resolver = Resolver::new(&declarations);
    let mut reflection = Reflection { specialisation: declarations.specialisation.clone(), ..Reflection::default() };
    reflection.has_pointers = declarations.has_pointers;
    if let Some(version) = binary::version(code) {
        reflection.add_fact("Version", format!("SPIR-V {version}"));
    }
    match declarations.entry_points.iter().find(|entry_point| entry_point.matches(entry)) {
        Some(&entry_point) => describe(&declarations, &mut resolver, entry_point, &mut reflection),
        None => reflection.note("The module has no such entry point."),
    }
    if declarations.is_damaged {
        reflection.note("The module is damaged, and was read only up to the damage.");
    }
    if resolver.is_over_limit() {
        reflection.note(limits::TOO_MANY_DECLARATIONS);
    }
    reflection
}

/// A global variable, with the type that it points to.
struct Global {
    id: Id,
    /// `None` for a class that is newer than the `spirv` crate.
    storage_class: Option<StorageClass>,
    type_id: Id,
    resolved: Type,
}

fn describe(
    declarations: &Declarations,
    resolver: &mut Resolver,
    entry_point: EntryPoint,
    reflection: &mut Reflection,
) {
    reflection.add_fact("Entry point", names::from_bytes(entry_point.name()));
    let has_groups = matches!(entry_point.stage(), Some(Stage::Compute | Stage::Task | Stage::Mesh) | None);
    if let Some(size) = declarations.group_size(entry_point.function()).filter(|_| has_groups) {
        reflection.add_group_size(size);
    }

    let interface: BTreeSet<_> = entry_point.interface().collect();
    let access = Access::of(declarations, entry_point.function());
    let mut default_block = Vec::new();
    for variable in &declarations.variables {
        let Some(pointer_type) = declarations.type_declaration(variable.pointer_type) else { continue };
        let [_result, _storage_class, pointee] = pointer_type.operands();
        let global = Global {
            id: variable.id,
            storage_class: StorageClass::from_u32(variable.storage_class),
            type_id: pointee,
            resolved: resolver.resolve(pointee),
        };
        if global.storage_class == Some(StorageClass::UniformConstant)
            && let Some(location) = declarations.decoration(Target::whole(global.id), Decoration::Location)
        {
            reflection.uniform_locations.insert(declarations.name_or_number(Target::whole(global.id)), location);
        }
        match global.storage_class {
            Some(StorageClass::Input) if interface.contains(&global.id) => {
                let is_per_vertex = Direction::In.is_per_vertex(entry_point.stage());
                add_parameters(declarations, &global, is_per_vertex, &mut reflection.inputs);
            }
            Some(StorageClass::Output) if interface.contains(&global.id) => {
                let is_per_vertex = Direction::Out.is_per_vertex(entry_point.stage());
                add_parameters(declarations, &global, is_per_vertex, &mut reflection.outputs);
            }
            // GL allows values outside any block.
            Some(StorageClass::UniformConstant) if holds_values(declarations, &global) => {
                let name = declarations.name_or_number(Target::whole(global.id));
                default_block.push(Member { name, offset: 0, of: global.resolved });
            }
            _ => reflection.resources.extend(resource(declarations, &global, &access)),
        }
    }

    for parameters in [&mut reflection.inputs, &mut reflection.outputs] {
        parameters.sort_by_key(|parameter| (parameter.is_built_in, parameter.location));
    }
    reflection.resources.sort_by_key(|resource| (resource.set, resource.binding));
    reflection.resources.extend(Resource::default_block(default_block));
}

/// It goes by the declaration, as an array of unknown length is opaque whatever its elements are.
fn holds_values(declarations: &Declarations, global: &Global) -> bool {
    let op = declarations.innermost(global.type_id).and_then(Instruction::op);
    matches!(op, Some(Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix | Op::TypeStruct))
}

/// A block of built-ins gives a parameter for each member. Any other variable gives one.
fn add_parameters(declarations: &Declarations, global: &Global, is_per_vertex: bool, parameters: &mut Vec<Parameter>) {
    let rules = LocationRules {
        is_per_vertex: is_per_vertex && !declarations.has_decoration(Target::whole(global.id), Decoration::Patch),
        has_wide_locations: false,
        is_by_row: declarations.is_from_hlsl,
    };
    let parameter = |target: Target, of: &Type| {
        let built_in = declarations.decoration(target, Decoration::BuiltIn);
        let name = declarations.name(target).or_else(|| built_in.map(built_in_name));
        Parameter {
            name: name.unwrap_or_else(|| format!("_{}", global.id)),
            type_name: of.name.to_string(),
            location: declarations.decoration(target, Decoration::Location),
            is_built_in: built_in.is_some(),
            further_locations: if built_in.is_some() { 0 } else { rules.further_locations(of) },
        }
    };
    let block = declarations.innermost(global.type_id).map_or(0, |declaration| declaration.operand(0));
    if !declarations.has_decoration(Target::member(block, 0), Decoration::BuiltIn) {
        parameters.push(parameter(Target::whole(global.id), &global.resolved));
        return;
    }
    let room = limits::DECLARATIONS.saturating_sub(parameters.len());
    for (index, member) in (0..).zip(global.resolved.innermost().members()).take(room) {
        parameters.push(parameter(Target::member(block, index), &member.of));
    }
}

/// GLSL's name for a built-in, for a module that was stripped of its names.
pub fn built_in_name(number: u32) -> String {
    let name = match BuiltIn::from_u32(number) {
        Some(BuiltIn::Position) => "gl_Position",
        Some(BuiltIn::PointSize) => "gl_PointSize",
        Some(BuiltIn::ClipDistance) => "gl_ClipDistance",
        Some(BuiltIn::CullDistance) => "gl_CullDistance",
        Some(BuiltIn::PrimitiveId) => "gl_PrimitiveID",
        Some(BuiltIn::Layer) => "gl_Layer",
        Some(BuiltIn::ViewportIndex) => "gl_ViewportIndex",
        Some(BuiltIn::FragCoord) => "gl_FragCoord",
        Some(BuiltIn::PointCoord) => "gl_PointCoord",
        Some(BuiltIn::FrontFacing) => "gl_FrontFacing",
        Some(BuiltIn::FragDepth) => "gl_FragDepth",
        Some(BuiltIn::WorkgroupId) => "gl_WorkGroupID",
        Some(BuiltIn::LocalInvocationId) => "gl_LocalInvocationID",
        Some(BuiltIn::GlobalInvocationId) => "gl_GlobalInvocationID",
        Some(BuiltIn::VertexIndex) => "gl_VertexIndex",
        Some(BuiltIn::InstanceIndex) => "gl_InstanceIndex",
        _ => return format!("built-in {number}"),
    };
    name.into()
}

/// Where a variable of type `pointee` is bound, and as what. `None` unless the application binds its storage class.
pub fn bound_resource(declarations: &Declarations, id: Id, class: StorageClass, pointee: Id) -> Option<Resource> {
    let declaration = declarations.innermost(pointee)?;
    let variable = Target::whole(id);
    let block = Target::whole(declaration.operand(0));
    let kind = match class {
        // Before SPIR-V 1.3, storage buffers are in the uniform class.
        StorageClass::Uniform if declarations.has_decoration(block, Decoration::BufferBlock) => Kind::Buffer,
        StorageClass::Uniform => Kind::Constants,
        StorageClass::StorageBuffer => Kind::Buffer,
        StorageClass::AtomicCounter => Kind::AtomicCounter,
        StorageClass::PushConstant => Kind::PushConstants,
        StorageClass::UniformConstant => match declaration.op() {
            Some(Op::TypeSampler) => Kind::Sampler,
            Some(Op::TypeAccelerationStructureKHR) => Kind::AccelerationStructure,
            _ => Kind::Texture,
        },
        _ => return None,
    };
    // A block with no instance name goes by the name of its type.
    let name = declarations.name(variable).or_else(|| declarations.name(block));
    let name = name.unwrap_or_else(|| declarations.name_or_number(variable));
    let is_storage = kind == Kind::Buffer || is_storage_image(declaration);
    let is_writable = (is_storage || kind == Kind::AtomicCounter) && !is_non_writable(declarations, id, declaration);
    Some(Resource {
        set: declarations.decoration(variable, Decoration::DescriptorSet).unwrap_or(0),
        binding: declarations.decoration(variable, Decoration::Binding),
        is_storage,
        is_read_only: !is_writable,
        texture: texture_type(declarations, declaration),
        ..Resource::new(name, kind, "")
    })
}

fn resource(declarations: &Declarations, global: &Global, access: &Access) -> Option<Resource> {
    let bound = bound_resource(declarations, global.id, global.storage_class?, global.type_id)?;
    let element = global.resolved.innermost();
    // The instruction that writes it may be past the damage.
    let may_be_written = access.may_write(global.id) || declarations.is_damaged;
    Some(Resource {
        type_name: element.name.to_string(),
        count: global.resolved.element_count(),
        is_read_only: bound.is_read_only || !may_be_written,
        is_used: access.names(global.id),
        contents: (!element.is_opaque() && bound.kind != Kind::AtomicCounter).then(|| element.clone()),
        ..bound
    })
}

/// Whether the variable is declared `NonWritable`, or every member of its block is.
fn is_non_writable(declarations: &Declarations, variable: Id, block: Instruction) -> bool {
    let is_marked = |target| declarations.has_decoration(target, Decoration::NonWritable);
    let mut members = (0..).zip(block.operands_from(1)).map(|(index, _)| Target::member(block.operand(0), index));
    is_marked(Target::whole(variable)) || block.is(Op::TypeStruct) && members.all(is_marked)
}
