//! D3D11's state: one context's bindings. Its state objects never change.

mod uses;

use alloc::{boxed::Box, collections::BTreeMap, rc::Rc, vec::Vec};

use super::{
    Attachment, Attribute, Binding, Class, IndexBuffer, Origin, Sampler,
    Setting::*,
    Settings, Shader, Stage, State, Target, Topology, Tracker, Value, VertexBuffer, View, bind,
    d3d::{self, attributes, blending, depth_stencil, rasteriser, sampler, viewports},
    settings::{EQUATIONS, FACTORS, OUTCOMES, WRAPS, symbols},
    slots,
};
use crate::{
    Capture, ResourceId,
    api::d3d11::{self as api, Call, D3D11RenderState},
    contents::Contents,
    frame::Part,
};

const STAGES: [(&str, Stage); 6] = [
    ("::VS", Stage::Vertex),
    ("::HS", Stage::TessControl),
    ("::DS", Stage::TessEvaluation),
    ("::GS", Stage::Geometry),
    ("::PS", Stage::Fragment),
    ("::CS", Stage::Compute),
];

#[derive(Default)]
struct Fixed {
    contents: Rc<Contents>,
    input_layouts: BTreeMap<ResourceId, Vec<Attribute>>,
    /// State objects and samplers.
    objects: BTreeMap<ResourceId, Rc<Settings>>,
    /// What a null rasteriser, depth-stencil or blend state means.
    defaults: [Settings; 3],
}

#[derive(Clone, Default)]
struct Context {
    shaders: BTreeMap<Stage, (ResourceId, Origin)>,
    /// A sampler is the `id` of its view.
    bindings: BTreeMap<(Stage, Class, u32), (View, Origin)>,
    input_layout: (ResourceId, Origin),
    topology: Option<(Topology, Origin)>,
    index_buffer: Option<IndexBuffer>,
    vertex_buffers: BTreeMap<u32, VertexBuffer>,
    stream_outputs: Vec<(View, Origin)>,
    targets: Vec<Target>,
    /// The rasteriser, depth-stencil and blend states.
    objects: [(ResourceId, Origin); 3],
    /// Those that no object holds.
    settings: Settings,
}

#[derive(Clone)]
pub struct D3d11 {
    fixed: Rc<Fixed>,
    context: Context,
    /// The immediate context, while a command list runs.
    saved: Option<Context>,
}

impl Fixed {
    fn create(&mut self, call: &Call, origin: Origin) {
        let mut settings = Settings::default();
        let mut set = settings.by(origin);
        macro_rules! rasteriser_state {
            ($c:ident) => {{
                rasteriser!(set, $c.descriptor);
                set.one(ScissorTest, Value::Flag($c.descriptor.scissor_enable));
                set.one(Multisample, Value::Flag($c.descriptor.multisample_enable));
                $c.p_state
            }};
        }
        let id = match call {
            Call::CreateInputLayout(c) => {
                self.input_layouts.insert(c.p_input_layout, attributes!(c.p_input_element_descs));
                return;
            }
            Call::CreateSamplerState(c) => {
                set.copy(&sampler!(c.descriptor, origin));
                c.p_state
            }
            Call::CreateRasterizerState(c) => rasteriser_state!(c),
            Call::CreateRasterizerState1(c) => rasteriser_state!(c),
            Call::CreateRasterizerState2(c) => {
                set.one(Conservative, Value::symbol(c.descriptor.conservative_raster));
                rasteriser_state!(c)
            }
            Call::CreateDepthStencilState(c) => {
                depth_stencil!(set, c.descriptor, c.descriptor, c.descriptor);
                c.p_state
            }
            Call::CreateBlendState(c) => {
                blending!(set, c.descriptor);
                c.p_state
            }
            Call::CreateBlendState1(c) => {
                blending!(set, c.descriptor);
                let logic = c.descriptor.render_target.iter().take(1);
                set.all(logic.flat_map(|it| {
                    [(LogicTest, Value::Flag(it.logic_op_enable)), (LogicOperation, Value::symbol(it.logic_op))]
                }));
                c.p_state
            }
            _ => return,
        };
        self.objects.insert(id, Rc::new(settings));
    }

    fn set_defaults(&mut self) {
        let (on, off) = (Value::Flag(true), Value::Flag(false));
        let [mut rasteriser, mut depth, mut blend] = self.defaults.each_mut().map(|it| it.by(Origin::default()));
        rasteriser.one(FillMode, Value::symbol(api::D3D11_FILL_MODE::D3D11_FILL_SOLID));
        rasteriser.one(CullMode, Value::symbol(api::D3D11_CULL_MODE::D3D11_CULL_BACK));
        rasteriser.all([(FrontIsCounterClockwise, off), (DepthClip, on), (ScissorTest, off), (Multisample, off)]);
        rasteriser.one(DepthBias, Value::numbers(&[0.0; 3]));
        depth.all([(DepthTest, on), (DepthWrite, on), (StencilTest, off)]);
        depth.one(DepthFunction, Value::symbol(api::D3D11_COMPARISON_FUNC::D3D11_COMPARISON_LESS));
        blend.one(AlphaToCoverage, off);
        (0..8).for_each(|index| blend.at(index, [(Blend, off), (WriteMask, Value::Channels(0xF))]));
    }

    /// Whether two views share a subresource.
    fn overlap(&self, a: &View, b: &View) -> bool {
        let meet = |a: u32, a_count, b: u32, b_count| a < b.saturating_add(b_count) && b < a.saturating_add(a_count);
        let parts = || self.contents.view(a.id).zip(self.contents.view(b.id));
        a.resource == b.resource
            && parts().is_some_and(|(a, b)| {
                meet(a.first_mip, a.mips, b.first_mip, b.mips) && meet(a.first_layer, a.layers, b.first_layer, b.layers)
            })
    }
}

impl D3d11 {
    pub fn new(capture: &Capture, contents: Rc<Contents>, _faults: &mut super::Faults) -> Self {
        let mut fixed = Fixed { contents, ..Fixed::default() };
        fixed.set_defaults();
        for chunk in 0..capture.frame_chunks().start {
            if let Ok(call) = Call::read(&capture.chunk(chunk)) {
                fixed.create(&call, Origin { eid: 0, chunk });
            }
        }
        Self { fixed: Rc::new(fixed), context: Context::default(), saved: None }
    }

    fn bind_all(&mut self, stage: Stage, class: Class, first: u32, ids: &[ResourceId], origin: Origin) {
        for (slot, &id) in slots(first).zip(ids) {
            let view = if class == Class::Sampler {
                View { id, ..View::default() }
            } else {
                View::of(&self.fixed.contents, id)
            };
            bind(&mut self.context.bindings, (stage, class, slot), id, (view, origin));
        }
        if class != Class::Sampler {
            self.drop_hazards();
        }
    }

    /// `firsts` and `counts` are in constants of 16 bytes, and can be empty.
    fn bind_constants(
        &mut self,
        stage: Stage,
        first: u32,
        ids: &[ResourceId],
        [firsts, counts]: [&[u32]; 2],
        origin: Origin,
    ) {
        for (at, (slot, &id)) in slots(first).zip(ids).enumerate() {
            let bytes = |constants: Option<&u32>| 16 * u64::from(constants.copied().unwrap_or(0));
            // 4096 constants, the most that a shader can see, also stands for the whole buffer.
            let view = View::range(id, bytes(firsts.get(at)), bytes(counts.get(at).filter(|&&count| count < 4096)));
            bind(&mut self.context.bindings, (stage, Class::Constants, slot), id, (view, origin));
        }
    }

    fn bind_vertices(&mut self, first: u32, ids: &[ResourceId], strides: &[u32], offsets: &[u32], origin: Origin) {
        for ((slot, &buffer), (&stride, &offset)) in slots(first).zip(ids).zip(strides.iter().zip(offsets)) {
            let bound = VertexBuffer { slot, buffer, offset: offset.into(), size: None, stride, origin };
            bind(&mut self.context.vertex_buffers, slot, buffer, bound);
        }
    }

    fn bind_targets(&mut self, colours: &[ResourceId], depth: ResourceId, origin: Origin) {
        let all = (0..8).map(Attachment::Colour).zip(colours.iter().copied()).chain([(Attachment::Depth, depth)]);
        let target = |(attachment, id): (_, ResourceId)| {
            Some(Target::new(attachment, View::of(&self.fixed.contents, id.non_null()?), origin))
        };
        self.context.targets = all.filter_map(target).collect();
        self.drop_hazards();
    }

    fn bind_pixel_storage(&mut self, first: u32, ids: &[ResourceId], origin: Origin) {
        self.context.bindings.retain(|&(stage, class, _), _| (stage, class) != (Stage::Fragment, Class::Storage));
        self.bind_all(Stage::Fragment, Class::Storage, first, ids, origin);
    }

    fn bind_stream_outputs(&mut self, ids: &[ResourceId], offsets: &[u32], origin: Origin) {
        // The greatest offset appends.
        let offset = |at| offsets.get(at).copied().filter(|&offset| offset != u32::MAX).map_or(0, u64::from);
        let bound = ids.iter().enumerate().take(4).filter(|(_, id)| !id.is_null());
        self.context.stream_outputs = bound.map(|(at, &id)| (View::range(id, offset(at), 0), origin)).collect();
    }

    /// The runtime unbinds what a shader would read while it is written. A depth target can be read-only, so it stays.
    fn drop_hazards(&mut self) {
        let Context { bindings, targets, .. } = &mut self.context;
        let colours = targets.iter().filter(|target| target.attachment != Attachment::Depth).map(|target| target.view);
        let storage = bindings.iter().filter(|(key, _)| key.1 == Class::Storage).map(|(_, (view, _))| *view);
        let written: Vec<_> = colours.chain(storage).collect();
        bindings.retain(|key, (view, _)| {
            key.1 != Class::Resource || !written.iter().any(|it| self.fixed.overlap(view, it))
        });
    }

    fn set_depth_stencil(&mut self, id: ResourceId, reference: u32, origin: Origin) {
        self.context.objects[1] = (id, origin);
        self.context.settings.by(origin).each(StencilReference, 0, [Value::Integer(reference.into()); 2]);
    }

    fn set_blend(&mut self, id: ResourceId, factor: &[f32], mask: u32, origin: Origin) {
        self.context.objects[2] = (id, origin);
        let factor = Value::numbers(if factor.is_empty() { &[1.0; 4] } else { factor });
        self.context.settings.by(origin).all([(BlendConstant, factor), (SampleMask, Value::Mask(mask))]);
    }

    fn clear(&mut self, origin: Origin) -> Context {
        core::mem::replace(
            &mut self.context,
            Context { objects: [(ResourceId::NULL, origin); 3], ..Context::default() },
        )
    }

    fn restore(&mut self, s: &D3D11RenderState, origin: Origin) {
        self.clear(origin);
        self.context.input_layout = (s.ia.layout, origin);
        self.context.topology = d3d::topology(s.ia.topo, origin);
        self.context.index_buffer =
            d3d::index_buffer(s.ia.index_buffer, s.ia.index_offset.into(), s.ia.index_format, origin);
        self.bind_vertices(0, &s.ia.v_bs, &s.ia.strides, &s.ia.offsets, origin);
        for ((_, stage), it) in STAGES.into_iter().zip([&s.vs, &s.hs, &s.ds, &s.gs, &s.ps, &s.cs]) {
            bind(&mut self.context.shaders, stage, it.object, (it.object, origin));
            self.bind_constants(stage, 0, &it.constant_buffers, [&it.cb_offsets, &it.cb_counts], origin);
            self.bind_all(stage, Class::Resource, 0, &it.sr_vs, origin);
            self.bind_all(stage, Class::Sampler, 0, &it.samplers, origin);
        }
        self.bind_all(Stage::Compute, Class::Storage, 0, &s.csua_vs, origin);
        self.bind_pixel_storage(s.om.uav_start_slot, &s.om.ua_vs, origin);
        self.bind_stream_outputs(&s.so.buffers, &s.so.offsets, origin);
        self.bind_targets(&s.om.render_targets, s.om.depth_view, origin);
        viewports!(self.context.settings.by(origin), s.rs.viewports.iter().take(s.rs.num_views as usize));
        d3d::scissors(&mut self.context.settings.by(origin), s.rs.scissors.iter().take(s.rs.num_scissors as usize));
        self.context.objects[0] = (s.rs.state, origin);
        self.set_depth_stencil(s.om.depth_stencil_state, s.om.stenc_ref, origin);
        self.set_blend(s.om.blend_state, &s.om.blend_factor, s.om.sample_mask, origin);
    }

    fn apply_to_stage(&mut self, stage: Stage, call: &Call, origin: Origin) {
        let shader = match call {
            Call::SetShaderResources(c) => {
                return self.bind_all(stage, Class::Resource, c.start_slot, &c.pp_shader_resource_views, origin);
            }
            Call::SetSamplers(c) => return self.bind_all(stage, Class::Sampler, c.start_slot, &c.pp_samplers, origin),
            Call::CSSetUnorderedAccessViews(c) => {
                return self.bind_all(stage, Class::Storage, c.start_slot, &c.pp_unordered_access_views, origin);
            }
            Call::SetConstantBuffers(c) => {
                return self.bind_constants(stage, c.start_slot, &c.pp_constant_buffers, [&[]; 2], origin);
            }
            Call::SetConstantBuffers1(c) => {
                let ranges = [c.p_first_constant.as_slice(), &c.p_num_constants];
                return self.bind_constants(stage, c.start_slot, &c.pp_constant_buffers, ranges, origin);
            }
            Call::VSSetShader(c) => c.p_shader,
            Call::HSSetShader(c) => c.p_shader,
            Call::DSSetShader(c) => c.p_shader,
            Call::GSSetShader(c) => c.p_shader,
            Call::PSSetShader(c) => c.p_shader,
            Call::CSSetShader(c) => c.p_shader,
            _ => return,
        };
        bind(&mut self.context.shaders, stage, shader, (shader, origin));
    }
}

impl Tracker for D3d11 {
    fn apply(&mut self, capture: &Capture, origin: Origin, _: Part) -> Result<(), crate::Finding> {
        let chunk = capture.chunk(origin.chunk);
        let call = Call::read(&chunk)?;
        let context = &mut self.context;
        match &call {
            Call::CaptureBegin(c) => self.restore(&c.state, origin),
            Call::SwapDeviceContextState(c) => self.restore(&c.p_state, origin),
            Call::PostFinishCommandListSet(c) => self.restore(&c.state, origin),
            Call::ClearState(_) => _ = self.clear(origin),
            Call::ExecuteCommandList(c) => self.saved = Some(self.clear(origin)).filter(|_| c.restore_context_state),
            Call::PostExecuteCommandList(_) => match self.saved.take() {
                Some(saved) => *context = saved,
                None => _ = self.clear(origin),
            },
            Call::IASetInputLayout(c) => context.input_layout = (c.p_input_layout, origin),
            Call::IASetPrimitiveTopology(c) => context.topology = d3d::topology(c.topology, origin),
            Call::IASetIndexBuffer(c) => {
                context.index_buffer = d3d::index_buffer(c.p_index_buffer, c.offset.into(), c.format, origin)
            }
            Call::IASetVertexBuffers(c) => {
                self.bind_vertices(c.start_slot, &c.pp_vertex_buffers, &c.p_strides, &c.p_offsets, origin)
            }
            Call::SOSetTargets(c) => self.bind_stream_outputs(&c.pp_so_targets, &c.p_offsets, origin),
            Call::RSSetViewports(c) => viewports!(context.settings.by(origin), c.p_viewports.iter()),
            Call::RSSetScissorRects(c) => d3d::scissors(&mut context.settings.by(origin), c.p_rects.iter()),
            Call::RSSetState(c) => context.objects[0] = (c.p_rasterizer_state, origin),
            Call::OMSetDepthStencilState(c) => self.set_depth_stencil(c.p_depth_stencil_state, c.stencil_ref, origin),
            Call::OMSetBlendState(c) => self.set_blend(c.p_blend_state, &c.blend_factor, c.sample_mask, origin),
            Call::OMSetRenderTargets(c) => {
                self.bind_pixel_storage(0, &[], origin);
                self.bind_targets(&c.pp_render_target_views, c.p_depth_stencil_view, origin);
            }
            Call::OMSetRenderTargetsAndUnorderedAccessViews(c) => {
                if c.num_ua_vs != api::D3D11UAVCount::D3D11_KEEP_UNORDERED_ACCESS_VIEWS {
                    self.bind_pixel_storage(c.uav_start_slot, &c.pp_unordered_access_views, origin);
                }
                if c.num_rt_vs != api::D3D11RTVCount::D3D11_KEEP_RENDER_TARGETS_AND_DEPTH_STENCIL {
                    self.bind_targets(&c.pp_render_target_views, c.p_depth_stencil_view, origin);
                }
            }
            _ => {
                let name = chunk.name();
                if let Some((_, stage)) = STAGES.into_iter().find(|(prefix, _)| name.contains(prefix)) {
                    self.apply_to_stage(stage, &call, origin);
                }
            }
        }
        Ok(())
    }

    fn state(&self, _capture: &Capture, is_compute: bool) -> State {
        let (context, mut state) = (&self.context, State { is_compute, ..State::default() });
        let runs = |stage: &Stage| is_compute == (*stage == Stage::Compute) && context.shaders.contains_key(stage);
        let shaders = context.shaders.iter().filter(|(stage, _)| runs(stage));
        state.shaders = shaders.map(|(&stage, &(id, origin))| Shader::new(stage, id, origin)).collect();
        for (&(stage, class, slot), &(view, origin)) in context.bindings.iter().filter(|(key, _)| runs(&key.0)) {
            let settings = self.fixed.objects.get(&view.id).filter(|_| class == Class::Sampler);
            let sampler =
                settings.map(|settings| Sampler { id: view.id, settings: settings.clone(), ..Sampler::default() });
            let view = if class == Class::Sampler { View::default() } else { view };
            state
                .bindings
                .push(Binding { sampler, ..Binding::new(class, [stage].into_iter().collect(), slot, view, origin) });
        }
        if is_compute {
            return state;
        }
        let (layout, origin) = context.input_layout;
        let attributes = self.fixed.input_layouts.get(&layout).into_iter().flatten();
        state.attributes = attributes.map(|attribute| Attribute { origin, ..attribute.clone() }).collect();
        let is_read = |it: &VertexBuffer| state.attributes.iter().any(|attribute| attribute.slot == it.slot);
        state.vertex_buffers = context.vertex_buffers.values().copied().filter(is_read).collect();
        state.topology = context.topology;
        state.index_buffer = context.index_buffer;
        state.restart_index = context.index_buffer.map(IndexBuffer::greatest_index);
        state.settings = context.settings.clone();
        for ((id, origin), default) in context.objects.iter().zip(&self.fixed.defaults) {
            state.settings.by(*origin).copy(self.fixed.objects.get(id).map_or(default, |settings| settings));
        }
        state.stream_outputs = context.stream_outputs.clone();
        state.targets = self.targets();
        state
    }

    fn targets(&self) -> Vec<Target> {
        self.context.targets.clone()
    }

    fn snapshot(&self) -> Box<dyn Tracker> {
        Box::new(self.clone())
    }

    fn weight(&self) -> usize {
        4096 + 256 * self.context.bindings.len()
    }
}
