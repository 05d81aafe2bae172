//! What a descriptor describes.

use alloc::{collections::BTreeMap, rc::Rc};

use crate::{
    api::d3d12::{D3D12_SAMPLER_DESC2, D3D12Descriptor, D3D12DescriptorType as Type},
    format::Format,
    state::{
        Origin,
        Setting::*,
        Settings, Value, View, d3d,
        settings::{WRAPS, symbols},
    },
};

#[derive(Clone)]
pub struct Descriptor {
    pub view: View,
    pub sampler: Option<Rc<Settings>>,
    pub origin: Origin,
}

/// By index. Empty descriptors are left out.
pub type Heap = BTreeMap<u32, Descriptor>;

pub fn put(heap: &mut Heap, index: u32, descriptor: Option<Descriptor>) {
    match descriptor {
        Some(descriptor) => heap.insert(index, descriptor),
        None => heap.remove(&index),
    };
}

pub fn sampler(description: &D3D12_SAMPLER_DESC2, origin: Origin) -> Settings {
    d3d::sampler!(description, origin)
}

/// Only the member for the view's dimension was read, and the others are zero.
macro_rules! any {
    ($desc:expr, $field:ident: $($dimension:ident)*) => { 0 $(| $desc.$dimension.$field)* };
}

pub fn describe(it: &D3D12Descriptor, origin: Origin) -> Option<Descriptor> {
    let texels =
        |format: u32, mip, layer| View { format: Format::from_dxgi(format), mip, layer, ..View::whole(it.resource) };
    let elements = |view: View, first: u64, count: u32, stride: u32| {
        let size = view.format.map_or(stride, Format::block_bytes).into();
        View { format: view.format, ..View::range(it.resource, first.saturating_mul(size), u64::from(count) * size) }
    };
    let view = match it.type_ {
        // No sampler has an address mode of zero.
        Type::Sampler if it.sampler.address_u.0 != 0 => {
            return Some(Descriptor {
                view: View::default(),
                sampler: Some(Rc::new(sampler(&it.sampler, origin))),
                origin,
            });
        }
        Type::CBV => {
            View::range(it.cbv.buffer_location.buffer, it.cbv.buffer_location.offset, it.cbv.size_in_bytes.into())
        }
        Type::SRV => {
            let (of, buffer) = (&it.srv, &it.srv.buffer);
            let mip = any!(of, most_detailed_mip: texture1_d texture1_d_array texture2_d texture2_d_array texture3_d)
                | any!(of, most_detailed_mip: texture_cube texture_cube_array);
            let layer = any!(of, first_array_slice: texture1_d_array texture2_d_array texture2_dms_array);
            let view = texels(of.format.0, mip, layer | of.texture_cube_array.first2_d_array_face);
            match of.raytracing_acceleration_structure.location.buffer.non_null() {
                Some(structure) => View::range(structure, of.raytracing_acceleration_structure.location.offset, 0),
                None if buffer.num_elements == 0 => view,
                None => elements(view, buffer.first_element, buffer.num_elements, buffer.structure_byte_stride),
            }
        }
        Type::UAV => {
            let (of, buffer) = (&it.uav, &it.uav.buffer);
            let mip = any!(of, mip_slice: texture1_d texture1_d_array texture2_d texture2_d_array texture3_d);
            let layer = any!(of, first_array_slice: texture1_d_array texture2_d_array texture2_dms_array);
            let view = texels(of.format.0, mip, layer | of.texture3_d.first_w_slice);
            if buffer.num_elements == 0 {
                view
            } else {
                elements(view, buffer.first_element, buffer.num_elements, buffer.structure_byte_stride)
            }
        }
        Type::RTV => {
            let mip = any!(it.rtv, mip_slice: texture1_d texture1_d_array texture2_d texture2_d_array texture3_d);
            let layer = any!(it.rtv, first_array_slice: texture1_d_array texture2_d_array texture2_dms_array);
            texels(it.rtv.format.0, mip, layer | it.rtv.texture3_d.first_w_slice)
        }
        Type::DSV => {
            let mip = any!(it.dsv, mip_slice: texture1_d texture1_d_array texture2_d texture2_d_array);
            texels(
                it.dsv.format.0,
                mip,
                any!(it.dsv, first_array_slice: texture1_d_array texture2_d_array texture2_dms_array),
            )
        }
        _ => return None,
    };
    view.resource.non_null().map(|_| Descriptor { view, sampler: None, origin })
}
