//! DXBC, translated and run. The expected words follow from the Direct3D 11.3 functional specification.

mod assembler;
mod checksum;
mod interfaces;
mod random;

use std::sync::Arc;

use rdc_core::format::{Format, Numeric};
use rdc_pipeline::{
    Backing, BufferView, Descriptor, Resources, Storage, Table,
    machine::{Dispatch, Program, dispatch},
};
use rdc_shader::{
    Entry, Language,
    ir::{self, Shader},
    translate::{self, Source},
};

use self::assembler::{CS_5_0, CS_5_1, assemble, number};

fn translate(language: Language, code: Vec<u8>) -> ir::Result<Shader> {
    translate::translate(Source::new(language, &[code], &Entry::default()))
}

fn compute_shader(version: u32, text: &str) -> ir::Result<Shader> {
    translate(Language::Dxbc, assemble(version, &[], text))
}

/// Runs one group. Element `n` of every resource sees `words` from the `n`th on, and has a counter that starts at 10.
fn run(shader: &Shader, words: &[u32]) -> Vec<u32> {
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let descriptor = |offset| Descriptor {
        buffer: Some(BufferView { backing: Backing::Stored(0), offset, size: bytes.len() - offset }),
        format: Some(Format::plain("R32", Numeric::Uint)),
        counter: Some(BufferView { backing: Backing::Stored(1), offset: 0, size: 4 }),
        ..Descriptor::default()
    };
    let table = Arc::new(Table((0..4).map(|element| (element, descriptor(4 * element as usize))).collect()));
    let resources = Resources { tables: vec![table; shader.resources.len()], ..Resources::default() };
    let program = Program::compile(shader, &|_| false).unwrap();
    let mut storage = Storage { buffers: vec![bytes, vec![10, 0, 0, 0]], ..Storage::default() };
    let work = Dispatch { program: &program, resources: &resources, groups: [1; 3], first_group: [0; 3] };
    dispatch(&work, &mut storage, &mut || {}).unwrap();
    storage.buffers[0].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// Each leaves its result in `r0`. Memory starts as 0, 1, 2 and so on to 15.
#[rustfmt::skip]
const CASES: &[(&str, &str)] = &[
    ("mad_sat r0.xyzw = -|l(-0.5 2.0 0.25 0x7fc00000)|, l(0.5), l(0.75)", "0.5 0.0 0.625 0.0"),
    ("mov r0.xyzw = l(1 2 3 4); iadd r0.xyw = r0.yxzz, -r0.wwwx", "-2 -3 3 2"),
    ("dp3 r0.xz = l(1.0 2.0 3.0 9.0), l(4.0 5.0 6.0 9.0); min r0.y = l(0x7fc00000), l(2.0)", "32.0 2.0 32.0 0"),
    ("ftou r0.xy = l(-1.0 5.0e9 0 0); ftoi r0.zw = l(0 0 0x7fc00000 -2.9)", "0 -1 0 -2"),
    ("udiv r0.xy, r0.zw = l(7), l(2 0 2 0)", "3 -1 1 -1"),
    ("imul r0.x, r0.y = l(-2), l(3); umul r0.z, null = l(-2), l(3)", "-1 -6 2 0"),
    ("uaddc r0.x, r0.y = l(-1), l(3); usubb r0.z, r0.w = l(1), l(2)", "2 1 -1 1"),
    ("ubfe r0.xyzw = l(4 0 36 20), l(4 4 8 28), l(0xf0000abc)", "0xb 0 0xa 0xf"),
    ("ibfe r0.xyzw = l(4 0 5 20), l(4 4 8 28), l(0xe0000abc)", "-5 0 0xa -2"),
    ("bfi r0.xyzw = l(4 0 8 32), l(4 4 28 0), l(0x1f5), l(0x100)", "0x150 0x100 0x50000100 0x100"),
    ("firstbit_hi r0.xy = l(0x10 0 0 0); firstbit_shi r0.zw = l(0 0 -17 -1)", "27 -1 27 -1"),
    ("f32tof16 r0.xyzw = l(1.0009 1.0e9 -1.0009 0x7f800000)", "0x3c00 0x7bff 0xbc00 0x7c00"),
    ("msad r0.xy = l(0x05000a01), l(0x01ff0c01), l(100 -2 0 0)", "106 -1 0 0"),
    ("swapc r0.xy, r0.zw = l(1 0 1 0), l(5), l(6)", "6 5 5 6"),
    ("dfma r1.xyzw = -d(1.5 2.0), d(2.0 4.0), d(0.5 1.0); dtof r0.yw = r1.zwxy; dtoi r0.x = |r1.xyxy|", "2 -7.0 0 -2.5"),
    ("itod r1.zw = l(-4); drcp r1.xy = r1.zwzw; dlt r0.zw = r1.xyzw, d(-1.0 -1.0); dtof r0.x = r1.xyxy", "-0.25 0 0 -1"),
    ("dmovc_sat r1.xyzw = l(0 1 0 0), d(0.5 3.0), d(0.25 0.75); dtof r0.xy = r1.xyzw", "0.25 1.0 0 0"),
    ("icb:3 1, 2, 3, 4, 5, 6, 7, 8; ld_raw r1.x = l(4), u0.xxxx; mov r0.xy = icb[r1.x+0].wxxx
      mov r0.z = icb[r1.x+1].x; mov r0.w = cb0[r1.x+1].y", "8 5 0 9"),
    ("dcl_indexable_temp 0, 3, 2; ld_raw r1.x = l(8), u0.xxxx; mov x0[r1.x+0].xy = l(7 8 0 0); mov x0[1].y = l(9)
      mov r0.xy = x0[2].yxxx; mov r0.z = x0[r1.x+-1].y", "8 7 9 0"),
    ("ld_structured r0.xy = l(1), l(4), u1.yxxx; ld_structured r0.z = l(0x20000001), l(0), u1.xxxx; bufinfo r0.w = u1.x",
     "4 3 0 8"),
    ("imm_atomic_cmp_exch r0.x, u0 = l(20), l(5), l(50); atomic_cmp_store u0 = l(20), l(5), l(60)
      imm_atomic_imax r0.y, u1 = l(2 4 0 0), l(-1); imm_atomic_alloc r0.z, u1 =; imm_atomic_consume r0.w, u1 =", "5 50 10 10"),
    ("dcl_tgsm_raw g0 = 8; dcl_tgsm_structured g1 = 8, 2; store_raw g0.xy = l(0), l(1 2 0 0)
      store_structured g1.x = l(0), l(4), l(7); sync:3; ld_raw r0.xy = l(0), g0.xyxx; ld_structured r0.zw = l(0), l(0), g1.xxxy",
     "1 2 0 7"),
    ("loop; iadd r1.x = r1.x, l(1); ige r1.y = r1.x, l(6); breakc_nz r1.y
        switch r1.x
          case l(1); case l(4); iadd r0.x = r0.x, r1.x; break
          default; iadd r0.y = r0.y, r1.x; continue
          case l(3); iadd r0.z = r0.z, r1.x; break
        endswitch
        iadd r0.w = r0.w, l(1)
      endloop", "5 7 3 3"),
    ("ld_raw r1.xy = l(0), u0.xyxx; call l0; callc_nz r1.x, l0; callc r1.x, l1", "2 1 0 0"),
];

fn case(body: &str) -> String {
    format!(
        "dcl_uav_raw u0 =; dcl_uav_structured u1 = 8; dcl_constantbuffer cb0[4] =; dcl_thread_group 1, 1, 1
        {body}
        store_raw u0.xyzw = l(0), r0.xyzw; ret
        label l0; iadd r0.x = r0.x, l(1); retc_nz r1.y; mov r0.z = l(9); ret
        label l1; call l0; mov r0.y = l(1); ret"
    )
}

#[test]
fn instructions_give_what_the_specification_says() {
    let memory: Vec<_> = (0..16).collect();
    for (body, expected) in CASES {
        let words = run(&compute_shader(CS_5_0, &case(body)).unwrap(), &memory);
        assert_eq!(words[..4], expected.split(' ').map(number).collect::<Vec<_>>(), "{body}");
    }
}

#[test]
fn a_range_of_registers_is_an_array_in_its_space() {
    let text = "dcl_uav_raw u0[5][8] = 2; dcl_constantbuffer cb7[3][6] = 1, 0; dcl_thread_group 1, 1, 1
        mov r0.x = cb7[4][0].y; mov r0.y = cb7[r0.x+4][0].x; store_raw u0[6].xy = l(0), r0.xyxx";
    let shader = compute_shader(CS_5_1, text).unwrap();
    let places: Vec<_> = shader.resources.iter().map(|it| (it.set, it.binding, it.count)).collect();
    assert_eq!(places, [(2, Some(5), Some(4)), (0, Some(3), Some(4))]);
    assert_eq!(run(&shader, &[10, 11, 2, 13, 14, 15, 16]), [10, 2, 13, 13, 14, 15, 16]);
}

#[test]
fn what_cannot_be_run_is_refused_by_name() {
    let doubling: String = (0..40).map(|n| format!("label l{n}; call l{0}; call l{0}; ret\n", n + 1)).collect();
    for (text, reason) in [
        ("dcl_function_body 0", "interfaces"),
        ("call l0; ret; label l0; call l0; ret", "levels of calls"),
        (&format!("call l0; ret; {doubling} label l40; {}", "nop;".repeat(4000)), "once its calls are inlined"),
        ("dcl_indexable_temp 0, 0x7fffffff, 4", "local arrays"),
        ("loop; endif", "wrong block"),
        ("if r0.x", "ends inside a block"),
        ("add r0.x = r0.x", "lacks an operand"),
        ("ld_raw r0.x = l(0), u3.x", "does not declare"),
    ] {
        let error = compute_shader(CS_5_0, text).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn no_change_to_a_program_makes_it_panic() {
    let mut random = random::Random(1);
    let programs = CASES.iter().map(|(body, _)| assemble(CS_5_0, &[], &case(body))).chain(interfaces::programs());
    let mut refused = 0;
    for sound in programs {
        for _ in 0..60 {
            let mut code = sound.clone();
            for _ in 0..=random.below(2) {
                code[random.below(sound.len())] ^= 1 << random.below(8);
            }
            match translate(Language::Dxbc, code) {
                Ok(shader) => _ = Program::compile(&shader, &|_| true),
                Err(_) => refused += 1,
            }
        }
        assert!(translate(Language::Dxbc, sound[..sound.len() - 4].into()).is_err());
    }
    assert!(refused > 200, "{refused}");
}
