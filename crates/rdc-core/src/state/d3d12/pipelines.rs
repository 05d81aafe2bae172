//! Pipeline states, as they were created.

use alloc::vec::Vec;

use crate::{
    ResourceId,
    api::d3d12::{Call, D3D12_SHADER_BYTECODE},
    state::{
        Attribute, Origin,
        Setting::*,
        Settings, Stage, Value,
        d3d::{attributes, blending, depth_stencil, rasteriser},
        settings::{EQUATIONS, FACTORS, OUTCOMES, symbols},
    },
};

#[derive(Default)]
pub struct Pipeline {
    pub stages: Vec<Stage>,
    pub attributes: Vec<Attribute>,
    pub settings: Settings,
    pub restart_index: Option<u32>,
}

pub fn restart_index(cut_value: u32) -> Option<u32> {
    [None, Some(0xFFFF), Some(u32::MAX)].get(cut_value as usize).copied()?
}

pub fn create(call: &Call, version: u64) -> Option<(ResourceId, Pipeline)> {
    let stages = |code: &[&D3D12_SHADER_BYTECODE]| {
        use Stage::*;
        let all = [Vertex, TessControl, TessEvaluation, Geometry, Fragment, Task, Mesh, Compute].into_iter().zip(code);
        let mut stages: Vec<_> =
            all.filter(|(_, code)| !code.p_shader_bytecode.is_empty()).map(|(stage, _)| stage).collect();
        stages.sort_unstable();
        stages
    };
    let mut settings = Settings::default();
    let mut set = settings.by(Origin::default());
    macro_rules! graphics {
        ($it:ident, $stages:expr) => {{
            blending!(set, $it.blend_state);
            let logic = $it.blend_state.render_target.iter().take(1);
            set.all(logic.flat_map(|it| {
                [(LogicTest, Value::Flag(it.logic_op_enable)), (LogicOperation, Value::symbol(it.logic_op))]
            }));
            set.all([
                (Samples, Value::Integer($it.sample_desc.count.into())),
                (SampleMask, Value::Mask($it.sample_mask)),
            ]);
            let attributes = attributes!($it.input_layout.p_input_element_descs);
            Pipeline { stages: $stages, attributes, settings, restart_index: restart_index($it.ib_strip_cut_value.0) }
        }};
    }
    Some(match call {
        Call::CreateComputePipelineState(c) => {
            (c.p_pipeline_state, Pipeline { stages: [Stage::Compute].into(), ..Pipeline::default() })
        }
        Call::CreateGraphicsPipelineState(c) => {
            let it = &c.p_desc;
            rasteriser!(set, it.rasterizer_state);
            depth_stencil!(set, it.depth_stencil_state, it.depth_stencil_state, it.depth_stencil_state);
            (c.p_pipeline_state, graphics!(it, stages(&[&it.vs, &it.hs, &it.ds, &it.gs, &it.ps])))
        }
        Call::CreatePipelineState(c) => {
            let (it, depth, old) = (&c.p_desc, &c.p_desc.depth_stencil_state, &c.p_desc.old_depth_stencil_state);
            if version >= 0x10 {
                rasteriser!(set, it.rasterizer_state);
                depth_stencil!(set, depth, depth.front_face, depth.back_face);
            } else {
                rasteriser!(set, it.old_rasterizer_state);
                depth_stencil!(set, old, old, old);
            }
            set.one(DepthBoundsTest, Value::flag(depth.depth_bounds_test_enable | old.depth_bounds_test_enable));
            let code = [&it.vs, &it.hs, &it.ds, &it.gs, &it.ps, &it.amplification, &it.mesh, &it.cs];
            (c.p_pipeline_state, graphics!(it, stages(&code)))
        }
        _ => return None,
    })
}
