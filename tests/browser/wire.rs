//! Watches the page's messages to its sidecar, and holds back or rewrites replies.

use crate::{harness::Page, support::fixture};

const SCRIPT: &str = r#"
    window.wire = { replays: [], sent: [], withheld: null, rewrite: null };
    const text = data => new TextDecoder().decode(new Uint8Array(data).slice(4, 200));
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
        wire.sent.push(text(data));
        if (text(data).includes('"open"')) wire.replays.push(this);
        send.call(this, data);
    };
    // `wire.rewrite` gives the replies that stand in for one reply about counters.
    const rewritten = event => {
        if (!wire.rewrite || !text(event.data).includes('"reply":{"counters"')) return [event];
        const { id, reply } = JSON.parse(new TextDecoder().decode(event.data.slice(4)));
        return wire.rewrite(reply.counters).map(counters => {
            const json = new TextEncoder().encode(JSON.stringify({ id, reply: { counters } }));
            const bytes = new Uint8Array(4 + json.length);
            new DataView(bytes.buffer).setUint32(0, json.length, true);
            bytes.set(json, 4);
            return new MessageEvent('message', { data: bytes.buffer });
        });
    };
    const { set } = Object.getOwnPropertyDescriptor(WebSocket.prototype, 'onmessage');
    Object.defineProperty(WebSocket.prototype, 'onmessage', {
        set(listener) {
            const hear = event => wire.withheld?.test(text(event.data)) || rewritten(event).forEach(it => listener(it));
            set.call(this, listener && hear);
        },
    });
"#;

/// From a sidecar, with a fixture whose replay is ready. `wire.replays` has the socket of each replay that was opened.
pub fn watched(scene: &str) -> Page {
    let page = Page::served(&[]);
    page.run_script(SCRIPT);
    page.open(&fixture(scene));
    page.wait_for(".replay-status .good");
    page
}

/// A JavaScript expression for how often a command has been sent.
pub fn sent(command: &str) -> String {
    format!("wire.sent.filter(message => message.includes('\"{command}\"')).length")
}

/// While it is set, a measurement gives its times, and then seems to go on for ever.
pub fn stall_measurements(page: &Page, stalls: bool) {
    page.run_script(if stalls { r#"wire.withheld = /"counter":2,|"finished"/"# } else { "wire.withheld = null" });
}
