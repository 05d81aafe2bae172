//! The mistakes that are D3D's own.

use std::rc::Rc;

use rdc_core::{Capture, container::Driver};
use rdc_protocol::{
    Command, Reply,
    problems::{Query, Severity},
};
use rdc_replay::{FaultKind, Journal, Service};
use serde_json::json;

use super::{
    Writer,
    replay::assembler::{Element, PS_5_0, VS_5_0, assemble},
};

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// A triangle, drawn so many times, in which one thing is wrong: nothing, if it names none of them.
fn triangle(mistake: &str, draws: usize) -> Writer {
    let element = |semantic, register| Element { semantic, index: 0, register, mask: 15 };
    let mut it = Writer::new(Driver::D3D11);
    let shape = json!({"Width": 4, "Height": 4, "MipLevels": 1, "ArraySize": 1, "Format": "R8G8B8A8_UNORM"});
    it.call("CreateTexture2D", json!({"Descriptor": shape, "pTexture": 10}));
    it.call("CreateRenderTargetView", json!({"pView": 11, "pResource": 10}));
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0].map(f32::to_bits);
    it.call("CreateBuffer", json!({"pDesc": {"ByteWidth": 48}, "pBuffer": 12, "InitialData": corners}));
    let scale = match mistake {
        "unset constants" => [0xCCCC_CCCC; 4],
        "mirrored" => [-1.0, 1.0, 1.0, 1.0].map(f32::to_bits),
        _ => [1_f32.to_bits(); 4],
    };
    it.call("CreateTexture2D", json!({"Descriptor": shape, "pTexture": 17}));
    it.call("CreateBuffer", json!({"pDesc": {"ByteWidth": 8}, "pBuffer": 18, "InitialData": [1 << 16, 2]}));
    it.call("CreateBuffer", json!({"pDesc": {"ByteWidth": 16}, "pBuffer": 13, "InitialData": scale}));
    let semantic = if mistake == "other semantic" { "POS" } else { "POSITION" };
    let layout = json!([{"SemanticName": semantic, "Format": "R32G32B32A32_FLOAT"}]);
    it.call("CreateInputLayout", json!({"pInputElementDescs": layout, "pInputLayout": 14}));

    let outputs = [element("SV_Position", 0), element("COLOR", 1)];
    let code = "dcl_constantbuffer cb0[1] =; mul o0.xyzw = v0.xyzw, cb0[0].xyzw; mov o1.xyzw = v0.xyzw; ret";
    let code = assemble(VS_5_0, &[(b"ISGN", &[element("POSITION", 0)]), (b"OSGN", &outputs)], code);
    it.call("CreateVertexShader", json!({"pShaderBytecode": words(&code), "pShader": 15}));
    let register = u32::from(mistake != "no position among the pixel's inputs");
    let signatures: [(_, &[_]); 2] = [(b"ISGN", &[element("COLOR", register)]), (b"OSGN", &[element("SV_Target", 0)])];
    let code = assemble(PS_5_0, &signatures, &format!("mov o0.xyzw = v{register}.xyzw; ret"));
    it.call("CreatePixelShader", json!({"pShaderBytecode": words(&code), "pShader": 16}));

    it.call("Beginning of Capture", json!({"state": {"VS": {"Object": 15}, "PS": {"Object": 16}}}));
    let stride = match mistake {
        "no stride" => 0,
        "a stride too long" => 32,
        _ => 16,
    };
    let calls = [
        ("OMSetRenderTargets", json!({"ppRenderTargetViews": [11]})),
        ("RSSetViewports", json!({"pViewports": [{"Width": 4.0, "Height": 4.0, "MaxDepth": 1.0}]})),
        ("IASetPrimitiveTopology", json!({"Topology": "TRIANGLELIST"})),
        ("IASetInputLayout", json!({"pInputLayout": 14})),
        ("IASetVertexBuffers", json!({"ppVertexBuffers": [12], "pStrides": [stride], "pOffsets": [0]})),
        ("VSSetConstantBuffers", json!({"ppConstantBuffers": [13]})),
    ];
    for (name, fields) in calls.into_iter().filter(|(name, _)| *name != mistake) {
        it.call(name, fields);
    }
    (0..draws).for_each(|_| _ = it.call("Draw", json!({"VertexCount": 3})));
    it
}

/// Each error and warning, as its rule, its severity and its number of events.
fn faults(writer: Writer, is_cancelled: impl Fn() -> bool + 'static) -> Vec<(String, Severity, usize)> {
    faults_of(writer, Query { only_reads: true, ..Query::default() }, is_cancelled)
}

fn faults_of(
    writer: Writer,
    query: Query,
    is_cancelled: impl Fn() -> bool + 'static,
) -> Vec<(String, Severity, usize)> {
    let capture = Rc::new(Capture::open(writer.finish()).unwrap());
    let mut service =
        Service::open(capture, None, Rc::new(Journal::new(drop, is_cancelled)), rdc_replay_cpu::open).unwrap();
    loop {
        match service.answer(Command::Problems(query.clone()), &mut drop).map(|answer| answer.reply) {
            Ok(Reply::Problems(report)) if report.is_finished() => {
                assert_eq!(report.notes, [""; 0]);
                let faults = report.problems.unwrap().into_iter().filter(|it| it.severity != Severity::Advice);
                return faults.map(|problem| (problem.rule, problem.severity, problem.events.len())).collect();
            }
            Ok(_) => {}
            Err(fault) => assert_eq!(fault.kind(), FaultKind::Cancelled),
        }
    }
}

#[test]
fn each_mistake_in_a_first_triangle_is_its_only_fault() {
    assert_eq!(faults(triangle("", 1), || false), []);
    for (mistake, rule, severity) in [
        ("OMSetRenderTargets", "missing-state", Severity::Warning),
        ("RSSetViewports", "missing-state", Severity::Error),
        ("IASetPrimitiveTopology", "missing-state", Severity::Error),
        ("IASetInputLayout", "missing-attribute", Severity::Error),
        ("IASetVertexBuffers", "missing-attribute", Severity::Error),
        ("other semantic", "missing-attribute", Severity::Error),
        ("no stride", "equal-vertices", Severity::Error),
        ("a stride too long", "out-of-range", Severity::Error),
        ("VSSetConstantBuffers", "unbound-resource", Severity::Error),
        ("unset constants", "garbage-constant", Severity::Error),
        ("no position among the pixel's inputs", "varying-mismatch", Severity::Error),
    ] {
        assert_eq!(faults(triangle(mistake, 1), || false), [(rule.into(), severity, 1)], "{mistake}");
    }
}

#[test]
fn a_check_that_is_cancelled_again_and_again_counts_each_repeat_once() {
    let expected = [("garbage-constant".into(), Severity::Error, 1100)];
    assert_eq!(faults(triangle("unset constants", 1100), || true), expected);
}

#[test]
fn indices_must_be_unsigned_integers() {
    let indexed = |format| {
        let mut it = triangle("", 0);
        it.call("IASetIndexBuffer", json!({"pIndexBuffer": 18, "Format": format}));
        it.call("DrawIndexed", json!({"IndexCount": 3}));
        faults(it, || false)
    };
    assert_eq!(indexed("R16_UINT"), []);
    assert_eq!(indexed("R16_FLOAT"), [("index-type".into(), Severity::Error, 1)]);
}

#[test]
fn a_picture_that_is_copied_in_is_work() {
    let blank = |it| faults_of(it, Query::default(), || false);
    assert_eq!(blank(triangle("mirrored", 1)), [("blank-target".into(), Severity::Error, 1)]);
    let mut copying = triangle("mirrored", 1);
    copying.call("CopyResource", json!({"pDstResource": 10, "pSrcResource": 17}));
    assert_eq!(blank(copying), [("blank-target".into(), Severity::Warning, 1)]);
}
