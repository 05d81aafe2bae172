//! The shaders panel.

use rdc_core::container::Driver;
use serde_json::json;

use crate::{harness::Page, support::dxbc, writer::Writer};

fn at(page: Page, eid: u32) -> Page {
    page.select_event(eid);
    page.show_panel("Shaders");
    page
}

#[test]
fn a_draw_shows_its_source_and_constants() {
    let page = at(Page::with_capture("gl-quads"), 21);
    page.wait_for_text(".code", "result = texture(picture, uv) * tint;");
    assert_eq!(page.texts(".code .keyword")[0], "uniform");
    page.wait_for_text(".constants .value", "0.8, 0.8, 0.8, 1");

    page.click_text(".stages button", "Vertex");
    page.wait_for_text(".constants .value", "32, 8, 24, 16");
    page.select_event(13);
    page.wait_for_text(".constants .value", "8, 8, 16, 16");
    page.fill(".panel [aria-label=Filter]", "uniforms dep ");
    page.wait_until("document.querySelectorAll('.constants .name').length == 1");
    assert_eq!(page.texts(".constants .name"), ["depth"]);
}

#[test]
fn a_shader_object_shows_the_source_that_the_draw_ran() {
    let page = at(Page::with_capture("gl-programs"), 10);
    page.wait_for_text(".code", "// FIRST");
    page.wait_for_text(".constants .value", "0, 1, 0, 1");
    page.select_event(15);
    page.wait_for_text(".code", "// SECOND");
    page.choose(".panel [aria-label=Shader]", "version 3 of 3");
    page.wait_for_text(".code", "// THIRD");
}

#[test]
fn every_shader_of_a_stage_has_a_tab() {
    let page = at(Page::with_capture("gl-programs"), 20);
    page.wait_for_text(".code", "// LIBRARY");
    assert_eq!(page.texts(".stages button"), ["Vertex", "Fragment"]);
    page.wait_for_text(".constants .name", "lightColour");
    assert_eq!(page.texts(".constants .name"), ["both", "lightColour", "colour", "common_value"]);
    page.click_text(".objects button", "Main");
    page.wait_for_text(".code", "// MAIN");
}

#[test]
fn search_steps_through_the_lines_that_match() {
    let page = at(Page::with_capture("gl-quads"), 21);
    page.fill("[aria-label='Find in the shader']", "TINT ");
    page.wait_for_text(".found", "1 of 2");
    page.press("Enter");
    page.wait_for_text(".code .row[aria-selected=true]", "* tint;");
    assert_eq!(page.texts(".code mark"), ["tint", "tint"]);
}

#[test]
fn spirv_is_decompiled_disassembled_and_saved() {
    let page = at(Page::with_capture("vk-quads"), 26);
    page.wait_for_text(".code", "layout(binding = 0) uniform sampler2D picture;");
    page.click_text(".panel button", "Decompiled");
    page.wait_for_text(".code .row[aria-selected=true]", "void main() {");
    page.wait_for_text(".code", "result = texture(picture, uv) * Material.tint;");
    page.click_text(".panel button", "Disassembly");
    page.wait_for_text(".code .row[aria-selected=true]", "%main = OpFunction");
    page.click_text(".shaders button", "Save");
    assert!(std::fs::read_to_string(page.downloaded(".spvasm")).unwrap().contains("OpEntryPoint Fragment %main"));
    page.click_text(".shaders button", "Save binary");
    assert!(std::fs::read(page.downloaded(".spv")).unwrap().starts_with(&[3, 2, 0x23, 7]));
}

#[test]
fn dxbc_has_names_for_its_registers_until_they_are_turned_off() {
    let code = dxbc::named_shader();
    let words: Vec<_> = code.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect();
    let mut capture = Writer::new(Driver::D3D11);
    capture.call("CreatePixelShader", json!({"pShaderBytecode": words, "pShader": 1}));
    capture.call("Beginning of Capture", json!({"state": {"PS": {"Object": 1}}}));
    capture.call("Draw", json!({"VertexCount": 3}));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("named.rdc");
    std::fs::write(&path, capture.finish()).unwrap();

    let page = Page::empty();
    page.open(path.to_str().unwrap());
    let page = at(page, 1);
    page.click_text(".shaders button", "Disassembly");
    page.wait_for_text(".code", "mov r0.xy, {a, uv.y}");
    page.wait_for_text(".code .row[aria-selected=true]", "add out.UV1.zw");
    page.click_text(".shaders label", "Names");
    page.wait_for_text(".code", "mov r0.xy, cb2[0].xz");
}

#[test]
fn reflection_leads_to_the_bound_buffer_under_the_blocks_own_layout() {
    let page = at(Page::with_capture("vk-quads"), 26);
    page.click_text(".panel button", "Reflection");
    page.wait_for_text(".reflection", "set 0, binding 1");
    page.wait_for_text(".reflection a", "Checker");
    page.fill(".shaders [aria-label=Filter]", "resources material ");
    page.wait_until("document.querySelectorAll('.reflection tbody tr').length == 1");
    page.click_text(".reflection a", "Material");
    page.wait_for_text(".panel.buffers .rows", "tint float4 0.8, 0.8, 0.8, 1");
}

#[test]
fn a_shader_can_be_read_where_it_is_not_bound() {
    let page = at(Page::with_capture("gl-compute"), 24);
    page.choose(".panel [aria-label=Shader]", "(Compute)");
    page.wait_for_text(".code", "local_size_x");
    page.wait_for_text(".panel .empty", "not bound here");
}

#[test]
fn constants_that_the_gpu_may_have_written_come_from_replay() {
    let page = at(Page::with_capture("gl-trials"), 227);
    page.wait_for_text(".caveats", "the GPU may have written the buffer at event 222");
    let page = at(Page::with_replay("gl-trials"), 227);
    page.wait_for_text(".constants .badge", "from replay");
    page.wait_for_text(".constants .value", "64, 9");
    assert_eq!(page.count(".caveats .notice"), 0);
}

#[test]
fn a_text_opens_at_its_entry_point_and_then_stays_where_it_is_left() {
    let page = at(Page::with_capture("gl-values"), 14);
    page.wait_for_text(".code .row[aria-selected=true] + .row", "result = baseColor");
    page.eval("document.querySelector('.code .list').scrollTop = 1000");
    page.wait_for_text(".code", "// Before 50");
    page.click_text(".stages button", "Vertex");
    page.wait_for_text(".code", "gl_Position");
    page.select_event(24);
    page.click_text(".stages button", "Fragment");
    page.wait_for_text(".code", "// Before 50");
    page.show_panel("Event");
    page.show_panel("Shaders");
    page.wait_for_text(".code", "// Before 50");
    page.click_text(".shaders button", "Entry point");
    page.wait_for_text(".code", "result = baseColor");
}

#[test]
fn it_follows_the_selection_unless_a_shader_is_pinned() {
    const TEXTURED: &str = "texture(picture, uv)";
    const FLAT: &str = "uniform vec4 colour;";
    let page = Page::with_capture("gl-quads");
    page.select_event(21);
    page.show_panel("State");
    page.click(".state [aria-label=Shaders] tr:last-child .resource-link");
    page.wait_for_text(".code", TEXTURED);
    page.select_event(13);
    page.wait_for_text(".code", FLAT);
    assert_eq!(page.count(".shaders .pinned"), 0);

    page.click_text(".shaders button", "Pin");
    page.select_event(21);
    page.wait_for_text(".shaders .empty", "not bound here");
    page.wait_for_text(".code", FLAT);
    page.click_text(".shaders .pinned button", "Follow the selection");
    page.wait_for_text(".code", TEXTURED);

    // A link from Resources pins only a shader that the event does not run.
    for (eid, pins) in [(21, 0), (13, 1)] {
        page.click_text(".shaders button", "Reflection");
        page.click(".reflection .resource-link");
        page.select_event(eid);
        page.click_text(".panel.resources :is(a, button)", "Show in Shaders");
        page.wait_for_text(".code", TEXTURED);
        assert_eq!(page.count(".shaders .pinned"), pins);
    }
}
