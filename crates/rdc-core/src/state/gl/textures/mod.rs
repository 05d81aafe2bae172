//! Textures and sampler objects, as the calls leave them.

mod sampling;
mod storage;
mod texture;

use alloc::vec::Vec;

use self::{sampling::TracedParameters, storage::Storage};
pub use self::{storage::Image, texture::Texture};
use crate::{
    Api, Capture, ResourceId,
    api::gl::{Call, GLNamespace, GLenum},
    meaning::gl::{self, Owner},
    state::{Objects, Origin, Sampler},
};

#[derive(Clone, Default)]
pub struct Textures {
    textures: Objects<Texture>,
    samplers: Objects<TracedParameters>,
    /// The mips to which the last call gave another size or format.
    pub reshaped: Vec<Image>,
}

impl Textures {
    pub fn apply(&mut self, call: &Call, origin: Origin, capture: &Capture) {
        self.reshaped.clear();
        match call {
            Call::GlCreateTextures(c) => self.introduce(c.texture, c.target),
            Call::GlBindTexture(c) => self.introduce(c.texture, c.target),
            Call::GlBindMultiTextureEXT(c) => self.introduce(c.texture, c.target),
            Call::GlTextureView(c) => self.introduce(c.texture, c.target),
            Call::GlGenerateTextureMipmapEXT(c) => self.reshaped = self.edit(c.texture, c.target).generate_mips(),
            Call::InitialContents(c) if c.kind == GLNamespace::Texture => {
                let texture = self.edit(c.id, c.texture.target);
                texture.storage.restore(&c.texture);
                texture.parameters.set(gl::saved_texture_parameters(&c.texture, capture), texture.target, origin);
            }
            Call::InitialContents(c) if c.kind == GLNamespace::Sampler && c.sampler.valid => {
                let parameters = gl::saved_sampler_parameters(&c.sampler, capture);
                self.samplers.edit(c.id).set(parameters, GLenum::GL_NONE, origin);
            }
            _ => {}
        }
        if let Some((id, storage)) = Storage::given_by(call) {
            self.edit(id, GLenum::GL_NONE).storage = storage;
        } else if let Some((id, image)) = Image::given_by(call) {
            let is_new = self.edit(id, GLenum::GL_NONE).define(image);
            self.reshaped.extend(is_new.then_some(image));
        }
        match gl::parameter_set_by(call) {
            Some((Owner::Texture { id, target }, parameter)) => {
                let texture = self.edit(id, target);
                texture.parameters.set([parameter], texture.target, origin);
            }
            Some((Owner::Sampler(id), parameter)) => self.samplers.edit(id).set([parameter], GLenum::GL_NONE, origin),
            None => {}
        }
    }

    /// The first call with a target decides a texture's kind for good.
    fn edit(&mut self, id: ResourceId, call_target: GLenum) -> &mut Texture {
        let texture = self.textures.edit(id);
        texture.id = id;
        if texture.target == GLenum::GL_NONE {
            texture.target = gl::texture_target(call_target);
        }
        texture
    }

    /// It leaves a texture that has its kind alone, so that snapshots go on sharing it.
    fn introduce(&mut self, id: ResourceId, call_target: GLenum) {
        if self.target(id).is_none() {
            self.edit(id, call_target);
        }
    }

    /// `None` for a texture that the capture leaves out.
    pub fn get(&self, id: ResourceId) -> Option<&Texture> {
        self.textures.get(id).map(|texture| &**texture).filter(|_| !id.is_null())
    }

    pub fn target(&self, id: ResourceId) -> Option<GLenum> {
        self.get(id).map(|texture| texture.target).filter(|&target| target != GLenum::GL_NONE)
    }

    /// How a unit filters `texture`: by its sampler object, or with a null one by the texture's own parameters.
    pub fn sampler(&self, texture: &Texture, id: ResourceId, are_cubes_seamless: bool) -> Sampler {
        let unedited = TracedParameters::default();
        let (parameters, target) = match id.non_null() {
            Some(id) => (self.samplers.get(id).map_or(&unedited, |sampler| sampler), GLenum::GL_NONE),
            None => (&texture.parameters, texture.target),
        };
        let mut sampling = parameters.sampling(target, texture.sampled_format());
        sampling.is_seamless |= are_cubes_seamless;
        sampling.is_unnormalised = texture.target == GLenum::GL_TEXTURE_RECTANGLE;
        Sampler::new(Api::Gl, id, sampling, parameters.origin)
    }

    pub fn weight(&self) -> usize {
        self.textures.weight(|_| 1024) + self.samplers.weight(|_| 512)
    }
}
