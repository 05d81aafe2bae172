//! Drives the page in headless Chromium. Whatever looks for something waits for it, and fails with the page's text.

mod host;

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use headless_chrome::{
    Browser, LaunchOptions, Tab,
    browser::tab::point::Point,
    protocol::cdp::{Browser as Downloads, Input, Page::CaptureScreenshotFormatOption},
};
pub use host::{Sidecar, static_site};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::fixture;

/// Only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const FLAGS: &[&str] = &["--disable-quic", "--disable-component-update", "--disable-background-networking"];

pub struct Page {
    pub tab: Arc<Tab>,
    _browser: Browser,
    pub sidecar: Option<Sidecar>,
    downloads: TempDir,
}

impl Page {
    pub fn at(url: &str) -> Self {
        let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
        let browser = Browser::new(LaunchOptions {
            path: Some(headless_chrome::browser::default_executable().expect("the browser tests need Chromium")),
            sandbox: !is_root,
            window_size: Some((1440, 900)),
            args: FLAGS.iter().map(OsStr::new).collect(),
            idle_browser_timeout: 2 * PATIENCE,
            ..LaunchOptions::default()
        })
        .unwrap();
        let (tab, downloads) = (browser.new_tab().unwrap(), TempDir::new().unwrap());
        tab.set_default_timeout(PATIENCE);
        let behaviour = json!({ "behavior": "allow", "downloadPath": downloads.path() });
        tab.call_method(serde_json::from_value::<Downloads::SetDownloadBehavior>(behaviour).unwrap()).unwrap();
        tab.navigate_to(url).unwrap().wait_until_navigated().unwrap();
        let page = Self { tab, _browser: browser, sidecar: None, downloads };
        page.wait_for(".app");
        page
    }

    /// From a static host, with no sidecar.
    pub fn empty() -> Self {
        Self::at(&static_site())
    }

    /// From a static host, with a fixture open.
    pub fn with_capture(name: &str) -> Self {
        let page = Self::empty();
        page.open(&fixture(name));
        page
    }

    /// From a sidecar that is started with `args`.
    pub fn served(args: &[&str]) -> Self {
        let sidecar = Sidecar::start(args);
        let mut page = Self::at(&sidecar.url);
        page.sidecar = Some(sidecar);
        page
    }

    /// From a sidecar, with a fixture dropped on it.
    pub fn with_replay(name: &str) -> Self {
        let page = Self::served(&[]);
        page.open(&fixture(name));
        page
    }

    /// Drops a capture, and waits until it has opened.
    pub fn open(&self, path: &str) {
        self.eval("document.querySelector('.workspace')?.classList.add('old')");
        self.drop_file(path, ".app");
        self.wait_for(".workspace:not(.old)");
    }

    /// Drags a file from the desktop, and drops it on an element. `.compare` is the zone for a second capture.
    pub fn drop_file(&self, path: &str, selector: &str) {
        let data = json!({ "items": [], "files": [fs::canonicalize(path).unwrap()], "dragOperationsMask": 1 });
        let drag = |kind: &str, Point { x, y }| {
            let event = json!({ "type": kind, "x": x, "y": y, "data": data });
            self.tab.call_method(serde_json::from_value::<Input::DispatchDragEvent>(event).unwrap()).unwrap();
        };
        ["dragEnter", "dragOver"].into_iter().for_each(|kind| drag(kind, Point { x: 100.0, y: 100.0 }));
        let target = self.middle(selector, "");
        ["dragOver", "dragOver", "drop"].into_iter().for_each(|kind| drag(kind, target));
    }

    pub fn select_event(&self, eid: u32) {
        self.fill("[aria-label='Go to event']", &eid.to_string());
        self.press("Enter");
        self.settle();
    }

    pub fn show_panel(&self, title: &str) {
        self.click_text(".tabs button", title);
        self.wait_for(&format!(".panel[aria-label='{title}']"));
        self.settle();
    }

    pub fn click(&self, selector: &str) {
        self.click_text(selector, "");
    }

    /// Clicks, with the mouse, the first match of `selector` that holds `text`.
    pub fn click_text(&self, selector: &str, text: &str) {
        self.tab.click_point(self.middle(selector, text)).unwrap();
    }

    /// Moves the mouse to a place in an element, given in parts of its width and height.
    pub fn hover(&self, selector: &str, x: f64, y: f64) {
        self.tab.move_mouse_to_point(self.point(selector, "", x, y)).unwrap();
    }

    /// Replaces the text of an input, and leaves the focus there.
    pub fn fill(&self, selector: &str, text: &str) {
        self.set_value(selector, &json!(text).to_string());
    }

    /// Chooses the shortest option of a drop-down list that holds `text`.
    pub fn choose(&self, selector: &str, text: &str) {
        let options = format!("[...it.options].filter(option => option.text.includes({}))", json!(text));
        self.set_value(selector, &format!("{options}.sort((a, b) => a.text.length - b.text.length)[0].value"));
    }

    pub fn press(&self, key: &str) {
        self.tab.press_key(key).unwrap();
    }

    /// The text of the first match.
    pub fn text(&self, selector: &str) -> String {
        self.texts(selector).swap_remove(0)
    }

    /// The text of every match, once there is one, with each run of white space as one space.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        self.wait_for(selector);
        serde_json::from_value(self.eval(&format!("{}.map({TEXT})", all(selector)))).unwrap()
    }

    pub fn count(&self, selector: &str) -> usize {
        self.eval(&format!("{}.length", all(selector))).as_u64().unwrap() as usize
    }

    pub fn wait_for(&self, selector: &str) {
        self.wait_for_text(selector, "");
    }

    pub fn wait_for_text(&self, selector: &str, text: &str) {
        self.wait_until(&format!("!!{}", first(selector, text)));
    }

    /// Waits until nothing on the page is loading.
    pub fn settle(&self) {
        self.wait_until("!document.querySelector('[aria-busy=true]')");
    }

    /// The RGBA of a pixel of a canvas.
    pub fn pixel(&self, selector: &str, x: u32, y: u32) -> [u8; 4] {
        self.wait_for(selector);
        let pixel = format!("[...{}.getContext('2d').getImageData({x}, {y}, 1, 1).data]", first(selector, ""));
        serde_json::from_value(self.eval(&pixel)).unwrap()
    }

    /// The path of the file that the page has had downloaded, whose name ends in `suffix`.
    pub fn downloaded(&self, suffix: &str) -> PathBuf {
        let files = || fs::read_dir(self.downloads.path()).unwrap().map(|entry| entry.unwrap().path());
        self.wait(suffix, || files().find(|path| path.to_string_lossy().ends_with(suffix)))
    }

    /// Writes `target/screenshots/NAME.png`.
    pub fn screenshot(&self, name: &str) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/screenshots");
        fs::create_dir_all(&folder).unwrap();
        let png = self.tab.capture_screenshot(CaptureScreenshotFormatOption::Png, None, None, true).unwrap();
        fs::write(folder.join(format!("{name}.png")), png).unwrap();
    }

    /// The value of a JavaScript expression, or of the promise that it gives.
    pub fn eval(&self, expression: &str) -> Value {
        let script = format!("(async () => JSON.stringify(await ({expression}) ?? null))()");
        let result = self.tab.evaluate(&script, true).unwrap();
        let text = result.value.as_ref().and_then(Value::as_str);
        serde_json::from_str(text.unwrap_or_else(|| panic!("{expression}: {:?}", result.description))).unwrap()
    }

    /// Waits until a JavaScript expression is neither false nor null, and gives its value.
    pub fn wait_until(&self, expression: &str) -> Value {
        self.wait(expression, || Some(self.eval(expression)).filter(|value| !value.is_null() && *value != false))
    }

    fn wait<T>(&self, what: &str, attempt: impl Fn() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let fault = self.eval("document.querySelector('.fatal')?.textContent");
            assert!(fault.is_null(), "{fault}");
            if let Some(found) = attempt() {
                return found;
            }
            if start.elapsed() > PATIENCE {
                self.screenshot(&thread::current().name().unwrap_or("failure").replace("::", "-"));
                panic!("waited in vain for {what} in:\n{}", self.eval("document.body.innerText").as_str().unwrap());
            }
            thread::sleep(Duration::from_millis(50));
        }
    }

    fn set_value(&self, selector: &str, value: &str) {
        self.wait_for(selector);
        let tell = "['input', 'change'].forEach(name => it.dispatchEvent(new Event(name, { bubbles: true })))";
        self.eval(&format!("(it => {{ it.focus(); it.value = {value}; {tell} }})({})", first(selector, "")));
    }

    fn middle(&self, selector: &str, text: &str) -> Point {
        self.point(selector, text, 0.5, 0.5)
    }

    fn point(&self, selector: &str, text: &str, x: f64, y: f64) -> Point {
        let area = "it => (it?.scrollIntoView({ block: 'nearest' }), it?.getClientRects()[0])";
        let area = self.wait_until(&format!("({area})({})", first(selector, text)));
        let [left, top, width, height] = ["x", "y", "width", "height"].map(|key| area[key].as_f64().unwrap());
        Point { x: left + width * x, y: top + height * y }
    }
}

const TEXT: &str = r"(it => (it.innerText ?? it.textContent).replace(/\s+/g, ' ').trim())";

fn all(selector: &str) -> String {
    format!("[...document.querySelectorAll({})]", json!(selector))
}

fn first(selector: &str, text: &str) -> String {
    format!("{}.find(it => {TEXT}(it).includes({}))", all(selector), json!(text))
}
