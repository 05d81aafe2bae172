//! Captures in archives of every kind, whole and broken. `tests/fixtures/archives/make` says what the fixtures hold.

use std::{
    fs,
    io::{self, Write},
    ops::ControlFlow,
    path::Path,
};

use rdc_views::archive::{self, Error};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{
    files::{bytes, gzipped, saved, zipped},
    support::{Ran, fixture, run},
};

fn packed(name: &str) -> Vec<u8> {
    fs::read(Path::new(&fixture("")).with_file_name("archives").join(name)).unwrap()
}

pub fn tarred(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn run_on(file: &[u8], job: &str, flags: &[&str]) -> Ran {
    run(&[&[job, &saved("bug report", file).1], flags].concat())
}

#[track_caller]
fn assert_holds(archive: &[u8], flags: &[&str], scene: &str) {
    let expected = run(&["export", &fixture(scene)]).stdout;
    assert!(run_on(archive, "export", flags).expect(0).stdout == expected, "it is not {scene}");
}

/// Archives of a text file, `a/frame.rdc` (gl-quads) and `b/frame.rdc` (vk-quads).
fn archives_of_two() -> Vec<Vec<u8>> {
    let [gl, vulkan] = ["gl-quads", "vk-quads"].map(bytes);
    let files = [("a/about.txt", &b"It flickers."[..]), ("a/frame.rdc", &gl), ("b/frame.rdc", &vulkan)];
    let mut archives = Vec::from(["two.7z", "two.tar.xz", "two-streamed.zip"].map(packed));
    archives.extend([tarred(&files), gzipped(&tarred(&files))]);
    for method in [CompressionMethod::Stored, CompressionMethod::Deflated] {
        for is_zip64 in [false, true] {
            let options = SimpleFileOptions::default().compression_method(method).large_file(is_zip64);
            let mut with_sizes = ZipWriter::new(io::Cursor::new(Vec::new()));
            let mut with_descriptors = ZipWriter::new_stream(Vec::new());
            for (name, bytes) in files {
                with_sizes.start_file(name, options).unwrap();
                with_sizes.write_all(bytes).unwrap();
                with_descriptors.start_file(name, options).unwrap();
                with_descriptors.write_all(bytes).unwrap();
            }
            archives.push(with_sizes.finish().unwrap().into_inner());
            archives.push(with_descriptors.finish().unwrap().into_inner());
        }
    }
    archives
}

#[test]
fn the_only_capture_opens_unasked() {
    let capture = bytes("gl-quads");
    let long_name = "folder/".repeat(30) + "frame";
    let tar = tarred(&[("about.txt", b"It flickers."), (&long_name, &capture)]);
    for archive in [packed("one-lzma.7z"), packed("one.xz"), gzipped(&tar), tar] {
        assert_holds(&archive, &[], "gl-quads");
        assert_eq!(run_on(&archive, "verify", &["--json"]).expect(0).json()["findings"], serde_json::json!([]));
    }
}

#[test]
fn a_member_is_chosen_by_number_or_by_a_name_that_only_it_has() {
    for archive in archives_of_two() {
        for flags in [&[][..], &["--member", "frame.rdc"], &["--member", "3"], &["--member", "other.rdc"]] {
            let refusal = run_on(&archive, "info", flags).expect(2).stderr;
            assert!(
                ["--member", "1  a/frame.rdc", "2  b/frame.rdc"].iter().all(|it| refusal.contains(it)),
                "{refusal}"
            );
        }
        assert_holds(&archive, &["--member", "1"], "gl-quads");
        assert_holds(&archive, &["--member", "b/frame.rdc"], "vk-quads");
    }
}

#[test]
fn replay_takes_the_same_member() {
    let (folder, path) = saved("two.7z", &packed("two.7z"));
    let out = folder.path().to_str().unwrap();
    assert!(run(&["replay", &path, "--out", out]).expect(2).stderr.contains("2  b/frame.rdc"));
    let report = run(&["replay", &path, "--member", "2", "--out", out, "--json"]).expect(0).json();
    assert_eq!(report["device"]["backend"], "vulkan");
}

#[test]
fn a_member_that_is_not_there_is_refused_even_with_no_choice() {
    let capture = bytes("gl-quads");
    let zip = zipped(CompressionMethod::Deflated, &[("frame.rdc", &capture)]);
    for archive in [zip, gzipped(&capture), packed("one-lzma.7z")] {
        assert_holds(&archive, &["--member", "frame.rdc"], "gl-quads");
        for choice in ["2", "other.rdc"] {
            assert!(run_on(&archive, "info", &["--member", choice]).expect(2).stderr.contains("has no capture"));
        }
    }
    assert!(run_on(&capture, "info", &["--member", "1"]).expect(2).stderr.contains("no archive"));
}

#[test]
fn a_cut_archive_gives_its_whole_captures_and_the_start_of_the_cut_one() {
    let chunks = |ran: Ran| ran.json()["chunks"].as_u64().unwrap();
    let all = chunks(run(&["verify", &fixture("vk-quads"), "--json"]));
    for (index, whole) in archives_of_two().into_iter().enumerate() {
        let cut = &whole[..whole.len() * 4 / 5];
        let export = run_on(cut, "export", &["--member", "1"]).expect(0);
        assert!(export.stdout == run(&["export", &fixture("gl-quads")]).stdout, "archive {index}");
        assert!(export.stderr.contains("cut short"), "archive {index}: {}", export.stderr);

        let second = run_on(cut, "verify", &["--member", "2", "--json"]).expect(1);
        assert!(second.stdout.contains("the archive around the capture is cut short"), "{index}: {}", second.stdout);
        assert!((1..all).contains(&chunks(second)), "archive {index}");
    }
}

#[test]
fn no_cut_or_changed_byte_makes_an_archive_panic() {
    let open = |file: Vec<u8>| {
        let report = &mut |_| ControlFlow::Continue(());
        match archive::needs_unpacking(&file) {
            true => archive::unpack(file, Some(1), &mut io::sink(), report).is_ok(),
            false => archive::open(file, Some(1), report).is_ok(),
        }
    };
    for whole in archives_of_two() {
        assert!(open(whole.clone()));
        let headers = (0..100).chain(whole.len() - 100..whole.len());
        for at in headers.chain((0..whole.len()).step_by(397)) {
            let mut changed = whole.clone();
            changed[at] ^= 0x81;
            open(changed);
            let has_second = open(whole[..at].to_vec());
            assert!(!has_second || at > whole.len() / 4);
        }
    }
}

#[test]
fn a_zip_inside_a_cut_zip_is_not_taken_for_it() {
    let inner = zipped(CompressionMethod::Stored, &[("old.rdc", &bytes("vk-quads"))]);
    let outer = zipped(CompressionMethod::Stored, &[("old.zip", &inner), ("new.rdc", &bytes("gl-quads"))]);
    assert_holds(&outer[..outer.len() - 30], &[], "gl-quads");
}

#[test]
fn an_archive_inside_is_named_unless_a_capture_lies_beside_it() {
    let capture = bytes("gl-quads");
    let deflated = |files: &[(&str, &[u8])]| zipped(CompressionMethod::Deflated, files);
    let inner = [("frame.rdc", &capture[..])];
    for inner in [gzipped(&capture), tarred(&inner), deflated(&inner), packed("one.xz"), packed("one-lzma.7z")] {
        let files = [("about.txt", &b"It flickers."[..]), ("inner", &inner), ("frame.rdc", &capture)];
        for pack in [deflated, tarred] {
            let refusal = run_on(&pack(&files[..2]), "verify", &[]).expect(2).stderr;
            assert!(refusal.contains("\"inner\", an archive inside this one. Unpack"), "{refusal}");
            run_on(&pack(&files), "verify", &[]).expect(0);
        }
    }
}

#[test]
fn the_first_part_of_a_split_zip_gives_its_captures() {
    let zip = zipped(CompressionMethod::Stored, &[("frame.rdc", &bytes("gl-quads")), ("log.txt", &[b'.'; 5000])]);
    for marker in [b"PK\x07\x08", b"PK00"] {
        let part = [marker, &zip[..zip.len() - 2000]].concat();
        assert_holds(&part, &[], "gl-quads");
        assert!(run_on(&part, "verify", &[]).expect(0).stdout.contains("This capture is whole"));
    }
}

#[test]
fn only_damage_that_costs_calls_counts_as_calls_left_out() {
    let diff = |file: &[u8]| run(&["diff", &fixture("gl-quads"), &saved("b", file).1, "--fail-on", "left_out"]);
    let capture = bytes("gl-quads");
    let mut wrong_checksum = gzipped(&capture);
    let crc_at = wrong_checksum.len() - 8;
    wrong_checksum[crc_at] ^= 1;
    let trailing_bytes = [&capture[..], b"no section"].concat();
    let cut_notes = [&capture[..], b"A\n100\n4\n1\nnotes\n{"].concat();
    for (file, warning) in [(wrong_checksum, "checksum"), (trailing_bytes, "not read"), (cut_notes, "cut short")] {
        let ran = diff(&file).expect(0);
        assert!(!ran.stdout.contains("left out") && ran.stderr.contains(warning), "{}{}", ran.stdout, ran.stderr);
    }

    let frame = rdc_core::Container::read(capture.clone()).unwrap().sections[0].stored.clone();
    let text = diff(&capture[..frame.end as usize - 200]).expect(1).stdout;
    assert!(text.contains("left out in B"), "{text}");
}

#[test]
fn a_gzip_of_several_members_is_whole() {
    let capture = bytes("vk-quads");
    let members: Vec<_> = [&capture[..3], &[], &capture[3..5000], &capture[5000..]].map(gzipped).into();
    for padding in [&[][..], &[0; 512]] {
        let joined = [&members.concat(), padding].concat();
        assert_holds(&joined, &[], "vk-quads");
        run_on(&joined, "verify", &[]).expect(0);
    }
    let mut changed = members.concat();
    changed[members[0].len() - 8] ^= 1;
    assert!(run_on(&changed, "verify", &[]).expect(1).stdout.contains("checksum"));
}

#[test]
fn a_wrong_checksum_of_an_xz_stream_is_damage() {
    for (name, member) in [("one.xz", "1"), ("two.tar.xz", "2")] {
        let mut file = packed(name);
        // The block's check precedes the index, whose size the 12 bytes of the footer give.
        let footer = file.len() - 12;
        let index = footer - 4 * (usize::from(file[footer + 4]) + 1);
        file[index - 1] ^= 1;
        assert!(run_on(&file, "verify", &["--member", member]).expect(1).stdout.contains("checksum"), "{name}");
    }
}

#[test]
fn what_cannot_be_unpacked_is_refused_with_its_cause() {
    // The block's header has the dictionary's size after the filter's ID and length, and ends in its own CRC.
    let mut greedy = packed("one.xz");
    let crc_at = 12 + 4 * usize::from(greedy[12]);
    let filter = 12 + greedy[12..].windows(2).position(|bytes| bytes == [0x21, 1]).unwrap();
    greedy[filter + 2] = 37;
    let mut crc = flate2::Crc::new();
    crc.update(&greedy[12..crc_at]);
    greedy[crc_at..][..4].copy_from_slice(&crc.sum().to_le_bytes());

    let cases = [
        (packed("encrypted.7z"), "encrypted"),
        (packed("encrypted-names.7z"), "encrypted"),
        (packed("encrypted.zip"), "encrypted"),
        (packed("encrypted.zip")[..2000].to_vec(), "encrypted"),
        (packed("one-ppmd.7z"), "PPMD"),
        (packed("two.7z")[..100].to_vec(), "cut short"),
        (packed("one.xz")[..20].to_vec(), "cut short"),
        (packed("zeros.xz"), "not a RenderDoc capture"),
        (tarred(&[("a.rdc", b"text")]), "holds no RenderDoc capture"),
        (greedy, "dictionary of more than 256 MiB"),
    ];
    for (file, cause) in cases {
        let refusal = run_on(&file, "info", &[]).expect(2).stderr;
        assert!(refusal.contains(cause), "{cause}: {refusal}");
    }
}

#[test]
fn unpacking_a_bomb_ends_at_the_limit_or_when_it_is_cancelled() {
    let bomb = [packed("one.xz"), packed("zeros.xz").repeat(100)].concat();
    let outcome = archive::unpack(bomb.clone(), None, &mut io::sink(), &mut |_| ControlFlow::Continue(()));
    assert!(matches!(outcome, Err(Error::TooLarge(_))), "{outcome:?}");

    let mut copy = Vec::new();
    let mut reports = 0;
    let outcome = archive::unpack(bomb, None, &mut copy, &mut |_| {
        reports += 1;
        if reports < 10 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    assert!(matches!(outcome, Err(Error::Capture(rdc_core::Error::Cancelled))), "{outcome:?}");
    assert!(copy.starts_with(&bytes("gl-quads")) && copy.len() < 4 << 20);
}
