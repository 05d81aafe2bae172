//! Opening a capture, beside the system's C LZ4 doing nothing but read and decompress its frame.

#![allow(unsafe_code)]

use std::{
    ffi::c_int,
    fs::File,
    io::{Read, Seek, SeekFrom},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use libloading::Library;
use rdc_core::{
    Container, Source, SourceError,
    container::{Codec, Section, SectionKind},
};

use crate::{commands, median, page, report};

const BLOCK_BYTES: usize = 1 << 20;
const WINDOW_BYTES: usize = 64 << 10;

/// `LZ4_decompress_safe_usingDict`
type Decompress = unsafe extern "C" fn(*const u8, *mut u8, c_int, c_int, *const u8, c_int) -> c_int;

pub fn run(capture: &str) -> Result<()> {
    let container = Container::read(Plain(File::open(capture)?))?;
    let frame = container.section(SectionKind::FRAME).filter(|frame| frame.codec == Codec::Lz4);
    let frame = frame.context("its frame is not LZ4")?;
    let peer = median((0..3).map(|_| in_c(capture, frame)).collect::<Result<Vec<_>>>()?);
    let show = |what, seconds: f64| {
        let speed = frame.decoded_size as f64 / seconds / 1e9;
        report(what, format_args!("{speed:.2} GB/s, {:.0}% of C", 100.0 * peer / seconds));
    };
    show("C LZ4", peer);
    show("events", commands::cost(&["events", capture, "--json"])?.seconds);
    show("the page", median((0..3).map(|_| page::seconds_to_index(capture))));
    Ok(())
}

fn in_c(capture: &str, frame: &Section) -> Result<f64> {
    // SAFETY: liblz4 has no initialisers, and `Decompress` is that function's type in lz4.h.
    let library = unsafe { Library::new("liblz4.so.1") }?;
    let decompress = *unsafe { library.get::<Decompress>(b"LZ4_decompress_safe_usingDict") }?;

    let mut file = File::open(capture)?;
    file.seek(SeekFrom::Start(frame.stored.start))?;
    let (mut input, mut block, mut previous) = (vec![0; 2 * BLOCK_BYTES], vec![0; BLOCK_BYTES], vec![0; BLOCK_BYTES]);
    let (mut total, mut filled, start) = (0, 0_usize, Instant::now());
    while total < frame.decoded_size {
        let mut size = [0; 4];
        file.read_exact(&mut size)?;
        let input = input.get_mut(..u32::from_le_bytes(size) as usize).context("a block is too long")?;
        file.read_exact(input)?;
        let window = &previous[filled.saturating_sub(WINDOW_BYTES)..filled];
        let [size, room, history] = [input.len(), block.len(), window.len()].map(|length| length as c_int);
        // SAFETY: each pointer comes with its slice's length.
        let length = unsafe { decompress(input.as_ptr(), block.as_mut_ptr(), size, room, window.as_ptr(), history) };
        ensure!(length > 0, "a block is damaged");
        (total, filled) = (total + length as u64, length as usize);
        std::mem::swap(&mut block, &mut previous);
    }
    Ok(start.elapsed().as_secs_f64())
}

struct Plain(File);

impl Source for Plain {
    fn size(&self) -> u64 {
        self.0.metadata().map_or(0, |metadata| metadata.len())
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        let read = (&self.0).seek(SeekFrom::Start(offset)).and_then(|_| (&self.0).read_exact(buffer));
        read.map_err(|error| SourceError(error.to_string()))
    }
}
