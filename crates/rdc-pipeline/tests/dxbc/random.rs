//! Seeded random programs, beside what vkd3d makes of them in SPIR-V.

use std::{env, fs, process::Command};

use rdc_shader::Language;

use crate::{
    assembler::{CS_5_0, assemble},
    checksum, run, translate,
};

const THREADS: usize = 16;

/// Those that vkd3d 1.2 has, and translates exactly. Each with its number of sources.
#[rustfmt::skip]
const ON_INTEGERS: &[(&str, usize)] = &[
    ("iadd", 2), ("imad", 3), ("imin", 2), ("imax", 2), ("umin", 2), ("umax", 2), ("ineg", 1), ("and", 2), ("or", 2),
    ("xor", 2), ("not", 1), ("ishl", 2), ("ishr", 2), ("ushr", 2), ("ieq", 2), ("ine", 2), ("ilt", 2), ("ige", 2),
    ("ult", 2), ("uge", 2), ("countbits", 1), ("bfrev", 1), ("firstbit_lo", 1), ("movc", 3),
];
#[rustfmt::skip]
const ON_FLOATS: &[(&str, usize)] = &[
    ("add", 2), ("add_sat", 2), ("mul", 2), ("mad", 3), ("div", 2), ("min", 2), ("max", 2), ("dp2", 2), ("dp3", 2),
    ("dp4", 2), ("frc", 1), ("exp", 1), ("log", 1), ("rcp", 1), ("rsq", 1), ("sqrt", 1), ("round_ne", 1),
    ("round_ni", 1), ("round_pi", 1), ("round_z", 1), ("mov_sat", 1),
];

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// `r0` and `r1` hold what each thread has read, and `r2` the result of one instruction.
    fn source(&mut self, is_float: bool) -> String {
        let swizzle: String = (0..4).map(|_| self.pick(&['x', 'y', 'z', 'w'])).collect();
        let register = format!("r{}.{swizzle}", u8::from(is_float));
        match self.below(5) {
            0 if is_float => format!("-|{register}|"),
            1 if is_float => format!("-{register}"),
            _ => register,
        }
    }

    fn instruction(&mut self) -> String {
        let mask = self.pick(&["x", "yw", "z", "xyz", "xyzw", "zw"]);
        let is_float = self.below(2) == 0;
        let (name, count) = self.pick(if is_float { ON_FLOATS } else { ON_INTEGERS });
        let sources: Vec<_> = (0..3).map(|_| self.source(is_float)).collect();
        let [a, b, c] = &sources[..] else { unreachable!() };
        let field = format!("l({}), l({})", self.below(16), self.below(16));
        let operation = match (self.below(4), is_float) {
            (0, true) => match self.below(3) {
                0 => format!("{} r2.{mask} = {a}, {b}", self.pick(&["eq", "ne", "lt", "ge"])),
                1 => format!("{} r2.{mask} = {a}", self.pick(&["ftoi", "ftou"])),
                _ => format!("sincos r2.xy, r2.zw = {a}"),
            },
            (0, false) => match self.below(7) {
                0 => format!("{} r2.{mask} = {a}", self.pick(&["itof", "utof"])),
                1 => format!("udiv r2.xy, r2.zw = {a}, {b}"),
                2 => format!("swapc r2.xy, r4.xy = {a}, {b}, {c}; mov r2.zw = r4.xxxy"),
                3 => format!("{} r2.{mask} = {field}, {a}", self.pick(&["ubfe", "ibfe"])),
                4 => format!("bfi r2.{mask} = {field}, {a}, {b}"),
                // Where there is no such bit, vkd3d gives 32 and the specification -1.
                5 => format!(
                    "bfi r2.xyzw = l(2), l(0), l(1), {a}; {} r2.{mask} = r2.xyzw",
                    self.pick(&["firstbit_hi", "firstbit_shi"])
                ),
                _ => format!("imul null, r2.{mask} = {a}, -{b}"),
            },
            _ => format!("{name} r2.{mask} = {}", sources[..count].join(", ")),
        };
        // Every result reaches `r3`, and changes the integers that follow.
        format!("{operation}; imad r3.xyzw = r3.yzwx, l(31 33 35 37), r2.xyzw; xor r0.{mask} = r0.xyzw, r3.xyzw\n")
    }

    fn block(&mut self, depth: usize, length: usize) -> String {
        let mut text = String::new();
        for _ in 0..length {
            let kind = if depth < 3 { self.below(12) } else { usize::MAX };
            let test = format!("and r4.x = r0.{}, l({})", self.pick(&['x', 'y', 'z', 'w']), self.pick(&[1, 3, 6]));
            let sense = self.pick(&["", "_nz"]);
            let turns = format!("r{}.x", 5 + depth);
            let mut inner = || self.block(depth + 1, 2);
            text += &match kind {
                0 => format!("{test}; if{sense} r4.x; {} else; {} endif\n", inner(), inner()),
                1 => format!(
                    "{test}; switch r4.x; case l(0); case l(2); {} break; default; {} break; case l(1); {} break; endswitch\n",
                    inner(),
                    inner(),
                    inner()
                ),
                2 => format!(
                    "mov {turns} = l(4); loop; iadd {turns} = {turns}, l(-1); breakc {turns}; {} {test}
                    continuec{sense} r4.x; {} endloop\n",
                    inner(),
                    inner()
                ),
                _ => self.instruction(),
            };
        }
        text
    }
}

fn program(seed: u64) -> Vec<u8> {
    let body = Random(seed).block(0, 40);
    let text = format!(
        "dcl_uav_raw u0 =; dcl_input vThreadIDInGroupFlattened =; dcl_temps 9; dcl_thread_group {THREADS}, 1, 1
        ishl r8.x = vThreadIDInGroupFlattened.x, l(4); ld_raw r0.xyzw = r8.x, u0.xyzw
        mov r2.xyzw = l(0 0 0 0); mov r3.xyzw = l(0 0 0 0)
        ishr r1.xyzw = r0.xyzw, l(24 24 24 24); itof r1.xyzw = r1.xyzw; mul r1.xyzw = r1.xyzw, l(0.125 0.1 0.03 0.5)
        {body}
        store_raw u0.xyzw = r8.x, r3.xyzw; ret"
    );
    assemble(CS_5_0, &[], &text)
}

fn assert_agrees(seed: u64, spirv: Vec<u8>) {
    let mut random = Random(!seed);
    let memory: Vec<_> =
        (0..4 * THREADS).map(|_| (random.below(1 << 16) << 16 | random.below(1 << 16)) as u32).collect();
    let ours = run(&translate(Language::Dxbc, program(seed)).unwrap(), &memory);
    assert_ne!(ours, memory);
    assert_eq!(ours, run(&translate(Language::Spirv, spirv).unwrap(), &memory), "seed {seed}");
}

/// `random-0.spv` is what the next test leaves in the temporary folder.
#[test]
fn a_random_program_agrees_with_vkd3d() {
    assert_agrees(0, include_bytes!("random-0.spv").into());
}

#[test]
#[ignore = "it needs vkd3d-compiler"]
fn many_random_programs_agree_with_vkd3d() {
    for seed in (0..200).rev() {
        let [dxbc, spirv] = ["dxbc", "spv"].map(|kind| env::temp_dir().join("rdscope-random").with_extension(kind));
        let mut code = program(seed);
        checksum::sign(&mut code);
        fs::write(&dxbc, code).unwrap();
        let mut compiler = Command::new("vkd3d-compiler");
        assert!(compiler.args(["--strip-debug", "-o"]).arg(&spirv).arg(&dxbc).status().unwrap().success());
        assert_agrees(seed, fs::read(spirv).unwrap());
    }
}
