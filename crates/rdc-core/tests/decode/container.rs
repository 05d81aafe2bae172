use rdc_core::{
    Api, Capture, Container, Error, Problem,
    container::{Codec, Foreign, SectionKind},
};

use crate::support::*;

fn refusal(file: &[u8]) -> Error {
    Capture::open(file.to_vec()).err().unwrap()
}

#[test]
fn the_header_tells_api_release_and_machine() {
    for (name, api, api_name) in [("vk-quads", Api::Vulkan, "Vulkan"), ("gles-quads", Api::Gl, "OpenGL ES")] {
        let container = Container::read(fixture(name)).unwrap();
        let header = &container.header;
        assert_eq!((header.driver.api(), header.api_name(), header.release()), (api, api_name, Some(24)));
        assert_eq!(header.machine.to_string(), "Linux x86 64-bit");
        assert_eq!(container.section(SectionKind::FRAME).unwrap().codec, Codec::Lz4);
        assert!(container.thumbnail().unwrap().unwrap().starts_with(b"\xff\xd8"));
    }
}

#[test]
fn containers_from_before_the_time_base_open_too() {
    let mut parts = Parts::of("gl-quads");
    parts.header.truncate(parts.header.len() - 16);
    let length = parts.header.len() as u32;
    parts.header[12..16].copy_from_slice(&length.to_le_bytes());
    for version in [0x100_u32, 0x101] {
        parts.header[8..12].copy_from_slice(&version.to_le_bytes());
        let capture = open(parts.file(Packing::Raw));
        assert_eq!((problems(&capture), dump(&capture)), (vec![], dump(&parts.original)));
        assert_eq!(capture.container().header.time_base.duration(3_000_000), 3.0);
    }
}

#[test]
fn a_newer_container_is_read_and_noted() {
    let mut file = fixture("gl-quads");
    file[8] = 0x03;
    assert_eq!(problems(&open(file)), [Problem::NewerVersion { what: "container", version: 0x103, known: 0x102 }]);
}

#[test]
fn ascii_sections_are_read_with_either_line_end() {
    for end in ["\n", "\r\n"] {
        let section = ["A", "5", "99", "2", "tool/notes", "hello"].join(end);
        let container = Container::read([fixture("gl-quads"), section.into_bytes()].concat()).unwrap();
        let section = container.sections.last().unwrap();
        assert_eq!((section.name.as_str(), section.version, section.is_ascii), ("tool/notes", 2, true));
        assert_eq!(container.contents(section).unwrap(), b"hello");
        assert_eq!(container.findings[0].problem, Problem::UnknownSection(99));
    }
}

#[test]
fn other_drivers_give_their_chunk_list() {
    let mut parts = Parts::of("gl-quads");
    let driver = 40 + parts.original.container().header.thumbnail.unwrap().length as usize + 8;
    for (id, api_name, is_named) in [(11_u32, "Metal", true), (100_001, "OpenGL", false)] {
        parts.header[driver..driver + 4].copy_from_slice(&id.to_le_bytes());
        let capture = open(parts.file(Packing::Raw));
        assert_eq!(
            (capture.container().header.api_name(), capture.chunk_ids()),
            (api_name, parts.original.chunk_ids())
        );
        assert_eq!(capture.api().chunk_name(1001).starts_with("MTL"), is_named);
        assert_eq!(problems(&capture), [Problem::UndecodedApi]);
    }
}

#[test]
fn what_is_no_capture_is_refused_by_name() {
    let files: [(&[u8], Foreign); 8] = [
        (b"", Foreign::Empty),
        (&[b"RDOC\0\0\0\0\x32".as_slice(), &[0; 64]].concat(), Foreign::OldFormat(0x32)),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 5\n", Foreign::LfsPointer),
        (b"7z\xbc\xaf\x27\x1c", Foreign::Archive("a 7z")),
        (b"GFXR\0\0\0\0", Foreign::Trace("a GFXReconstruct capture")),
        (b"at\x10\x20\x03\0\x80", Foreign::Trace("an apitrace trace")),
        (b"<!DOCTYPE html><title>Sign in</title>", Foreign::WebPage),
        (b"attention: this is text", Foreign::Other),
    ];
    for (file, expected) in files {
        assert_eq!(refusal(file), expected.into());
    }
}

#[test]
fn every_cut_before_the_frame_says_that_it_is_one() {
    let file = fixture("gl-quads");
    let frame = Container::read(file.clone()).unwrap().sections[0].stored.start as usize;
    for length in 1..frame {
        let message = refusal(&file[..length]).to_string();
        assert!(message.contains("cut short"), "at {length}: {message}");
    }
}
