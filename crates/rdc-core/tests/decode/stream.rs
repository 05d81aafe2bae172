use std::{cell::Cell, ops::ControlFlow, rc::Rc};

use rdc_core::{Blob, Capture, Container, Error, Problem, Source, SourceError};

use crate::support::*;

/// Counts the bytes that are read, and can be made to fail.
struct Watched {
    file: Vec<u8>,
    read: Cell<usize>,
    is_broken: Cell<bool>,
}

impl Source for Watched {
    fn size(&self) -> u64 {
        self.file.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        self.read.set(self.read.get() + buffer.len());
        if self.is_broken.get() { Err(SourceError("unplugged".into())) } else { self.file.read_at(offset, buffer) }
    }
}

fn large(packing: Packing, mib: usize) -> (Rc<Watched>, u64, Vec<u8>) {
    let (mut parts, contents) = (Parts::of("gl-quads"), echoing_bytes(mib * MIB));
    let offset = parts.add_buffer(&contents);
    (Rc::new(Watched { file: parts.file(packing), read: Cell::new(0), is_broken: Cell::new(false) }), offset, contents)
}

#[test]
fn renderdocs_own_zstd_copy_equals_its_lz4_original() {
    assert_eq!(dump(&open(fixture("gl-quads-zstd"))), dump(&open(fixture("gl-quads"))));
}

#[test]
fn going_back_starts_from_a_checkpoint() {
    for block in [64 * KIB, MIB] {
        let (file, offset, contents) = large(Packing::Lz4(block), 80);
        let capture = Capture::open(file.clone()).unwrap();
        for start in [37 * MIB + 5, 3, 61 * MIB - 9, 20 * MIB] {
            file.read.set(0);
            let bytes = capture.bytes(Blob { offset: offset + start as u64, size: 100 }).unwrap();
            assert_eq!(bytes, contents[start..start + 100]);
            assert!(file.read.get() < file.file.len() / 10, "{} of {} bytes", file.read.get(), file.file.len());
        }
    }
}

#[test]
fn a_later_pass_over_every_field_reads_nothing_from_the_file() {
    for packing in PACKINGS {
        let (file, _, _) = large(packing, 32);
        let capture = Capture::open(file.clone()).unwrap();
        capture.bytes(Blob { offset: 8 * MIB as u64, size: 16 * MIB as u64 }).unwrap();
        file.read.set(0);
        assert_eq!(dump(&capture)[2..], dump(&open(fixture("gl-quads")))[1..]);
        assert_eq!(file.read.get(), 0, "{packing:?}");
    }
}

#[test]
fn independent_blocks_are_hopped_over() {
    for packing in [Packing::Raw, Packing::Zstd] {
        let (file, _, _) = large(packing, 64);
        assert_eq!(Capture::open(file.clone()).unwrap().chunk_count(), open(fixture("gl-quads")).chunk_count() + 1);
        assert!(file.read.get() < file.file.len() / 3, "{packing:?} read {} bytes", file.read.get());
    }
}

/// Reading forwards decodes ahead on other threads, and reading backwards never does.
#[test]
fn zstd_gives_the_same_bytes_and_findings_in_either_direction() {
    const BLOCK: usize = 128 * KIB;
    let mut parts = Parts::of("gl-quads");
    parts.add_buffer(&echoing_bytes(6 * MIB));
    let mut file = parts.file(Packing::Zstd);
    let records = records(&file);
    // One block cannot be decoded, and another is sound zstd of the wrong length.
    file[records[20].start + 10..][..40].fill(0xff);
    let room = records[30].len() - 13;
    let raw_block = [&[0, 0x58], &(room << 3 | 1).to_le_bytes()[..3], &parts.stream[30 * BLOCK..][..room]].concat();
    file[records[30].start + 8..records[30].end].copy_from_slice(&raw_block);
    let mut expected = parts.stream.clone();
    expected[20 * BLOCK..21 * BLOCK].fill(0);
    expected[30 * BLOCK + room..31 * BLOCK].fill(0);

    let forwards: Vec<_> = expected.chunks(BLOCK).enumerate().collect();
    for order in [forwards.clone(), forwards.into_iter().rev().collect()] {
        let capture = open(file.clone());
        assert_eq!(capture.findings(), [], "opening decodes neither");
        for (number, block) in order {
            let blob = Blob { offset: (number * BLOCK) as u64, size: block.len() as u64 };
            assert!(capture.bytes(blob).unwrap() == block, "block {number}");
        }
        let problems: Vec<_> = capture.findings().into_iter().map(|finding| finding.problem).collect();
        assert_eq!(problems, [20 * BLOCK, 30 * BLOCK + room].map(|offset| Problem::BadBlock(offset as u64)));
    }
}

#[test]
fn runs_of_flat_blocks_keep_their_own_bytes() {
    let mut parts = Parts::of("gl-quads");
    let contents = [[1, 2, 3, 4], [5, 6, 7, 8], [1, 2, 3, 4]].map(|texel| texel.repeat(MIB)).concat();
    let offset = parts.add_buffer(&contents);
    for packing in PACKINGS {
        let capture = open(parts.file(packing));
        assert!(capture.bytes(Blob { offset, size: contents.len() as u64 }).unwrap() == contents, "{packing:?}");
    }
}

#[test]
fn indexing_reports_progress_and_can_be_cancelled() {
    let (file, _, _) = large(Packing::Lz4(MIB), 32);
    let mut seen = Vec::new();
    let outcome = Capture::index(Container::read(file).unwrap(), &mut |progress| {
        seen.push(progress.done * 100 / progress.total);
        if seen.len() == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert_eq!(outcome.err(), Some(Error::Cancelled));
    assert!(seen[0] < seen[1] && seen[1] < seen[2] && seen[2] < 60, "{seen:?}");
}

#[test]
fn a_file_that_fails_later_is_reported() {
    let (file, offset, _) = large(Packing::Lz4(MIB), 32);
    let capture = Capture::open(file.clone()).unwrap();
    file.is_broken.set(true);
    let error = capture.bytes(Blob { offset, size: 32 * MIB as u64 }).err().unwrap();
    assert!(error.to_string().contains("unplugged"), "{error}");
    assert!(capture.findings().iter().any(|finding| finding.to_string().contains("unplugged")));
}
