//! Texture units, image units and the binding points of buffers.

use alloc::collections::BTreeMap;

use super::textures::Textures;
use crate::{
    ResourceId,
    api::gl::{Call, GLRenderState, GLenum},
    meaning::gl::{self, BufferRange, ImageUnit, TextureBinding, Unpack},
    state::{Class, Origin, bind, slots},
};

/// The targets of buffers that shaders reach.
const INDEXED_TARGETS: [(GLenum, Class); 3] = [
    (GLenum::GL_UNIFORM_BUFFER, Class::Constants),
    (GLenum::GL_SHADER_STORAGE_BUFFER, Class::Storage),
    (GLenum::GL_ATOMIC_COUNTER_BUFFER, Class::Counter),
];

/// What a slot holds, and the call that put it there.
#[derive(Clone, Copy)]
pub struct Bound<T> {
    pub object: T,
    pub origin: Origin,
}

/// Slots that hold nothing are left out.
#[derive(Clone, Default)]
pub struct Bindings {
    active_unit: u32,
    pub textures: BTreeMap<TextureBinding, Bound<ResourceId>>,
    /// By unit.
    pub samplers: BTreeMap<u32, ResourceId>,
    pub images: BTreeMap<u32, Bound<ImageUnit>>,
    pub ranges: BTreeMap<(Class, u32), Bound<BufferRange>>,
    /// By target.
    buffers: BTreeMap<GLenum, ResourceId>,
    /// How pixels lie in the unpack buffer.
    pub unpack: Unpack,
}

impl Bindings {
    /// `textures` must have followed the call.
    pub fn apply(&mut self, call: &Call, textures: &Textures, origin: Origin) {
        match call {
            Call::GlActiveTexture(c) => self.active_unit = gl::unit_number(c.unit),
            Call::GlBindTexture(c) => self.bind_target(textures, self.active_unit, c.target, c.texture, origin),
            Call::GlBindMultiTextureEXT(c) => {
                self.bind_target(textures, gl::unit_number(c.unit), c.target, c.texture, origin);
            }
            Call::GlBindTextureUnit(c) => self.bind_unit(textures, c.unit, c.texture, origin),
            Call::GlBindTextures(c) => {
                for (unit, texture) in run(c.first, c.count, &c.textures) {
                    self.bind_unit(textures, unit, texture, origin);
                }
            }
            Call::GlBindSampler(c) => self.bind_sampler(c.unit, c.sampler),
            Call::GlBindSamplers(c) => {
                run(c.first, c.count, &c.samplers).for_each(|(unit, sampler)| self.bind_sampler(unit, sampler));
            }
            Call::GlBindImageTexture(c) => {
                if let Some(image) = ImageUnit::bound_by(c) {
                    self.bind_image(c.unit, image, origin);
                }
            }
            Call::GlBindImageTextures(c) => {
                for (unit, id) in run(c.first, c.count, &c.textures) {
                    let format = textures.get(id).and_then(|texture| texture.storage.format(0));
                    self.bind_image(unit, ImageUnit::whole(id, format.unwrap_or(GLenum::GL_NONE)), origin);
                }
            }
            Call::GlBindBuffer(c) => bind(&mut self.buffers, c.target, c.buffer, c.buffer),
            Call::GlPixelStorei(c) => self.unpack.set(c.pname, c.param),
            _ => each_range(call, |target, slot, range| self.bind_range(target, slot, range, origin)),
        }
    }

    /// GL refuses a texture of another kind than the target's.
    fn bind_target(&mut self, textures: &Textures, unit: u32, target: GLenum, texture: ResourceId, origin: Origin) {
        let target = gl::texture_target(target);
        if is_slot(unit) && textures.target(texture).is_none_or(|own| own == target) {
            bind(&mut self.textures, TextureBinding { unit, target }, texture, Bound { object: texture, origin });
        }
    }

    /// Binds a texture to its own target. A null ID clears all the unit's targets.
    fn bind_unit(&mut self, textures: &Textures, unit: u32, texture: ResourceId, origin: Origin) {
        if texture.is_null() {
            self.textures.retain(|binding, _| binding.unit != unit);
        } else if let Some(target) = textures.target(texture) {
            self.bind_target(textures, unit, target, texture, origin);
        }
    }

    fn bind_sampler(&mut self, unit: u32, sampler: ResourceId) {
        if is_slot(unit) {
            bind(&mut self.samplers, unit, sampler, sampler);
        }
    }

    fn bind_image(&mut self, unit: u32, image: ImageUnit, origin: Origin) {
        if is_slot(unit) {
            bind(&mut self.images, unit, image.texture, Bound { object: image, origin });
        }
    }

    fn bind_range(&mut self, target: GLenum, slot: u32, range: BufferRange, origin: Origin) {
        let class = INDEXED_TARGETS.into_iter().find_map(|(known, class)| (known == target).then_some(class));
        if let Some(class) = class.filter(|_| is_slot(slot)) {
            bind(&mut self.ranges, (class, slot), range.buffer, Bound { object: range, origin });
        }
    }

    pub fn restore(&mut self, saved: &GLRenderState, origin: Origin) {
        *self = Self {
            active_unit: gl::unit_number(saved.active_texture),
            textures: gl::saved_textures(saved).map(|(binding, object)| (binding, Bound { object, origin })).collect(),
            samplers: gl::saved_samplers(saved).collect(),
            images: gl::saved_images(saved).map(|(unit, object)| (unit, Bound { object, origin })).collect(),
            ranges: BTreeMap::new(),
            buffers: gl::saved_buffers(saved).collect(),
            unpack: Unpack::saved(saved),
        };
        for (target, _) in INDEXED_TARGETS {
            gl::saved_ranges(saved, target).for_each(|(slot, range)| self.bind_range(target, slot, range, origin));
        }
    }

    pub fn buffer(&self, target: GLenum) -> ResourceId {
        self.buffers.get(&target).copied().unwrap_or_default()
    }

    /// The texture on any of a unit's targets.
    pub fn any_texture(&self, unit: u32) -> Option<Bound<ResourceId>> {
        let mut from_unit = self.textures.range(TextureBinding { unit, target: GLenum::GL_NONE }..);
        from_unit.next().filter(|(binding, _)| binding.unit == unit).map(|(_, bound)| *bound)
    }

    pub fn weight(&self) -> usize {
        64 * (self.textures.len() + self.samplers.len() + self.images.len() + self.ranges.len())
    }
}

fn is_slot(slot: u32) -> bool {
    slots(0).contains(&slot)
}

/// The slots of a call that binds several. It stores no values for those that it unbinds.
fn run<T: Copy + Default>(first: u32, count: i32, values: &[T]) -> impl Iterator<Item = (u32, T)> {
    let values = values.iter().copied().chain(core::iter::repeat(T::default()));
    slots(first).zip(values).take(count.max(0) as usize)
}

/// Calls `bind` with the target, index and range of each binding point that a call fills.
pub fn each_range(call: &Call, mut bind: impl FnMut(GLenum, u32, BufferRange)) {
    match call {
        Call::GlBindBufferBase(c) => bind(c.target, c.index, BufferRange::whole(c.buffer)),
        Call::GlBindBufferRange(c) => {
            bind(c.target, c.index, BufferRange { buffer: c.buffer, offset: c.offset, size: c.size });
        }
        Call::GlBindBuffersBase(c) => {
            for (index, buffer) in run(c.first, c.count, &c.buffers) {
                bind(c.target, index, BufferRange::whole(buffer));
            }
        }
        Call::GlBindBuffersRange(c) => {
            let parts = run(c.first, c.count, &c.offsets).zip(run(c.first, c.count, &c.sizes));
            for ((index, buffer), ((_, offset), (_, size))) in run(c.first, c.count, &c.buffers).zip(parts) {
                bind(c.target, index, BufferRange { buffer, offset, size });
            }
        }
        _ => {}
    }
}
