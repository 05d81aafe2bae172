//! What each call does to a context.

use core::mem;

use super::context::{Context, Run, Targets};
use crate::{
    ResourceId,
    api::d3d11::{
        Call, D3D11RTVCount, D3D11RenderState, D3D11UAVCount, OMSetRenderTargetsAndUnorderedAccessViews, ShaderStage,
    },
    state::{Origin, Stage, d3d::Bound},
};

/// The stages' calls share their layouts, so only a chunk's ID tells whose it is.
fn stage_of(chunk_id: u16) -> Option<Stage> {
    match chunk_id {
        1036..=1039 | 1103 => Some(Stage::Vertex),
        1040..=1043 | 1104 => Some(Stage::TessControl),
        1044..=1047 | 1105 => Some(Stage::TessEvaluation),
        1048..=1051 | 1106 => Some(Stage::Geometry),
        1053..=1056 | 1107 => Some(Stage::Fragment),
        1057..=1061 | 1108 => Some(Stage::Compute),
        _ => None,
    }
}

impl Context {
    pub fn apply(&mut self, call: &Call, chunk_id: u16, origin: Origin) {
        if mem::take(&mut self.has_streamed) {
            self.stream_outputs.iter_mut().for_each(|buffer| buffer.appends = true);
        }
        if let Some(stage) = stage_of(chunk_id) {
            return self.apply_to_stage(stage, call, origin);
        }
        match call {
            Call::CaptureBegin(c) => {
                self.restore(&c.state, origin);
                let has_begun = |id| c.hidden_stream_out_counters.iter().any(|it| it.id == id && it.counter_value > 0);
                self.stream_outputs.iter_mut().for_each(|buffer| buffer.appends |= has_begun(buffer.view.resource));
            }
            Call::SwapDeviceContextState(c) => self.restore(&c.p_state, origin),
            Call::PostFinishCommandListSet(c) => self.restore(&c.state, origin),
            Call::SetPredication(c) => self.set_predicate(c.p_predicate, c.predicate_value, origin),
            Call::IASetInputLayout(c) => self.input_layout = Bound { id: c.p_input_layout, origin },
            Call::IASetPrimitiveTopology(c) => self.input.set_topology(c.topology, origin),
            Call::IASetIndexBuffer(c) => self.bind_indices(c.p_index_buffer, c.offset, c.format, origin),
            Call::IASetVertexBuffers(c) => {
                self.bind_vertices(c.start_slot, &c.pp_vertex_buffers, &c.p_strides, &c.p_offsets, origin);
            }
            Call::SOSetTargets(c) => self.bind_stream_outputs(&c.pp_so_targets, &c.p_offsets, origin),
            Call::RSSetViewports(c) => self.dynamic.set_viewports(c.p_viewports.iter(), origin),
            Call::RSSetScissorRects(c) => self.dynamic.set_scissors(c.p_rects.iter(), origin),
            Call::RSSetState(c) => self.rasteriser_state = Bound { id: c.p_rasterizer_state, origin },
            Call::OMSetDepthStencilState(c) => self.set_depth_stencil(c.p_depth_stencil_state, c.stencil_ref, origin),
            Call::OMSetBlendState(c) => self.set_blend(c.p_blend_state, &c.blend_factor, c.sample_mask, origin),
            Call::OMSetRenderTargets(c) => {
                let targets = Targets { colours: &c.pp_render_target_views, depth: c.p_depth_stencil_view, origin };
                let no_storage = Run { stage: Stage::Fragment, first: 0, ids: &[], origin };
                self.bind_outputs(Some(targets), Some(no_storage), &[]);
            }
            Call::OMSetRenderTargetsAndUnorderedAccessViews(c) => self.set_outputs(c, origin),
            Call::Draw(_)
            | Call::DrawIndexed(_)
            | Call::DrawInstanced(_)
            | Call::DrawIndexedInstanced(_)
            | Call::DrawInstancedIndirect(_)
            | Call::DrawIndexedInstancedIndirect(_)
            | Call::DrawAuto(_) => self.has_streamed = self.stream_output().is_some(),
            _ => {}
        }
    }

    fn apply_to_stage(&mut self, stage: Stage, call: &Call, origin: Origin) {
        let run = |first, ids| Run { stage, first, ids, origin };
        match call {
            Call::SetShaderResources(c) => self.bind_resources(run(c.start_slot, &c.pp_shader_resource_views)),
            Call::SetSamplers(c) => self.bind_samplers(run(c.start_slot, &c.pp_samplers)),
            Call::SetConstantBuffers(c) => self.bind_constants(run(c.start_slot, &c.pp_constant_buffers), &[], &[]),
            Call::SetConstantBuffers1(c) => {
                self.bind_constants(run(c.start_slot, &c.pp_constant_buffers), &c.p_first_constant, &c.p_num_constants);
            }
            Call::CSSetUnorderedAccessViews(c) => {
                self.bind_storage(run(c.start_slot, &c.pp_unordered_access_views), &c.p_uav_initial_counts);
            }
            Call::VSSetShader(c) => self.bind_shader(stage, c.p_shader, &c.pp_class_instances, origin),
            Call::HSSetShader(c) => self.bind_shader(stage, c.p_shader, &c.pp_class_instances, origin),
            Call::DSSetShader(c) => self.bind_shader(stage, c.p_shader, &c.pp_class_instances, origin),
            Call::GSSetShader(c) => self.bind_shader(stage, c.p_shader, &c.pp_class_instances, origin),
            Call::PSSetShader(c) => self.bind_shader(stage, c.p_shader, &c.pp_class_instances, origin),
            Call::CSSetShader(c) => self.bind_shader(stage, c.p_shader, &c.pp_class_instances, origin),
            _ => {}
        }
    }

    fn set_outputs(&mut self, call: &OMSetRenderTargetsAndUnorderedAccessViews, origin: Origin) {
        let sets_targets = call.num_rt_vs != D3D11RTVCount::D3D11_KEEP_RENDER_TARGETS_AND_DEPTH_STENCIL;
        let sets_storage = call.num_ua_vs != D3D11UAVCount::D3D11_KEEP_UNORDERED_ACCESS_VIEWS;
        let targets = Targets { colours: &call.pp_render_target_views, depth: call.p_depth_stencil_view, origin };
        let ids = &call.pp_unordered_access_views;
        let storage = Run { stage: Stage::Fragment, first: call.uav_start_slot, ids, origin };
        self.bind_outputs(sets_targets.then_some(targets), sets_storage.then_some(storage), &call.p_uav_initial_counts);
    }

    fn set_depth_stencil(&mut self, id: ResourceId, reference: u32, origin: Origin) {
        self.depth_stencil_state = Bound { id, origin };
        self.dynamic.stencil_references = origin.sets([reference; 2]);
    }

    fn set_blend(&mut self, id: ResourceId, factor: &[f32], sample_mask: u32, origin: Origin) {
        self.blend_state = Bound { id, origin };
        self.dynamic.set_blend_factor(factor, origin);
        self.sample_mask = Some(origin.sets(sample_mask));
    }

    /// Takes on a context's whole state.
    fn restore(&mut self, state: &D3D11RenderState, origin: Origin) {
        let D3D11RenderState { ia, so, rs, om, .. } = state;
        *self = Self::new(self.fixed.clone(), origin);
        self.set_predicate(state.predicate, state.predicate_value != 0, origin);

        self.input_layout = Bound { id: ia.layout, origin };
        self.input.set_topology(ia.topo, origin);
        self.bind_indices(ia.index_buffer, ia.index_offset, ia.index_format, origin);
        self.bind_vertices(0, &ia.v_bs, &ia.strides, &ia.offsets, origin);

        self.restore_stage(Stage::Vertex, &state.vs, origin);
        self.restore_stage(Stage::TessControl, &state.hs, origin);
        self.restore_stage(Stage::TessEvaluation, &state.ds, origin);
        self.restore_stage(Stage::Geometry, &state.gs, origin);
        self.restore_stage(Stage::Fragment, &state.ps, origin);
        self.restore_stage(Stage::Compute, &state.cs, origin);
        self.bind_storage(Run { stage: Stage::Compute, first: 0, ids: &state.csua_vs, origin }, &[]);
        self.bind_stream_outputs(&so.buffers, &so.offsets, origin);

        self.rasteriser_state = Bound { id: rs.state, origin };
        self.dynamic.set_viewports(rs.viewports.iter().take(rs.num_views as usize), origin);
        self.dynamic.set_scissors(rs.scissors.iter().take(rs.num_scissors as usize), origin);

        let targets = Targets { colours: &om.render_targets, depth: om.depth_view, origin };
        let storage = Run { stage: Stage::Fragment, first: om.uav_start_slot, ids: &om.ua_vs, origin };
        self.bind_outputs(Some(targets), Some(storage), &[]);
        self.set_depth_stencil(om.depth_stencil_state, om.stenc_ref, origin);
        self.set_blend(om.blend_state, &om.blend_factor, om.sample_mask, origin);
    }

    fn restore_stage(&mut self, stage: Stage, it: &ShaderStage, origin: Origin) {
        let run = |ids| Run { stage, first: 0, ids, origin };
        let class_instances = it.instances.get(..it.num_instances as usize).unwrap_or(&it.instances);
        self.bind_shader(stage, it.object, class_instances, origin);
        self.bind_constants(run(&it.constant_buffers), &it.cb_offsets, &it.cb_counts);
        self.bind_resources(run(&it.sr_vs));
        self.bind_samplers(run(&it.samplers));
    }
}
