//! The Debugger panel, with no sidecar. `tests/scenes/README.md` says what each shader of `gl-debugging` works out.

use crate::{harness::Page, support::fixture};

const CURRENT: &str = ".source-line[data-current=true]";
const PAINTED: &str = ".painting canvas.layer";

fn at_event(scene: &str, eid: u32) -> Page {
    let page = Page::drawing();
    page.open(&fixture(scene));
    page.select_event(eid);
    page.show_panel("Debugger");
    page
}

fn at_pixel(eid: u32, [x, y]: [u32; 2]) -> Page {
    let page = at_event("gl-debugging", eid);
    type_number(&page, "X", x);
    type_number(&page, "Y", y);
    page.wait_for_text(".invocation", &format!("Fragment at {x}, {y}"));
    page
}

fn type_number(page: &Page, label: &str, number: u32) {
    page.fill(&format!(".subject input[aria-label={label}]"), &number.to_string());
    page.eval("document.activeElement.blur()");
    page.settle();
}

/// A selector for the line that has some code.
fn line(page: &Page, code: &str) -> String {
    let found = format!("[...document.querySelectorAll('.line')].find(it => it.textContent.includes({code:?}))");
    let number = page.wait_until(&format!("{found}?.parentElement.dataset.line"));
    format!(".source-line[data-line={number}]")
}

fn first_value(page: &Page, code: &str) -> String {
    page.text(&format!("{} .value", line(page, code)))
}

fn listed(page: &Page, title: &str) -> Vec<String> {
    page.texts(&format!(".entries[aria-label='{title}'] .value"))
}

#[test]
fn a_click_in_the_picture_gives_every_line_its_values_and_turns_go_together() {
    let page = at_event("gl-debugging", 12);
    page.wait_for_text(".panel.debugger .hint", "Click a pixel");
    page.settle();
    page.click_at(".panel.debugger canvas.layer", 10.5 / 64.0, 10.5 / 64.0);
    page.wait_for_text(".invocation", "Fragment at 10, 10, primitive");
    page.wait_for_text(CURRENT, "result = vec4");
    assert_eq!(first_value(&page, "float slope"), "slope 0.125");
    assert_eq!(page.count(&format!("{}[data-state=never]", line(&page, "sum = 1.0"))), 1);

    let looped = ["float halved", "weight = halve", "sum += weight"];
    let values = || looped.map(|code| first_value(&page, code));
    assert_eq!(values(), ["halved 0.125", "weight 0.125", "sum 0.875"]);
    page.click(&format!("{} [aria-label='Previous turn']", line(&page, "sum += weight")));
    assert_eq!(values(), ["halved 0.25", "weight 0.25", "sum 0.75"]);
    page.press("ArrowLeft");
    assert_eq!(values(), ["halved 0.5", "weight 0.5", "sum 0.5"]);
    assert!(page.text(&format!("{} .turns", line(&page, "float halved"))).contains("1/3"));

    page.reload();
    page.open(&fixture("gl-debugging"));
    assert_eq!(values(), ["halved 0.5", "weight 0.5", "sum 0.5"]);
}

#[test]
fn keys_step_both_ways_through_calls_and_stop_at_breakpoints() {
    let page = at_pixel(12, [10, 10]);
    page.click(&format!("{} .gutter", line(&page, "weight = halve")));
    page.press("C");
    page.press("C");
    page.wait_for_text(CURRENT, "2/3");
    assert!(listed(&page, "Variables").contains(&"sum 0.5".into()));

    page.press("i");
    assert_eq!(listed(&page, "Call stack"), ["halve", "main"]);
    assert!(!listed(&page, "Variables").iter().any(|variable| variable.starts_with("sum")));
    page.press("u");
    assert_eq!(listed(&page, "Call stack"), ["main"]);
    page.press("s");
    page.wait_for_text(CURRENT, "sum += weight");
    assert_eq!(listed(&page, "Variables")[0], "sum 0.75");
    page.press("S");
    page.wait_for_text(CURRENT, "weight = halve");

    page.press("F9");
    page.press("c");
    page.wait_for("[aria-label=Continue]:disabled");
    assert!(listed(&page, "Outputs")[0].starts_with("result"));
}

#[test]
fn a_value_leads_to_its_lines_constants_and_texels() {
    let page = at_pixel(12, [10, 10]);
    page.click(".outputs .value");
    let is_origin = |code| page.count(&format!("{}[data-origin=true]", line(&page, code))) == 1;
    assert_eq!(["vec4 texel", "float halved", "float slope"].map(is_origin), [true, true, false]);
    assert!(listed(&page, "Constants behind it").iter().any(|constant| constant.starts_with("colour")));
    page.click_text("[aria-label='Computed from'] .value", "lit");
    page.wait_for_text(CURRENT, "vec3 lit");

    page.click("[aria-label='Samples behind it'] .value");
    page.wait_for_text(".inspector .facts", "Texture Mips");
    assert!(page.text(".inspector .facts").ends_with("Mip 1.25"));
    assert!(page.text(".texels tbody tr").starts_with("2, 2 mip 1 0.750"), "{:?}", page.texts(".texels tr"));
    page.click(".texels a");
    page.wait_for_text(".panel.textures .readout", "B 0.5");
    page.eval("history.back()");
    page.wait_for_text(".invocation", "Fragment at 10, 10");
    page.click_text(".texels a", "History");
    page.wait_for(".panel.history");
}

#[test]
fn it_opens_at_the_first_warning_and_each_leads_to_its_line() {
    let page = at_pixel(19, [26, 10]);
    assert_eq!([page.texts(".warning").len(), page.count(".code .warning-mark")], [3, 3]);
    page.wait_for(&format!("{CURRENT} .warning-mark"));
    page.click_text(".warning", "NaN");
    page.wait_for_text(CURRENT, "float ratio");
    assert_eq!(page.text(&format!("{CURRENT} .numbers.bad")), "NaN");
}

#[test]
fn a_variable_is_painted_over_the_draw_and_a_click_there_debugs_that_pixel() {
    let page = at_pixel(12, [10, 10]);
    page.click_text(&format!("{} .value", line(&page, "float slope")), "uv");
    page.press("p");
    page.wait_for_text(".painting .range", "from 0.0625 to 0.9375");
    assert_eq!([page.pixel(PAINTED, 8, 10)[0], page.pixel(PAINTED, 15, 10)[0]], [0, 255]);
    assert_eq!(page.pixel(PAINTED, 20, 10), [0; 4]);
    page.hover(PAINTED, 12.5 / 64.0, 10.5 / 64.0);
    page.wait_for_text(".painting .pointed", "x 0.5625");
    page.click_at(PAINTED, 12.5 / 64.0, 10.5 / 64.0);
    page.wait_for_text(".invocation", "Fragment at 12, 10");
    page.wait_for_text(".inspector .exact", "0.5625");
}

#[test]
fn vertices_threads_long_loops_and_misses_say_what_they_are() {
    let page = at_pixel(31, [8, 24]);
    assert_eq!(listed(&page, "Outputs"), ["result 120000.0 0.0 0.0 1.0"]);
    page.select_event(12);
    page.wait_for(".panel.debugger .failure");

    page.select_event(42);
    page.click_text(".subject button", "Vertex");
    type_number(&page, "Instance", 1);
    page.wait_for_text(".invocation", "Vertex 0, instance 1");
    assert_eq!(first_value(&page, "instance = gl_InstanceID"), "instance 1");

    page.select_event(35);
    type_number(&page, "X", 100);
    page.wait_for_text(".invocation", "Thread 100, 0, 0");
    assert_eq!(first_value(&page, "uint mirrored"), "mirrored 1870");

    page.select_event(1);
    page.wait_for_text(".panel.debugger .empty", "Select a draw or a dispatch");
    page.select_event(31);
    page.show_panel("State");
    page.press("d");
    page.wait_for_text(".invocation", "Fragment at 8, 24");
}

#[test]
fn the_elements_that_a_draw_reached_become_its_uses() {
    let page = at_pixel(25, [41, 10]);
    assert_eq!(page.texts(".panel.debugger .reached tr"), ["pictures[2] Plain"]);
    page.show_panel("State");
    page.wait_for_text(".panel.state .reached", "pictures[2] Plain");
    assert_eq!(page.texts("table[aria-label=Resources] .declared"), ["pictures[2]"]);

    page.click_text(".panel.state .reached a", "Plain");
    page.wait_for_text(".uses .rows", "used at index 2");
    page.click_text(".panel.resources .row", "Mips");
    page.wait_for_text(".resource .name", "Mips");
    page.settle();
    assert_eq!(page.texts(".uses .rows .cell:first-child"), ["12"]);
}
