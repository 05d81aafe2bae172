//! The picture viewer that the Textures, Event and Overview panels share.

use crate::{harness::Page, support::fixture};

const CANVAS: &str = ".viewer .layer";
const THUMBNAIL: &str = ".gallery [data-side=Input] canvas";

fn value(page: &Page, label: &str) -> String {
    page.eval(&format!("document.querySelector('.viewer [aria-label={label}]').value")).as_str().unwrap().into()
}

fn range(page: &Page) -> [String; 2] {
    ["Black", "White"].map(|label| value(page, label))
}

fn area(page: &Page, selector: &str) -> [f64; 4] {
    let area = page.eval(&format!("document.querySelector('{selector}').getBoundingClientRect()"));
    ["x", "y", "width", "height"].map(|key| area[key].as_f64().unwrap())
}

/// Shows the texture that the nth draw of `vk-pictures` samples.
fn show_input(page: &Page, draw: u32, name: &str) {
    page.select_event(13 + 5 * draw);
    page.click_text(".gallery [data-side=Input]", name);
    page.wait_for_text(".viewer .heading", name);
    page.settle();
}

#[test]
pub fn a_pin_stays_through_steps_panels_and_a_reload() {
    let page = Page::served(&[&fixture("gl-steps")]);
    page.resize(960, 800);
    page.select_event(22);
    page.show_panel("State");
    page.click(".strip .card[title^=Depth]");
    page.wait_for_text(".viewer .heading", "Depth");
    page.settle();
    assert!(area(&page, ".scene")[3] > 0.7 * area(&page, ".panel.textures")[3]);

    page.drag(CANVAS, 20.0, 10.0);
    assert_eq!(value(&page, "X"), "", "a drag pins nothing");
    page.click_at(CANVAS, 15.5 / 64.0, 4.5 / 64.0);
    page.wait_for_text(".readout", "GL row 59 D 0.75");
    page.press("+");
    let place = area(&page, CANVAS);
    page.press("j");
    page.wait_for_text(".readout", "D 0.5");
    assert_eq!(area(&page, CANVAS), place);
    assert_eq!([4, 5].map(|x| page.pixel(".magnifier canvas", x, 4)[0]), [128, 191]);
    page.press("ArrowRight");
    page.wait_for_text(".readout", "D 0.75");

    page.reload();
    page.wait_for_text(".origin", "After event 29, from replay.");
    page.wait_for_text(".readout", "D 0.75");
    page.settle();
    assert_eq!([value(&page, "X"), value(&page, "Y")], ["16", "4"]);
    assert_eq!(area(&page, CANVAS), place);

    page.show_panel("Event");
    page.wait_for_text(".target .readout", "R 1.0 (255) G 0.0 (0)");
    assert_eq!(page.eval("document.querySelector('.readout .pixel-swatch').title"), "#ff0000ff");
    page.fill("[aria-label=X]", "64");
    page.wait_for_text(".readout.outside", "The pin at 64, 4 is outside this 64 × 64 picture.");
    page.click("[aria-label='Clear the pin']");
    assert_eq!(page.count(".readout:not([hidden])"), 0);
}

#[test]
fn depth_hdr_and_alpha_open_so_that_they_can_be_seen() {
    let page = Page::with_capture("vk-pictures");
    page.select_event(13);
    page.show_panel("Textures");
    assert_eq!(page.texts(".gallery .group"), ["OUTPUTS", "INPUTS"]);
    let both = |x, y| {
        let shown = page.pixel(CANVAS, x, y);
        assert_eq!(page.pixel(THUMBNAIL, x, y), shown);
        shown
    };
    show_input(&page, 4, "Icon");
    assert_eq!([both(0, 0)[3], both(15, 0)[3]], [255, 0]);
    show_input(&page, 5, "Unseen");
    assert_eq!(both(0, 0), [200, 100, 50, 255]);
    show_input(&page, 6, "Light");
    assert_eq!(range(&page), ["0", "8"]);
    assert_eq!([both(3, 1)[0], both(11, 1)[0]], [64, 191]);
    page.fill("[aria-label=X]", "0");
    page.wait_for_text(".readout .bad", "R NaN");
    show_input(&page, 7, "Far");
    assert_eq!(range(&page), ["0.988", "1"]);
    assert_eq!([both(0, 0)[0] / 10, both(14, 0)[0] / 10, both(0, 15)[0] / 10], [4, 19, 25]);

    // Each texture keeps its own range.
    page.fill("[aria-label=Black]", "0.99");
    show_input(&page, 6, "Light");
    assert_eq!(range(&page), ["0", "8"]);
    page.show_panel("Event");
    page.show_panel("Textures");
    show_input(&page, 7, "Far");
    assert_eq!(range(&page), ["0.99", "1"]);
}

#[test]
fn video_has_the_colours_that_the_driver_samples() {
    let page = Page::served(&[&fixture("vk-pictures")]);
    page.wait_for_text(".overview .caption", "after event 52");
    page.settle();
    let place = area(&page, CANVAS);
    page.hover(CANVAS, 0.5, 0.9);
    page.wait_for_text(".pointed", "B 0.2509804 (64)");
    assert_eq!(area(&page, CANVAS), place, "hovering moves nothing");
    let texels = [[0, 0], [6, 2], [8, 14], [14, 6]];
    let sampled = [0, 16, 32].map(|left| texels.map(|[x, y]| page.pixel(CANVAS, left + x, y)));

    page.select_event(13);
    page.show_panel("Textures");
    let colours = || page.text("[aria-label='Video colours'] option");
    for (draw, name, conversion) in [(0, "NV12", "709, narrow"), (1, "YV12", "601, full"), (2, "YUYV", "2020, narrow")]
    {
        show_input(&page, draw, name);
        assert_eq!(colours(), format!("BT.{conversion} range (from the capture)"));
        for ([x, y], sampled) in texels.into_iter().zip(sampled[draw as usize]) {
            let shown = page.pixel(CANVAS, x, y);
            assert!((0..4).all(|at| shown[at].abs_diff(sampled[at]) <= 1), "{name}: {shown:?} is not {sampled:?}");
        }
    }
    show_input(&page, 3, "Raw");
    assert_eq!(colours(), "BT.709, narrow range (assumed)");
    page.choose("[aria-label='Video colours']", "as stored");
    page.settle();
    assert_eq!(page.pixel(CANVAS, 0, 0), [150, 60, 100, 255]);
    page.fill("[aria-label=X]", "0");
    page.wait_for_text(".readout", "Y 0.23529412 (60) Cb 0.39215687 (100) Cr 0.5882353 (150)");
}

#[test]
fn a_window_offers_only_the_aspects_that_it_has() {
    let page = Page::with_capture("gl-quads");
    page.select_event(13);
    page.show_panel("Textures");
    page.wait_for_text(".viewer .heading", "Back Buffer");
    assert_eq!(page.count(".viewer [role=tab]"), 0);

    page.open(&fixture("gl-uses"));
    page.select_event(52);
    page.show_panel("Textures");
    assert_eq!(page.texts(".viewer [role=tab]"), ["Colour", "Depth", "Stencil"]);
}

#[test]
fn the_event_panel_keeps_its_rows_and_its_target() {
    let page = Page::served(&[&fixture("vk-steps")]);
    page.select_event(27);
    page.click_text(".target [role=tab]", "Depth");
    page.settle();
    page.choose("[aria-label=Range]", "Min–max");
    page.select_event(35);
    page.wait_for_text(".target .caption", "after event 35");
    page.settle();
    assert_eq!(range(&page), ["0.5", "1"]);

    page.open(&fixture("vk-pictures"));
    page.select_event(8);
    page.click("[aria-label=Fields] .twisty.open");
    page.wait_for("[aria-label=Fields] .twisty.closed");
    let rows = page.texts("[aria-label=Fields] .row");
    page.select_event(13);
    page.show_panel("Statistics");
    page.show_panel("Event");
    page.select_event(8);
    assert_eq!(page.texts("[aria-label=Fields] .row"), rows);
}

#[test]
fn replay_keeps_the_channels_of_alpha_and_luminance() {
    let page = Page::with_replay("gles-sampling");
    page.show_panel("Textures");
    for (draw, name, values) in [(141, "Luminance and alpha", "L 0.2509804 (64) A 0.75"), (149, "Alpha", "A 0.75")] {
        page.select_event(draw);
        page.wait_for_text(".origin", &format!("After event {draw}, from replay."));
        page.settle();
        page.click(&format!(".gallery .card[title^='{name}']"));
        page.wait_for_text(".viewer .heading", name);
        page.settle();
        page.click(CANVAS);
        page.wait_for_text(".readout", values);
    }
}
