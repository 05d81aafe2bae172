//! Takes a real capture apart, and puts it together again around another stream.

use std::ops::{ControlFlow, Range};

use rdc_core::{
    Blob, Capture, Container, Problem,
    fields::{Field, Value, Visitor},
};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");
pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/{name}.rdc")).unwrap()
}

pub fn open(file: Vec<u8>) -> Capture {
    Capture::open(file).unwrap()
}

pub fn problems(capture: &Capture) -> Vec<Problem> {
    capture.verify(&mut |_| ControlFlow::Continue(())).unwrap().into_iter().map(|finding| finding.problem).collect()
}

/// Every value of every chunk, as text.
pub fn dump(capture: &Capture) -> Vec<Vec<String>> {
    struct Dump(Vec<String>);

    impl Visitor for Dump {
        fn value(&mut self, field: &Field, value: Value, _: Range<u64>) {
            self.0.push(match value {
                Value::Enum(value, _) => format!("{} {value}", field.name),
                Value::Bytes(blob) => format!("{} {} bytes", field.name, blob.size),
                _ => format!("{} {value:?}", field.name),
            });
        }
    }

    let of_chunk = |chunk: rdc_core::Chunk| {
        let mut dump = Dump(vec![chunk.name().into()]);
        _ = chunk.walk(&mut dump);
        dump.0
    };
    capture.chunks().map(of_chunk).collect()
}

#[derive(Clone, Copy, Debug)]
pub enum Packing {
    Raw,
    Lz4(usize),
    Zstd,
}

pub const PACKINGS: [Packing; 4] = [Packing::Raw, Packing::Lz4(64 * KIB), Packing::Lz4(MIB), Packing::Zstd];

pub struct Parts {
    pub header: Vec<u8>,
    pub version: u64,
    pub stream: Vec<u8>,
    pub original: Capture,
}

impl Parts {
    pub fn of(name: &str) -> Self {
        let (file, original) = (fixture(name), open(fixture(name)));
        let header = file[..original.container().header.length as usize].to_vec();
        let stream = original.bytes(Blob { offset: 0, size: original.stream_size() }).unwrap();
        Self { header, version: original.version(), stream, original }
    }

    pub fn find(&self, name: &str) -> rdc_core::Chunk<'_> {
        self.original.chunks().find(|chunk| chunk.name() == name).unwrap()
    }

    /// Where the stream holds a chunk's `u32` length.
    pub fn length_of(&self, chunk: u32) -> usize {
        self.original.chunk(chunk).header.payload.start as usize - 4
    }

    pub fn put(&mut self, offset: usize, value: u32) {
        self.stream[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
    }

    /// Puts a GL buffer's initial contents after the first chunk, and gives their offset in the stream.
    pub fn add_buffer(&mut self, contents: &[u8]) -> u64 {
        let (first, at) = (self.original.chunk(0).header, self.original.chunk(1).header.offset as usize);
        let mut chunk = self.stream[..first.payload.start as usize].to_vec();
        let header_length = chunk.len();
        chunk[..2].copy_from_slice(&3_u16.to_le_bytes());
        chunk.extend(9000_u64.to_le_bytes());
        chunk.extend([6, contents.len() as u32].map(u32::to_le_bytes).concat());
        chunk.extend((contents.len() as u64).to_le_bytes());
        chunk.resize(chunk.len().next_multiple_of(64), 0);
        let offset = at + chunk.len();
        chunk.extend(contents);
        let length = (chunk.len() - header_length) as u32;
        chunk[header_length - 4..header_length].copy_from_slice(&length.to_le_bytes());
        chunk.resize(chunk.len().next_multiple_of(64), 0);
        self.stream.splice(at..at, chunk);
        offset as u64
    }

    pub fn file(&self, packing: Packing) -> Vec<u8> {
        let record = |block: Vec<u8>| [(block.len() as u32).to_le_bytes().to_vec(), block].concat();
        let (flags, stored): (u32, Vec<u8>) = match packing {
            Packing::Raw => (0, self.stream.clone()),
            Packing::Lz4(size) => {
                let block = |(number, block): (usize, &[u8])| {
                    let window = &self.stream[(number * size).saturating_sub(64 * KIB)..number * size];
                    record(lz4_flex::block::compress_with_dict(block, window))
                };
                (2, self.stream.chunks(size).enumerate().flat_map(block).collect())
            }
            Packing::Zstd => {
                let block = |block: &[u8]| record(compress_to_vec(block, CompressionLevel::Fastest));
                (4, self.stream.chunks(128 * KIB).flat_map(block).collect())
            }
        };
        let name = b"renderdoc/internal/framecapture\0";
        let mut file = self.header.clone();
        file.extend([0_u32, 1].map(u32::to_le_bytes).concat());
        file.extend([stored.len() as u64, self.stream.len() as u64, self.version].map(u64::to_le_bytes).concat());
        file.extend([flags, name.len() as u32].map(u32::to_le_bytes).concat());
        file.extend(name);
        file.extend(stored);
        file
    }
}

/// Where each record of the frame is in a compressed file, its size included.
pub fn records(file: &[u8]) -> Vec<Range<usize>> {
    let stored = Container::read(file.to_vec()).unwrap().sections[0].stored.clone();
    let mut records = Vec::new();
    let mut start = stored.start as usize;
    while start < stored.end as usize {
        let end = start + 4 + u32::from_le_bytes(*file[start..].first_chunk().unwrap()) as usize;
        records.push(start..end);
        start = end;
    }
    records
}

/// Bytes that never repeat as a whole, yet match what came some 40 KiB before: so each LZ4 block needs the last.
pub fn echoing_bytes(length: usize) -> Vec<u8> {
    let mut noise = 1_u32;
    let mut bytes: Vec<u8> = std::iter::repeat_with(|| {
        noise = noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (noise >> 24) as u8
    })
    .take(40_001)
    .collect();
    while bytes.len() < length {
        let start = bytes.len() - 40_001;
        bytes.extend_from_within(start..start + 997);
        bytes.extend((start as u32).to_le_bytes());
    }
    bytes.truncate(length);
    bytes
}
