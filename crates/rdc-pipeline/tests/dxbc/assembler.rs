//! Assembles DXBC from text much like `fxc`'s listings.
//!
//! An instruction ends at a line's end or a semicolon. Its destinations, and what it declares, come before `=`. A bare
//! number is a token of its own, and `opcode:N` gives the opcode token's controls.

/// In the order of their numbers. A dash stands for one that no test uses.
const OPCODES: &str = "add and break breakc call callc case continue continuec cut default deriv_rtx deriv_rty discard \
    div dp2 dp3 dp4 else emit - endif endloop endswitch eq exp frc ftoi ftou ge iadd if ieq ige ilt imad imax imin imul \
    ine ineg ishl ishr itof label ld ld_ms log loop lt mad min max icb mov movc mul ne nop not or resinfo ret retc \
    round_ne round_ni round_pi round_z rsq sample sample_c - sample_l - - sqrt switch sincos udiv ult uge umul umad umax \
    umin ushr utof xor dcl_resource dcl_constantbuffer dcl_sampler - - - - dcl_input - - dcl_input_ps - - dcl_output - - \
    dcl_temps dcl_indexable_temp - - - gather4 - - - hs_decls hs_control_point_phase hs_fork_phase hs_join_phase - - - - \
    bufinfo - - - - - - - rcp f32tof16 f16tof32 uaddc usubb countbits firstbit_hi firstbit_lo firstbit_shi ubfe ibfe bfi \
    bfrev swapc - dcl_function_body - - - dcl_output_control_points - - - - dcl_fork_instances - dcl_thread_group - \
    dcl_uav_raw dcl_uav_structured dcl_tgsm_raw dcl_tgsm_structured - - - - ld_raw store_raw ld_structured \
    store_structured - - - atomic_cmp_store atomic_iadd - - - - imm_atomic_alloc imm_atomic_consume imm_atomic_iadd - - - \
    imm_atomic_exch imm_atomic_cmp_exch imm_atomic_imax - - - sync dadd dmax dmin dmul deq dge dlt dne dmov dmovc dtof \
    ftod - - - - - - - ddiv dfma drcp msad dtoi dtou itod utod";

/// The prefix of each operand type. Where one begins another, the longer is first.
#[rustfmt::skip]
const FILES: [(&str, u32); 17] = [
    ("vThreadIDInGroupFlattened", 36), ("vForkInstanceID", 23), ("vicp", 25), ("vocp", 26), ("vpc", 27),
    ("oDepth", 12), ("null", 13), ("icb", 9), ("cb", 8), ("r", 0), ("v", 1), ("o", 2), ("x", 3), ("s", 6), ("t", 7),
    ("u", 30), ("g", 31),
];
const LABEL: u32 = 10;

pub const VS_5_0: u32 = 0x1_0050;
pub const PS_5_0: u32 = 0x50;
pub const HS_5_0: u32 = 0x3_0050;
pub const CS_5_0: u32 = 0x5_0050;
pub const CS_5_1: u32 = 0x5_0051;

/// An element of a signature, of floats.
pub struct Element {
    pub semantic: &'static str,
    pub index: u32,
    pub register: u32,
    pub mask: u32,
}

/// `signatures` are by the names of their parts.
pub fn assemble(version: u32, signatures: &[(&[u8; 4], &[Element])], text: &str) -> Vec<u8> {
    let lines = text.split(['\n', ';']).map(str::trim).filter(|line| !line.is_empty());
    let mut program: Vec<_> = [version, 0].into_iter().chain(lines.flat_map(instruction)).collect();
    program[1] = program.len() as u32;
    let mut parts: Vec<_> = signatures.iter().map(|(name, elements)| (*name, signature(elements))).collect();
    parts.push((b"SHEX", program));

    let mut words = vec![u32::from_le_bytes(*b"DXBC"), 0, 0, 0, 0, 1, 0, parts.len() as u32];
    words.resize(8 + parts.len(), 0);
    for (index, (name, part)) in parts.into_iter().enumerate() {
        words[8 + index] = 4 * words.len() as u32;
        words.extend([u32::from_le_bytes(*name), 4 * part.len() as u32].into_iter().chain(part));
    }
    words[6] = 4 * words.len() as u32;
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn signature(elements: &[Element]) -> Vec<u32> {
    let mut words = vec![elements.len() as u32, 8];
    let mut names = Vec::new();
    for it in elements {
        words.extend([(8 + 24 * elements.len() + names.len()) as u32, it.index, 0, 3, it.register, it.mask]);
        names.extend(it.semantic.bytes());
        names.resize((names.len() + 1).next_multiple_of(4), 0);
    }
    words.extend(names.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    words
}

fn instruction(line: &str) -> Vec<u32> {
    let (head, operands) = line.split_once(' ').unwrap_or((line, ""));
    let (mut name, controls) = head.split_once(':').unwrap_or((head, "0"));
    let mut token = number(controls) << 11;
    for (suffix, bit) in [("_sat", 13), ("_nz", 18)] {
        if let Some(plain) = name.strip_suffix(suffix) {
            name = plain;
            token |= 1 << bit;
        }
    }
    let opcode = OPCODES.split(' ').position(|known| known == name).expect(name);
    let mut tokens = vec![token | opcode as u32];
    let (destinations, sources) = operands.split_once('=').unwrap_or(("", operands));
    for (list, is_destination) in [(destinations, true), (sources, false)] {
        let list = list.split(',').map(str::trim).filter(|text| !text.is_empty());
        tokens.extend(list.flat_map(|text| operand(text, is_destination)));
    }
    if name == "icb" {
        tokens.insert(1, tokens.len() as u32 + 1);
    } else {
        tokens[0] |= (tokens.len() as u32) << 24;
    }
    tokens
}

/// A float has a point.
pub fn number(text: &str) -> u32 {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).expect(text),
        None if text.contains('.') => text.parse::<f32>().expect(text).to_bits(),
        None => text.parse::<i64>().expect(text) as u32,
    }
}

fn operand(text: &str, is_destination: bool) -> Vec<u32> {
    let bare = text.trim_start_matches('-').trim_matches('|');
    if bare.starts_with(|first: char| first.is_ascii_digit()) {
        return vec![number(text)];
    }
    let mut tokens = immediate(bare).unwrap_or_else(|| register(bare, is_destination));
    let modifiers = u32::from(text.starts_with('-')) | u32::from(text.ends_with('|')) << 1;
    if modifiers != 0 {
        tokens[0] |= 1 << 31;
        tokens.insert(1, modifiers << 6 | 1);
    }
    tokens
}

/// `l(1)`, `l(1 2.0 3 4)` or `d(1.0 2.0)`.
fn immediate(text: &str) -> Option<Vec<u32>> {
    let (kind, numbers) = text.strip_suffix(')')?.split_once('(')?;
    let halves = |text: &str| {
        let bits = text.parse::<f64>().expect(text).to_bits();
        [bits as u32, (bits >> 32) as u32]
    };
    let numbers = numbers.split(' ');
    let words: Vec<_> = if kind == "d" { numbers.flat_map(halves).collect() } else { numbers.map(number).collect() };
    let file = if kind == "d" { 5 } else { 4 };
    Some([vec![file << 12 | if words.len() == 1 { 1 } else { 2 }], words].concat())
}

fn register(text: &str, is_destination: bool) -> Vec<u32> {
    let (name, letters) = text.rsplit_once('.').filter(|(_, letters)| !letters.contains(']')).unwrap_or((text, ""));
    let (prefix, file) = FILES.into_iter().find(|(prefix, _)| name.starts_with(prefix)).unwrap_or(("l", LABEL));
    let components = letters.chars().map(|letter| "xyzw".find(letter).expect(text) as u32);
    let selection = match letters.len() {
        0 => 0,
        _ if is_destination => components.fold(2, |token, component| token | 16 << component),
        1 => 2 | 2 << 2 | components.sum::<u32>() << 4,
        _ => components.zip([4, 6, 8, 10]).fold(2 | 1 << 2, |token, (component, shift)| token | component << shift),
    };
    let mut tokens = vec![file << 12 | selection];
    for (dimension, index) in name[prefix.len()..].split(['[', ']']).filter(|index| !index.is_empty()).enumerate() {
        tokens[0] += 1 << 20;
        let (relative, constant) = index.split_once('+').unwrap_or(("", index));
        tokens.push(number(constant));
        if !relative.is_empty() {
            tokens[0] |= 3 << (22 + 3 * dimension);
            tokens.extend(register(relative, false));
        }
    }
    tokens
}
