//! Headless Chromium, over its DevTools protocol. Tests that overlap share one browser, each with a profile of its own.

use std::{
    path::Path,
    process::Command,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use serde_json::{Value, json};

use super::{
    driver::{Driver, Mouse, Point},
    remote::{Process, Socket},
};

const PROGRAMS: &[&str] = &["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-port=0",
    "--window-size=1600,1100",
    "--no-first-run",
    "--no-startup-window",
    "--password-store=basic",
    "--force-color-profile=srgb",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-quic",
    "--disable-component-update",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // Each window would start processes for parts of the browser that no test sees.
    "--disable-features=InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton,PreloadTopChromeWebUI,SpareRendererForSitePerProcess",
];
/// Chromium acts on a key that has a name only if it is given its Windows code.
const KEY_CODES: &[(&str, u32)] = &[
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("Delete", 46),
    ("F9", 120),
];
const MODIFIER_BITS: [(&str, u32); 3] = [("Alt", 1), ("Control", 2), ("Shift", 8)];

struct Shared(Process);

impl Shared {
    fn get() -> Arc<Self> {
        static RUNNING: Mutex<Weak<Shared>> = Mutex::new(Weak::new());
        let mut running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
        running.upgrade().unwrap_or_else(|| {
            let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
            let shared = Arc::new(Self(Process::start(PROGRAMS, |command, profile| {
                command.args(FLAGS).args(is_root.then_some("--no-sandbox"));
                command.arg(format!("--user-data-dir={}", profile.display()));
            })));
            *running = Arc::downgrade(&shared);
            shared
        })
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let farewell = Socket::connect(&self.0.address).send(json!({ "method": "Browser.close" }));
        self.0.end(farewell);
    }
}

pub struct Chromium {
    /// The profile and its tab end with it.
    socket: Socket,
    tab: Value,
    _browser: Arc<Shared>,
}

impl Chromium {
    pub fn start(downloads: &Path) -> Self {
        let browser = Shared::get();
        let socket = Socket::connect(&browser.0.address);
        let call =
            |method: &str, parameters: Value| socket.send(json!({ "method": method, "params": parameters })).unwrap();
        let profile = &call("Target.createBrowserContext", json!({ "disposeOnDetach": true }))["browserContextId"];
        call(
            "Browser.setDownloadBehavior",
            json!({ "behavior": "allow", "downloadPath": downloads, "browserContextId": profile }),
        );
        let target =
            &call("Target.createTarget", json!({ "url": "about:blank", "browserContextId": profile }))["targetId"];
        let tab = call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }))["sessionId"].take();
        let chromium = Self { socket, tab, _browser: browser };
        chromium.call("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        chromium
    }

    fn try_call(&self, method: &str, parameters: Value) -> Result<Value, String> {
        self.socket.send(json!({ "sessionId": self.tab, "method": method, "params": parameters }))
    }

    fn call(&self, method: &str, parameters: Value) -> Value {
        self.try_call(method, parameters).unwrap()
    }
}

impl Driver for Chromium {
    fn navigate(&self, url: &str) {
        self.call("Page.navigate", json!({ "url": url }));
    }

    fn reload(&self) {
        self.call("Page.reload", json!({}));
    }

    fn evaluate(&self, script: &str) -> Result<String, String> {
        let outcome = self.try_call("Runtime.evaluate", json!({ "expression": script, "awaitPromise": true }))?;
        outcome["result"]["value"].as_str().map(String::from).ok_or(outcome["result"]["description"].to_string())
    }

    fn mouse(&self, actions: &[(Mouse, Point)]) {
        let mut button = "none";
        for &(action, Point { x, y }) in actions {
            let (kind, changed) = match action {
                Mouse::Move => ("mouseMoved", None),
                Mouse::Down => ("mousePressed", Some("left")),
                Mouse::Up => ("mouseReleased", Some("left")),
                Mouse::RightDown => ("mousePressed", Some("right")),
                Mouse::RightUp => ("mouseReleased", Some("right")),
            };
            button = changed.unwrap_or(button);
            self.call(
                "Input.dispatchMouseEvent",
                json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": u8::from(changed.is_some()) }),
            );
        }
    }

    fn press(&self, modifiers: &[&str], key: &str) {
        let bits: u32 = MODIFIER_BITS.iter().filter(|(name, _)| modifiers.contains(name)).map(|(_, bit)| bit).sum();
        let code = KEY_CODES.iter().find(|(name, _)| *name == key).map(|&(_, code)| code);
        let text = match key {
            "Enter" => "\r",
            _ if code.is_some() => "",
            _ => key,
        };
        for (kind, text) in [("keyDown", text), ("keyUp", "")] {
            let event = json!({ "type": kind, "key": key, "text": text, "modifiers": bits, "windowsVirtualKeyCode": code.unwrap_or(0) });
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    fn drop_files(&self, paths: &[&Path], target: &dyn Fn() -> Point) {
        let data = json!({ "items": [], "files": paths, "dragOperationsMask": 1 });
        let drag = |kind: &str, Point { x, y }| {
            self.call("Input.dispatchDragEvent", json!({ "type": kind, "x": x, "y": y, "data": data }));
        };
        ["dragEnter", "dragOver"].into_iter().for_each(|kind| drag(kind, Point { x: 100.0, y: 100.0 }));
        let target = target();
        ["dragOver", "dragOver", "drop"].into_iter().for_each(|kind| drag(kind, target));
    }

    fn choose_file(&self, selector: &str, path: &Path) {
        let input = self
            .call("Runtime.evaluate", json!({ "expression": format!("document.querySelector({})", json!(selector)) }));
        self.call("DOM.setFileInputFiles", json!({ "objectId": input["result"]["objectId"], "files": [path] }));
    }

    fn resize(&self, width: u32, height: u32) {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    fn devtools(&self, method: &str, parameters: Value) -> Value {
        self.call(method, parameters)
    }

    fn screenshot(&self) -> String {
        self.call("Page.captureScreenshot", json!({}))["data"].as_str().unwrap().into()
    }
}
