//! The fragment shader of the scene `vk-blocks`, and a DXBC program that is written out by hand.

use rdc_core::Capture;
use rdc_disassembly::{Error, decompile, disassemble};
use rdc_views::shader::{Shaders, Stage};

fn fragment_shader() -> Vec<u8> {
    let capture = Capture::open(std::fs::read("../../tests/fixtures/vk-blocks.rdc").unwrap()).unwrap();
    let shaders = Shaders::list(&capture);
    shaders.all().iter().find(|shader| shader.stage == Some(Stage::Fragment)).unwrap().code(&capture).unwrap()
}

fn container(part: &[u8; 4], program: &[u32]) -> Vec<u8> {
    let head =
        [u32::from_le_bytes(*b"DXBC"), 0, 0, 0, 0, 1, 0, 1, 36, u32::from_le_bytes(*part), 4 * program.len() as u32];
    head.iter().chain(program).flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn spirv_is_disassembled_under_its_own_names() {
    let text = disassemble(&fragment_shader()).unwrap();
    assert!(
        text.contains("OpDecorate %gain SpecId 7\n") && text.contains("OpMemberDecorate %Shapes 9 Offset 400\n"),
        "{text}"
    );
}

#[test]
fn spirv_is_decompiled_to_nested_statements() {
    let text = decompile(&fragment_shader()).unwrap();
    let expected = "
void main() {
  int i;
  result = vec4(0.0);
  i = 0;
  loop {
    if (!(i < 3)) {
      break;
    }
    if (Shapes.edges[i].from.x > Shapes.first) {
      continue;
    }
    switch (i) {
      case 0:
        result = result + Shapes.last * gain;
        break;
      default:
        result.x = result.x - (Shapes.first + Shapes.in_the_gap) * 2.0;
        break;
    }
    continuing {
      i = i + 1;
    }
  }
}
";
    assert!(text.ends_with(expected), "{text}");
    assert!(text.contains("layout(SpecId 7) const float gain = 1.5;"), "{text}");
}

#[test]
fn dxbc_is_disassembled() {
    let program = [0x1_0050, 8, 0x0500_0036, 0x0010_20f2, 0, 0x0010_1e46, 1, 0x0100_003e];
    assert_eq!(disassemble(&container(b"SHEX", &program)).unwrap(), "vs_5_0\nmov o0.xyzw, v1.xyzw\nret\n");
    assert_eq!(decompile(b"void main() {}"), Err(Error::NotSpirv));
}

#[test]
fn code_that_is_cut_short_is_refused_with_the_cause() {
    let dxbc = container(b"SHEX", &[0x1_0050, 3, 0x0100_003e]);
    let spirv = fragment_shader();
    let unreadable = |cause: &str| Err(Error::Unreadable(cause.into()));
    assert_eq!(disassemble(&dxbc[..dxbc.len() - 4]), unreadable("its program is cut short"));
    assert_eq!(disassemble(&spirv[..12]), unreadable("its header is cut short"));
    assert_eq!(decompile(&spirv[..24]), unreadable("the instruction at byte 20 has a wrong length"));
}

#[test]
fn a_decoder_that_panics_gives_an_error() {
    // rspirv unwraps the type of a constant, and this one's is not declared.
    let words = [0x0723_0203_u32, 0x1_0000, 0, 9, 0, 0x4_002b, 1, 2, 3];
    let outcome = disassemble(&words.map(u32::to_le_bytes).concat());
    assert_eq!(outcome, Err(Error::Unreadable("the decoder gave up".into())));
}
