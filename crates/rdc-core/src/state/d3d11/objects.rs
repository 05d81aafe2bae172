//! The objects that a context can bind. They never change once they are created.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use super::{declarations::Code, operations::Counts};
use crate::{
    Api, Blob, Capture, ResourceId,
    api::d3d11::{Call, D3D11_BUFFER_UAV, D3D11_BUFFER_UAV_FLAG, D3D11_DSV_FLAG},
    contents::Contents,
    state::{
        Attachment, Counter, Faults, Origin, Sampler, Target, View,
        d3d::{self, BlendState, DepthStencilState, InputLayout, RasteriserState, StreamOutput},
    },
};

/// The initial count that keeps a view's own.
const KEEP_COUNT: u32 = u32::MAX;

/// A state's null ID stands for its defaults.
#[derive(Default)]
pub struct Fixed {
    pub contents: Rc<Contents>,
    pub shaders: BTreeMap<ResourceId, Code>,
    /// By geometry shader.
    pub stream_outputs: BTreeMap<ResourceId, StreamOutput>,
    pub input_layouts: BTreeMap<ResourceId, InputLayout>,
    pub rasteriser_states: BTreeMap<ResourceId, RasteriserState>,
    pub depth_stencil_states: BTreeMap<ResourceId, DepthStencilState>,
    pub blend_states: BTreeMap<ResourceId, BlendState>,
    pub samplers: BTreeMap<ResourceId, Sampler>,
    pub counts: Counts,
    depth_view_flags: BTreeMap<ResourceId, D3D11_DSV_FLAG>,
    /// The unordered access views that have a counter.
    counted_views: BTreeSet<ResourceId>,
}

impl Fixed {
    /// RenderDoc stores every creation before the frame, even one that was made during it.
    pub fn new(capture: &Capture, contents: Rc<Contents>, faults: &mut Faults) -> Self {
        let mut fixed = Self { contents, ..Self::default() };
        let null = ResourceId::NULL;
        fixed.rasteriser_states.insert(null, RasteriserState::default());
        fixed.depth_stencil_states.insert(null, DepthStencilState::default());
        fixed.blend_states.insert(null, BlendState::default());
        fixed.samplers.insert(null, Sampler::new(Api::D3d11, null, d3d::null_sampling(), Origin::default()));
        for chunk in 0..capture.frame_chunks().start {
            let origin = Origin { eid: 0, chunk };
            if let Some(call) = faults.note(origin, Call::read(&capture.chunk(chunk))) {
                fixed.create(&call, origin);
            }
        }
        fixed
    }

    fn create(&mut self, call: &Call, origin: Origin) {
        match call {
            Call::CreateVertexShader(c) => self.add_shader(c.p_shader, c.p_shader_bytecode, origin),
            Call::CreateHullShader(c) => self.add_shader(c.p_shader, c.p_shader_bytecode, origin),
            Call::CreateDomainShader(c) => self.add_shader(c.p_shader, c.p_shader_bytecode, origin),
            Call::CreateGeometryShader(c) => self.add_shader(c.p_shader, c.p_shader_bytecode, origin),
            Call::CreatePixelShader(c) => self.add_shader(c.p_shader, c.p_shader_bytecode, origin),
            Call::CreateComputeShader(c) => self.add_shader(c.p_shader, c.p_shader_bytecode, origin),
            Call::CreateGeometryShaderWithStreamOutput(c) => {
                self.add_shader(c.p_shader, c.p_shader_bytecode, origin);
                self.stream_outputs.insert(c.p_shader, (&**c).into());
            }
            Call::CreateInputLayout(c) => {
                self.input_layouts.insert(c.p_input_layout, InputLayout::new(c.p_input_element_descs.iter()));
            }
            Call::CreateSamplerState(c) => {
                self.samplers.insert(c.p_state, Sampler::new(Api::D3d11, c.p_state, (&c.descriptor).into(), origin));
            }
            Call::CreateRasterizerState(c) => _ = self.rasteriser_states.insert(c.p_state, (&c.descriptor).into()),
            Call::CreateRasterizerState1(c) => _ = self.rasteriser_states.insert(c.p_state, (&c.descriptor).into()),
            Call::CreateRasterizerState2(c) => _ = self.rasteriser_states.insert(c.p_state, (&c.descriptor).into()),
            Call::CreateDepthStencilState(c) => _ = self.depth_stencil_states.insert(c.p_state, (&c.descriptor).into()),
            Call::CreateBlendState(c) => _ = self.blend_states.insert(c.p_state, (&c.descriptor).into()),
            Call::CreateBlendState1(c) => _ = self.blend_states.insert(c.p_state, (&c.descriptor).into()),
            Call::CreateDepthStencilView(c) => {
                self.depth_view_flags.extend(c.p_desc.as_ref().map(|it| (c.p_view, it.flags)));
            }
            Call::CreateUnorderedAccessView(c) => self.add_counter(c.p_view, c.p_desc.as_ref().map(|it| &it.buffer)),
            Call::CreateUnorderedAccessView1(c) => self.add_counter(c.p_view, c.p_desc.as_ref().map(|it| &it.buffer)),
            _ => self.counts.add(call),
        }
    }

    fn add_shader(&mut self, id: ResourceId, code: Blob, origin: Origin) {
        self.shaders.insert(id, Code::new(code, origin.chunk));
    }

    fn add_counter(&mut self, view: ResourceId, description: Option<&D3D11_BUFFER_UAV>) {
        let counts =
            D3D11_BUFFER_UAV_FLAG::D3D11_BUFFER_UAV_FLAG_APPEND | D3D11_BUFFER_UAV_FLAG::D3D11_BUFFER_UAV_FLAG_COUNTER;
        if description.is_some_and(|it| it.flags.intersects(counts)) {
            self.counted_views.insert(view);
        }
    }

    /// What a present shows, which its call does not say. Null if there is none.
    pub fn back_buffer(&self) -> ResourceId {
        self.contents.textures().find(|texture| texture.is_back_buffer).map_or(ResourceId::NULL, |texture| texture.id)
    }

    pub fn view(&self, id: ResourceId) -> View {
        let view = View::of(&self.contents, id);
        // A view with a format is typed or raw, whatever stride its buffer was given.
        let structured = self.contents.buffer(view.resource).filter(|it| it.stride > 0 && view.format.is_none());
        View { stride: structured.map(|buffer| buffer.stride), ..view }
    }

    /// `initial_count` is what the call that binds the view gives for it.
    pub fn storage_view(&self, id: ResourceId, initial_count: Option<u32>) -> View {
        let initial = initial_count.filter(|&count| count != KEEP_COUNT);
        View { counter: self.counted_views.contains(&id).then_some(Counter::Hidden { initial }), ..self.view(id) }
    }

    pub fn target(&self, attachment: Attachment, id: ResourceId, origin: Origin) -> Target {
        let flags = self.depth_view_flags.get(&id).copied().unwrap_or_default();
        Target {
            is_depth_read_only: flags.contains(D3D11_DSV_FLAG::D3D11_DSV_READ_ONLY_DEPTH),
            is_stencil_read_only: flags.contains(D3D11_DSV_FLAG::D3D11_DSV_READ_ONLY_STENCIL),
            ..Target::new(attachment, self.view(id), origin)
        }
    }
}
