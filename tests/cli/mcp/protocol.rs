//! The protocol: a client of other people's, the list of tools, paging, cancelling and ending.

use std::process::Command;

use serde_json::{Value, json};

use super::{column, on_cpu};
use crate::{
    server::client::{children, eventually, signal},
    support::{Ran, agent::Agent, fixture, rdscope},
};

#[test]
fn the_official_sdk_drives_it_in_both_eras_of_the_protocol() {
    let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests");
    let version = |mode: &str| {
        let mut node = Command::new("node");
        node.arg(format!("{tests}/mcp/client.cjs")).arg(rdscope(&[]).get_program());
        Ran::of(node.arg(format!("{tests}/fixtures")).arg(mode)).expect(0).stdout
    };
    assert!(version("legacy").as_str() < "2026");
    assert!(version("auto").as_str() > "2026");
}

#[test]
fn the_tools_are_described_in_a_size_and_form_that_any_model_takes() {
    let mut agent = Agent::start(&[]);
    let tools = agent.ask("tools/list", json!({}))["result"]["tools"].take();
    assert!(agent.last_bytes < 20_000, "{}", agent.last_bytes);
    for tool in tools.as_array().unwrap() {
        assert!(tool["description"].as_str().unwrap().len() > 60, "{tool}");
        for (name, argument) in tool["inputSchema"]["properties"].as_object().unwrap() {
            assert!(argument["type"].is_string(), "{}: {name} is {argument}", tool["name"]);
        }
        assert_eq!(tool["annotations"]["readOnlyHint"], tool["name"] != "edit");
    }
}

#[test]
fn pages_keep_to_their_size_and_hold_every_row() {
    let mut agent = on_cpu("gl-markers");
    for max_bytes in [Value::Null, json!(3000)] {
        let mut events = Vec::new();
        let mut pages = 0;
        loop {
            let arguments = json!({ "where": "kind == draw", "from": events.len(), "max_bytes": max_bytes });
            let answer = agent.call("find_events", arguments);
            assert!(agent.last_bytes as u64 <= max_bytes.as_u64().unwrap_or(20_000), "{}", agent.last_bytes);
            events
                .extend(column(&answer["capture_data"]["events"], "eid").as_array().unwrap().iter().map(Value::as_u64));
            pages += 1;
            let Some(more) = answer["more"].as_str() else { break };
            assert!(more.contains(&format!("\"from\": {}", events.len())), "{more}");
        }
        assert_eq!(events.len(), 12 * 25);
        assert!(pages > 1 && events.is_sorted_by(|one, next| one < next));
    }
}

#[test]
fn long_work_reports_progress_before_its_answer() {
    let mut agent = on_cpu("gl-quads");
    let call = json!({ "name": "measure", "arguments": {}, "_meta": { "progressToken": "mine" } });
    let id = agent.request("tools/call", call);
    let messages = std::iter::repeat_with(|| agent.receive()).take_while(|message| message["id"] != id);
    let reports: Vec<_> = messages.map(|mut message| message["params"].take()).collect();
    assert!(!reports.is_empty() && reports.iter().all(|report| report["progressToken"] == "mine"), "{reports:?}");
    assert!(reports.is_sorted_by(|one, next| one["progress"].as_f64() < next["progress"].as_f64()));
}

#[test]
fn cancelling_ends_even_a_replay_that_hangs() {
    let mut agent = Agent::start(&[&fixture("gl-quads"), "--deadline", "100000"]);
    agent.call("picture", json!({}));
    let worker = children(agent.server.id())[0];
    signal(worker, "STOP");
    // A call that is cancelled before it begins never reaches the process.
    eventually(|| {
        let stuck = agent.request("tools/call", json!({ "name": "picture", "arguments": {} }));
        agent.ask("ping", json!({}));
        agent.notify("notifications/cancelled", json!({ "requestId": stuck }));
        !children(agent.server.id()).contains(&worker)
    });
    assert_eq!(agent.data("picture", json!({}))["size"], json!([64, 64]));
}

#[test]
fn it_outlives_bad_messages_and_ends_with_its_input() {
    let mut agent = on_cpu("gl-quads");
    for line in ["not JSON", "[]", "{}", r#"{"jsonrpc":"2.0","id":900,"method":"tools/call","params":7}"#] {
        agent.send_line(line);
    }
    let unknown = agent.ask("tools/call", json!({ "name": "pixel" }));
    assert!(unknown["error"]["message"].as_str().unwrap().contains("pixel_history"), "{unknown}");
    assert_eq!(agent.data("picture", json!({}))["size"], json!([64, 64]));

    drop(agent.server.stdin.take());
    assert!(agent.server.wait().unwrap().success());
}
