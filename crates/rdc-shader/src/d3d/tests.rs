//! No D3D compiler runs where the scenes are made, so these containers are written out by hand.

use rdc_core::contents::Dimension;

use super::*;
use crate::{Kind, Packing, Scalar};

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn text(letters: &[u8; 4]) -> u32 {
    u32::from_le_bytes(*letters)
}

fn container(parts: &[(&[u8; 4], &[u32])]) -> Vec<u8> {
    let mut words = vec![text(b"DXBC"), 0, 0, 0, 0, 1, 0, parts.len() as u32];
    words.resize(8 + parts.len(), 0);
    for (index, (name, part)) in parts.iter().enumerate() {
        words[8 + index] = 4 * words.len() as u32;
        words.extend([text(name), 4 * part.len() as u32].iter().chain(*part));
    }
    bytes(&words)
}

/// `cbuffer Per : register(b2) { float3x2 m[2]; struct { int2 i; } s; }`, and the input `float2 UV1`.
fn named() -> Vec<u8> {
    #[rustfmt::skip]
    let definitions = [
        1, 60, 1, 28, 0xffff_0400, 0, 192,
        192, 0, 0, 0, 0, 2, 1, 0,                                  // 28: the binding
        192, 2, 84, 80, 0, 0,                                      // 60: the buffer
        196, 0, 60, 2, 132, 0,  200, 64, 8, 2, 148, 0,             // 84: its variables
        3 << 16 | 3, 2 << 16 | 3, 2, 0,                            // 132: float3x2[2]
        5, 2 << 16 | 1, 1 << 16, 164,  204, 176, 0,                // 148: the structure, and its member
        2 << 16 | 1, 2 << 16 | 1, 0, 0,                            // 176: int2
        text(b"Per\0"), text(b"m\0\0\0"), text(b"s\0\0\0"), text(b"i\0\0\0"),
    ];
    let inputs = [1, 8, 32, 1, 0, 3, 4, 0b11, text(b"UV\0\0")];
    container(&[(b"RDEF", &definitions), (b"ISGN", &inputs), (b"SHDR", &[0x40, 2])])
}

#[test]
fn definitions_give_names_and_places() {
    let reflection = reflect(&named());
    let (block, input) = (&reflection.resources[0], &reflection.inputs[0]);
    assert_eq!((&*block.name, block.slot(rdc_core::Api::D3d11)), ("Per", "b2".into()));
    let members = block.contents.as_ref().unwrap().members();
    let places: Vec<_> = members.iter().map(|it| format!("{} {} {}", it.of.name, it.name, it.place())).collect();
    assert_eq!(places, ["float3x2[2] m at 0, stride 32, columns 16 apart", "struct s at 64"]);
    assert_eq!(&*members[1].of.members()[0].of.name, "int2");
    assert_eq!((&*input.name, &*input.type_name, input.location), ("UV1", "float2", Some(4)));
    assert_eq!(reflection.facts[0], ("Profile", "ps_4_0".into()));
}

#[test]
fn definitions_say_what_is_read_only_and_what_is_unused() {
    #[rustfmt::skip]
    let definitions = [
        0, 0, 2, 28, 0xffff_0500, 0, 92,
        92, 2, 4, 6, 0, 0, 1, 0x10,                                // 28: an unused Texture2DMS<uint>
        92, 4, 3, 8, 0, 1, 1, 0,                                   // 60: an RWTexture3D<int>
        text(b"a\0\0\0"),
    ];
    let [texture, uav] = &reflect(&container(&[(b"RDEF", &definitions)])).resources[..] else { panic!() };
    assert!(texture.is_read_only && !texture.is_used && texture.texture.unwrap().is_multisampled);
    assert!(!uav.is_read_only && uav.is_used);
    assert_eq!(uav.texture.map(|it| (it.dimension, it.scalar)), Some((Some(Dimension::D3), Scalar::Int(4))));
}

#[test]
fn an_output_is_a_system_value_by_its_name_but_an_input_is_not() {
    let signature = [1, 8, 32, 0, 0, 3, 0, 0b1111, text(b"SV_T"), text(b"arge"), text(b"t\0\0\0")];
    let reflection = reflect(&container(&[(b"ISGN", &signature), (b"OSGN", &signature)]));
    assert!(reflection.outputs[0].is_built_in && !reflection.inputs[0].is_built_in);
}

#[test]
fn a_stripped_shader_keeps_its_registers() {
    let program = [0x1_0050, 10, 0x0400_0059, 0x0020_8e46, 3, 5, 0x0400_1858, 0x0010_7000, 7, 0x5555];
    let code = container(&[(b"SHEX", &program)]);
    let [block, texture] = &reflect(&code).resources[..] else { panic!() };
    assert_eq!((&*block.name, block.packing, block.contents.as_ref().unwrap().size), ("b3", Packing::Unknown, 80));
    assert_eq!((&*texture.name, &*texture.type_name), ("t7", "Texture2D"));
    assert_eq!(texture.texture.map(|it| (it.dimension, it.scalar)), Some((Some(Dimension::D2), Scalar::Float(4))));
    assert_eq!((language(&code), stage(&code)), (Language::Dxbc, Some(Stage::Vertex)));
}

#[test]
fn dxil_has_its_bindings_from_the_validation_part() {
    #[rustfmt::skip]
    let validation = [
        48, 0, 0, 0, 0, 0, u32::MAX, 5, 0, 0, 8, 4, 1,
        2, 24,  2, 1, 0, 0, 13, 0,  6, 0, 4, u32::MAX, 2, 0,
    ];
    let code = container(&[(b"PSV0", &validation), (b"DXIL", &[0x5_0066, 2])]);
    let reflection = reflect(&code);
    let found: Vec<_> =
        reflection.resources.iter().map(|it| (it.kind, it.slot(rdc_core::Api::D3d12), it.count)).collect();
    assert_eq!(found, [(Kind::Constants, "b0, space 1".into(), Some(1)), (Kind::Texture, "u4".into(), None)]);
    let facts: Vec<_> = reflection.facts.iter().map(|(_, fact)| &**fact).collect();
    assert_eq!(facts, ["cs_6_6", "PSV0 (108 B), DXIL (8 B)", "8 × 4 × 1"]);
    assert_eq!(language(&code), Language::Dxil);
}

#[test]
fn source_is_found_in_the_debug_database() {
    let mut pages = [[0; 32]; 5];
    let words = |text: &[u8]| text.as_chunks().0.iter().map(self::text).collect::<Vec<_>>();
    let mut fill = |page: usize, words: &[u32]| pages[page][..words.len()].copy_from_slice(words);
    fill(0, &[words(b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0"), vec![128, 0, 5, 24, 0, 1]].concat());
    fill(1, &[2]);
    fill(2, &[3, 0, 80, 4, 3, 4]);
    fill(3, &[vec![0; 7], vec![20], words(b"/src/files/a.hlsl\0\0\0"), vec![1, 1, 1, 1, 0, 0, 2]].concat());
    fill(4, &[text(b"// a")]);
    let found = sources(&container(&[(b"SPDB", pages.as_flattened())]));
    assert_eq!(found, [SourceFile { name: "a.hlsl".into(), text: "// a".into() }]);
}

#[test]
fn any_word_can_be_wrong() {
    let sound = named();
    for at in (0..sound.len()).step_by(4) {
        // Among these are the offsets of the structure and of its members, which make it contain itself.
        for wrong in [0, 1, 148, 164, 0xffff, 0xffff_0005, u32::MAX] {
            let mut code = sound.clone();
            code[at..at + 4].copy_from_slice(&wrong.to_le_bytes());
            assert!(reflect(&code).resources.len() <= 6);
        }
        assert!(reflect(&sound[..at]).resources.len() <= 1);
    }
}

#[test]
fn an_empty_structure_does_not_stretch_its_parent() {
    let mut code = named();
    let offset_of_member = code.windows(12).position(|words| words == bytes(&[204, 176, 0])).unwrap() + 8;
    code[offset_of_member..][..4].copy_from_slice(&(-4_i32).to_le_bytes());
    assert_eq!(reflect(&code).resources[0].contents.as_ref().unwrap().size, 72);
}
