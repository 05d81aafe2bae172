use rdc_core::{Problem, api::gl, limits};

use crate::support::*;

#[test]
fn a_cut_file_yields_every_chunk_before_the_cut() {
    let (file, whole) = (fixture("vk-quads"), open(fixture("vk-quads")));
    let (stored, expected) = (whole.container().sections[0].stored.clone(), dump(&whole));
    let mut counts = Vec::new();
    for tenth in 3..10 {
        let capture = open(file[..(stored.start + (stored.end - stored.start) * tenth / 10) as usize].to_vec());
        let found = dump(&capture);
        assert_eq!(found[..found.len() - 1], expected[..found.len() - 1]);
        assert!(matches!(problems(&capture)[0], Problem::CutSection { .. }));
        counts.push(found.len());
    }
    assert!(counts.is_sorted() && counts[0] > 0 && counts[6] > expected.len() / 2, "{counts:?}");
}

#[test]
fn no_wrong_length_loses_a_chunk() {
    for name in ["gl-quads", "gl-diagnostics", "vk-compute"] {
        let mut parts = Parts::of(name);
        for chunk in (1..parts.original.chunk_count() - 3).step_by(3) {
            let payload = parts.original.chunk(chunk).header.payload;
            let length = (payload.end - payload.start) as u32;
            for wrong in
                [length + 64, length + 640, length.min(3), 0x7fff_0000].into_iter().filter(|&wrong| wrong != length)
            {
                parts.put(parts.length_of(chunk), wrong);
                let capture = open(parts.file(Packing::Raw));
                assert_eq!(
                    capture.chunk_ids(),
                    parts.original.chunk_ids(),
                    "{name}: chunk {chunk} as {wrong}, not {length}"
                );
                assert_ne!(problems(&capture), [], "{name}: chunk {chunk} as {wrong}, not {length}");
            }
            parts.put(parts.length_of(chunk), length);
        }
    }
}

#[test]
fn a_lost_header_costs_one_chunk() {
    let mut parts = Parts::of("gl-quads");
    let (index, offset) = (parts.find("glDrawArrays").index, parts.find("glDrawArrays").header.offset);
    parts.put(offset as usize, 0);
    let (capture, mut expected) = (open(parts.file(Packing::Raw)), dump(&parts.original));
    expected.remove(index as usize);
    assert_eq!(dump(&capture), expected);
    assert_eq!(problems(&capture), [Problem::BadHeader(parts.original.chunk(index + 1).header.offset)]);
}

#[test]
fn the_frame_survives_damage_to_the_bulk_before_it() {
    let mut parts = Parts::of("gl-quads");
    parts.add_buffer(&echoing_bytes(4 * MIB));
    for packing in [Packing::Lz4(64 * KIB), Packing::Lz4(MIB), Packing::Zstd] {
        let (file, whole) = (parts.file(packing), open(parts.file(packing)));
        let first = whole.container().sections[0].stored.start as usize;
        let next =
            |record: usize| record + 4 + u32::from_le_bytes(file[record..record + 4].try_into().unwrap()) as usize;
        // The size of the third record, and then its contents.
        for place in [next(next(first)), next(next(first)) + 4] {
            let mut damaged = file.clone();
            damaged[place..place + 40].fill(0xff);
            let capture = open(damaged);
            assert_eq!(dump(&capture), dump(&whole), "{packing:?}");
            assert!(matches!(problems(&capture)[0], Problem::BadBlock(_)), "{packing:?}: {:?}", problems(&capture));
        }
    }
}

#[test]
fn a_capture_that_was_never_finished_opens() {
    let parts = Parts::of("gl-quads");
    let mut file = parts.file(Packing::Lz4(64 * KIB));
    file[parts.header.len() + 8..][..16].fill(0);
    let capture = open(file);
    assert_eq!((problems(&capture), dump(&capture)), (vec![Problem::Unfinished], dump(&parts.original)));
}

#[test]
fn a_count_is_not_trusted() {
    let mut parts = Parts::of("gl-quads");
    let (index, payload) = (parts.find("glDrawArrays").index, parts.find("glDrawArrays").header.payload);
    parts.put(payload.start as usize + 16, 0x0fff_ffff);
    let capture = open(parts.file(Packing::Raw));
    assert_eq!(problems(&capture), [Problem::PastChunkEnd]);
    assert_eq!(capture.chunk(index).read::<gl::GlDrawArrays>().err().unwrap().problem, Problem::PastChunkEnd);
}

#[test]
fn an_endless_chain_ends_at_the_limit() {
    let mut parts = Parts::of("vk-quads");
    let chunk = parts.find("vkCreateDevice");
    let (index, payload) = (chunk.index, chunk.header.payload);
    let link = [&3_u32.to_le_bytes()[..], &[1], &3_u32.to_le_bytes(), &[1]].concat();
    let links = link.repeat(64 * 100);
    parts.put(parts.length_of(index), (payload.end - payload.start) as u32 + links.len() as u32);
    parts.stream.splice(payload.start as usize + 8..payload.start as usize + 8, links);
    let capture = open(parts.file(Packing::Raw));
    let too_deep = Problem::Limit { what: "levels of nested fields", limit: limits::FIELD_DEPTH as u64 };
    assert_eq!(rdc_core::api::vulkan::Call::read(&capture.chunk(index)).err().unwrap().problem, too_deep);
    assert_eq!(problems(&capture), [too_deep]);
}
