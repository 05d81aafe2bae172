//! A DXBC compute shader and its PDB, written out word by word.

const SOURCE: &str = "\
float sum(float2 v) {
  return v.x + v.y;
}
void start(uint3 id) {
  float2 uv = id.xy;
  float total = sum(uv);
  cells[0] = total;
}
";

/// Each with its line, and so at the offsets 20, 36, 64 and 92.
const INSTRUCTIONS: [(&[u32], u32); 4] = [
    // utof r0.xy, vThreadID.xyxx
    (&[0x0400_0056, 0x0010_0032, 0, 0x0002_0046], 5),
    // dp2 r0.z, r0.xyxx, r0.xyxx
    (&[0x0700_000f, 0x0010_0042, 0, 0x0010_0046, 0, 0x0010_0046, 0], 6),
    // store_raw u0.x, l(0), r0.z
    (&[0x0700_00a6, 0x0011_e012, 0, 0x4001, 0, 0x0010_002a, 0], 7),
    // ret
    (&[0x0100_003e], 8),
];
const PAGE_BYTES: usize = 512;
const FLOAT: u32 = 0x40;
const FIRST_INDEX: u32 = 0x1000;

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn record(kind: u32, words: &[u32], tail: &[u8]) -> Vec<u8> {
    let mut data = [&bytes(words), tail].concat();
    data.resize(data.len().next_multiple_of(4), 0);
    [bytes(&[kind << 16 | (data.len() as u32 + 2)]), data].concat()
}

fn subsection(kind: u32, words: &[u32]) -> Vec<u8> {
    bytes(&[&[kind, 4 * words.len() as u32], words].concat())
}

/// A variable that `r0` holds from a byte on, between two instructions.
fn local(name: &str, of: u32, size: u32, first_byte: u32, [from, to]: [u32; 2]) -> Vec<u8> {
    let range = record(0x1150, &[1 << 16, size << 16, from, (to - from) << 16 | 1, first_byte], &[]);
    [record(0x113e, &[of], format!("\0\0{name}\0").as_bytes()), range].concat()
}

fn streams() -> Vec<Vec<u8>> {
    let symbols = [
        bytes(&[4]),
        record(0x1110, &[0, 0, 0, 76, 0, 0, 0, 20], b"\x01\0\0start\0"),
        local("uv", FIRST_INDEX, 8, 0, [36, 96]),
        // One line on from the function's first, for 28 bytes, from 16 bytes in.
        record(0x114d, &[0, 0, FIRST_INDEX], &[6, 2, 12, 28, 16]),
        local("<sum return value>", FLOAT, 4, 8, [64, 92]),
    ]
    .concat();
    let mut lines = vec![0, 1, 76, 0, 4, 44];
    let mut offset = 20;
    for (tokens, line) in INSTRUCTIONS {
        lines.extend([offset, 1 << 31 | line]);
        offset += 4 * tokens.len() as u32;
    }
    let tables =
        [subsection(0xf4, &[1, 0]), subsection(0xf2, &lines), subsection(0xf6, &[0, FIRST_INDEX, 0, 1])].concat();

    let mut modules = [0; 33];
    modules[6] = 68;
    modules[24..28].copy_from_slice(&[7 << 16, symbols.len() as u32, 0, tables.len() as u32]);
    let names = b"/names\0/src/files/sum.hlsl\0\0";
    vec![
        Vec::new(),
        [&bytes(&[0; 7]), &bytes(&[names.len() as u32]), &names[..], &bytes(&[2, 2, 1, 3, 0, 0, 5, 7, 6])].concat(),
        [bytes(&[0, 12, FIRST_INDEX]), record(0x151b, &[FLOAT, 2, 8], &[])].concat(),
        bytes(&modules),
        [bytes(&[0, 12, FIRST_INDEX]), record(0x1601, &[0, 0], b"sum\0")].concat(),
        [&bytes(&[0xeffe_effe, 1, 10]), &b"\0Sum.hlsl\0"[..]].concat(),
        SOURCE.into(),
        [symbols, tables].concat(),
    ]
}

/// The header, the directory's map and the directory have a page each, and then so does each stream.
fn database() -> Vec<u8> {
    let streams = streams();
    let mut directory = vec![streams.len() as u32];
    directory.extend(streams.iter().map(|stream| stream.len() as u32));
    directory.extend(4..3 + streams.len() as u32);
    let header = bytes(&[PAGE_BYTES as u32, 0, 11, 4 * directory.len() as u32, 0, 1]);
    let header = [&b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0"[..], &header].concat();
    let pages = [header, bytes(&[2]), bytes(&directory)].into_iter().chain(streams);
    pages.flat_map(|page| page.into_iter().chain([0; PAGE_BYTES]).take(PAGE_BYTES)).collect()
}

pub fn container(has_pdb: bool) -> Vec<u8> {
    // cs_5_0, and dcl_uav_raw u0
    let mut program = vec![0x5_0050, 24, 0x0300_009d, 0x0011_e000, 0];
    program.extend(INSTRUCTIONS.iter().flat_map(|(tokens, _)| *tokens));
    let part = |name: &[u8], data: Vec<u8>| [name, &bytes(&[data.len() as u32]), &data].concat();
    let code = part(b"SHEX", bytes(&program));
    let head = bytes(&[0, 0, 0, 0, 1, 0, 1 + u32::from(has_pdb), 40, 40 + code.len() as u32]);
    [b"DXBC".into(), head, code, part(b"SPDB", database())].concat()
}
