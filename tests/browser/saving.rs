//! The files that the page saves, which are those of the commands.

use std::{fs, path::Path};

use tempfile::TempDir;

use crate::{
    harness::Page,
    support::{Picture, fixture, run},
};

fn show(page: &Page, name: &str) {
    page.show_panel("Textures");
    page.click_text(".toolbar button", "All");
    page.fill("[aria-label=Filter]", name);
    page.settle();
    // The name must be the whole of a line, because `gl-formats` has a "Sampled NAME" beside each NAME.
    let is_named = format!("it => it.innerText.split('\\n').includes({name:?})");
    let find = |selector: &str| format!("[...document.querySelectorAll({selector:?})].find({is_named})");
    page.wait_until(&format!("!!{}", find(".gallery .card")));
    page.run_script(&format!("{}.click()", find(".gallery .card")));
    page.wait_until(&format!("!!{}", find(".viewer .heading")));
    page.settle();
}

fn open_menu(page: &Page) {
    page.click_text(".viewer .opens-menu:enabled", "Save");
    page.wait_for("dialog.menu[open]");
}

fn save(page: &Page, label: &str) {
    open_menu(page);
    page.click_text("[role=menuitem] .label", label);
}

/// Holds a download against the file of the same name that `extract` writes.
fn assert_extracted(download: &Path, scene: &str, options: &[&str]) {
    let folder = TempDir::new().unwrap();
    let common = ["extract", &fixture(scene), "--convert", "--full-names", "--out", folder.path().to_str().unwrap()];
    run(&[&common[..], options].concat()).expect(0);
    let extracted = fs::read(folder.path().join(download.file_name().unwrap())).unwrap();
    assert!(fs::read(download).unwrap() == extracted, "{download:?}");
}

#[test]
pub fn a_texture_is_saved_with_every_mip_and_face() {
    let page = Page::with_capture("vk-shapes");
    page.click_text(".overview a", "Save");
    assert_extracted(&page.downloaded("vk-shapes-thumbnail.png"), "vk-shapes", &["--thumbnail"]);

    show(&page, "Cube");
    for format in ["dds", "ktx2", "exr", "png"] {
        save(&page, &format.to_uppercase());
        assert_extracted(
            &page.downloaded(&format!("-Cube.{format}")),
            "vk-shapes",
            &["--textures", "--format", format],
        );
    }

    // The second item, by the keyboard.
    page.choose("[aria-label=Layer]", "Face +Z");
    page.settle();
    open_menu(&page);
    page.wait_until("document.activeElement.matches('[role=menuitem]:first-child')");
    page.press("ArrowDown");
    page.wait_until("document.activeElement.innerText.startsWith('PNG, as shown')");
    page.press("Enter");
    assert_eq!(Picture::read(&page.downloaded("-Cube-posz-shown.png")).rgb(3, 2), [35, 4, 0]);
}

#[test]
fn a_target_is_saved_as_an_event_leaves_it() {
    let page = Page::with_replay("gl-steps");
    page.select_event(29);
    show(&page, "Mips");
    save(&page, "DDS, upright");
    let options = ["--resource", "Mips", "--event", "29", "--replay", "--format", "dds", "--upright"];
    assert_extracted(&page.downloaded("-Mips-eid29-upright.dds"), "gl-steps", &options);
}

#[test]
fn a_png_keeps_its_alpha_and_a_container_says_what_it_lacks() {
    let page = Page::with_capture("gl-formats");
    show(&page, "RGBA8_ETC2_EAC");
    open_menu(&page);
    page.wait_for_text("[role=menuitem][aria-disabled=true]", "DDS cannot hold ETC2_R8G8B8A8_UNORM without loss");
    page.click_text("[role=menuitem] .label", "PNG");
    let png = page.downloaded("RGBA8_ETC2_EAC.png");
    assert!(Picture::read(&png).rgba.iter().any(|texel| texel[3] < 128));
    assert_extracted(&png, "gl-formats", &["--resource", "RGBA8_ETC2_EAC"]);

    show(&page, "R3_G3_B2");
    save(&page, "KTX2");
    page.wait_for_text(".viewer .saved", "KTX2 lacks B2G3R3_UNORM, so its values are held as R32G32B32_FLOAT");
}

#[test]
fn enter_exports_and_a_filter_that_matches_nothing_is_refused() {
    let page = Page::with_capture("vk-quads");
    page.click_text(".top button", "Export");
    page.fill("dialog [aria-label=First]", "1,234");
    page.press("Enter");
    page.wait_for_text("dialog .failure", "nothing to export, as there is no event 1234");

    page.fill("dialog [aria-label=First]", "EID 26");
    page.fill("dialog .wide", "dispatch");
    page.press("Enter");
    page.wait_for_text("dialog .failure", "no call among these events has \"dispatch\" in its name");

    page.fill("dialog .wide", "draw");
    page.click_text("dialog button", "JSON");
    page.press("Enter");
    let download = page.downloaded("vk-quads-eid26-on-draw.json");
    assert_eq!(fs::read_to_string(&download).unwrap().matches("\"vkCmdDraw").count(), 2);
    assert_eq!(fs::read_dir(download.parent().unwrap()).unwrap().count(), 1, "the refused exports left no file");
}
