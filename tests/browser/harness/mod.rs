//! Drives the page in a headless browser. Whatever looks for something waits for it, and fails with the page's text.

mod chromium;
mod driver;
mod firefox;
mod host;
mod remote;

use std::{
    cell::Cell,
    env, fs,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

pub use host::{Sidecar, Site, static_site};
use serde_json::{Value, json};
use tempfile::TempDir;

pub use self::driver::Point;
use self::{
    chromium::Chromium,
    driver::{Driver, Mouse},
    firefox::Firefox,
};
use crate::support::fixture;

/// Only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(30);

thread_local! {
    static WANTS_FIREFOX: Cell<bool> = Cell::new(env::var("RDSCOPE_BROWSER").is_ok_and(|name| name == "firefox"));
}

/// Runs a test with Firefox in the place of Chromium.
pub fn in_firefox(test: fn()) {
    let was = WANTS_FIREFOX.replace(true);
    test();
    WANTS_FIREFOX.set(was);
}

pub struct Page {
    driver: Box<dyn Driver>,
    pub sidecar: Option<Sidecar>,
    downloads: TempDir,
}

impl Page {
    /// Each page has a new profile, as another person's browser would. The `cpu` device starts in it only where a
    /// test asks for that, since most are about what the capture itself tells, or about the sidecar.
    pub fn at(url: &str) -> Self {
        let downloads = TempDir::new().unwrap();
        let driver: Box<dyn Driver> = match WANTS_FIREFOX.get() {
            true => Box::new(Firefox::start(downloads.path())),
            false => Box::new(Chromium::start(downloads.path())),
        };
        let page = Self { driver, sidecar: None, downloads };
        page.resize(1440, 800);
        page.load(|| page.driver.navigate(url));
        page.allow_drawing(false);
        page
    }

    /// From a static host, as a new user has it.
    pub fn drawing() -> Self {
        let page = Self::empty();
        page.run_script("localStorage.clear()");
        page
    }

    /// Sets the user's choice of whether the `cpu` device starts in the tab by itself.
    pub fn allow_drawing(&self, is_allowed: bool) {
        self.run_script(&format!("localStorage.setItem('rdscope.starts_in_tab', {is_allowed})"));
    }

    /// A saved finding, from the disk.
    pub fn of_file(path: &Path) -> Self {
        Self::at(&format!("file://{}", path.display()))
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
        self.drop_files(&[path], selector);
    }

    pub fn drop_files(&self, paths: &[&str], selector: &str) {
        let paths: Vec<_> = paths.iter().map(|path| fs::canonicalize(path).unwrap()).collect();
        let paths: Vec<_> = paths.iter().map(PathBuf::as_path).collect();
        self.driver.drop_files(&paths, &|| self.middle(selector, ""));
    }

    /// Gives a file to the first file input that matches.
    pub fn choose_file(&self, selector: &str, path: &Path) {
        self.wait_for(selector);
        self.driver.choose_file(selector, &fs::canonicalize(path).unwrap());
    }

    /// Waits for the address to catch up with the view, as a person's hand would.
    pub fn reload(&self) {
        self.address();
        self.load(|| self.driver.reload());
    }

    /// The address, once it has stopped changing.
    pub fn address(&self) -> String {
        let steady =
            "(was => new Promise(done => setTimeout(() => done(was == location.href && was), 300)))(location.href)";
        self.wait_until(steady).as_str().unwrap().into()
    }

    /// In CSS pixels.
    pub fn resize(&self, width: u32, height: u32) {
        self.driver.resize(width, height);
    }

    /// Waits for the new document that `start` asks for.
    fn load(&self, start: impl FnOnce()) {
        self.eval_now("window.isOld = true");
        start();
        let began = Instant::now();
        // A script fails while one document gives way to the next, and the page can reload itself before it starts.
        let has_started = "String(!window.isOld && !!document.querySelector('.app, .finding, .fatal'))";
        while self.driver.evaluate(has_started).as_deref() != Ok("true") {
            assert!(began.elapsed() < PATIENCE, "the page did not load");
            thread::sleep(POLL);
        }
        self.wait_for(".app, .finding");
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

    /// Clicks, with the mouse, the first match of `selector` that holds `text`. If a late answer moves that, it aims again.
    pub fn click_text(&self, selector: &str, text: &str) {
        self.wait(&format!("a click on {selector} {text}"), || {
            let at = self.middle(selector, text);
            self.run_script(&format!("({})(() => {})", include_str!("aim.js"), first(selector, text)));
            self.click_point(at);
            // A script fails if the click has left the document.
            let has_missed = self.driver.evaluate("window.aiming?.abort(), String(window.hasMissed)");
            (has_missed.as_deref() != Ok("true")).then_some(())
        });
    }

    /// Clicks a place in an element, given in parts of its width and height.
    pub fn click_at(&self, selector: &str, x: f64, y: f64) {
        self.click_point(self.point(selector, "", x, y));
    }

    pub fn right_click_at(&self, selector: &str, x: f64, y: f64) {
        let at = self.point(selector, "", x, y);
        self.driver.mouse(&[(Mouse::Move, at), (Mouse::RightDown, at), (Mouse::RightUp, at)]);
    }

    pub fn click_point(&self, at: Point) {
        self.driver.mouse(&[(Mouse::Move, at), (Mouse::Down, at), (Mouse::Up, at)]);
    }

    /// Drags from the middle of an element, by CSS pixels.
    pub fn drag(&self, selector: &str, x: f64, y: f64) {
        let from = self.middle(selector, "");
        let to = Point { x: from.x + x, y: from.y + y };
        self.driver.mouse(&[(Mouse::Move, from), (Mouse::Down, from), (Mouse::Move, to), (Mouse::Up, to)]);
    }

    /// Moves the mouse to a place in an element, given in parts of its width and height.
    pub fn hover(&self, selector: &str, x: f64, y: f64) {
        self.driver.mouse(&[(Mouse::Move, self.point(selector, "", x, y))]);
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

    /// A key's name, such as `j`, `Enter` or `Alt+ArrowLeft`.
    pub fn press(&self, chord: &str) {
        let (modifiers, key) = chord.rsplit_once('+').filter(|_| chord != "+").unwrap_or(("", chord));
        self.driver.press(&modifiers.split_terminator('+').collect::<Vec<_>>(), key);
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

    /// Waits until nothing on the page is loading. One load can lead to the next, so it looks again after a rest.
    pub fn settle(&self) {
        let is_idle = "!document.querySelector('[aria-busy=true]')";
        self.wait_until(is_idle);
        self.rest();
        self.wait_until(is_idle);
    }

    /// The RGBA of a pixel of a canvas, once nothing is loading.
    pub fn pixel(&self, selector: &str, x: u32, y: u32) -> [u8; 4] {
        self.wait_for(selector);
        self.settle();
        let pixel = format!("[...{}.getContext('2d').getImageData({x}, {y}, 1, 1).data]", first(selector, ""));
        serde_json::from_value(self.eval(&pixel)).unwrap()
    }

    /// The path of the file that the page has had downloaded, whose name ends in `suffix`.
    pub fn downloaded(&self, suffix: &str) -> PathBuf {
        let files = || fs::read_dir(self.downloads.path()).unwrap().map(|entry| entry.unwrap().path());
        // Firefox makes an empty file first, and fills one that ends in `.part`.
        let is_done = || !files().any(|path| path.extension().is_some_and(|it| it == "part"));
        self.wait(suffix, || files().find(|path| path.to_string_lossy().ends_with(suffix)).filter(|_| is_done()))
    }

    /// Writes `target/screenshots/NAME.png`.
    pub fn screenshot(&self, name: &str) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/screenshots");
        fs::create_dir_all(&folder).unwrap();
        let png = data_encoding::BASE64.decode(self.driver.screenshot().as_bytes()).unwrap();
        fs::write(folder.join(format!("{name}.png")), png).unwrap();
    }

    /// The value of a JavaScript expression, or of the promise that it gives, once the page is at rest.
    pub fn eval(&self, expression: &str) -> Value {
        self.rest();
        self.eval_now(expression)
    }

    /// A person reads and aims only once things have stopped moving.
    fn rest(&self) {
        self.driver.evaluate(include_str!("rest.js")).unwrap();
    }

    fn eval_now(&self, expression: &str) -> Value {
        let script = format!("(async () => JSON.stringify(await ({expression}) ?? null))()");
        let text = self.driver.evaluate(&script).unwrap_or_else(|thrown| panic!("{expression}: {thrown}"));
        serde_json::from_str(&text).unwrap()
    }

    /// Calls a method of Chromium's DevTools protocol.
    pub fn devtools(&self, method: &str, parameters: Value) -> Value {
        self.driver.devtools(method, parameters)
    }

    /// Runs JavaScript statements in the page's global scope.
    pub fn run_script(&self, script: &str) {
        self.driver.evaluate(&format!("{script};\n''")).unwrap();
    }

    /// Waits until a JavaScript expression is neither false nor null, and gives its value.
    pub fn wait_until(&self, expression: &str) -> Value {
        self.wait(expression, || Some(self.eval_now(expression)).filter(|value| !value.is_null() && *value != false))
    }

    fn wait<T>(&self, what: &str, attempt: impl Fn() -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let fault = self.eval_now("document.querySelector('.fatal')?.textContent");
            assert!(fault.is_null(), "{fault}");
            if let Some(found) = attempt() {
                return found;
            }
            if start.elapsed() > PATIENCE {
                self.screenshot(&thread::current().name().unwrap_or("failure").replace("::", "-"));
                panic!("waited in vain for {what} in:\n{}", self.eval("document.body.innerText").as_str().unwrap());
            }
            thread::sleep(POLL);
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
        let area = format!("({area})({})", first(selector, text));
        self.wait_until(&area);
        self.rest();
        let area = self.wait_until(&area);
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
