//! DXIL as reflection, as source, as the IR and as text.

mod named;
mod writer;

use rdc_core::state::DescriptorArray;
use rdc_disassembly::{Error, decompile, disassemble};
use rdc_shader::{
    Entry, Language, SourceLine, entry_points,
    ir::{self, Statement},
    reflect, sources,
    translate::{Source, translate},
};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("../../tests/fixtures/dxil/{name}.dxil")).unwrap()
}

fn to_ir(code: &[u8]) -> ir::Result<ir::Shader> {
    translate(Source::new(Language::Dxil, &[code.into()], &Entry::default()))
}

#[test]
fn names_types_and_lines_come_from_the_bitcode() {
    let code = named::container();
    let expected = "\
cbuffer Scene : register(b2, space1) {
  float gain; // at 0
  float2x3 turns[2]; // at 16, stride 32, rows 16 apart
}

[numthreads(1, 1, 1)]
void tally() {
  InterlockedAdd(ResourceDescriptorHeap[7].counter, 1);
}
";
    assert_eq!(decompile(&code).unwrap(), expected);

    let files = sources(Language::Dxil, &code);
    assert_eq!([&files[0].name, &files[0].text], ["tally.hlsl", named::SOURCE]);
    assert_eq!(entry_points(Language::Dxil, &code, &files, &[])[0].source, Some(SourceLine { file: 0, line: 1 }));

    let shader = to_ir(&code).unwrap();
    let [heap] = &shader.resources[..] else { panic!("{:?}", shader.resources) };
    assert_eq!((heap.set, heap.count, heap.is_storage), (DescriptorArray::HEAP, None, true));
    let [Statement::Block { body, .. }] = &shader.body[..] else { panic!("{:?}", shader.body) };
    assert_eq!(body[..2], [2, 3].map(|line| Statement::Line(SourceLine { file: 0, line })));
}

#[test]
fn a_hull_shader_makes_its_points_and_then_its_constants() {
    let code = fixture("patch");
    let expected = "
void main() {
  out[in.InvocationID].TEXCOORD.x = in[in.InvocationID].TEXCOORD.x * 2.0;
  out[in.InvocationID].TEXCOORD.y = in[in.InvocationID].TEXCOORD.y * 2.0;
  AllMemoryBarrierWithGroupSync();
  if (in.InvocationID == 0) {
    out.TEXCOORD = in[0].TEXCOORD.x + in[2].TEXCOORD.x;
    out.SV_TessFactor1 = 4.0;
  }
}
";
    let text = decompile(&code).unwrap();
    assert!(text.ends_with(expected), "{text}");

    let line = "call void @dx.op.storePatchConstant.f32(i32 106, i32 1, i32 1, i8 0, float 4.000000e+00)  ; StorePatch";
    let text = disassemble(&code).unwrap();
    assert!(text.contains(line), "{text}");
}

#[test]
fn damaged_bitcode_gives_errors_and_no_panic() {
    let mut refused = 0;
    for (sound, step) in [(named::container(), 19), (fixture("patch"), 53), (fixture("flow"), 401)] {
        for bit in (0..8 * sound.len()).step_by(step) {
            let mut code = sound.clone();
            code[bit / 8] ^= 1 << (bit % 8);
            reflect(Language::Dxil, &code, &Entry::default());
            for text in [disassemble(&code), decompile(&code)] {
                assert_ne!(text, Err(Error::Unreadable("the decoder gave up".into())), "bit {bit}");
                refused += usize::from(text.is_err());
            }
        }
        assert!(to_ir(&sound[..sound.len() - 8]).unwrap_err().to_string().ends_with("it is cut short"));
    }
    assert!(refused > 200, "{refused}");
}
