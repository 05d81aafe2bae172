//! The variables through which a shader reaches its resources.

use rdc_shader::{
    Kind as ResourceKind, Resource,
    ir::{Expression, Handle, Result, Value},
};
use rspirv::spirv::{Capability, Decoration, Op, StorageClass};

use super::{Kind, Writer, module::Id};
use crate::invalid;

#[derive(Clone, Copy)]
pub struct Bound {
    variable: Id,
    class: StorageClass,
    /// The type of one descriptor.
    pub of: Id,
    /// The first byte of a block that its array of words holds. A stage's push constants need not begin at 0.
    pub start: u32,
    is_written: bool,
}

impl Writer<'_> {
    /// Declares a resource at its first use.
    pub fn bind(&mut self, resource: u32, is_written: bool) -> Result<Bound> {
        let mut bound = self.bound.get(&resource).copied().map_or_else(|| self.declare_resource(resource), Ok)?;
        bound.is_written |= is_written;
        self.bound.insert(resource, bound);
        Ok(bound)
    }

    fn declare_resource(&mut self, index: u32) -> Result<Bound> {
        let resource = &self.shader.resources[index as usize];
        let is_pushed = resource.kind == ResourceKind::PushConstants;
        let members = resource.contents.iter().flat_map(|contents| contents.members());
        let start = members.map(|member| member.offset as u32 / 4 * 4).min().filter(|_| is_pushed).unwrap_or(0);
        let (class, of) = match resource.kind {
            ResourceKind::PushConstants => (StorageClass::PushConstant, self.block_type(resource, start)),
            ResourceKind::Constants | ResourceKind::Buffer => (StorageClass::Uniform, self.block_type(resource, 0)),
            ResourceKind::Sampler => (StorageClass::UniformConstant, self.module.declare_type(Op::TypeSampler, &[])),
            ResourceKind::Texture => (StorageClass::UniformConstant, self.image(index)?.descriptor_type),
            _ => return invalid(format!("Vulkan has nothing like `{}`", resource.name)),
        };
        let whole = match resource.count {
            Some(1) => of,
            Some(count) => self.module.array_type(of, count),
            None => {
                self.module.require(Capability::RuntimeDescriptorArray);
                self.module.declare_type(Op::TypeRuntimeArray, &[of])
            }
        };
        let variable = self.module.variable(class, whole, None);
        self.module.name(variable, &resource.name);
        if !is_pushed {
            self.module.decorate(variable, Decoration::DescriptorSet, &[resource.set]);
            self.module.decorate(variable, Decoration::Binding, &[resource.binding.unwrap_or(0)]);
        }
        if let Some(attachment) = self.declarations.descriptors.get(&index).and_then(|it| it.input_attachment) {
            self.module.decorate(variable, Decoration::InputAttachmentIndex, &[attachment]);
        }
        Ok(Bound { variable, class, of, start, is_written: false })
    }

    /// The front end has laid the block out, so it is one array. A uniform buffer's elements must be 16 bytes apart.
    fn block_type(&mut self, resource: &Resource, start: u32) -> Id {
        let stride: u32 = if resource.kind == ResourceKind::Constants { 16 } else { 4 };
        let element = self.module.vector_type(Kind::Uint, stride as usize / 4);
        let is_storage = resource.kind == ResourceKind::Buffer;
        let array = if is_storage {
            self.module.new_type(Op::TypeRuntimeArray, &[element])
        } else {
            let size = resource.contents.as_ref().map_or(0, |contents| contents.size as u32);
            let length = self.module.uint(size.saturating_sub(start).div_ceil(stride).max(1));
            self.module.new_type(Op::TypeArray, &[element, length])
        };
        self.module.decorate(array, Decoration::ArrayStride, &[stride]);
        let block = self.module.new_type(Op::TypeStruct, &[array]);
        self.module.name(block, &resource.type_name);
        self.module.decorate(block, if is_storage { Decoration::BufferBlock } else { Decoration::Block }, &[]);
        self.module.decorate_first_member(block, Decoration::Offset, &[start]);
        block
    }

    /// Says which storage is never written, as devices ask of some stages, and which is coherent.
    pub fn decorate_accesses(&mut self) {
        for (&index, bound) in &self.bound {
            let resource = &self.shader.resources[index as usize];
            let decorations =
                [(Decoration::NonWritable, !bound.is_written), (Decoration::Coherent, self.declarations.has_coherent)];
            for (decoration, _) in decorations.into_iter().filter(|&(_, holds)| holds && resource.is_storage) {
                match resource.kind {
                    ResourceKind::Buffer => self.module.decorate_first_member(bound.of, decoration, &[]),
                    _ => self.module.decorate(bound.variable, decoration, &[]),
                }
            }
        }
    }

    /// A pointer to a descriptor, or with `indices`, to a part of its block.
    pub fn descriptor_part(&mut self, handle: Handle, bound: Bound, of: Id, indices: &[Id]) -> Id {
        let is_array = self.shader.resources[handle.resource as usize].count != Some(1);
        let element = is_array.then(|| self.id(handle.element, Kind::Uint));
        let pointer = self.module.part(bound.class, of, bound.variable, &[element.as_slice(), indices].concat());
        self.mark_nonuniform(pointer, &[handle]);
        pointer
    }

    pub fn load_descriptor(&mut self, handle: Handle, is_written: bool) -> Result<Id> {
        let bound = self.bind(handle.resource, is_written)?;
        let pointer = self.descriptor_part(handle, bound, bound.of, &[]);
        let loaded = self.module.value(Op::Load, bound.of, &[pointer]);
        self.mark_nonuniform(loaded, &[handle]);
        Ok(loaded)
    }

    /// Each kind of array takes a feature of the device, so only those that need it are indexed non-uniformly.
    pub fn track_nonuniform(&mut self, result: Value, expression: &Expression) {
        let is_marked = |value| self.nonuniform.contains(&value);
        match *expression {
            Expression::Set(variable, value) if is_marked(value) => self.nonuniform_variables.insert(variable),
            Expression::Get(variable) if self.nonuniform_variables.contains(&variable) => {
                self.nonuniform.insert(result)
            }
            Expression::Binary(_, left, right) if is_marked(left) || is_marked(right) => self.nonuniform.insert(result),
            _ => false,
        };
    }

    /// Marks what came of the handles, if they can differ between invocations.
    pub fn mark_nonuniform(&mut self, id: Id, handles: &[Handle]) {
        let resources = &self.shader.resources;
        let varies = |handle: &&Handle| {
            let is_marked = self.declarations.has_nonuniform_qualifier || self.nonuniform.contains(&handle.element);
            is_marked && self.known(handle.element).is_none() && resources[handle.resource as usize].count != Some(1)
        };
        let Some(handle) = handles.iter().find(varies) else { return };
        self.module.require(Capability::ShaderNonUniform);
        self.module.require(nonuniform_capability(&resources[handle.resource as usize]));
        self.module.decorate(id, Decoration::NonUniform, &[]);
    }
}

fn nonuniform_capability(resource: &Resource) -> Capability {
    let is_texel_buffer = resource.texture.is_some_and(|texture| texture.dimension.is_none());
    match (resource.kind, resource.is_storage) {
        (ResourceKind::Constants, _) => Capability::UniformBufferArrayNonUniformIndexing,
        (ResourceKind::Buffer, _) => Capability::StorageBufferArrayNonUniformIndexing,
        (_, true) if is_texel_buffer => Capability::StorageTexelBufferArrayNonUniformIndexing,
        (_, false) if is_texel_buffer => Capability::UniformTexelBufferArrayNonUniformIndexing,
        (_, true) => Capability::StorageImageArrayNonUniformIndexing,
        _ if resource.type_name.contains("subpassInput") => Capability::InputAttachmentArrayNonUniformIndexing,
        _ => Capability::SampledImageArrayNonUniformIndexing,
    }
}
