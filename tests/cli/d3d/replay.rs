//! What D3D's calls do to memory, on the cpu device.

#[allow(dead_code, reason = "the front end's own tests use the rest")]
#[path = "../../../crates/rdc-pipeline/tests/dxbc/assembler.rs"]
pub(super) mod assembler;

use std::rc::Rc;

use rdc_core::{Capture, ResourceId, container::Driver, frame::Frame};
use rdc_protocol::{Command, Reply, Subresource, explain};
use rdc_replay::{Journal, Service};
use serde_json::{Value, json};

use self::assembler::{CS_5_0, Element, PS_5_0, VS_5_0, assemble};
use super::{Writer, container};

const TEXTURE: u64 = 10;
const OTHER_TEXTURE: u64 = 11;
const BUFFER: u64 = 12;
const OTHER_BUFFER: u64 = 13;
const VIEW: u64 = 20;
const OTHER_VIEW: u64 = 21;
const SHADER: u64 = 30;
const OTHER_SHADER: u64 = 31;
const QUERY: u64 = 40;

/// Also gives the frame's last event.
fn open(writer: Writer) -> (Service, u32) {
    let capture = Rc::new(Capture::open(writer.finish()).unwrap());
    let eid = Frame::build(&capture).last_eid();
    let journal = Rc::new(Journal::new(|reply| assert!(matches!(reply, Reply::Progress(_)), "{reply:?}"), || false));
    (Service::open(capture, None, journal, rdc_replay_cpu::open).unwrap(), eid)
}

/// The words of the first mip of a texture, or of a buffer, at the frame's end.
fn replay<const N: usize>(writer: Writer, ids: [u64; N]) -> [Vec<u32>; N] {
    let (mut service, eid) = open(writer);
    ids.map(|id| {
        let resource = ResourceId(id);
        let command = match id {
            TEXTURE | OTHER_TEXTURE => {
                Command::Texture { eid, of: Some(Subresource { resource, ..Default::default() }) }
            }
            _ => Command::Buffer { eid, resource, offset: 0, size: 32 },
        };
        words(&service.answer(command, &mut drop).unwrap().data)
    })
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn area([left, right]: [u32; 2], [top, bottom]: [u32; 2]) -> Value {
    json!({"left": left, "right": right, "top": top, "bottom": bottom, "back": 1})
}

/// Two textures of 4 × 2 words, and two buffers of 8.
fn d3d11_scene() -> Writer {
    let mut it = Writer::new(Driver::D3D11);
    for id in [TEXTURE, OTHER_TEXTURE] {
        let shape = json!({"Width": 4, "Height": 2, "MipLevels": 2, "ArraySize": 2, "Format": "R8G8B8A8_UINT"});
        it.call("CreateTexture2D", json!({"Descriptor": shape, "pTexture": id}));
    }
    for id in [BUFFER, OTHER_BUFFER] {
        it.call("CreateBuffer", json!({"pDesc": {"ByteWidth": 32, "StructureByteStride": 4}, "pBuffer": id}));
    }
    it
}

#[test]
fn d3d11_updates_maps_clears_and_copies_parts_of_textures() {
    let mut it = d3d11_scene();
    it.call("CreateRenderTargetView", json!({"pView": VIEW, "pResource": OTHER_TEXTURE}));
    it.call("CreateUnorderedAccessView", json!({"pView": OTHER_VIEW, "pResource": OTHER_TEXTURE}));
    it.call("Beginning of Capture", json!({}));
    it.call(
        "ClearUnorderedAccessViewUint",
        json!({"pUnorderedAccessView": OTHER_VIEW, "Values": [0x109, 0x100, 0, 0]}),
    );
    // The runtime drops a float clear of integers through an unordered access view, but not through any other.
    it.call("ClearUnorderedAccessViewFloat", json!({"pUnorderedAccessView": OTHER_VIEW, "Values": [1, 0, 0, 0]}));
    let rectangles = json!([{"left": -5, "right": 1, "top": 1, "bottom": 9}]);
    it.call("ClearView", json!({"pView": VIEW, "ColorRGBA": [7, 0, 0, 0], "pRect": rectangles}));
    it.call(
        "UpdateSubresource",
        json!({"pDstResource": TEXTURE, "pDstBox": area([2, 4], [0, 2]), "SrcRowPitch": 12, "IsUpdate": true,
               "pSrcData": [1, 2, 99, 3, 4]}),
    );
    // From the second byte of one row's last texel, to the first of the next row.
    it.call(
        "Unmap",
        json!({"pResource": TEXTURE, "Byte offset to start of written data": 13,
               "Byte offset to end of written data": 17, "MapWrittenData": [0x0600_0005]}),
    );
    let through_second_layer =
        [(TEXTURE, 0, area([2, 4], [0, 2]), 2, 1), (OTHER_TEXTURE, 2, area([1, 3], [1, 2]), 0, 2)];
    for (source, from, area, to, x) in through_second_layer {
        it.call(
            "CopySubresourceRegion",
            json!({"pSrcResource": source, "SrcSubresource": from, "pSrcBox": area, "pDstResource": OTHER_TEXTURE,
                   "DstSubresource": to, "DstX": x}),
        );
    }
    let [updated, copied] = replay(it, [TEXTURE, OTHER_TEXTURE]);
    assert_eq!(updated, [0, 0, 1, 0x502, 6, 0, 3, 4]);
    assert_eq!(copied, [9, 9, 3, 4, 7, 9, 9, 9]);
}

#[test]
fn d3d11_keeps_a_views_count_and_obeys_a_predicate() {
    let mut it = d3d11_scene();
    let append = "dcl_uav_structured u0 = 4; dcl_thread_group 1, 1, 1; imm_atomic_alloc r0.x, u0 =
        store_structured u0.x = r0.x, l(0), l(8); ret";
    let code = words(&assemble(CS_5_0, &[], append));
    it.call("CreateComputeShader", json!({"pShaderBytecode": code, "pShader": SHADER}));
    let description = json!({"ViewDimension": "BUFFER", "Buffer": {"NumElements": 8, "Flags": "APPEND"}});
    it.call("CreateUnorderedAccessView", json!({"pView": VIEW, "pResource": BUFFER, "pDesc": description}));
    it.call("Initial Contents", json!({"type": "UnorderedAccessView", "id": VIEW, "InitialHiddenCount": 5}));
    it.call("CreatePredicate", json!({"Descriptor": {"Query": "OCCLUSION_PREDICATE"}, "pPredicate": QUERY}));
    it.call("Beginning of Capture", json!({"state": {"CS": {"Object": SHADER}}}));
    let count_to = |offset: u32| json!({"pDstBuffer": OTHER_BUFFER, "DstAlignedByteOffset": offset, "pSrcView": VIEW});
    for (count, offset) in [(-1, 0), (1, 4)] {
        it.call("CSSetUnorderedAccessViews", json!({"ppUnorderedAccessViews": [VIEW], "pUAVInitialCounts": [count]}));
        it.call("Dispatch", json!({"ThreadGroupCountX": 2, "ThreadGroupCountY": 1, "ThreadGroupCountZ": 1}));
        it.call("CopyStructureCount", count_to(offset));
    }
    // Nothing is drawn, so the predicate is false. Work is skipped where it has the stated value.
    it.call("Begin", json!({"pAsync": QUERY})).call("End", json!({"pAsync": QUERY}));
    for (value, offset) in [(false, 8), (true, 12)] {
        it.call("SetPredication", json!({"pPredicate": QUERY, "PredicateValue": value}));
        it.call("CopyStructureCount", count_to(offset));
    }
    let [appended, counts] = replay(it, [BUFFER, OTHER_BUFFER]);
    assert_eq!(appended, [0, 8, 8, 0, 0, 8, 8, 0]);
    assert_eq!(counts[..4], [7, 3, 0, 3]);
}

#[test]
fn d3d11_has_a_history_and_a_trace_that_end_as_its_picture_does() {
    let mut it = Writer::new(Driver::D3D11);
    let shape = json!({"Width": 4, "Height": 2, "MipLevels": 1, "ArraySize": 1, "Format": "R32_FLOAT"});
    it.call("CreateTexture2D", json!({"Descriptor": shape, "pTexture": TEXTURE}));
    it.call("CreateRenderTargetView", json!({"pView": VIEW, "pResource": TEXTURE}));
    // A triangle over the whole target, whose value is the pixel's row at its centre.
    let element = |semantic, mask| [Element { semantic, index: 0, register: 0, mask }];
    let corners = "and r0.x = v0.x, l(1); ushr r0.y = v0.x, l(1); utof r0.xy = r0.xyxx
        mad o0.xy = r0.xyxx, l(4.0 -4.0 0 0), l(-1.0 1.0 0 0); mov o0.zw = l(0 0 0 1.0); ret";
    let code =
        assemble(VS_5_0, &[(b"ISGN", &element("SV_VertexID", 1)), (b"OSGN", &element("SV_Position", 15))], corners);
    it.call("CreateVertexShader", json!({"pShaderBytecode": words(&code), "pShader": SHADER}));
    let signatures: [(_, &[_]); 2] = [(b"ISGN", &element("SV_Position", 15)), (b"OSGN", &element("SV_Target", 1))];
    let code = assemble(PS_5_0, &signatures, "mov o0.x = v0.y; ret");
    it.call("CreatePixelShader", json!({"pShaderBytecode": words(&code), "pShader": OTHER_SHADER}));
    let state = json!({"IA": {"Topo": "TRIANGLELIST"}, "VS": {"Object": SHADER}, "PS": {"Object": OTHER_SHADER}});
    it.call("Beginning of Capture", json!({"state": state}));
    it.call("OMSetRenderTargets", json!({"ppRenderTargetViews": [VIEW]}));
    it.call("OMSetBlendState", json!({"SampleMask": u32::MAX}));
    it.call("RSSetViewports", json!({"pViewports": [{"Width": 4.0, "Height": 2.0, "MaxDepth": 1.0}]}));
    it.call("ClearRenderTargetView", json!({"pRenderTargetView": VIEW, "ColorRGBA": [7.0, 0.0, 0.0, 0.0]}));
    it.call("Draw", json!({"VertexCount": 3}));

    let (mut service, eid) = open(it);
    let question = explain::Command::History { eid, image: None, pixel: [2, 1] };
    let Reply::Explained(explain::Reply::History(history)) =
        service.answer(Command::Explain(question), &mut drop).unwrap().reply
    else {
        panic!()
    };
    let values: Vec<_> = history.touches.iter().map(|touch| (touch.primitive, touch.after.to_string())).collect();
    assert_eq!(values, [(None, "7.0".into()), (Some(0), "1.5".into())]);
    let picture = words(&service.answer(Command::Texture { eid, of: None }, &mut drop).unwrap().data);
    assert_eq!(f32::from_bits(picture[4 + 2]), 1.5);
    let question = Command::Explain(explain::Command::Funnel { eid: eid - 1 });
    let Reply::Explained(explain::Reply::Funnel(funnel)) = service.answer(question, &mut drop).unwrap().reply else {
        panic!()
    };
    assert_eq!((funnel.primitives, funnel.written, funnel.changes.colour), (1, 8, true));

    let fragment =
        explain::Invocation::Fragment { pixel: [2, 1], layer: None, sample: None, primitive: None, instance: None };
    let explain::Trace { outputs, entries, .. } = trace(&mut service, eid, fragment);
    assert_eq!((&*outputs[0].name, &outputs[0].value[..]), ("SV_Target0", &[1.5.into()][..]));
    assert_eq!((&*entries[0].name, entries[0].kind), ("SV_Position0.y", explain::EntryKind::Input));
}

#[test]
fn d3d11_traces_a_thread_to_its_store_and_finds_what_nothing_wrote() {
    let mut it = d3d11_scene();
    let text = "dcl_uav_raw u0 =; dcl_thread_group 4, 1, 1; imul null, r0.x = vThreadIDInGroupFlattened.x, l(4)
        iadd r1.x = r0.x, l(-20); iadd r1.y = r2.z, l(1); store_raw u0.xy = r0.x, r1.xyxx; ret";
    it.call("CreateComputeShader", json!({"pShaderBytecode": words(&assemble(CS_5_0, &[], text)), "pShader": SHADER}));
    let description =
        json!({"ViewDimension": "BUFFER", "Format": "R32_TYPELESS", "Buffer": {"NumElements": 8, "Flags": "RAW"}});
    it.call("CreateUnorderedAccessView", json!({"pView": VIEW, "pResource": BUFFER, "pDesc": description}));
    it.call("Beginning of Capture", json!({"state": {"CS": {"Object": SHADER}}}));
    it.call("CSSetUnorderedAccessViews", json!({"ppUnorderedAccessViews": [VIEW], "pUAVInitialCounts": [-1]}));
    it.call("Dispatch", json!({"ThreadGroupCountX": 1, "ThreadGroupCountY": 1, "ThreadGroupCountZ": 1}));

    let (mut service, eid) = open(it);
    let trace = trace(&mut service, eid, explain::Invocation::Thread([3, 0, 0]));
    assert_eq!(json!(trace.outputs.iter().map(|output| &output.value).collect::<Vec<_>>()), json!([[-8], [1]]));
    let [warning] = &trace.warnings[..] else { panic!("{:?}", trace.warnings) };
    assert_eq!(warning.text, "r2.z is read before anything has written it, and reaches a store");
}

/// Of the event before the frame's end.
fn trace(service: &mut Service, end: u32, invocation: explain::Invocation) -> explain::Trace {
    let eid = end - 1;
    match service.answer(Command::Explain(explain::Command::Trace { eid, invocation }), &mut drop).unwrap().reply {
        Reply::Explained(explain::Reply::Trace(trace)) => *trace,
        other => panic!("{other:?}"),
    }
}

#[test]
fn d3d11_records_a_vertex_shaders_outputs_and_draws_them_again() {
    let mut it = d3d11_scene();
    let element = |semantic, register, mask| Element { semantic, index: 0, register, mask };
    let inputs = [element("SV_VertexID", 0, 1), element("A", 1, 1)];
    let text = "imad o0.z = v1.x, l(10), v0.x; mov o0.y = l(99); ret";
    let code = words(&assemble(VS_5_0, &[(b"ISGN", &inputs), (b"OSGN", &[element("B", 0, 6)])], text));
    it.call("CreateVertexShader", json!({"pShaderBytecode": code, "pShader": SHADER}));
    it.call(
        "CreateGeometryShaderWithStreamOutput",
        json!({"pShaderBytecode": code, "pShader": OTHER_SHADER, "RasterizedStream": -1,
               "pSODeclaration": [{"SemanticName": "b", "StartComponent": 1, "ComponentCount": 1}]}),
    );
    let elements = json!([{"SemanticName": "A", "Format": "R32_UINT"}]);
    it.call("CreateInputLayout", json!({"pInputElementDescs": elements, "pInputLayout": VIEW}));
    let input = json!({"Layout": VIEW, "Topo": "POINTLIST"});
    let state = json!({"IA": input, "VS": {"Object": SHADER}, "GS": {"Object": OTHER_SHADER}});
    it.call("Beginning of Capture", json!({"state": state}));
    for (offset, vertices) in [(4, 3), (-1, 2)] {
        it.call("SOSetTargets", json!({"ppSOTargets": [BUFFER], "pOffsets": [offset]}));
        it.call("Draw", json!({"VertexCount": vertices, "StartVertexLocation": 100}));
    }
    it.call("SOSetTargets", json!({"ppSOTargets": [OTHER_BUFFER], "pOffsets": [0]}));
    it.call("IASetVertexBuffers", json!({"ppVertexBuffers": [BUFFER], "pStrides": [4], "pOffsets": [8]}));
    it.call("DrawAuto", json!({}));
    let [first, second] = replay(it, [BUFFER, OTHER_BUFFER]);
    assert_eq!(first, [0, 0, 1, 2, 0, 1, 0, 0]);
    assert_eq!(second, [10, 21, 2, 13, 0, 0, 0, 0]);
}

#[test]
fn d3d12_copies_through_footprints_and_planes() {
    let mut it = Writer::new(Driver::D3D12);
    for (id, format) in [(TEXTURE, "R32_UINT"), (OTHER_TEXTURE, "R24G8_TYPELESS")] {
        let shape = json!({"Dimension": "TEXTURE2D", "Width": 4, "Height": 2, "DepthOrArraySize": 1, "MipLevels": 1, "Format": format});
        it.call("CreateCommittedResource", json!({"pDesc": shape, "pResource": id}));
    }
    it.buffer(BUFFER, 0).buffer(OTHER_BUFFER, 0).call("Beginning of Capture", json!({}));
    it.call("Unmap", json!({"Resource": BUFFER, "MappedData": [1, 2, 3, 4, 5, 6, 7], "range": {"Begin": 4}}));
    let footprint = |id: u64, offset: u32, format: &str, pitch: u32| {
        let shape = json!({"Format": format, "Width": 3, "Height": 2, "Depth": 1, "RowPitch": pitch});
        json!({"pResource": id, "Type": "PLACED_FOOTPRINT", "PlacedFootprint": {"Offset": offset, "Footprint": shape}})
    };
    let subresource =
        |id: u64, index: u32| json!({"pResource": id, "Type": "SUBRESOURCE_INDEX", "SubresourceIndex": index});
    it.begin_list().command(
        "CopyTextureRegion",
        json!({"src": footprint(BUFFER, 4, "R32_TYPELESS", 16), "pSrcBox": area([1, 3], [0, 2]),
               "dst": subresource(TEXTURE, 0), "DstX": 2}),
    );

    let view = json!({"type": "DSV", "Resource": OTHER_TEXTURE, "Descriptor": {"Format": "D24_UNORM_S8_UINT"}});
    let value = json!({"Format": "D24_UNORM_S8_UINT", "DepthStencil": {"Depth": 1, "Stencil": 0x5A}});
    let clear = json!({"Type": "TYPE_CLEAR", "Clear": {"ClearValue": value}});
    let accesses = json!({"DepthBeginningAccess": clear, "StencilBeginningAccess": clear});
    it.command("BeginRenderPass", json!({"pDepthStencil": accesses, "DepthStencilDescriptor": view}));
    it.command("EndRenderPass", json!({}));
    for (plane, target, x) in
        [(0, footprint(OTHER_BUFFER, 0, "R32_TYPELESS", 12), 2), (1, footprint(OTHER_BUFFER, 24, "R8_TYPELESS", 4), 1)]
    {
        let source = subresource(OTHER_TEXTURE, plane);
        it.command(
            "CopyTextureRegion",
            json!({"src": source, "pSrcBox": area([0, 1], [0, 2]), "dst": target, "DstX": x}),
        );
    }
    it.command(
        "WriteBufferImmediate",
        json!({"pParams": [{"Dest": {"Buffer": OTHER_BUFFER, "Offset": 4}, "Value": 77}]}),
    );
    it.submit();
    let [uploaded, downloaded] = replay(it, [TEXTURE, OTHER_BUFFER]);
    assert_eq!(uploaded, [0, 0, 2, 3, 0, 0, 6, 7]);
    assert_eq!(downloaded, [0, 77, 0xFF_FFFF, 0, 0, 0xFF_FFFF, 0x5A00, 0x5A00]);
}

#[test]
fn d3d12_runs_each_dispatch_of_a_bundle_in_its_own_state() {
    const BUNDLE: u64 = 50;
    const SIGNATURE: u64 = 51;
    let mut it = Writer::new(Driver::D3D12);
    // Version 1.0: two constants at `b0`, and a root view at `u0`.
    let signature = container(b"RTS0", &[1, 2, 24, 0, 0, 0, 1, 0, 48, 4, 0, 60, 0, 0, 2, 0, 0]);
    it.call("CreateRootSignature", json!({"pBlobWithRootSignature": signature, "pRootSignature": SIGNATURE}));
    let text = "dcl_constantbuffer cb0[1] =; dcl_uav_raw u0 =; dcl_thread_group 1, 1, 1
        atomic_iadd u0 = cb0[0].x, cb0[0].y; ret";
    let shader = json!({"pShaderBytecode": words(&assemble(CS_5_0, &[], text))});
    it.call("CreateComputePipeline", json!({"pDesc": {"CS": shader}, "pPipelineState": SHADER}));
    it.buffer(BUFFER, 0).call("Beginning of Capture", json!({}));

    it.call("Reset", json!({"type": "BUNDLE", "CommandList": BUNDLE, "pInitialState": SHADER}));
    for (offset, groups) in [(4, 2), (8, 3)] {
        it.call(
            "Dispatch",
            json!({"pCommandList": BUNDLE, "ThreadGroupCountX": groups, "ThreadGroupCountY": 1, "ThreadGroupCountZ": 1}),
        );
        it.call("SetComputeRoot32BitConstant", json!({"pCommandList": BUNDLE, "SrcData": offset}));
    }
    it.call("Close", json!({"CommandList": BUNDLE}));
    it.begin_list().command("SetComputeRootSignature", json!({"pRootSignature": SIGNATURE}));
    it.command("SetComputeRoot32BitConstants", json!({"pSrcData": [0, 5]}));
    it.command(
        "SetComputeRootUnorderedAccessView",
        json!({"RootParameterIndex": 1, "BufferLocation": {"Buffer": BUFFER}}),
    );
    it.command("ExecuteBundle", json!({"pBundle": BUNDLE}))
        .command("ExecuteBundle", json!({"pBundle": BUNDLE}))
        .submit();
    let [sums] = replay(it, [BUFFER]);
    assert_eq!(sums[..4], [10, 30, 10, 0]);
}
