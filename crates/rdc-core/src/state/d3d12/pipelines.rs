//! Pipeline states, as they were created.

use alloc::vec::Vec;
use core::cell::OnceCell;

use super::signatures::Signature;
use crate::{
    Blob, Capture, Chunk, Finding, ResourceId,
    api::d3d12::*,
    state::{
        FixedFunction, Origin, Stage, ViewLocation,
        d3d::{BlendState, DepthStencilState, InputLayout, RasteriserState, StreamOutput},
    },
};

/// From this version of the capture, a stream has the second rasteriser and depth-stencil descriptions.
const SECOND_DESCRIPTIONS: u64 = 0x10;
const VIEW_INSTANCES: usize = 4;

pub struct Pipeline {
    pub stages: Vec<Stage>,
    /// `None` for compute.
    pub graphics: Option<Graphics>,
    /// Null if the pipeline holds its own.
    pub root_signature: ResourceId,
    /// The containers that may hold its root signature.
    containers: Vec<Blob>,
    chunk: u32,
    embedded_signature: OnceCell<Result<Option<Signature>, Finding>>,
}

pub struct Graphics {
    pub input_layout: InputLayout,
    pub strip_cut: D3D12_INDEX_BUFFER_STRIP_CUT_VALUE,
    pub stream_output: StreamOutput,
    pub view_locations: Vec<ViewLocation>,
    /// The list's mask chooses among the views.
    pub masks_views: bool,
    rasteriser: RasteriserState,
    depth_stencil: DepthStencilState,
    blend: BlendState,
    samples: u32,
    sample_mask: u32,
}

/// From a graphics description or a stream.
macro_rules! graphics {
    ($it:ident) => {
        Graphics {
            input_layout: InputLayout::new($it.input_layout.p_input_element_descs.iter()),
            strip_cut: $it.ib_strip_cut_value,
            stream_output: (&$it.stream_output).into(),
            view_locations: Vec::new(),
            masks_views: false,
            rasteriser: (&$it.rasterizer_state).into(),
            depth_stencil: (&$it.depth_stencil_state).into(),
            blend: (&$it.blend_state).into(),
            samples: $it.sample_desc.count,
            sample_mask: $it.sample_mask,
        }
    };
}

impl Pipeline {
    pub fn compute(it: &D3D12_COMPUTE_PIPELINE_STATE_DESC, chunk: &Chunk) -> Self {
        Self::new(it.p_root_signature, &[(Stage::Compute, &it.cs)], chunk)
    }

    pub fn graphics(it: &D3D12_GRAPHICS_PIPELINE_STATE_DESC, chunk: &Chunk) -> Self {
        let shaders = [
            (Stage::Vertex, &it.vs),
            (Stage::TessControl, &it.hs),
            (Stage::TessEvaluation, &it.ds),
            (Stage::Geometry, &it.gs),
            (Stage::Fragment, &it.ps),
        ];
        Self { graphics: Some(graphics!(it)), ..Self::new(it.p_root_signature, &shaders, chunk) }
    }

    pub fn stream(it: &D3D12_EXPANDED_PIPELINE_STATE_STREAM_DESC, chunk: &Chunk) -> Self {
        let shaders = [
            (Stage::Vertex, &it.vs),
            (Stage::TessControl, &it.hs),
            (Stage::TessEvaluation, &it.ds),
            (Stage::Geometry, &it.gs),
            (Stage::Task, &it.amplification),
            (Stage::Mesh, &it.mesh),
            (Stage::Fragment, &it.ps),
            (Stage::Compute, &it.cs),
        ];
        let mut pipeline = Self::new(it.p_root_signature, &shaders, chunk);
        if !it.root_sig_blob.p_serialized_blob.is_empty() {
            pipeline.containers.insert(0, it.root_sig_blob.p_serialized_blob);
        }
        if !pipeline.stages.contains(&Stage::Compute) {
            pipeline.graphics = Some(Graphics::of_stream(it, chunk.capture.version()));
        }
        pipeline
    }

    fn new(root_signature: ResourceId, shaders: &[(Stage, &D3D12_SHADER_BYTECODE)], chunk: &Chunk) -> Self {
        let present = shaders.iter().filter(|(_, code)| !code.p_shader_bytecode.is_empty());
        let (stages, containers) = present.map(|(stage, code)| (*stage, code.p_shader_bytecode)).unzip();
        let embedded_signature = OnceCell::new();
        Self { stages, graphics: None, root_signature, containers, chunk: chunk.index, embedded_signature }
    }

    /// The root signature inside the pipeline or one of its shaders. It is read when a draw first needs it.
    pub fn embedded_signature(&self, capture: &Capture) -> Result<Option<&Signature>, Finding> {
        let find = || {
            let chunk = capture.chunk(self.chunk);
            self.containers.iter().find_map(|&it| Signature::embedded(&chunk, it).transpose()).transpose()
        };
        self.embedded_signature.get_or_init(find).as_ref().map(Option::as_ref).map_err(Finding::clone)
    }
}

impl Graphics {
    fn of_stream(it: &D3D12_EXPANDED_PIPELINE_STATE_STREAM_DESC, version: u64) -> Self {
        let mut graphics = graphics!(it);
        if version < SECOND_DESCRIPTIONS {
            graphics.rasteriser = (&it.old_rasterizer_state).into();
            graphics.depth_stencil = (&it.old_depth_stencil_state).into();
        }
        let views = &it.view_instancing;
        let locations = views.p_view_instance_locations.iter().take(VIEW_INSTANCES);
        graphics.view_locations = locations
            .map(|it| ViewLocation { viewport: it.viewport_array_index, layer: it.render_target_array_index })
            .collect();
        graphics.masks_views =
            views.flags.contains(D3D12_VIEW_INSTANCING_FLAGS::D3D12_VIEW_INSTANCING_FLAG_ENABLE_VIEW_INSTANCE_MASKING);
        graphics
    }

    pub fn apply(&self, fixed: &mut FixedFunction, origin: Origin) {
        // A sample count that the rasteriser forces replaces this one.
        fixed.multisampling.samples = origin.sets(Some(self.samples));
        fixed.multisampling.sample_mask = origin.sets(self.sample_mask);
        self.rasteriser.apply(fixed, origin);
        self.depth_stencil.apply(fixed, origin);
        self.blend.apply(fixed, origin);
        if !self.stream_output.is_empty() {
            self.stream_output.apply(fixed, origin);
        }
    }
}
