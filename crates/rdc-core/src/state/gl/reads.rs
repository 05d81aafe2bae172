//! What the programs in use read from the bindings, and which of those slots give them nothing.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    vec::Vec,
};

use super::Gl;
use crate::{
    ResourceId,
    api::gl::GLenum,
    meaning::gl::{self, TextureBinding},
    state::{Binding, Class, ImageAccess, Lack, Origin, Program, Stages, State, Unsupplied, View},
};

/// A uniform or a block, and the slot that it names.
struct Read<'a> {
    class: Class,
    slot: u32,
    name: &'a Rc<str>,
    /// A uniform's type, or `GL_NONE` for a block.
    kind: GLenum,
    stages: Stages,
    /// The call that chose the slot.
    origin: Origin,
}

impl Gl {
    /// The state's programs and shaders must be in place.
    pub(super) fn describe_bindings(&self, state: &mut State) {
        // SPIR-V need not name anything.
        let is_named = state.programs.iter().all(|program| program.is_described)
            && state.shaders.iter().all(|shader| shader.entry_point.is_none());
        let mut bindings = Vec::new();
        if is_named {
            let reads: Vec<_> = state.programs.iter().flat_map(|program| reads(program, state)).collect();
            let conflicts = units_in_conflict(&reads);
            let mut unsupplied = Vec::new();
            for read in &reads {
                let binding = self.binding_of(read);
                unsupplied.extend(self.lack(read, binding.as_ref(), &conflicts));
                bindings.extend(binding);
            }
            state.unsupplied = unsupplied;
        } else {
            bindings.extend(self.bindings.textures.keys().filter_map(|&binding| self.texture(binding)));
            bindings.extend(self.bindings.images.keys().filter_map(|&unit| self.image(unit)));
        }
        // The driver's description leaves out atomic counters.
        let unnamed = self.bindings.ranges.keys().filter(|(class, _)| !is_named || *class == Class::Counter);
        bindings.extend(unnamed.filter_map(|&(class, slot)| self.range(class, slot)));
        bindings.sort_by_key(|binding| (binding.class, binding.slot));
        state.bindings = bindings;
    }

    fn binding_of(&self, read: &Read) -> Option<Binding> {
        let binding = match read.class {
            Class::Resource => self.texture(TextureBinding { unit: read.slot, target: gl::sampled_target(read.kind)? }),
            Class::Image => self.image(read.slot),
            class => self.range(class, read.slot),
        }?;
        Some(Binding { name: Some(read.name.clone()), stages: read.stages, ..binding })
    }

    fn range(&self, class: Class, slot: u32) -> Option<Binding> {
        let bound = self.bindings.ranges.get(&(class, slot))?;
        let view = View::range(bound.object.buffer, bound.object.offset, bound.object.size);
        Some(Binding::new(class, Stages::ALL, slot, self.sizes.bound(view, &self.contents), bound.origin))
    }

    fn texture(&self, at: TextureBinding) -> Option<Binding> {
        let bound = self.bindings.textures.get(&at)?;
        let mut binding = Binding::new(Class::Resource, Stages::ALL, at.unit, View::whole(bound.object), bound.origin);
        if let Some(texture) = self.textures.get(bound.object) {
            let sampler = self.bindings.samplers.get(&at.unit).copied().unwrap_or_default();
            let is_seamless = self.settings.are_cubes_seamless();
            binding.view = texture.view(&self.contents);
            binding.sampler = texture.is_filtered().then(|| self.textures.sampler(texture, sampler, is_seamless));
        }
        Some(binding)
    }

    fn image(&self, unit: u32) -> Option<Binding> {
        let bound = self.bindings.images.get(&unit)?;
        let image = &bound.object;
        let texture = self.textures.get(image.texture);
        let view = texture.map_or(View::whole(image.texture), |texture| texture.image(&self.contents, image));
        let access = match image.access {
            GLenum::GL_READ_ONLY => ImageAccess::ReadOnly,
            GLenum::GL_WRITE_ONLY => ImageAccess::WriteOnly,
            _ => ImageAccess::ReadWrite,
        };
        Some(Binding { access: Some(access), ..Binding::new(Class::Image, Stages::ALL, unit, view, bound.origin) })
    }

    /// Why `read` gets nothing from `binding`, if it is certain that it does not.
    fn lack(&self, read: &Read, binding: Option<&Binding>, conflicts: &BTreeSet<u32>) -> Option<Unsupplied> {
        let lacks = |cause, resource, origin| {
            Some(Unsupplied { class: read.class, slot: read.slot, name: read.name.clone(), cause, resource, origin })
        };
        let is_sampler = read.class == Class::Resource;
        if is_sampler && conflicts.contains(&read.slot) {
            return lacks(Lack::TypeConflict, ResourceId::NULL, read.origin);
        }
        let Some(binding) = binding else {
            return match self.bindings.any_texture(read.slot).filter(|_| is_sampler) {
                _ if read.slot >= saved_slots(read.class) => None,
                Some(other) => lacks(Lack::OtherTarget, other.object, other.origin),
                None => lacks(Lack::Unbound, ResourceId::NULL, read.origin),
            };
        };
        let id = binding.view.id.non_null().unwrap_or(binding.view.resource);
        if binding.view.resource.is_null() {
            // It is a buffer texture with no buffer.
            return lacks(Lack::Unbound, id, binding.origin);
        }
        // An external image gets its storage outside GL.
        let texture = self.textures.get(id).filter(|_| read.kind != GLenum::GL_SAMPLER_EXTERNAL_OES)?;
        if texture.is_incomplete(&binding.sampler.as_ref()?.sampling) {
            return lacks(Lack::Incomplete, id, binding.origin);
        }
        None
    }
}

/// The texture units that samplers of more than one type name.
fn units_in_conflict(reads: &[Read]) -> BTreeSet<u32> {
    let mut first_types = BTreeMap::new();
    let samplers = reads.iter().filter(|read| read.class == Class::Resource);
    let others = samplers.filter(|read| *first_types.entry(read.slot).or_insert(read.kind) != read.kind);
    others.map(|read| read.slot).collect()
}

/// How many slots of a class RenderDoc saves. A later one may hold something from before the frame.
fn saved_slots(class: Class) -> u32 {
    match class {
        Class::Constants => 84,
        Class::Storage => 96,
        Class::Resource => 128,
        _ => 8,
    }
}

/// Those that the capturing driver counted as active.
fn reads<'a>(program: &'a Program, state: &State) -> impl Iterator<Item = Read<'a>> + use<'a> {
    let stages = state.shaders.iter().filter(|it| it.program == program.id).map(|it| it.stage).collect();
    let origin = state.pipeline.map(|(_, origin)| origin).unwrap_or_default();
    let block = move |class, name, slot| Read { class, slot, name, kind: GLenum::GL_NONE, stages, origin };
    let uniform_blocks = program.uniform_blocks.iter().map(move |(name, &slot)| block(Class::Constants, name, slot));
    let storage_blocks = program.storage_blocks.iter().map(move |(name, &slot)| block(Class::Storage, name, slot));
    let opaque = program.uniforms.values().filter_map(move |uniform| {
        let class = match gl::sampled_target(uniform.kind) {
            Some(_) => Class::Resource,
            None if gl::is_image(uniform.kind) => Class::Image,
            None => return None,
        };
        let slot = uniform.values.first().map_or(0, |&unit| unit as u32);
        Some(Read { class, slot, name: &uniform.name, kind: uniform.kind, stages, origin: uniform.origin })
    });
    uniform_blocks.chain(storage_blocks).chain(opaque)
}
