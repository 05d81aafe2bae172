//! Files as people send them, opened with no sidecar, and what the overview says of them.

use std::{fs, io::Write};

use tempfile::TempDir;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{
    harness::Page,
    support::{archive, fixture, run},
};

fn write(folder: &TempDir, name: &str, bytes: &[u8]) -> String {
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    path.to_str().unwrap().into()
}

#[test]
fn the_sample_opens_from_a_static_host_which_is_all_that_the_page_talks_to() {
    let page = Page::empty();
    page.wait_for_text(".welcome", "start the sidecar");
    page.click_text("button", "Open the sample");
    page.wait_for(".navigator [data-kind=draw]");
    page.wait_until("document.querySelector('.thumbnail img')?.naturalWidth > 0");
    page.wait_for_text(".overview", "Every chunk decodes");
    page.wait_for_text(".overview", "the cpu device is stopped");
    let hosts = page.eval("[...new Set(performance.getEntriesByType('resource').map(it => new URL(it.name).origin))]");
    assert_eq!(hosts, page.eval("[location.origin]"));
}

#[test]
fn a_chosen_file_shows_its_header_and_what_people_added() {
    let page = Page::empty();
    let path = fs::canonicalize(fixture("gl-quads-annotated")).unwrap();
    page.choose_file("input[type=file]", &path);
    for text in ["API OpenGL RenderDoc 1.24", "Back buffer 64 × 64", "3 Draws", "The textured one is tinted."] {
        page.wait_for_text(".overview", text);
    }
    let log = run(&["info", &fixture("gl-quads-annotated"), "--log"]).stdout;
    assert_eq!(page.text(".overview pre"), log.split_whitespace().collect::<Vec<_>>().join(" "));

    page.wait_for_text(".overview tr", "The red quad");
    page.click_text(".overview a", "Event 13");
    page.wait_for_text(".heading", "Bookmark The red quad");
    page.wait_for_text(".navigator [aria-selected=true]", "glDrawArrays★");
}

#[test]
fn the_user_chooses_among_the_captures_of_an_archive() {
    let mut zip = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for name in ["gl-quads", "vk-quads"] {
        zip.start_file(format!("{name}.rdc"), SimpleFileOptions::default()).unwrap();
        zip.write_all(&fs::read(fixture(name)).unwrap()).unwrap();
    }
    let (folder, page) = (TempDir::new().unwrap(), Page::empty());
    page.drop_file(&write(&folder, "report.bin", &zip.finish().unwrap().into_inner()), ".app");
    assert_eq!(page.texts(".members .grow"), ["gl-quads.rdc", "vk-quads.rdc"]);
    page.click_text(".members button", "vk-quads");
    page.wait_for_text(".navigator", "vkCmdDrawIndexed");
}

#[test]
fn a_bad_file_is_refused_by_name_and_a_cut_one_gives_what_it_has() {
    let (folder, page) = (TempDir::new().unwrap(), Page::empty());
    let whole = fs::read(fixture("vk-quads")).unwrap();
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";
    for (bytes, cause) in [(&b""[..], "empty"), (pointer, "Git LFS"), (&whole[..20], "cut short")] {
        page.drop_file(&write(&folder, &format!("{}.rdc", bytes.len()), bytes), ".app");
        page.wait_for_text(".welcome .failure", cause);
    }
    page.open(&write(&folder, "cut.rdc", &whole[..whole.len() * 3 / 4]));
    page.wait_for_text(".top .bad", "Damaged");
    page.wait_for_text(".overview tr", "damage");
    page.choose("[aria-label=Show]", "Chunks");
    page.wait_for_text(".navigator", "vkCreateInstance");
}

#[test]
fn the_export_is_the_command_lines() {
    let page = Page::with_capture("vk-quads");
    page.click_text(".top button", "Export");
    page.click_text("dialog button", "Download");
    let expected = run(&["export", &fixture("vk-quads"), "--format", "xml"]).expect(0).stdout;
    assert_eq!(fs::read_to_string(page.downloaded("vk-quads.xml")).unwrap(), expected);

    page.click_text("dialog button", "JSON");
    page.fill("dialog [aria-label=Last]", "26");
    page.fill("dialog .wide", "draw");
    page.click_text("dialog button", "Download");
    let json = fs::read_to_string(page.downloaded("vk-quads-eid1-to26-draw.json")).unwrap();
    assert_eq!(json.matches("\"vkCmdDraw").count(), 2, "{json}");
}

#[test]
fn solid_archives_open_replay_and_compare() {
    let page = Page::served(&[]);
    page.open(&archive("one.xz"));
    page.wait_for_text(".overview", "API OpenGL");
    for name in ["two.7z", "two.tar.xz"] {
        page.drop_file(&archive(name), ".app");
        page.wait_for_text(".welcome h2", "holds 2 captures");
        page.click_text(".members button", "b/frame.rdc");
        page.wait_for_text(".navigator", "vkCmdDrawIndexed");
        page.wait_for(".replay-status .good");
    }
    page.open(&fixture("gl-quads"));
    page.drop_file(&archive("one-lzma.7z"), ".compare");
    page.wait_for_text(".panel.diff", "The frames are the same.");

    page.drop_file(&archive("encrypted-names.7z"), ".top");
    page.wait_for_text(".message .failure", "encrypted");
}

#[test]
fn a_file_that_changes_while_it_is_open_gives_its_cause_and_no_answer() {
    let (folder, page) = (TempDir::new().unwrap(), Page::empty());
    let path = write(&folder, "frame.rdc", &fs::read(fixture("gl-quads")).unwrap());
    page.open(&path);
    fs::File::options().write(true).open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    page.drop_file(&fixture("gl-quads"), ".compare");
    page.wait_for_text(".panel.diff .failure", "it was changed, moved or deleted while it was open");
}

#[test]
fn a_served_file_that_was_replaced_opens_again() {
    let folder = TempDir::new().unwrap();
    let path = write(&folder, "frame.rdc", &fs::read(fixture("gl-quads")).unwrap());
    let page = Page::served(&[&path]);
    page.wait_for(".replay-status .good");
    fs::copy(fixture("vk-quads"), &path).unwrap();
    page.click(".top .home");
    page.click_text(".welcome button", "Open frame.rdc");
    page.wait_for_text(".navigator", "vkCmdDrawIndexed");
    page.wait_for(".replay-status .good");
}
