//! What a command list has bound, and what each command does to that.

use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::RangeInclusive;

use super::{descriptors::buffer_range, root::Root};
use crate::{
    ResourceId,
    api::d3d12::*,
    state::{
        bind,
        d3d::{Bound, Dynamic, Input},
        model::*,
        slots,
    },
};

/// The chunks from `SetComputeRootDescriptorTable` on. They share their layouts with the graphics ones.
const COMPUTE_ROOT_CHUNKS: RangeInclusive<u16> = 1072..=1078;
/// One of resources, and one of samplers.
const BOUND_HEAPS: usize = 2;
/// The most sample positions, over all pixels of their grid.
const SAMPLE_POSITIONS: usize = 16;

#[derive(Clone, Default)]
pub struct List {
    pub pipeline: Bound,
    /// `pipeline` is a ray tracing state object.
    pub traces_rays: bool,
    pub graphics_root: Root,
    pub compute_root: Root,
    pub heaps: Vec<Bound>,
    pub input: Input,
    pub stream_outputs: BTreeMap<u32, FeedbackBuffer>,
    pub targets: Vec<Target>,
    /// The call that began the open render pass.
    pub render_pass: Option<Origin>,
    pub view_mask: u32,
    pub condition: Option<Condition>,
    pub dynamic: Dynamic,
    /// It replaces the pipeline's, until the next pipeline is set.
    pub strip_cut: Option<D3D12_INDEX_BUFFER_STRIP_CUT_VALUE>,
    /// So does this.
    pub depth_bias: Option<Traced<DepthBias>>,
    pub depth_bounds: Option<Traced<[f32; 2]>>,
    pub sample_locations: Traced<Option<SampleLocations>>,
    pub has_shading_rate: bool,
    pub has_shading_rate_image: bool,
}

impl List {
    pub fn apply(&mut self, call: &Call, chunk_id: u16, origin: Origin) {
        match call {
            Call::Reset(c) => self.clear(c.p_initial_state, origin),
            Call::ClearState(c) => self.clear(c.p_pipeline_state, origin),
            Call::SetPipelineState(c) => self.set_pipeline(c.p_pipeline_state, origin),
            Call::SetPipelineState1(c) => {
                self.set_pipeline(c.p_state_object, origin);
                self.traces_rays = true;
            }
            Call::SetDescriptorHeaps(c) => self.set_heaps(&c.pp_descriptor_heaps, origin),
            Call::SetPredication(c) => self.condition = condition(c, origin),
            Call::IASetPrimitiveTopology(c) => self.input.set_topology(c.primitive_topology, origin),
            Call::IASetIndexBufferStripCutValue(c) => self.strip_cut = Some(c.ib_strip_cut_value),
            Call::IASetIndexBuffer(c) => {
                let it = c.p_view.clone().unwrap_or_default();
                self.set_indices(buffer_range(&it.buffer_location, it.size_in_bytes.into()), it.format, origin);
            }
            Call::IASetVertexBuffers(c) => {
                for (slot, it) in views(c.start_slot, c.num_views, &c.p_views) {
                    let range = buffer_range(&it.buffer_location, it.size_in_bytes.into());
                    self.set_vertices(slot, range, it.stride_in_bytes, origin);
                }
            }
            Call::SOSetTargets(c) => {
                for (slot, it) in views(c.start_slot, c.num_views, &c.p_views) {
                    self.set_stream_output(slot, &it, origin);
                }
            }
            Call::RSSetViewports(c) => self.dynamic.set_viewports(c.p_viewports.iter(), origin),
            Call::RSSetScissorRects(c) => self.dynamic.set_scissors(c.p_rects.iter(), origin),
            Call::RSSetDepthBias(c) => {
                let bias =
                    DepthBias { constant: c.depth_bias, slope: c.slope_scaled_depth_bias, clamp: c.depth_bias_clamp };
                self.depth_bias = Some(origin.sets(bias));
            }
            Call::RSSetShadingRate(c) => self.has_shading_rate = varies_rate(c),
            Call::RSSetShadingRateImage(c) => self.has_shading_rate_image = !c.shading_rate_image.is_null(),
            Call::SetSamplePositions(c) => self.sample_locations = origin.sets(sample_locations(c)),
            Call::SetViewInstanceMask(c) => self.view_mask = c.mask,
            Call::OMSetBlendFactor(c) => self.dynamic.set_blend_factor(&c.blend_factor, origin),
            Call::OMSetDepthBounds(c) => self.depth_bounds = Some(origin.sets([c.min, c.max])),
            Call::OMSetStencilRef(c) => self.dynamic.stencil_references = origin.sets([c.stencil_ref; 2]),
            Call::OMSetFrontAndBackStencilRef(c) => {
                self.dynamic.stencil_references = origin.sets([c.front_stencil_ref, c.back_stencil_ref]);
            }
            Call::EndRenderPass(_) => {
                self.targets.clear();
                self.render_pass = None;
            }
            _ => self.root(COMPUTE_ROOT_CHUNKS.contains(&chunk_id)).apply(call, origin),
        }
    }

    pub fn root(&mut self, is_compute: bool) -> &mut Root {
        if is_compute { &mut self.compute_root } else { &mut self.graphics_root }
    }

    fn clear(&mut self, pipeline: ResourceId, origin: Origin) {
        *self = Self { pipeline: Bound { id: pipeline, origin }, ..Self::default() };
    }

    pub fn set_pipeline(&mut self, id: ResourceId, origin: Origin) {
        self.pipeline = Bound { id, origin };
        self.traces_rays = false;
        self.strip_cut = None;
        self.depth_bias = None;
    }

    fn set_heaps(&mut self, heaps: &[ResourceId], origin: Origin) {
        self.heaps = heaps.iter().take(BOUND_HEAPS).map(|&id| Bound { id, origin }).collect();
        self.graphics_root.keep_tables_in(heaps);
        self.compute_root.keep_tables_in(heaps);
    }

    pub fn set_indices(&mut self, range: View, format: DXGI_FORMAT, origin: Origin) {
        self.input.set_indices(range.resource, range.offset, range.size, format, origin);
    }

    pub fn set_vertices(&mut self, slot: u32, range: View, stride: u32, origin: Origin) {
        let View { resource: buffer, offset, size, .. } = range;
        self.input.set_vertices(VertexBuffer { slot, buffer, offset, size, stride, origin });
    }

    fn set_stream_output(&mut self, slot: u32, it: &D3D12_STREAM_OUTPUT_BUFFER_VIEW, origin: Origin) {
        let filled = &it.buffer_filled_size_location;
        let counter = filled.buffer.non_null().map(|buffer| Counter::InBuffer { buffer, offset: filled.offset });
        let view = View { counter, ..buffer_range(&it.buffer_location, it.size_in_bytes) };
        bind(&mut self.stream_outputs, slot, view.resource, FeedbackBuffer { slot, view, appends: true, origin });
    }
}

/// Each slot that a call sets, with its view. A null array of views empties them all.
fn views<T: Clone + Default>(first: u32, count: u32, given: &[T]) -> impl Iterator<Item = (u32, T)> {
    slots(first).zip(0..count as usize).map(|(slot, at)| (slot, given.get(at).cloned().unwrap_or_default()))
}

/// The operation says when work is skipped.
fn condition(call: &SetPredication, origin: Origin) -> Option<Condition> {
    let runs_if_zero = call.operation == D3D12_PREDICATION_OP::D3D12_PREDICATION_OP_NOT_EQUAL_ZERO;
    let resource = call.p_buffer.non_null()?;
    Some(Condition { resource, offset: call.aligned_buffer_offset, width: 8, runs_if_zero, origin })
}

fn varies_rate(call: &RSSetShadingRate) -> bool {
    let passes_through = D3D12_SHADING_RATE_COMBINER::D3D12_SHADING_RATE_COMBINER_PASSTHROUGH;
    call.base_shading_rate != D3D12_SHADING_RATE::D3D12_SHADING_RATE_1X1
        || call.combiners.iter().any(|&combiner| combiner != passes_through)
}

/// Positions are in sixteenths of a pixel from its centre, for one pixel or for a quad. None restores the standard ones.
fn sample_locations(call: &SetSamplePositions) -> Option<SampleLocations> {
    let position = |it: &D3D12_SAMPLE_POSITION| [it.x, it.y].map(|offset| 0.5 + f32::from(offset) / 16.0);
    let positions: Vec<_> = call.p_sample_positions.iter().take(SAMPLE_POSITIONS).map(position).collect();
    let grid = if call.num_pixels == 4 { [2, 2] } else { [1, 1] };
    (!positions.is_empty()).then_some(SampleLocations { grid, positions })
}
