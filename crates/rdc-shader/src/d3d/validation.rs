//! DXIL's PSV0 part, by which the runtime validates a pipeline. It has the shader's registers, but no names.

use super::{
    bytes::Bytes,
    registers::{Registers, ResourceType},
};
use crate::{Reflection, Stage};

/// Values of `PSVResourceType`.
mod binding_type {
    pub const SAMPLER: u32 = 1;
    pub const CBV: u32 = 2;
    pub const SRV_TYPED: u32 = 3;
    pub const SRV_RAW: u32 = 4;
    pub const SRV_STRUCTURED: u32 = 5;
    pub const UAV_TYPED: u32 = 6;
    pub const UAV_RAW: u32 = 7;
    pub const UAV_STRUCTURED: u32 = 8;
    pub const UAV_STRUCTURED_WITH_COUNTER: u32 = 9;
}

/// A value of `PSVResourceKind`.
const ACCELERATION_STRUCTURE: u32 = 16;
/// The offset of the group size in the runtime information. Early versions end before it.
const GROUP_SIZE_OFFSET: u32 = 36;

pub fn read(part: Bytes, stage: Option<Stage>, reflection: &mut Reflection) {
    let runtime_info_bytes = part.word(0);
    let runtime_info = part.skip_words(1).take(runtime_info_bytes);
    let group_size = runtime_info.skip(GROUP_SIZE_OFFSET);
    if matches!(stage, Some(Stage::Compute | Stage::Task | Stage::Mesh)) && !group_size.is_empty() {
        reflection.add_group_size(group_size.words());
    }

    let table = part.skip_words(1).skip(runtime_info_bytes);
    let [count, record_bytes] = table.words();
    for record in table.skip_words(2).records(count, record_bytes) {
        let [binding_type, space, first, last, resource_kind] = record.words();
        if let Some(resource_type) = resource_type(binding_type, resource_kind) {
            reflection.resources.push(resource_type.unnamed(Registers { space, first, last }, None));
        }
    }
}

fn resource_type(binding: u32, resource_kind: u32) -> Option<ResourceType> {
    use binding_type::*;
    Some(match binding {
        _ if resource_kind == ACCELERATION_STRUCTURE => ResourceType::ACCELERATION_STRUCTURE,
        SAMPLER => ResourceType::SAMPLER,
        CBV => ResourceType::CONSTANT_BUFFER,
        SRV_TYPED => texture(resource_kind),
        SRV_RAW => ResourceType::RAW_BUFFER,
        SRV_STRUCTURED => ResourceType::STRUCTURED_BUFFER,
        UAV_TYPED => texture(resource_kind).uav(),
        UAV_RAW => ResourceType::RAW_BUFFER.uav(),
        UAV_STRUCTURED | UAV_STRUCTURED_WITH_COUNTER => ResourceType::STRUCTURED_BUFFER.uav(),
        _ => return None,
    })
}

/// The type of a `PSVResourceKind`.
pub fn texture(resource_kind: u32) -> ResourceType {
    match resource_kind {
        1 => ResourceType::TEXTURE_1D,
        2 => ResourceType::TEXTURE_2D,
        3 => ResourceType::TEXTURE_2D_MS,
        4 => ResourceType::TEXTURE_3D,
        5 => ResourceType::TEXTURE_CUBE,
        6 => ResourceType::TEXTURE_1D_ARRAY,
        7 => ResourceType::TEXTURE_2D_ARRAY,
        8 => ResourceType::TEXTURE_2D_MS_ARRAY,
        9 => ResourceType::TEXTURE_CUBE_ARRAY,
        10 => ResourceType::TYPED_BUFFER,
        _ => ResourceType::TEXTURE,
    }
}
