//! A 7z's directory, too large or lost, on archives that are built here as `7zFormat.txt` lays them out.

use crate::{
    archives::tarred,
    files::{bytes, saved},
    support::{Ran, fixture, json, run},
};

const LIMIT: usize = 2 << 20;

/// A number in its longest form.
fn number(value: usize) -> Vec<u8> {
    [&[0xff][..], &(value as u64).to_le_bytes()].concat()
}

fn crc(bytes: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

/// Describes one stream, which one coder unpacks.
fn streams(position: usize, packed: usize, coder: &[u8], unpacked: usize) -> Vec<u8> {
    let pack_info = [&[0x06][..], &number(position), &[1, 0x09], &number(packed), &[0]].concat();
    let unpack_info = [&[0x07, 0x0b, 1, 0, 1], coder, &[0x0c], &number(unpacked), &[0]].concat();
    [pack_info, unpack_info].concat()
}

fn archive(body: &[u8], end_header: &[u8]) -> Vec<u8> {
    let place = [body.len(), end_header.len()].map(|value| (value as u64).to_le_bytes());
    let locator = [place.as_flattened(), &crc(end_header)].concat();
    [&b"7z\xbc\xaf\x27\x1c\0\x04"[..], &crc(&locator), &locator, body, end_header].concat()
}

fn stored_in_lzma2(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    for chunk in bytes.chunks(1 << 15) {
        packed.push(1);
        packed.extend((chunk.len() as u16 - 1).to_be_bytes());
        packed.extend(chunk);
    }
    packed.push(0);
    packed
}

/// The directory goes into LZMA2's stored chunks, with the dictionary of 16 MiB that some writers ask for.
fn with_packed_directory(body: &[u8], directory: &[u8]) -> Vec<u8> {
    const LZMA2: &[u8] = &[0x21, 0x21, 1, 24];
    let packed = stored_in_lzma2(directory);
    let end_header = [&[0x17][..], &streams(body.len(), packed.len(), LZMA2, directory.len()), &[0]].concat();
    archive(&[body, &packed].concat(), &end_header)
}

/// A directory of `size` bytes, for a stored capture and then empty files, 16,000 in all.
fn directory(capture: &[u8], size: usize) -> Vec<u8> {
    const FILES: usize = 16_000;
    const STORED: &[u8] = &[0x01, 0x00];
    let mut are_empty = [0xff; FILES / 8];
    are_empty[0] = 0x7f;
    let names: String = (0..FILES).map(|index| format!("a bug report/with a folder of many files/{index}\0")).collect();
    let names: Vec<_> = names.encode_utf16().flat_map(u16::to_le_bytes).collect();

    let mut directory = vec![0x01, 0x04];
    directory.extend(streams(0, capture.len(), STORED, capture.len()));
    directory.extend([&[0x08, 0, 0, 0x05][..], &number(FILES)].concat());
    directory.extend([&[0x0e][..], &number(are_empty.len()), &are_empty].concat());
    directory.extend([&[0x11][..], &number(names.len() + 1), &[0], &names].concat());
    directory.resize(size, 0);
    directory
}

fn info(archive: &[u8], flags: &[&str]) -> Ran {
    run(&[&["info", &saved("many.7z", archive).1], flags].concat())
}

#[test]
fn a_directory_is_read_up_to_the_limit_and_refused_past_it() {
    let capture = bytes("gl-quads");
    let by_name = ["--member", "a bug report/with a folder of many files/0"];
    for build in [archive, with_packed_directory] {
        info(&build(&capture, &directory(&capture, LIMIT)), &by_name).expect(0);
        let refusal = info(&build(&capture, &directory(&capture, LIMIT + 1)), &by_name).expect(2).stderr;
        assert!(refusal.contains("directory is larger than 2.00 MiB"), "{refusal}");
    }
}

#[test]
fn a_directory_that_claims_a_file_for_each_of_its_bytes_is_refused() {
    let size = 16 << 20;
    let mut directory = [&[0x01, 0x05][..], &number(size - 1)].concat();
    directory.resize(size, 0);
    let refusal = info(&with_packed_directory(&[], &directory), &[]).expect(2).stderr;
    assert!(refusal.contains("directory is larger than 2.00 MiB"), "{refusal}");
}

#[test]
fn an_archive_whose_writer_never_came_to_the_directory_gives_its_capture() {
    // Each pair of bytes at the end could be taken for an empty directory.
    let mut unfinished = archive(&[bytes("gl-quads"), [0x01, 0].repeat(1 << 19)].concat(), &[]);
    unfinished[8..32].fill(0);
    let (_folder, path) = saved("unfinished.7z", &unfinished);
    assert_eq!(json(&["events", &path]), json(&["events", &fixture("gl-quads")]));
    let findings = run(&["verify", &path]).expect(0).stdout;
    assert!(findings.contains("This capture is whole"), "{findings}");
}

/// An archive that breaks off after `body`.
fn cut_after(body: &[u8]) -> Vec<u8> {
    let mut cut = archive(body, &[0x01, 0]);
    cut.truncate(cut.len() - 2);
    cut
}

#[test]
fn a_whole_capture_in_a_cut_archive_ends_at_its_last_section() {
    let capture = bytes("gl-quads-annotated");
    let sections = &json(&["info", &fixture("gl-quads-annotated")])["sections"];
    // The last passes for a section's header, but for its name.
    let next_files = [Vec::new(), b"A line of a log\n".repeat(5000), vec![0; 512], [0, 0, 0, 0, 1, 0, 0, 0].repeat(99)];
    for next_file in next_files {
        let body = [&capture[..], &next_file].concat();
        for block in [stored_in_lzma2(&body), body] {
            let (_folder, path) = saved("cut.7z", &cut_after(&block));
            let verified = run(&["verify", &path, "--json"]).expect(0);
            assert_eq!(verified.json()["findings"].as_array().unwrap().len(), 1);
            assert!(verified.stdout.contains("This capture is whole"), "{}", verified.stdout);
            assert_eq!(&json(&["info", &path])["sections"], sections);
        }
    }
}

#[test]
fn a_cut_in_any_section_or_in_its_header_is_damage() {
    let capture = bytes("gl-quads-annotated");
    let frame = rdc_core::Container::read(capture.clone()).unwrap().sections[0].stored.clone();
    for length in [frame.end as usize - 100, frame.end as usize + 20, capture.len() - 1] {
        let (_folder, path) = saved("cut.7z", &cut_after(&stored_in_lzma2(&capture[..length])));
        let findings = run(&["verify", &path]).expect(1).stdout;
        assert!(findings.contains("so the capture ends here"), "{length}: {findings}");
    }
}

#[test]
fn an_archive_inside_is_named() {
    let tar = tarred(&[("frame.rdc", &bytes("gl-quads"))]);
    let refusal = info(&archive(&tar, &directory(&tar, LIMIT)), &[]).expect(2).stderr;
    assert!(refusal.contains("many files/0\", an archive inside this one. Unpack"), "{refusal}");
}
