//! Samplers, and their YCbCr conversions.
//!
//! Soundness: the driver sees converted structures, with nothing in them that needs a feature which it lacks.

use ash::vk;
use rdc_core::{ResourceId, api::vulkan::*};
use rdc_protocol::NoteKind;
use rdc_replay::Result;

use super::{
    lower::{Lower, Resolve},
    store::{Key, Object, Objects},
};
use crate::{driver::Owned, plan::needs::portability};

type Sampler = Owned<vk::Sampler>;
type Conversion = Owned<vk::SamplerYcbcrConversion>;

/// The sampler of a descriptor. The null ID gives a sampler of our own, since even a null descriptor needs one.
pub fn or_default(objects: &mut Objects, id: ResourceId) -> Result<vk::Sampler> {
    if let Some(call) = objects.definitions.find::<VkCreateSampler>(id) {
        portability::check_mutable_sampler(&objects.gpu.features.subset, &call.create_info)?;
    }
    let sampler = if id.is_null() { objects.get_or(Key::Default, &create_default) } else { objects.get(id) };
    Ok(**sampler?)
}

fn create_default(objects: &mut Objects) -> Result<Sampler> {
    let gpu = &objects.gpu;
    unsafe { Owned::new(gpu, gpu.create_sampler(&vk::SamplerCreateInfo::default(), None)) }
}

impl Object for Sampler {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        let call = objects.definitions.get::<VkCreateSampler>("sampler", id)?;
        let mut info = call.create_info.lower(objects)?;
        let gpu = &objects.gpu;
        if info.anisotropy_enable != vk::FALSE && !gpu.features.has("samplerAnisotropy") {
            objects.cursor.note(NoteKind::Pixels, "the device lacks anisotropic filtering, so samplers do without");
            info.anisotropy_enable = vk::FALSE;
        }
        if info.mip_lod_bias != 0.0 && gpu.features.subset.lacks("samplerMipLodBias") {
            objects.cursor.note(NoteKind::Pixels, "the device lacks samplerMipLodBias, so samplers have no bias");
            info.mip_lod_bias = 0.0;
        }
        info.max_anisotropy = info.max_anisotropy.min(gpu.limits().max_sampler_anisotropy);
        unsafe { Owned::new(gpu, gpu.create_sampler(&info, None)) }
    }
}

impl Resolve for vk::Sampler {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        Ok(**objects.get::<Sampler>(id)?)
    }
}

impl Object for Conversion {
    fn create(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        objects.gpu.features.need("samplerYcbcrConversion")?;
        let call = objects.definitions.get::<VkCreateSamplerYcbcrConversion>("YCbCr conversion", id)?;
        let info = call.create_info.lower(objects)?;
        let gpu = &objects.gpu;
        unsafe { Owned::new(gpu, gpu.create_sampler_ycbcr_conversion(&info, None)) }
    }
}

impl Resolve for vk::SamplerYcbcrConversion {
    fn resolve(objects: &mut Objects, id: ResourceId) -> Result<Self> {
        Ok(**objects.get::<Conversion>(id)?)
    }
}
