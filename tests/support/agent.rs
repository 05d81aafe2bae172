//! A plain client of `rdscope mcp`, which shows each message as it is sent.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Stdio},
};

use serde_json::{Value, json};

use super::rdscope;

pub struct Agent {
    pub server: Child,
    messages: BufReader<ChildStdout>,
    last_id: u32,
    /// The size of the last message that was received.
    pub last_bytes: usize,
}

impl Agent {
    pub fn start(args: &[&str]) -> Self {
        let mut server = rdscope(&["mcp"]).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let messages = BufReader::new(server.stdout.take().unwrap());
        let mut agent = Self { server, messages, last_id: 0, last_bytes: 0 };
        let client = json!({ "name": "tests", "version": "1" });
        agent.ask("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }));
        agent.notify("notifications/initialized", json!({}));
        agent
    }

    pub fn send_line(&mut self, line: &str) {
        self.server.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send_line(&json!({ "jsonrpc": "2.0", "method": method, "params": parameters }).to_string());
    }

    /// Gives the request's ID.
    pub fn request(&mut self, method: &str, parameters: Value) -> u32 {
        self.last_id += 1;
        let id = self.last_id;
        self.send_line(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": parameters }).to_string());
        id
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.last_bytes = self.messages.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|cause| panic!("{cause}: {line:?}"))
    }

    /// The whole response.
    pub fn ask(&mut self, method: &str, parameters: Value) -> Value {
        let id = self.request(method, parameters);
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == id).unwrap()
    }

    /// A tool's answer or error, with any picture as `png`.
    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Value {
        let response = self.ask("tools/call", json!({ "name": tool, "arguments": arguments }));
        let content = &response["result"]["content"];
        let text = content[0]["text"].as_str().unwrap_or_else(|| panic!("{response}"));
        let mut answer: Value = serde_json::from_str(text).unwrap();
        assert_eq!(response["result"]["isError"], answer["error"].is_string(), "{response}");
        if let Some(png) = content[1].get("data") {
            answer["png"] = png.clone();
        }
        answer
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let answer = self.try_call(tool, arguments);
        assert!(answer["error"].is_null(), "{tool}: {answer}");
        answer
    }

    /// The `capture_data` of an answer.
    #[track_caller]
    pub fn data(&mut self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments)["capture_data"].take()
    }

    /// The error of a call that must fail, with its cause.
    #[track_caller]
    pub fn error(&mut self, tool: &str, arguments: Value) -> String {
        let answer = self.try_call(tool, arguments);
        let error = answer["error"].as_str().unwrap_or_else(|| panic!("{tool} did not fail: {answer}"));
        format!("{error} {}", answer["capture_data"]["cause"].as_str().unwrap_or_default())
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
