//! What serves the page: the sidecar, or a server of plain files.

use std::{
    collections::HashMap,
    fs,
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    path::Path,
    process::{Child, Stdio},
    sync::{Arc, Mutex},
    thread,
};

use crate::support::rdscope;

pub struct Sidecar {
    process: Child,
    /// With the token.
    pub url: String,
}

impl Sidecar {
    pub fn start(args: &[&str]) -> Self {
        let port: &[&str] = if args.contains(&"--port") { &[] } else { &["--port", "0"] };
        let mut process = rdscope(args).args(port).arg("--no-open").stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let url = lines.find_map(|line| Some(line[line.find("http://")?..].to_owned()));
        Self { url: url.expect("the sidecar printed no address"), process }
    }
}

impl Drop for Sidecar {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The address of a [`Site`] that browsers do not store, which would only slow a test of something else.
pub fn static_site() -> String {
    let site = Site::start();
    site.state.lock().unwrap().forbids_storing = true;
    site.url
}

/// Serves `target/page` under a folder, as GitHub Pages does, until the tests end.
pub struct Site {
    pub url: String,
    state: Arc<Mutex<SiteState>>,
}

#[derive(Clone, Default)]
struct SiteState {
    forbids_storing: bool,
    is_offline: bool,
    replaced: HashMap<String, Vec<u8>>,
}

impl Site {
    pub fn start() -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/page");
        assert!(folder.join("index.html").exists(), "the page is not built: run `cargo xtask page --dev`");
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { url: format!("http://{}/site/", listener.local_addr().unwrap()), state: Arc::default() };
        let state = site.state.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (folder, state) = (folder.clone(), state.clone());
                thread::spawn(move || serve(client, &folder, &state));
            }
        });
        site
    }

    pub fn replace(&self, name: &str, text: &str) {
        self.state.lock().unwrap().replaced.insert(name.into(), text.into());
    }

    /// From now on, no request is answered.
    pub fn go_offline(&self) {
        self.state.lock().unwrap().is_offline = true;
    }
}

fn serve(mut client: TcpStream, folder: &Path, state: &Mutex<SiteState>) -> io::Result<()> {
    let head: Vec<_> =
        BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let state = state.lock().unwrap().clone();
    if state.is_offline {
        return Ok(());
    }
    let read = |name: &str| state.replaced.get(name).cloned().or_else(|| fs::read(folder.join(name)).ok());
    let name = head.first().and_then(|line| line.split(' ').nth(1)?.strip_prefix("/site/"));
    let name = name.map(|name| if name.is_empty() { "index.html" } else { name }).filter(|name| !name.contains('/'));
    let Some((name, body)) = name.and_then(|name| Some((name, read(name)?))) else {
        return client.write_all(b"HTTP/1.0 404 Not Found\r\n\r\n");
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    let caching = if state.forbids_storing && name == "app.webmanifest" { "Cache-Control: no-store\r\n" } else { "" };
    write!(client, "HTTP/1.0 200 OK\r\n{caching}Content-Type: {kind}\r\nContent-Length: {}\r\n\r\n", body.len())?;
    client.write_all(&body)
}
