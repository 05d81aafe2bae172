//! Headless Firefox, over WebDriver BiDi, which it speaks with no driver program.

use std::{fs, path::Path};

use serde_json::{Value, json};

use super::{
    driver::{Driver, Mouse, Point},
    remote::{Process, Socket},
};

/// WebDriver's characters for the keys that have names.
const KEYS: &[(&str, &str)] = &[
    ("Backspace", "\u{e003}"),
    ("Tab", "\u{e004}"),
    ("Enter", "\u{e007}"),
    ("Shift", "\u{e008}"),
    ("Control", "\u{e009}"),
    ("Alt", "\u{e00a}"),
    ("Escape", "\u{e00c}"),
    ("PageUp", "\u{e00e}"),
    ("PageDown", "\u{e00f}"),
    ("End", "\u{e010}"),
    ("Home", "\u{e011}"),
    ("ArrowLeft", "\u{e012}"),
    ("ArrowUp", "\u{e013}"),
    ("ArrowRight", "\u{e014}"),
    ("ArrowDown", "\u{e015}"),
    ("Delete", "\u{e017}"),
];

pub struct Firefox {
    process: Process,
    socket: Socket,
    tab: Value,
}

impl Firefox {
    pub fn start(downloads: &Path) -> Self {
        let preferences = [
            ("browser.download.folderList", json!(2)),
            ("browser.download.dir", json!(downloads)),
            // The panel would take the keyboard.
            ("browser.download.alwaysOpenPanel", json!(false)),
        ];
        let preferences = preferences.map(|(name, value)| format!("user_pref({name:?}, {value});\n")).concat();
        let process = Process::start(&["firefox-esr", "firefox"], |command, profile| {
            fs::write(profile.join("user.js"), &preferences).unwrap();
            command.args(["--headless", "--no-remote", "--remote-debugging-port", "0", "--profile"]).arg(profile);
            command.env("HOME", profile);
        });
        let socket = Socket::connect(&format!("{}/session", process.address));
        let mut firefox = Self { process, socket, tab: Value::Null };
        firefox.call("session.new", json!({ "capabilities": {} }));
        firefox.tab = firefox.call("browsingContext.create", json!({ "type": "tab" }))["context"].take();
        firefox
    }

    fn try_call(&self, method: &str, parameters: Value) -> Result<Value, String> {
        self.socket.send(json!({ "method": method, "params": parameters }))
    }

    fn call(&self, method: &str, parameters: Value) -> Value {
        self.try_call(method, parameters).unwrap()
    }

    fn perform(&self, device: &str, actions: Vec<Value>) {
        let source = json!({ "type": device, "id": device, "actions": actions });
        self.call("input.performActions", json!({ "context": self.tab, "actions": [source] }));
    }

    fn run(&self, script: &str) -> Result<Value, String> {
        let parameters = json!({ "expression": script, "target": { "context": self.tab }, "awaitPromise": true });
        self.try_call("script.evaluate", parameters)
    }

    fn set_files(&self, input: &str, paths: &[&Path]) {
        let element = json!({ "sharedId": self.run(input).unwrap()["result"]["sharedId"] });
        self.call("input.setFiles", json!({ "context": self.tab, "element": element, "files": paths }));
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        let farewell = self.try_call("browser.close", json!({}));
        self.process.end(farewell);
    }
}

impl Driver for Firefox {
    fn navigate(&self, url: &str) {
        self.call("browsingContext.navigate", json!({ "context": self.tab, "url": url, "wait": "none" }));
    }

    fn reload(&self) {
        self.call("browsingContext.reload", json!({ "context": self.tab, "wait": "none" }));
    }

    fn evaluate(&self, script: &str) -> Result<String, String> {
        let outcome = self.run(script)?;
        outcome["result"]["value"].as_str().map(String::from).ok_or(outcome["exceptionDetails"]["text"].to_string())
    }

    fn mouse(&self, actions: &[(Mouse, Point)]) {
        let action = |&(action, Point { x, y }): &(Mouse, Point)| match action {
            Mouse::Move => json!({ "type": "pointerMove", "x": x, "y": y }),
            Mouse::Down => json!({ "type": "pointerDown", "button": 0 }),
            Mouse::Up => json!({ "type": "pointerUp", "button": 0 }),
            Mouse::RightDown => json!({ "type": "pointerDown", "button": 2 }),
            Mouse::RightUp => json!({ "type": "pointerUp", "button": 2 }),
        };
        self.perform("pointer", actions.iter().map(action).collect());
    }

    fn press(&self, modifiers: &[&str], key: &str) {
        let character = |key| KEYS.iter().find(|(name, _)| *name == key).map_or(key, |&(_, character)| character);
        let keys: Vec<_> = modifiers.iter().copied().chain([key]).map(character).collect();
        let down = keys.iter().map(|key| json!({ "type": "keyDown", "value": key }));
        let up = keys.iter().rev().map(|key| json!({ "type": "keyUp", "value": key }));
        self.perform("key", down.chain(up).collect());
    }

    /// WebDriver cannot drag from the desktop, so the files come from an input, in events that a script makes.
    fn drop_files(&self, paths: &[&Path], target: &dyn Fn() -> Point) {
        self.set_files(
            "window.dragged = Object.assign(document.createElement('input'), { type: 'file', multiple: true })",
            paths,
        );
        let drag = |kind: &str, Point { x, y }| {
            let data = "[...dragged.files].reduce((data, file) => (data.items.add(file), data), new DataTransfer())";
            let event = format!("new DragEvent('{kind}', {{ bubbles: true, cancelable: true, dataTransfer: {data} }})");
            self.evaluate(&format!("String(document.elementFromPoint({x}, {y}).dispatchEvent({event}))")).unwrap();
        };
        drag("dragover", Point { x: 100.0, y: 100.0 });
        drag("drop", target());
    }

    fn choose_file(&self, selector: &str, path: &Path) {
        self.set_files(&format!("document.querySelector({})", json!(selector)), &[path]);
    }

    fn resize(&self, width: u32, height: u32) {
        let viewport = json!({ "width": width, "height": height });
        self.call("browsingContext.setViewport", json!({ "context": self.tab, "viewport": viewport }));
    }

    fn screenshot(&self) -> String {
        self.call("browsingContext.captureScreenshot", json!({ "context": self.tab }))["data"].as_str().unwrap().into()
    }
}
