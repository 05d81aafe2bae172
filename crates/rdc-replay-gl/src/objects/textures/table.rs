//! All textures, and the texture and image units that they are bound to.
//!
//! # Safety
//!
//! The calls here pass names, enums and numbers alone.

use std::{collections::BTreeMap, mem, rc::Rc};

use glow::{self as gl, HasContext};
use rdc_core::{
    ResourceId,
    api::gl::{GLenum, GlTextureView},
    meaning::gl::{BufferRange, ImageUnit, Parameter, Parameters, TextureBinding},
};
use rdc_protocol::NoteKind;
use rdc_replay::{Result, edits::StandIn, require};

use super::{Backing, Level, Shape, Texture, stand_ins::StandIns, texture_target};
use crate::{
    driver::{
        Gl,
        checks::{MOST_LEVELS, fit},
    },
    objects::{
        Env,
        buffers::Buffers,
        store::{Store, Undone},
    },
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TextureKey {
    /// A texture or renderbuffer of the capture, or a window's colour, which takes its framebuffer's ID.
    Resource(ResourceId),
    /// A window's depth and stencil. A user knows them by the framebuffer's ID too.
    WindowDepth(ResourceId),
}

impl Default for TextureKey {
    fn default() -> Self {
        Self::Resource(ResourceId::NULL)
    }
}

impl From<ResourceId> for TextureKey {
    fn from(id: ResourceId) -> Self {
        Self::Resource(id)
    }
}

impl From<TextureKey> for ResourceId {
    fn from(key: TextureKey) -> Self {
        let (TextureKey::Resource(id) | TextureKey::WindowDepth(id)) = key;
        id
    }
}

pub struct Textures {
    pub records: Store<Texture, TextureKey>,
    pub active_unit: u32,
    pub stand_ins: StandIns,
    bound: BTreeMap<TextureBinding, ResourceId>,
    image_units: BTreeMap<u32, ImageUnit>,
    /// The capture was made on this GPU, so what the driver refuses now it refused then.
    is_capturing_gpu: bool,
    pub(in crate::objects) has_new_outputs: bool,
}

impl Textures {
    pub(in crate::objects) fn new(is_capturing_gpu: bool) -> Self {
        Self {
            records: Store::new("texture"),
            active_unit: 0,
            stand_ins: StandIns::default(),
            bound: BTreeMap::new(),
            image_units: BTreeMap::new(),
            is_capturing_gpu,
            has_new_outputs: false,
        }
    }

    /// Makes a texture with no storage. `target` may be `GL_NONE`.
    pub fn create(&mut self, gl: &Gl, id: ResourceId, target: u32) -> Result<()> {
        self.records.create(id, || Texture::new(gl, Shape { target, ..Shape::default() }))
    }

    /// The texture, for a call to edit through `target`. The first call with a target decides its kind for good.
    pub fn edit_as(&mut self, id: ResourceId, target: u32) -> Result<&mut Texture> {
        if self.records.get(id)?.shape.target == gl::NONE {
            require!(target != gl::NONE, Invalid, "texture {id} has never been bound, so it has no kind");
            self.records.amend(id)?.shape.target = texture_target(target);
        }
        self.records.edit(id)
    }

    /// Whether giving a mip this storage would change the texture. It fails if the texture cannot be changed so.
    pub fn is_new_level(&self, id: ResourceId, index: u32, level: &Level) -> Result<bool> {
        require!(index < MOST_LEVELS, Invalid, "a texture cannot have a mip {index}");
        let shape = &self.records.get(id)?.shape;
        if shape.levels.get(&index) == Some(level) {
            return Ok(false);
        }
        require!(!shape.is_immutable, Invalid, "texture {id} is immutable");
        Ok(true)
    }

    /// Adapts a shape that may have more samples than this driver gives.
    pub fn limit_samples(&self, env: &Env, id: ResourceId, shape: Shape) -> Result<Shape> {
        let wanted = shape.samples;
        if wanted == 0 {
            return Ok(shape);
        }
        let most = env.gl.most_samples(shape.level(0)?.texels.internal);
        if wanted <= most {
            Ok(shape)
        } else if self.is_capturing_gpu {
            let text = format!("texture {id} has no storage: this GPU refused it {wanted} samples in the capture too");
            env.note(NoteKind::Pixels, text);
            Ok(Shape { is_refused: true, ..shape })
        } else {
            env.note(NoteKind::Pixels, format!("targets with {wanted} samples have {most} on this device"));
            Ok(Shape { samples: most, ..shape })
        }
    }

    /// Makes the view that a call describes, to take the place of the call's texture.
    pub fn make_view(&self, env: &Env, call: &GlTextureView) -> Result<Texture> {
        let &GlTextureView { first_level, first_layer, .. } = call;
        let target = call.target.0;
        self.records.get(call.texture)?;
        let original = self.records.get(call.original)?;
        let texels = env.texel_format(call.internal_format.0, None)?;
        let [width, height, depth] = original.shape.level(first_level)?.size;
        require!(first_layer < depth, Invalid, "texture {} has no layer {first_layer}", call.original);
        let levels = call.levels.min(original.shape.levels.range(first_level..).count() as u32);
        let layers = if target == gl::TEXTURE_3D { depth } else { call.layers.min(depth - first_layer) };
        let chain = Shape::mip_chain(target, texels, [width, height, layers], levels)?;

        // The driver makes a view only of a name that has never been bound.
        let mut view = Texture::new(&env.gl, Shape::default())?;
        view.shape = Shape { target, levels: chain.levels, ..original.shape.clone() };
        view.backing = match original.backing {
            Backing::View { original, first_level: skipped } => {
                Backing::View { original, first_level: skipped + first_level }
            }
            _ => Backing::View { original: call.original, first_level },
        };
        let name = view.name.0.get();
        let of = original.name.0.get();
        let format = texels.internal;
        unsafe { env.gl.ext.glTextureView(name, target, of, format, first_level, levels, first_layer, call.layers) }?;
        Ok(view)
    }

    /// Puts `fresh` in a texture's place, with that texture's parameters. Gives the old object if it can be deleted.
    pub(in crate::objects) fn replace(&mut self, gl: &Gl, id: ResourceId, fresh: Texture) -> Result<Option<Texture>> {
        let texture = self.records.edit(id)?;
        let parameters = texture.parameters.clone();
        let old = mem::replace(texture, Texture { parameters, ..fresh });
        texture.apply_parameter_changes(gl, &Parameters::default(), &texture.parameters);

        // The object that the frame started with stays, as views may share it.
        if self.records.at_start(id).is_some_and(|start| start.name == old.name) {
            old.apply_parameter_changes(gl, &old.parameters, &Parameters::default());
            return Ok(None);
        }
        Ok(Some(old))
    }

    pub fn attach_buffer(
        &mut self,
        gl: &Gl,
        buffers: &Buffers,
        id: ResourceId,
        internal: u32,
        range: BufferRange,
    ) -> Result<()> {
        self.has_new_outputs = true;
        let texture = self.edit_as(id, gl::TEXTURE_BUFFER)?;
        texture.backing = Backing::Buffer { range, internal };
        texture.apply_buffer(gl, buffers)
    }

    pub fn set_parameter(&mut self, gl: &Gl, id: ResourceId, target: u32, parameter: Parameter) -> Result<()> {
        // The default texture is not captured.
        if id.is_null() {
            return Ok(());
        }
        let texture = self.edit_as(id, target)?;
        let target = GLenum(texture.shape.target);
        for part in parameter.parts() {
            // The driver gets one that it will refuse too, so that its error is noted.
            if texture.parameters.set(part, target) || part.is_refused(target) {
                texture.apply_parameter(gl, part);
            }
        }
        self.sampled_name(gl, id).map(drop)
    }

    /// What a unit holds for a texture, with its parameters up to date: the texture itself, or its stand-in.
    fn sampled_name(&mut self, gl: &Gl, id: ResourceId) -> Result<Option<gl::Texture>> {
        self.records.find(id).map(|texture| self.stand_ins.name_for(gl, id, texture)).transpose()
    }

    /// Makes the stand-ins for a texture and for its views, ahead of their use.
    pub fn prepare_stand_in(&mut self, gl: &Gl, id: ResourceId, image: &Rc<StandIn>) -> Result<()> {
        self.records.get(id)?;
        let wanted = BTreeMap::from([(id, image.clone())]);
        self.records.entries().try_for_each(|(key, texture)| match key {
            TextureKey::Resource(id) => self.stand_ins.prepare(gl, &wanted, id, texture),
            TextureKey::WindowDepth(_) => Ok(()),
        })
    }

    /// The targets of texture units that hold a texture.
    pub fn bindings(&self) -> impl Iterator<Item = TextureBinding> {
        self.bound.keys().copied()
    }

    pub fn bind(&mut self, gl: &Gl, TextureBinding { unit, target }: TextureBinding, id: ResourceId) -> Result<()> {
        let target = texture_target(target.0);
        let binding = TextureBinding { unit, target: GLenum(target) };
        if self.records.find(id).is_some_and(|texture| texture.shape.target == gl::NONE) {
            self.edit_as(id, target)?;
        }
        let name = self.sampled_name(gl, id)?;
        if name.is_some() {
            let units = gl.limits.spare_unit;
            require!(
                unit < units,
                Unsupported,
                "this device has {units} texture units to give, and the call needs unit {unit}"
            );
            self.bound.insert(binding, id);
        } else if self.bound.remove(&binding).is_none() {
            return Ok(());
        }
        unsafe {
            gl.active_texture(gl::TEXTURE0 + unit);
            gl.bind_texture(target, name);
        }
        Ok(())
    }

    /// Binds a texture to its own target. A null ID clears all the unit's targets.
    pub fn bind_to_unit(&mut self, gl: &Gl, unit: u32, id: ResourceId) -> Result<()> {
        if let Some(texture) = self.records.find(id) {
            return self.bind(gl, TextureBinding { unit, target: GLenum(texture.shape.target) }, id);
        }
        let of_unit = TextureBinding { unit, target: GLenum(0) }..=TextureBinding { unit, target: GLenum(u32::MAX) };
        let bindings: Vec<_> = self.bound.range(of_unit).map(|(&binding, _)| binding).collect();
        bindings.into_iter().try_for_each(|binding| self.bind(gl, binding, ResourceId::NULL))
    }

    /// Binds a texture again wherever it is bound, because the driver's object has changed.
    pub(in crate::objects) fn rebind(&mut self, gl: &Gl, id: ResourceId) -> Result<()> {
        let bindings: Vec<_> = self.bindings().filter(|binding| self.bound[binding] == id).collect();
        bindings.into_iter().try_for_each(|binding| self.bind(gl, binding, id))
    }

    /// The image units that hold a texture, by their numbers.
    pub fn image_units(&self) -> &BTreeMap<u32, ImageUnit> {
        &self.image_units
    }

    pub fn bind_image(&mut self, gl: &Gl, unit: u32, image: ImageUnit) -> Result<()> {
        self.has_new_outputs = true;
        let Some(texture) = self.records.find(image.texture) else {
            self.image_units.remove(&unit);
            unsafe { gl.bind_image_texture(unit, None, 0, false, 0, gl::READ_ONLY, gl::RGBA8) };
            return Ok(());
        };
        let level = fit(image.level)?;
        let is_layered = image.layer.is_none();
        let layer = fit(image.layer.unwrap_or(0))?;
        unsafe {
            gl.bind_image_texture(unit, Some(texture.name), level, is_layered, layer, image.access.0, image.format.0)
        };
        self.image_units.insert(unit, image);
        Ok(())
    }

    /// Binds all of a texture's first mip, to be read and written in its own format.
    pub fn bind_whole_image(&mut self, gl: &Gl, unit: u32, id: ResourceId) -> Result<()> {
        let format = self.records.find(id).and_then(|texture| match texture.backing {
            Backing::Buffer { internal, .. } => Some(internal),
            _ => texture.shape.levels.get(&0).map(|level| level.texels.internal),
        });
        self.bind_image(gl, unit, ImageUnit::whole(id, GLenum(format.unwrap_or(gl::NONE))))
    }

    /// `before_delete` is told of each object of the driver's that is about to go.
    pub(in crate::objects) fn roll_back(
        &mut self,
        gl: &Gl,
        buffers: &Buffers,
        mut before_delete: impl FnMut(gl::Texture),
    ) -> Result<()> {
        for Undone { key, edited } in self.records.roll_back() {
            let texture = self.records.amend(key)?;
            let mut applied = &edited.parameters;
            let defaults = Parameters::default();
            if edited.name != texture.name || edited.shape != texture.shape {
                // If the frame changed the storage in place, only a new object has the old shape.
                if edited.name == texture.name {
                    texture.name = Texture::new(gl, texture.shape.clone())?.name;
                }
                before_delete(edited.name);
                edited.delete(gl);
                applied = &defaults;
            }
            texture.apply_parameter_changes(gl, applied, &texture.parameters);
            if texture.shape.target == gl::TEXTURE_BUFFER && texture.backing != edited.backing {
                texture.apply_buffer(gl, buffers)?;
            }
        }
        Ok(())
    }
}
