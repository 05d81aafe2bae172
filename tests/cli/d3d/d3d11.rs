//! D3D11: hazards, views, defaults, stream output and command lists.

use rdc_core::{
    Api,
    container::Driver,
    contents::{Aspect, Dimension},
    state::*,
};
use serde_json::{Value, json};

use super::{Writer, binding, bound, container, states, targets};

const VERTEX_SHADER: u64 = 1;
const PIXEL_SHADER: u64 = 2;
const STREAMING_SHADER: u64 = 3;
const LAYOUT: u64 = 4;

const DEPTH: u64 = 10;
const WRITABLE_DEPTH: u64 = 11;
const READ_ONLY_DEPTH: u64 = 12;
const DEPTH_INPUT: u64 = 13;
const STENCIL_INPUT: u64 = 14;

/// Three mips of four layers.
const COLOUR: u64 = 20;
const DEFAULT_TARGET: u64 = 21;
const SECOND_MIP_TARGET: u64 = 22;
const LOWER_MIPS_INPUT: u64 = 23;
const COLOUR_STORAGE: u64 = 24;

const BUFFER: u64 = 30;
const COUNTED_STORAGE: u64 = 31;

/// A frame that begins with both shaders and the input layout bound.
fn scene() -> Writer {
    let mut it = Writer::new(Driver::D3D11);
    // `dcl_uav_raw u1`, and `dcl_sampler s2`, each with a `ret`.
    let vertex_code = container(b"SHEX", &[0x1_0050, 6, 0x0300_009D, 0x0011_E000, 1, 0x0100_003E]);
    let pixel_code = container(b"SHEX", &[0x50, 6, 0x0300_005A, 0x0010_6000, 2, 0x0100_003E]);
    it.call("CreateVertexShader", json!({"pShaderBytecode": vertex_code, "pShader": VERTEX_SHADER}));
    it.call("CreatePixelShader", json!({"pShaderBytecode": pixel_code, "pShader": PIXEL_SHADER}));
    let outputs = json!([{"SemanticName": "POSITION", "ComponentCount": 3}, {"ComponentCount": 1}]);
    it.call(
        "CreateGeometryShaderWithStreamOutput",
        json!({"pSODeclaration": outputs, "pBufferStrides": [16], "RasterizedStream": -1, "pShader": STREAMING_SHADER}),
    );
    let elements = ["R8G8_UNORM", "R32_FLOAT"].map(|format| json!({"Format": format, "AlignedByteOffset": -1}));
    it.call("CreateInputLayout", json!({"pInputElementDescs": elements, "pInputLayout": LAYOUT}));

    let texture = |id: u64, format: &str, mips: u32, layers: u32| {
        let shape = json!({"Width": 64, "Height": 64, "MipLevels": mips, "ArraySize": layers, "Format": format});
        json!({"Descriptor": shape, "pTexture": id})
    };
    let view = |id: u64, of: u64, description: Value| json!({"pView": id, "pResource": of, "pDesc": description});
    it.call("CreateTexture2D", texture(DEPTH, "R24G8_TYPELESS", 1, 1));
    for (id, flags) in [(WRITABLE_DEPTH, 0), (READ_ONLY_DEPTH, 1)] {
        let description = json!({"Format": "D24_UNORM_S8_UINT", "ViewDimension": "TEXTURE2D", "Flags": flags});
        it.call("CreateDepthStencilView", view(id, DEPTH, description));
    }
    for (id, format) in [(DEPTH_INPUT, "R24_UNORM_X8_TYPELESS"), (STENCIL_INPUT, "X24_TYPELESS_G8_UINT")] {
        let description = json!({"Format": format, "ViewDimension": "TEXTURE2D", "Texture2D": {"MipLevels": 1}});
        it.call("CreateShaderResourceView", view(id, DEPTH, description));
    }

    it.call("CreateTexture2D", texture(COLOUR, "R8G8B8A8_UNORM", 3, 4));
    let array = |range: Value| json!({"ViewDimension": "TEXTURE2DARRAY", "Texture2DArray": range});
    let lower_mips = json!({"MostDetailedMip": 1, "MipLevels": -1, "FirstArraySlice": 1, "ArraySize": 2});
    it.call("CreateRenderTargetView", view(DEFAULT_TARGET, COLOUR, Value::Null));
    it.call("CreateRenderTargetView", view(SECOND_MIP_TARGET, COLOUR, array(json!({"MipSlice": 1, "ArraySize": 4}))));
    it.call("CreateShaderResourceView", view(LOWER_MIPS_INPUT, COLOUR, array(lower_mips)));
    it.call("CreateUnorderedAccessView", view(COLOUR_STORAGE, COLOUR, Value::Null));

    it.call("CreateBuffer", json!({"pDesc": {"ByteWidth": 240, "StructureByteStride": 12}, "pBuffer": BUFFER}));
    let counted = json!({"FirstElement": 2, "NumElements": 5, "Flags": "COUNTER"});
    let description = json!({"ViewDimension": "BUFFER", "Buffer": counted});
    it.call("CreateUnorderedAccessView", view(COUNTED_STORAGE, BUFFER, description));

    let state = json!({"IA": {"Layout": LAYOUT}, "VS": {"Object": VERTEX_SHADER}, "PS": {"Object": PIXEL_SHADER}});
    it.call("Beginning of Capture", json!({"state": state}));
    it
}

impl Writer {
    fn read(&mut self, views: &[u64]) -> &mut Self {
        self.call("PSSetShaderResources", json!({"ppShaderResourceViews": views}))
    }

    fn render_to(&mut self, colours: &[u64], depth: u64) -> &mut Self {
        self.call("OMSetRenderTargets", json!({"ppRenderTargetViews": colours, "pDepthStencilView": depth}))
    }

    fn draw(&mut self) -> &mut Self {
        self.call("Draw", json!({"VertexCount": 3}))
    }
}

#[test]
fn a_depth_target_is_an_input_only_in_its_read_only_aspects() {
    let mut it = scene();
    let inputs = [DEPTH_INPUT, STENCIL_INPUT];
    it.read(&inputs).render_to(&[], WRITABLE_DEPTH).draw();
    it.read(&inputs).draw();
    it.render_to(&[], 0).draw();
    it.read(&inputs).render_to(&[], READ_ONLY_DEPTH).draw();
    it.read(&inputs).draw();
    let ([unbound, refused, not_restored, kept, accepted], _) = states(it);
    for state in [unbound, refused, not_restored] {
        assert_eq!(bound(&state, Class::Resource), []);
    }
    for state in [kept, accepted] {
        assert_eq!(bound(&state, Class::Resource), [(0, DEPTH)]);
        assert_eq!(binding(&state, Class::Resource, 0).view.aspect, Aspect::Depth);
        assert!(state.targets[0].is_depth_read_only && !state.targets[0].is_stencil_read_only);
    }
}

#[test]
fn views_conflict_only_where_their_subresources_meet() {
    let mut it = scene();
    it.read(&[LOWER_MIPS_INPUT]).render_to(&[DEFAULT_TARGET], 0);
    it.call("SetResourceMinLOD", json!({"pResource": COLOUR, "MinLOD": 1.5})).draw();
    it.render_to(&[SECOND_MIP_TARGET], 0).draw();
    let ([apart, meeting], _) = states(it);
    let input = binding(&apart, Class::Resource, 0).view;
    assert_eq!((input.mip, input.mips, input.layer, input.layers), (1, Some(2), 1, Some(2)));
    assert_eq!((input.dimension, input.min_lod), (Some(Dimension::D2Array), 1.5));
    assert_eq!((apart.targets[0].view.mips, apart.targets[0].view.layers), (Some(1), Some(4)));
    assert_eq!(bound(&meeting, Class::Resource), []);
}

#[test]
fn a_later_output_displaces_an_earlier_one_and_a_call_at_odds_with_itself_is_dropped() {
    let mut it = scene();
    it.render_to(&[DEFAULT_TARGET], 0);
    it.render_to(&[SECOND_MIP_TARGET, SECOND_MIP_TARGET], 0).draw();
    it.render_to(&[SECOND_MIP_TARGET, DEFAULT_TARGET], 0).draw();
    it.call("CSSetUnorderedAccessViews", json!({"ppUnorderedAccessViews": [COLOUR_STORAGE]})).draw();
    let ([overlapping, of_two_sizes, displaced], _) = states(it);
    for state in [overlapping, of_two_sizes] {
        assert_eq!(Vec::from_iter(state.targets.iter().map(|it| it.view.id.0)), [DEFAULT_TARGET]);
    }
    assert!(displaced.targets.is_empty());
}

#[test]
fn stream_output_takes_its_buffer_from_every_input_and_appends_after_a_draw() {
    let mut it = scene();
    let bind_inputs = |it: &mut Writer| {
        it.call("IASetVertexBuffers", json!({"ppVertexBuffers": [BUFFER], "pStrides": [8], "pOffsets": [0]}));
        it.call("IASetIndexBuffer", json!({"pIndexBuffer": BUFFER}));
        it.call("VSSetConstantBuffers", json!({"ppConstantBuffers": [BUFFER]}));
    };
    bind_inputs(&mut it);
    it.draw().call("GSSetShader", json!({"pShader": STREAMING_SHADER}));
    it.call("SOSetTargets", json!({"ppSOTargets": [BUFFER], "pOffsets": [32]})).draw();
    bind_inputs(&mut it);
    it.draw();
    let ([before, first, second], _) = states(it);
    let inputs =
        |it: &State| it.vertex_buffers.len() + it.index_buffer.iter().len() + bound(it, Class::Constants).len();
    assert_eq!([&before, &first, &second].map(inputs), [3, 0, 0]);
    assert_eq!(before.attributes[1].offset, 4, "an appended float is aligned");
    assert!(first.fixed_function.rasteriser.discard.value);

    let [first, second] = [first, second].map(|state| state.feedback.unwrap());
    assert_eq!((first.buffers[0].view.offset, first.buffers[0].appends, second.buffers[0].appends), (32, false, true));
    assert_eq!(Vec::from_iter(first.outputs.iter().map(|it| it.name.as_deref())), [Some("POSITION0"), None]);
    assert_eq!(*first.strides, [16]);
}

#[test]
fn a_shader_reaches_the_default_sampler_and_the_pixel_shaders_storage() {
    let mut it = scene();
    it.render_to(&[DEFAULT_TARGET], 0).call(
        "OMSetRenderTargetsAndUnorderedAccessViews",
        json!({"NumRTVs": -1, "UAVStartSlot": 1, "ppUnorderedAccessViews": [COUNTED_STORAGE], "pUAVInitialCounts": [7]}),
    );
    it.draw();
    let ([state], _) = states(it);
    assert_eq!(targets(&state), [COLOUR]);
    assert_eq!(bound(&state, Class::Storage), [(1, BUFFER); 2]);
    let Binding { stages, view, .. } = binding(&state, Class::Storage, 1);
    assert!(stages.contains(Stage::Vertex));
    assert_eq!((view.offset, view.size, view.stride), (24, Some(60), Some(12)));
    assert_eq!(view.counter, Some(Counter::Hidden { initial: Some(7) }));

    let sampling = &binding(&state, Class::Sampler, 2).sampler.as_ref().unwrap().sampling;
    assert_eq!((sampling.min_filter, sampling.address), (Filter::Linear, [AddressMode::ClampToEdge; 3]));
}

#[test]
fn a_command_list_starts_from_the_defaults_and_can_give_the_state_back() {
    const POST_EXECUTE: u16 = 1124;
    let mut it = scene();
    it.render_to(&[DEFAULT_TARGET], 0).call("SetPredication", json!({"pPredicate": 9, "PredicateValue": true}));
    it.call("ExecuteCommandList", json!({"RestoreContextState": true})).draw().chunk(POST_EXECUTE, json!({})).draw();
    it.call("ExecuteCommandList", json!({})).chunk(POST_EXECUTE, json!({})).draw();
    let ([inside, restored, cleared], _) = states(it);
    assert_eq!(targets(&restored), [COLOUR]);
    assert!(restored.condition.unwrap().runs_if_zero);
    for state in [inside, cleared] {
        assert!(state.shaders.is_empty() && state.targets.is_empty() && state.condition.is_none());
        let FixedFunction { rasteriser, blending, multisampling, viewports, .. } = &*state.fixed_function;
        assert_eq!(blending.constant, Traced { value: [1.0; 4], origin: None });
        assert_eq!(multisampling.sample_mask, Traced { value: u32::MAX, origin: None });
        assert_eq!((rasteriser.cull_mode.value, rasteriser.front_face.value), (CullMode::Back, Winding::Clockwise));
        assert_eq!((rasteriser.clip_origin.value, rasteriser.depth_clamp.value), (ClipOrigin::PositiveY, true));
        assert!(!viewports[0].scissor_test.value);
    }
}

#[test]
fn each_call_that_shares_a_layout_binds_to_the_stage_in_its_name() {
    use Stage::*;
    let stages = [
        ("VS", Vertex),
        ("HS", TessControl),
        ("DS", TessEvaluation),
        ("GS", Geometry),
        ("PS", Fragment),
        ("CS", Compute),
    ];
    for (prefix, stage) in stages {
        let mut it = scene();
        it.call(&format!("{prefix}SetShader"), json!({"pShader": 99, "ppClassInstances": [98]}));
        it.call(&format!("{prefix}SetConstantBuffers"), json!({"ppConstantBuffers": [BUFFER]}));
        it.call(&format!("{prefix}SetConstantBuffers1"), json!({"StartSlot": 1, "ppConstantBuffers": [BUFFER]}));
        it.call(&format!("{prefix}SetShaderResources"), json!({"ppShaderResourceViews": [DEPTH_INPUT]}));
        it.call(&format!("{prefix}SetSamplers"), json!({"ppSamplers": [97]}));
        it.call(if stage == Compute { "Dispatch" } else { "Draw" }, json!({}));
        let ([state], _) = states(it);
        let name = stage.name_in(Api::D3d11);
        assert_eq!(state.bindings.iter().filter(|it| it.stages.contains(stage)).count(), 4, "{name}");
        assert_eq!(state.shaders.iter().find(|it| it.stage == stage).unwrap().class_instances[0].0, 98, "{name}");
    }
}
