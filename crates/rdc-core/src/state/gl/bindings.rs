//! Texture units, image units and indexed buffers. A described program's uniforms say which of them it reads.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use crate::{
    ResourceId,
    api::gl::{Call, GLNamespace, GLRenderState, GLenum},
    contents::Contents,
    format::Format,
    state::{
        Binding, Class, Objects, Origin, Sampler, Setting, Settings, Stages, State, Value, View, bind,
        settings::{WRAPS, symbols},
        slots,
    },
};

/// Each texture target, with the types of the uniforms that sample it.
const TARGETS: [(GLenum, &[u32]); 11] = [
    (GLenum::GL_TEXTURE_1D, &[0x8B5D, 0x8B61, 0x8DC9, 0x8DD1]),
    (GLenum::GL_TEXTURE_2D, &[0x8B5E, 0x8B62, 0x8DCA, 0x8DD2, 0x8D66]),
    (GLenum::GL_TEXTURE_3D, &[0x8B5F, 0x8DCB, 0x8DD3]),
    (GLenum::GL_TEXTURE_1D_ARRAY, &[0x8DC0, 0x8DC3, 0x8DCE, 0x8DD6]),
    (GLenum::GL_TEXTURE_2D_ARRAY, &[0x8DC1, 0x8DC4, 0x8DCF, 0x8DD7]),
    (GLenum::GL_TEXTURE_CUBE_MAP_ARRAY, &[0x900C, 0x900D, 0x900E, 0x900F]),
    (GLenum::GL_TEXTURE_RECTANGLE, &[0x8B63, 0x8B64, 0x8DCD, 0x8DD5]),
    (GLenum::GL_TEXTURE_BUFFER, &[0x8DC2, 0x8DD0, 0x8DD8]),
    (GLenum::GL_TEXTURE_CUBE_MAP, &[0x8B60, 0x8DC5, 0x8DCC, 0x8DD4]),
    (GLenum::GL_TEXTURE_2D_MULTISAMPLE, &[0x9108, 0x9109, 0x910A]),
    (GLenum::GL_TEXTURE_2D_MULTISAMPLE_ARRAY, &[0x910B, 0x910C, 0x910D]),
];

/// How a texture or a sampler object samples.
#[derive(Clone)]
struct Sampling(Rc<Settings>);

impl Default for Sampling {
    fn default() -> Self {
        let mut settings = Settings::default();
        let mut set = settings.by(Origin::default());
        set.all(symbols(
            [Setting::MinFilter, Setting::MagFilter],
            [GLenum::GL_NEAREST_MIPMAP_LINEAR, GLenum::GL_LINEAR],
        ));
        set.all(symbols(WRAPS, [GLenum::GL_REPEAT; 3]));
        Self(Rc::new(settings))
    }
}

impl Sampling {
    fn set(&mut self, name: GLenum, value: f64, origin: Origin) {
        let (symbol, number) = (Value::symbol(GLenum(value as u32)), Value::numbers(&[value as f32]));
        let (setting, value) = match name {
            GLenum::GL_TEXTURE_MIN_FILTER => (Setting::MinFilter, symbol),
            GLenum::GL_TEXTURE_MAG_FILTER => (Setting::MagFilter, symbol),
            GLenum::GL_TEXTURE_WRAP_S => (Setting::WrapU, symbol),
            GLenum::GL_TEXTURE_WRAP_T => (Setting::WrapV, symbol),
            GLenum::GL_TEXTURE_WRAP_R => (Setting::WrapW, symbol),
            GLenum::GL_TEXTURE_COMPARE_MODE => (Setting::Compare, Value::Flag(value != 0.0)),
            GLenum::GL_TEXTURE_COMPARE_FUNC => (Setting::CompareFunction, symbol),
            GLenum::GL_TEXTURE_MAX_ANISOTROPY => (Setting::Anisotropy, number),
            GLenum::GL_TEXTURE_MIN_LOD => (Setting::MinLod, number),
            GLenum::GL_TEXTURE_MAX_LOD => (Setting::MaxLod, number),
            GLenum::GL_TEXTURE_LOD_BIAS => (Setting::LodBias, number),
            _ => return,
        };
        Rc::make_mut(&mut self.0).by(origin).one(setting, value);
    }
}

/// Textures and samplers are saved with the same fields.
macro_rules! restore_sampling {
    ($sampling:expr, $saved:expr, $origin:expr) => {{
        let (mut settings, saved) = (Settings::default(), &$saved);
        let mut set = settings.by($origin);
        let names = [Setting::MinFilter, Setting::MagFilter, Setting::CompareFunction];
        set.all(symbols(names, [saved.min_filter, saved.mag_filter, saved.compare_func]));
        set.all(symbols(WRAPS, saved.wrap));
        set.one(Setting::Compare, Value::flag(saved.compare_mode));
        let numbers = [saved.min_lod, saved.max_lod, saved.lod_bias, saved.max_aniso].map(|it| Value::numbers(&[it]));
        set.all([Setting::MinLod, Setting::MaxLod, Setting::LodBias, Setting::Anisotropy].into_iter().zip(numbers));
        $sampling.0 = Rc::new(settings);
    }};
}

type Slots<K> = BTreeMap<K, (View, Origin)>;

#[derive(Clone, Default)]
pub struct Bindings {
    sampling: Objects<Sampling>,
    texture_targets: Objects<GLenum>,
    feedbacks: Objects<Slots<u32>>,
    active_unit: u32,
    /// By unit and target.
    textures: BTreeMap<(u32, GLenum), (ResourceId, Origin)>,
    samplers: BTreeMap<u32, ResourceId>,
    indexed: Slots<(Class, u32)>,
    plain: BTreeMap<GLenum, ResourceId>,
    feedback: ResourceId,
    is_feeding_back: bool,
}

impl Bindings {
    pub fn apply(&mut self, call: &Call, origin: Origin) {
        let unit = |unit: GLenum| unit.0.wrapping_sub(GLenum::GL_TEXTURE0.0);
        match call {
            Call::GlActiveTexture(c) => self.active_unit = unit(c.unit),
            Call::GlCreateTextures(c) => *self.texture_targets.edit(c.texture) = c.target,
            Call::GlTextureView(c) => *self.texture_targets.edit(c.texture) = c.target,
            Call::GlBindTexture(c) => self.bind_target(self.active_unit, c.target, c.texture, origin),
            Call::GlBindMultiTextureEXT(c) => self.bind_target(unit(c.unit), c.target, c.texture, origin),
            Call::GlBindTextureUnit(c) => self.bind_unit(c.unit, c.texture, origin),
            Call::GlBindTextures(c) => {
                run(c.first, c.count, &c.textures).for_each(|(unit, texture)| self.bind_unit(unit, texture, origin));
            }
            Call::GlBindSampler(c) => bind(&mut self.samplers, c.unit, c.sampler, c.sampler),
            Call::GlBindSamplers(c) => {
                run(c.first, c.count, &c.samplers).for_each(|(unit, id)| bind(&mut self.samplers, unit, id, id));
            }
            Call::GlBindImageTexture(c) => {
                let layer = if c.layered { 0 } else { c.layer.cast_unsigned() };
                self.bind_image(c.unit, c.texture, (c.level.cast_unsigned(), layer, c.format), origin);
            }
            Call::GlBindImageTextures(c) => run(c.first, c.count, &c.textures)
                .for_each(|(unit, texture)| self.bind_image(unit, texture, Default::default(), origin)),

            Call::GlBindBuffer(c) => bind(&mut self.plain, c.target, c.buffer, c.buffer),
            Call::GlBindBufferBase(c) => self.bind_buffer(c.target, c.index, View::whole(c.buffer), origin),
            Call::GlBindBufferRange(c) => {
                self.bind_buffer(c.target, c.index, View::range(c.buffer, c.offset, c.size), origin)
            }
            Call::GlBindBuffersBase(c) => run(c.first, c.count, &c.buffers)
                .for_each(|(slot, buffer)| self.bind_buffer(c.target, slot, View::whole(buffer), origin)),
            Call::GlBindBuffersRange(c) => {
                for (at, (slot, buffer)) in run(c.first, c.count, &c.buffers).enumerate() {
                    let view = View::range(buffer, *c.offsets.get(at).unwrap_or(&0), *c.sizes.get(at).unwrap_or(&0));
                    self.bind_buffer(c.target, slot, view, origin);
                }
            }

            Call::GlBindTransformFeedback(c) => self.feedback = c.feedback,
            Call::GlBeginTransformFeedback(_) | Call::GlResumeTransformFeedback(_) => self.is_feeding_back = true,
            Call::GlEndTransformFeedback(_) | Call::GlPauseTransformFeedback(_) => self.is_feeding_back = false,
            Call::GlTransformFeedbackBufferBase(c) => self.feed(c.feedback, c.index, View::whole(c.buffer), origin),
            Call::GlTransformFeedbackBufferRange(c) => {
                self.feed(c.feedback, c.index, View::range(c.buffer, c.offset, c.size), origin);
            }

            Call::InitialContents(c) if c.kind == GLNamespace::Texture && c.texture.min_filter.0 != 0 => {
                restore_sampling!(self.sampling.edit(c.id), c.texture, origin);
            }
            Call::InitialContents(c) if c.sampler.valid => {
                restore_sampling!(self.sampling.edit(c.id), c.sampler, origin)
            }
            Call::InitialContents(c) if c.feedback.valid => {
                for (slot, &buffer) in c.feedback.buffers.iter().enumerate() {
                    let view = View::range(buffer, c.feedback.offsets[slot], c.feedback.sizes[slot]);
                    self.feed(c.id, slot as u32, view, origin);
                }
            }
            _ => {
                if let Some((id, name, value)) = parameter(call) {
                    self.sampling.edit(id).set(name, value, origin);
                }
            }
        }
    }

    fn bind_target(&mut self, unit: u32, target: GLenum, texture: ResourceId, origin: Origin) {
        let target = if target == GLenum::GL_TEXTURE_EXTERNAL_OES { GLenum::GL_TEXTURE_2D } else { target };
        if self.texture_targets.get(texture).is_none() {
            *self.texture_targets.edit(texture) = target;
        }
        if slots(0).contains(&unit) && TARGETS.iter().any(|it| it.0 == target) {
            bind(&mut self.textures, (unit, target), texture, (texture, origin));
        }
    }

    fn bind_unit(&mut self, unit: u32, texture: ResourceId, origin: Origin) {
        if texture.is_null() {
            TARGETS.iter().for_each(|(target, _)| self.bind_target(unit, *target, texture, origin));
        } else if let Some(target) = self.texture_targets.get(texture) {
            self.bind_target(unit, **target, texture, origin);
        }
    }

    fn bind_image(&mut self, unit: u32, texture: ResourceId, (mip, layer, format): (u32, u32, GLenum), origin: Origin) {
        let view = View { mip, layer, format: Format::from_gl_internal(format.0), ..View::whole(texture) };
        bind(&mut self.indexed, (Class::Image, unit.min(slots(0).end)), texture, (view, origin));
    }

    fn bind_buffer(&mut self, target: GLenum, slot: u32, view: View, origin: Origin) {
        let class = match target {
            GLenum::GL_UNIFORM_BUFFER => Class::Constants,
            GLenum::GL_SHADER_STORAGE_BUFFER => Class::Storage,
            GLenum::GL_ATOMIC_COUNTER_BUFFER => Class::Counter,
            GLenum::GL_TRANSFORM_FEEDBACK_BUFFER => return self.feed(self.feedback, slot, view, origin),
            _ => return,
        };
        bind(&mut self.indexed, (class, slot.min(slots(0).end)), view.resource, (view, origin));
    }

    fn feed(&mut self, feedback: ResourceId, slot: u32, view: View, origin: Origin) {
        bind(self.feedbacks.edit(feedback), slot.min(slots(0).end), view.resource, (view, origin));
    }

    pub fn restore(&mut self, s: &GLRenderState, origin: Origin) {
        self.active_unit = s.active_texture.0.wrapping_sub(GLenum::GL_TEXTURE0.0);
        self.feedback = s.feedback;
        self.samplers = slots(0).zip(s.samplers.iter().copied()).filter(|(_, id)| !id.is_null()).collect();
        self.plain = BTreeMap::from([
            (GLenum::GL_DRAW_INDIRECT_BUFFER, s.draw_indirect_buffer),
            (GLenum::GL_DISPATCH_INDIRECT_BUFFER, s.dispatch_indirect_buffer),
            (GLenum::GL_PARAMETER_BUFFER, s.parameter_buffer),
        ]);
        let by_target = [
            &s.textures_1d,
            &s.textures_2d,
            &s.textures_3d,
            &s.textures_1d_array,
            &s.textures_2d_array,
            &s.textures_cube_array,
            &s.textures_rectangle,
            &s.textures_buffer,
            &s.textures_cube,
            &s.textures_multisample,
            &s.textures_multisample_array,
        ];
        for ((target, _), textures) in TARGETS.into_iter().zip(by_target) {
            slots(0).zip(textures).for_each(|(unit, &texture)| self.bind_target(unit, target, texture, origin));
        }
        for (unit, it) in slots(0).zip(&s.images) {
            self.bind_image(unit, it.texture, (it.level, if it.layered { 0 } else { it.layer }, it.format), origin);
        }
        for (target, ranges) in [
            (GLenum::GL_UNIFORM_BUFFER, &s.uniform_buffers),
            (GLenum::GL_SHADER_STORAGE_BUFFER, &s.storage_buffers),
            (GLenum::GL_ATOMIC_COUNTER_BUFFER, &s.atomic_counter_buffers),
            (GLenum::GL_TRANSFORM_FEEDBACK_BUFFER, &s.feedback_buffers),
        ] {
            for (slot, it) in slots(0).zip(ranges) {
                self.bind_buffer(target, slot, View::range(it.buffer, it.start, it.size), origin);
            }
        }
    }

    pub fn buffer(&self, target: GLenum) -> ResourceId {
        self.plain.get(&target).copied().unwrap_or_default()
    }

    /// The state's programs and shaders must be in place.
    pub fn describe(&self, contents: &Contents, state: &mut State) {
        let indexed = |class, slot| {
            let &(part, origin) = self.indexed.get(&(class, slot))?;
            let whole = View::of(contents, part.resource);
            let view =
                if whole.id.is_null() { part } else { View { mip: whole.mip.saturating_add(part.mip), ..whole } };
            Some(Binding::new(class, Stages::ALL, slot, view, origin))
        };
        let texture = |unit, target| {
            let &(texture, origin) = self.textures.get(&(unit, target))?;
            let id = self.samplers.get(&unit).copied().unwrap_or_default();
            let sampling = self.sampling.get(id.non_null().unwrap_or(texture));
            let settings = sampling.map_or_else(|| Sampling::default().0, |sampling| sampling.0.clone());
            let sampler =
                (target != GLenum::GL_TEXTURE_BUFFER).then_some(Sampler { id, settings, ..Sampler::default() });
            Some(Binding {
                sampler,
                ..Binding::new(Class::Resource, Stages::ALL, unit, View::of(contents, texture), origin)
            })
        };
        // SPIR-V need not name anything.
        let is_named = state.programs.iter().all(|program| program.is_described)
            && state.shaders.iter().all(|shader| shader.entry_point.is_none());
        let mut bindings = Vec::new();
        for program in state.programs.iter().filter(|_| is_named) {
            let stages = state.shaders.iter().filter(|it| it.program == program.id).map(|it| it.stage).collect();
            let mut add = |name: &Rc<str>, binding: Option<Binding>| {
                bindings.extend(binding.map(|binding| Binding { name: Some(name.clone()), stages, ..binding }));
            };
            program.uniform_blocks.iter().for_each(|(name, &slot)| add(name, indexed(Class::Constants, slot)));
            program.storage_blocks.iter().for_each(|(name, &slot)| add(name, indexed(Class::Storage, slot)));
            for uniform in program.uniforms.values().filter(|uniform| uniform.kind >= GLenum::GL_SAMPLER_1D) {
                let unit = uniform.values.first().map_or(0, |&unit| unit as u32);
                if let Some((target, _)) = TARGETS.iter().find(|(_, kinds)| kinds.contains(&uniform.kind.0)) {
                    add(&uniform.name, texture(unit, *target));
                } else if (GLenum::GL_IMAGE_1D..=GLenum::GL_UNSIGNED_INT_IMAGE_2D_MULTISAMPLE_ARRAY)
                    .contains(&uniform.kind)
                {
                    add(&uniform.name, indexed(Class::Image, unit));
                }
            }
        }
        let unnamed = self.indexed.keys().filter(|(class, _)| !is_named || *class == Class::Counter);
        bindings.extend(unnamed.filter_map(|&(class, slot)| indexed(class, slot)));
        bindings.extend(self.textures.keys().filter(|_| !is_named).filter_map(|&(unit, target)| texture(unit, target)));
        bindings.sort_by_key(|binding| (binding.class, binding.slot));
        state.bindings = bindings;

        let feedback = self.feedbacks.get(self.feedback).filter(|_| self.is_feeding_back && !state.is_compute);
        state.stream_outputs = feedback.iter().flat_map(|slots| slots.values().copied()).collect();
    }

    pub fn weight(&self) -> usize {
        let bound = 128 * (self.textures.len() + self.indexed.len());
        bound + self.sampling.weight(|_| 640) + self.texture_targets.weight(|_| 0) + self.feedbacks.weight(|_| 1024)
    }
}

/// The slots of a call that binds several. It unbinds those that it has no object for.
fn run(first: u32, count: i32, ids: &[ResourceId]) -> impl Iterator<Item = (u32, ResourceId)> {
    let ids = ids.iter().copied().chain(core::iter::repeat(ResourceId::NULL));
    slots(first).zip(ids).take(count.max(0) as usize)
}

/// The object, name and first value of a call that sets a parameter of a texture or sampler.
fn parameter(call: &Call) -> Option<(ResourceId, GLenum, f64)> {
    Some(match call {
        Call::GlTextureParameteriEXT(c) => (c.texture, c.pname, c.value.into()),
        Call::GlTextureParameterfEXT(c) => (c.texture, c.pname, c.param.into()),
        Call::GlTextureParameterivEXT(c) => (c.texture, c.pname, (*c.params.first()?).into()),
        Call::GlTextureParameterfvEXT(c) => (c.texture, c.pname, (*c.params.first()?).into()),
        Call::GlSamplerParameteri(c) => (c.sampler, c.pname, c.value.into()),
        Call::GlSamplerParameterf(c) => (c.sampler, c.pname, c.param.into()),
        Call::GlSamplerParameteriv(c) => (c.sampler, c.pname, (*c.params.first()?).into()),
        Call::GlSamplerParameterfv(c) => (c.sampler, c.pname, (*c.params.first()?).into()),
        _ => return None,
    })
}
