//! The Shaders panel's tab of machine code. No software driver has any, so a description stands in for another reply.

use crate::wire;

const DESCRIBED: &str = r#"
    const watchedSend = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
        const bytes = new Uint8Array(data).slice();
        const text = new TextDecoder().decode(bytes.slice(4));
        const listing = text.replace(/{"machine_code":{.*?}}/, asked => '"list"'.padEnd(asked.length));
        if (listing != text) bytes.set(new TextEncoder().encode(listing), 4);
        watchedSend.call(this, bytes.buffer);
    };
    const executable = (stage, registers) => ({
        name: stage, description: '', stages: [stage], subgroup_size: 32,
        statistics: [{ name: 'Registers', description: 'In use', value: registers }],
        listings: [{ name: 'Assembly', description: '', text: `<b>${stage}</b>` }],
    });
    const executables = [executable('vertex', 12), executable('fragment', 40)];
    wire.rewrite = reply => [reply.list ? { machine_code: { eid: 26, pipeline: 1, executables } } : reply];
"#;

#[test]
fn the_tab_names_what_the_driver_lacks_or_shows_the_stages_own_code() {
    let page = wire::watched("vk-quads");
    page.select_event(18);
    page.show_panel("Shaders");
    page.click_text(".shaders button", "Machine code");
    page.wait_for_text(".reflection", "VK_KHR_pipeline_executable_properties");

    page.run_script(DESCRIBED);
    page.select_event(26);
    page.wait_for_text(".reflection", "Registers");
    assert_eq!(page.texts(".reflection td"), ["Registers", "40", "In use"]);
    assert_eq!(page.texts(".reflection pre"), ["<b>fragment</b>"]);
}
