//! The links in the answers of `rdscope mcp`.

use serde_json::{Value, json};

use crate::{
    harness::Page,
    support::{agent::Agent, fixture},
};

#[test]
fn each_link_opens_its_own_capture_at_the_answers_view() {
    let mut agent = Agent::start(&[&fixture("vk-quads")]);
    let link = |answer: Value| answer["link"].as_str().unwrap().to_owned();
    let of_another = link(agent.call("state", json!({ "eid": 26, "search": "tint" })));
    agent.call("open", json!({ "path": fixture("gl-quads") }));
    let id =
        |agent: &mut Agent, name| agent.data("resources", json!({ "search": name }))["resources"][0]["resource"].take();
    let [checker, indices] = ["Checker", "Indices"].map(|name| id(&mut agent, name));

    let page = Page::at(&link(agent.call("summarise", json!({}))));
    page.wait_for_text(".panel[aria-label=Statistics]", "Quads");
    for (tool, arguments, panel, text) in [
        ("pixel_history", json!({ "pixel": [34, 10] }), "History", "34, 10"),
        ("debug_shader", json!({ "eid": 21, "pixel": [34, 10] }), "Debugger", "0.8"),
        ("picture", json!({ "eid": 21, "resource": checker }), "Textures", "Checker"),
        ("shader", json!({ "eid": 21 }), "Shaders", "tint"),
        ("vertices", json!({ "eid": 13, "stage": "last" }), "Mesh", "-0.75"),
        ("buffer", json!({ "resource": indices }), "Buffers", "Indices"),
        ("resources", json!({ "resource": checker }), "Resources", "glDrawElements"),
    ] {
        page.run_script(&format!("location.href = {}", json!(link(agent.call(tool, arguments)))));
        page.wait_for_text(&format!(".panel[aria-label={panel}]"), text);
        assert_eq!(page.count("[role=alert]"), 0, "{tool}: {}", page.text("[role=alert]"));
    }

    let page = Page::at(&of_another);
    page.wait_for_text(".panel[aria-label=State]", "tint");
    page.wait_for_text(".app", "vk-quads.rdc");
}
