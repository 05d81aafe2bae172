//! D3D12: pipelines, root signatures, bundles and indirect commands.

use std::fs;

use rdc_core::{
    Capture,
    container::Driver,
    frame::{self, Frame},
    state::*,
};
use serde_json::{Value, json};

use super::{Writer, binding, bound, container, states};
use crate::support::run;

const LIST: u64 = 1;
const BUNDLE: u64 = 2;
pub const SIGNATURE: u64 = 3;
const PIPELINE: u64 = 4;
const COMMAND_SIGNATURE: u64 = 5;
const VERTICES: u64 = 10;
const ARGUMENTS: u64 = 11;
const VERTICES_ADDRESS: u32 = 0x1_0000;

/// Version 1.2: two constants at `b0`, a root view at `t1`, and a static sampler at `s3` in space 1.
fn signature() -> Vec<u32> {
    let header = [3, 2, 24, 1, 72, 0];
    let parameters = [1, 0, 48, 3, 0, 60];
    let constants = [0, 0, 2];
    let view = [1, 0, 0];
    // Anisotropic with comparison; wrap, mirror and border; white as integers; for the pixel shader; unnormalised.
    let sampler = [0xD5, 1, 2, 4, 0, 8, 5, 4, 0, 4_f32.to_bits(), 3, 1, 5, 2];
    container(b"RTS0", &[&header[..], &parameters, &constants, &view, &sampler].concat())
}

impl Writer {
    pub fn buffer(&mut self, id: u64, address: u32) -> &mut Self {
        let description = json!({"Dimension": "BUFFER", "Width": 256});
        self.call("CreateCommittedResource", json!({"pDesc": description, "pResource": id, "gpuAddress": address}))
    }

    /// Begins a list with `PIPELINE` and `SIGNATURE`.
    pub fn begin_list(&mut self) -> &mut Self {
        self.call("Reset", json!({"CommandList": LIST, "pInitialState": PIPELINE}));
        self.command("SetGraphicsRootSignature", json!({"pRootSignature": SIGNATURE}))
    }

    pub fn command(&mut self, name: &str, mut fields: Value) -> &mut Self {
        fields["pCommandList"] = LIST.into();
        self.call(name, fields)
    }

    pub fn draw_instanced(&mut self) -> &mut Self {
        self.command("DrawInstanced", json!({}))
    }

    pub fn submit(&mut self) -> &mut Self {
        self.call("Close", json!({"CommandList": LIST})).call("ExecuteCommandLists", json!({"ppCommandLists": [LIST]}))
    }
}

fn scene(mut pipeline: Value) -> Writer {
    let mut it = Writer::new(Driver::D3D12);
    it.call("CreateRootSignature", json!({"pBlobWithRootSignature": signature(), "pRootSignature": SIGNATURE}));
    pipeline["VS"] = json!({"pShaderBytecode": [0]});
    pipeline["InputLayout"] = json!({"pInputElementDescs": [{"Format": "R32_FLOAT"}]});
    it.call("CreatePipelineState", json!({"pDesc": pipeline, "pPipelineState": PIPELINE}));
    it.buffer(VERTICES, VERTICES_ADDRESS).buffer(ARGUMENTS, 2 * VERTICES_ADDRESS);
    it
}

fn constants(state: &State) -> Vec<u32> {
    let bytes = binding(state, Class::Constants, 0).bytes.as_ref().unwrap();
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

#[test]
fn commands_lie_over_the_pipeline_until_it_is_set_again_or_the_state_is_cleared() {
    let locations = json!([{"RenderTargetArrayIndex": 3}, {"ViewportArrayIndex": 1}]);
    let mut it = scene(json!({
        "RasterizerState": {"DepthBias": 2, "LineRasterizationMode": "NARROW", "ForcedSampleCount": 4},
        "DepthStencilState": {"DepthBoundsTestEnable": 1, "BackFace": {"StencilReadMask": 15}},
        "SampleDesc": {"Count": 1},
        "ViewInstancing": {"pViewInstanceLocations": locations, "Flags": "MASKING"},
    }));
    it.call("Beginning of Capture", json!({})).begin_list();
    it.command("RSSetDepthBias", json!({"DepthBias": 5})).command("OMSetDepthBounds", json!({"Min": 0.25, "Max": 0.5}));
    it.command("SetSamplePositions", json!({"NumPixels": 1, "pSamplePositions": [{"X": -8, "Y": 4}]}));
    it.command("SetPredication", json!({"pBuffer": ARGUMENTS, "AlignedBufferOffset": 8, "Operation": "OP_EQUAL_ZERO"}));
    it.command("SetViewInstanceMask", json!({"Mask": 6})).draw_instanced();
    it.command("SetPipelineState", json!({"pPipelineState": PIPELINE})).draw_instanced();
    it.command("ClearState", json!({"pPipelineState": PIPELINE})).draw_instanced().submit();
    let ([set, rebound, cleared], _) = states(it);

    let FixedFunction { rasteriser, multisampling, depth_stencil, .. } = &*set.fixed_function;
    assert_eq!((rasteriser.line_mode.value, multisampling.samples.value), (LineMode::Rectangular, Some(4)));
    assert_eq!(multisampling.locations.value.as_ref().unwrap().positions, [[0.0, 0.75]]);
    assert_eq!((depth_stencil.bounds_test.value, depth_stencil.back.read_mask.value), (true, 15));
    assert_eq!((set.render_pass.unwrap().view_mask, set.view_locations[0].layer), (2, 3));
    assert_eq!(set.condition.map(|it| (it.offset, it.runs_if_zero)), Some((8, false)));

    let all = [&set, &rebound, &cleared].map(|state| &state.fixed_function);
    assert_eq!(all.map(|it| it.rasteriser.depth_bias.value.constant), [5.0, 2.0, 2.0]);
    assert_eq!(all.map(|it| it.depth_stencil.bounds.value), [[0.25, 0.5], [0.25, 0.5], [0.0, 1.0]]);
    assert!(cleared.condition.is_none() && cleared.bindings.is_empty());
}

#[test]
fn a_root_signature_is_found_in_a_shader_or_a_library_and_is_missed_otherwise() {
    let plain = signature();
    let serialised = &plain[11..];
    let size = 4 * serialised.len() as u32;
    // Three parts: the name `rs`, a table of one subobject, and its bytes.
    let parts = [1, 4, u32::from_le_bytes(*b"rs\0\0"), 6, 24, 1, 16, 1, 0, 0, size, 5, size];
    let library = container(b"RDAT", &[&[0x10, 3, 20, 32, 64][..], &parts, serialised].concat());

    let state_with = |code: &[u32], creation: Option<(&str, Value)>| {
        let mut it = Writer::new(Driver::D3D12);
        if let Some((name, mut fields)) = creation {
            fields["pRootSignature"] = SIGNATURE.into();
            it.call(name, fields);
        }
        it.call(
            "CreateGraphicsPipeline",
            json!({"pDesc": {"PS": {"pShaderBytecode": code}}, "pPipelineState": PIPELINE}),
        );
        it.call("Beginning of Capture", json!({})).begin_list().draw_instanced().submit();
        let ([state], _) = states(it);
        state
    };
    let from_library = json!({"pLibraryBlob": library, "subobjectName": "rs"});
    let in_library = state_with(&[0], Some(("CreateRootSignatureFromSubobjectInLibrary", from_library)));
    for state in [state_with(&plain, None), in_library] {
        let Binding { space, stages, sampler, .. } = binding(&state, Class::Sampler, 3);
        assert!(*space == 1 && stages.contains(Stage::Fragment) && !stages.contains(Stage::Vertex));
        let it = &sampler.as_ref().unwrap().sampling;
        assert_eq!(it.address, [AddressMode::Repeat, AddressMode::MirroredRepeat, AddressMode::ClampToBorder]);
        assert_eq!((it.compares, it.compare_op, it.max_anisotropy), (true, CompareOp::Greater, Some(8.0)));
        assert_eq!((it.border, it.max_lod, it.is_unnormalised), (Components::Uint([1; 4]), 4.0, true));
    }

    let cut = json!({"pBlobWithRootSignature": container(b"RTS0", &serialised[..10])});
    let damaged = state_with(&[0], Some(("CreateRootSignature", cut)));
    assert_eq!(damaged.omissions, [Omission::RootSignature]);
    assert!(damaged.faults[0].to_string().ends_with("the root signature is damaged"));
}

#[test]
fn a_bundle_inherits_bindings_and_leaves_its_own_behind() {
    let mut it = scene(json!({}));
    it.call("Beginning of Capture", json!({}));
    it.call("Reset", json!({"type": "BUNDLE", "CommandList": BUNDLE, "pInitialState": 77}));
    it.call("SetGraphicsRootSignature", json!({"pCommandList": BUNDLE, "pRootSignature": SIGNATURE}));
    it.call(
        "SetGraphicsRoot32BitConstant",
        json!({"pCommandList": BUNDLE, "SrcData": 9, "DestOffsetIn32BitValues": 1}),
    );
    it.call("Close", json!({"CommandList": BUNDLE}));
    it.begin_list().command("SetGraphicsRoot32BitConstants", json!({"pSrcData": [1, 2]}));
    it.command("SetComputeRoot32BitConstants", json!({"pSrcData": [3, 4]})).draw_instanced();
    it.command("ExecuteBundle", json!({"pBundle": BUNDLE})).draw_instanced();
    it.command("ExecuteBundle", json!({"pBundle": 78})).draw_instanced().submit();
    let ([before, after, lacking], _) = states(it);
    assert_eq!([&before, &after].map(constants), [[1, 2], [1, 9]]);
    let setters = |state| binding(state, Class::Constants, 0).word_origins.clone().unwrap();
    assert!(setters(&before)[0] == setters(&after)[0] && setters(&before)[1] != setters(&after)[1]);
    assert_eq!([&before, &after].map(|state| state.pipeline.unwrap().0.0), [PIPELINE, 77]);
    assert!(after.faults.is_empty());
    assert!(lacking.faults[0].to_string().ends_with("the capture lacks the commands of this bundle"));
}

/// Two commands that each set a vertex buffer, the second constant and the root view, and then a plain draw.
fn indirect(is_held: bool) -> [State; 3] {
    let mut it = scene(json!({}));
    let arguments = json!([
        {"Type": "VERTEX_BUFFER_VIEW"},
        {"Type": "TYPE_CONSTANT", "Constant.DestOffsetIn32BitValues": 1, "Constant.Num32BitValuesToSet": 1},
        {"Type": "SHADER_RESOURCE_VIEW", "ShaderResourceView.RootParameterIndex": 1},
        {"Type": "DRAW"},
    ]);
    let description = json!({"ByteStride": 44, "pArgumentDescs": arguments});
    it.call("CreateCommandSignature", json!({"pDesc": description, "pCommandSignature": COMMAND_SIGNATURE}));
    it.call("Beginning of Capture", json!({}));
    if is_held {
        let command = |at: u32| [VERTICES_ADDRESS + at, 0, 48, 4, at, VERTICES_ADDRESS + 2 * at, 0, 3, 1, 0, 0];
        it.call("Unmap", json!({"Resource": ARGUMENTS, "MappedData": ([command(16), command(32)].concat())}));
    } else {
        it.begin_list()
            .command("ResolveQueryData", json!({"pDestinationBuffer": ARGUMENTS, "NumQueries": 32}))
            .submit();
    }
    it.begin_list().command("SetGraphicsRoot32BitConstants", json!({"pSrcData": [1, 2]}));
    let call = json!({"pCommandSignature": COMMAND_SIGNATURE, "MaxCommandCount": 2, "pArgumentBuffer": ARGUMENTS});
    it.command("ExecuteIndirect", call).draw_instanced().submit();
    states(it).0
}

#[test]
fn indirect_commands_set_bindings_and_leave_them_null() {
    let [first, second, after] = indirect(true);
    for (state, at) in [(first, 16), (second, 32)] {
        let vertices = state.vertex_buffers[0];
        assert_eq!((vertices.buffer.0, vertices.offset, vertices.size, vertices.stride), (VERTICES, at, Some(48), 4));
        assert_eq!(constants(&state), [1, at as u32]);
        assert_eq!(binding(&state, Class::Resource, 1).view.offset, 2 * at);
        assert_eq!(state.omissions, []);
    }
    assert!(after.vertex_buffers.is_empty() && bound(&after, Class::Resource).is_empty());
    assert_eq!(constants(&after), [1, 0]);
}

#[test]
fn indirect_commands_that_the_gpu_wrote_are_owned_up_to() {
    let [first, _, after] = indirect(false);
    assert_eq!((constants(&first), first.omissions), (vec![1, 2], vec![Omission::IndirectBindings]));
    assert_eq!((constants(&after), after.omissions), (vec![1, 0], vec![]));
}

#[test]
fn a_mesh_shaders_draw_says_why_it_has_no_vertices() {
    let mut it = scene(json!({}));
    it.call("Beginning of Capture", json!({})).begin_list();
    it.command("DispatchMesh", json!({"ThreadGroupCountX": 1, "ThreadGroupCountY": 1, "ThreadGroupCountZ": 1}))
        .submit();
    let bytes = it.finish();
    let frame = Frame::build(&Capture::open(bytes.clone()).unwrap());
    let eid = frame.actions().iter().find(|action| action.kind == frame::Kind::Draw).unwrap().eid.to_string();

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mesh.rdc");
    fs::write(&path, bytes).unwrap();
    let ran =
        run(&["mesh", path.to_str().unwrap(), "--event", &eid, "--out", folder.path().to_str().unwrap()]).expect(2);
    assert!(ran.stderr.contains("This draw runs a mesh shader"), "{}", ran.stderr);
}
