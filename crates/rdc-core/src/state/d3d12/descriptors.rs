//! What a descriptor describes.

use alloc::{collections::BTreeMap, rc::Rc};
use core::cell::RefCell;

use super::heaps::Held;
use crate::{
    Capture, Finding, ResourceId,
    api::d3d12::{
        D3D12_DSV_FLAGS, D3D12_SHADER_RESOURCE_VIEW_DESC, D3D12_SRV_DIMENSION, D3D12BufferLocation,
        D3D12ComponentMapping, D3D12Descriptor, D3D12DescriptorType as Type,
    },
    contents::{Contents, Swizzle, SwizzleSource, ViewDescription},
    state::{Counter, Sampling, View},
    typed::Read,
};

/// So many decoded descriptors are kept, which take about 10 MB.
const CACHED: usize = 32_768;

#[derive(Clone, Default)]
pub struct Descriptor {
    pub view: View,
    pub sampling: Option<Rc<Sampling>>,
    pub depth_flags: D3D12_DSV_FLAGS,
}

/// False for a null descriptor, and for one that was never written.
pub fn holds_something(it: &D3D12Descriptor) -> bool {
    match it.type_ {
        // An unwritten sampler is all zeros, and no address mode is zero.
        Type::Sampler => it.sampler.address_u.0 != 0,
        Type::CBV => !it.cbv.buffer_location.buffer.is_null(),
        _ => !it.resource.is_null() || !it.srv.raytracing_acceleration_structure.location.buffer.is_null(),
    }
}

/// `None` if it holds nothing.
pub fn describe(it: &D3D12Descriptor, contents: &Contents) -> Option<Descriptor> {
    if !holds_something(it) {
        return None;
    }
    let view = match it.type_ {
        Type::Sampler => {
            return Some(Descriptor { sampling: Some(Rc::new((&it.sampler).into())), ..Descriptor::default() });
        }
        Type::CBV => buffer_range(&it.cbv.buffer_location, it.cbv.size_in_bytes.into()),
        Type::SRV => shader_resource(it.resource, &it.srv, contents),
        Type::UAV => {
            let offset = it.uav.buffer.counter_offset_in_bytes;
            let counter = it.counter_resource.non_null().map(|buffer| Counter::InBuffer { buffer, offset });
            View { counter, ..view(it.resource, (&it.uav).into(), it.uav.buffer.structure_byte_stride, contents) }
        }
        Type::RTV => view(it.resource, (&it.rtv).into(), 0, contents),
        Type::DSV => view(it.resource, (&it.dsv).into(), 0, contents),
        _ => return None,
    };
    Some(Descriptor { view, sampling: None, depth_flags: it.dsv.flags })
}

/// A null descriptor gives the view of no resource.
pub fn view_of(descriptor: &D3D12Descriptor, contents: &Contents) -> View {
    describe(descriptor, contents).map_or_else(View::default, |it| it.view)
}

pub fn buffer_range(location: &D3D12BufferLocation, size: u64) -> View {
    View { offset: location.offset, size: Some(size), ..View::whole(location.buffer) }
}

fn view(resource: ResourceId, description: ViewDescription, stride: u32, contents: &Contents) -> View {
    let part = description.view(resource, contents.texture(resource), stride);
    let whole = View { format: part.format, ..View::whole(resource) };
    if description.is_of_buffer() {
        let stride = (stride > 0 && part.format.is_none()).then_some(stride);
        return View { offset: part.offset, size: Some(part.size), stride, ..whole };
    }
    let stated = |count: u32| (count != u32::MAX).then_some(count);
    View {
        mip: part.first_mip,
        mips: stated(part.mips),
        layer: part.first_layer,
        layers: stated(part.layers),
        dimension: part.dimension,
        aspect: part.aspect,
        ..whole
    }
}

fn shader_resource(resource: ResourceId, it: &D3D12_SHADER_RESOURCE_VIEW_DESC, contents: &Contents) -> View {
    if it.view_dimension == D3D12_SRV_DIMENSION::D3D12_SRV_DIMENSION_RAYTRACING_ACCELERATION_STRUCTURE {
        let location = &it.raytracing_acceleration_structure.location;
        return View::range(location.buffer, location.offset, 0);
    }
    // Only the member for the view's dimension was read, and the others are zero.
    let clamps = [
        it.texture1_d.resource_min_lod_clamp,
        it.texture1_d_array.resource_min_lod_clamp,
        it.texture2_d.resource_min_lod_clamp,
        it.texture2_d_array.resource_min_lod_clamp,
        it.texture3_d.resource_min_lod_clamp,
        it.texture_cube.resource_min_lod_clamp,
        it.texture_cube_array.resource_min_lod_clamp,
    ];
    View {
        swizzle: swizzle(it.shader4_component_mapping),
        min_lod: clamps.into_iter().fold(0.0, f32::max),
        ..view(resource, it.into(), it.buffer.structure_byte_stride, contents)
    }
}

fn swizzle(D3D12ComponentMapping(bits): D3D12ComponentMapping) -> Swizzle {
    use SwizzleSource::*;
    // A real mapping has bit 12 set. The default view is stored as zeros.
    if bits == 0 {
        return Swizzle::default();
    }
    let source = |shift: u32| [Red, Green, Blue, Alpha, Zero, One].get((bits >> shift & 7) as usize).copied();
    Swizzle([0, 3, 6, 9].map(|shift| source(shift).unwrap_or(Zero)))
}

/// Reads descriptors from the capture as they are needed, and keeps the latest by their offset in the stream.
pub struct DescriptorCache {
    contents: Rc<Contents>,
    decoded: RefCell<BTreeMap<u64, Descriptor>>,
}

impl DescriptorCache {
    pub fn new(contents: Rc<Contents>) -> Self {
        Self { contents, decoded: RefCell::default() }
    }

    pub fn read(&self, capture: &Capture, held: Held) -> Result<Descriptor, Finding> {
        let mut decoded = self.decoded.borrow_mut();
        if let Some(descriptor) = decoded.get(&held.offset) {
            return Ok(descriptor.clone());
        }
        let mut reader = capture.payload_reader(held.origin.chunk, held.offset..u64::MAX);
        let stored = D3D12Descriptor::read(&mut reader);
        capture.stream.outcome(&reader, Some(held.origin.chunk))?;
        let descriptor = describe(&stored, &self.contents).unwrap_or_default();
        if decoded.len() == CACHED {
            decoded.clear();
        }
        decoded.insert(held.offset, descriptor.clone());
        Ok(descriptor)
    }
}
