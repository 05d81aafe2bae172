//! What serves the page: the sidecar, or a server of plain files.

use std::{
    fs,
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    path::Path,
    process::{Child, Stdio},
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

/// Serves `target/page` under a folder, as GitHub Pages does, until the tests end. Gives its address.
pub fn static_site() -> String {
    let site = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/page");
    assert!(site.join("index.html").exists(), "the page is not built: run `cargo xtask page --dev`");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/site/", listener.local_addr().unwrap());
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let site = site.clone();
            thread::spawn(move || serve(client, &site));
        }
    });
    url
}

fn serve(mut client: TcpStream, site: &Path) -> io::Result<()> {
    let head: Vec<_> =
        BufReader::new(&client).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let name = head.first().and_then(|line| line.split(' ').nth(1)?.strip_prefix("/site/"));
    let name = name.map(|name| if name.is_empty() { "index.html" } else { name }).filter(|name| !name.contains('/'));
    let Some((name, body)) = name.and_then(|name| Some((name, fs::read(site.join(name)).ok()?))) else {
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
    write!(client, "HTTP/1.0 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\r\n", body.len())?;
    client.write_all(&body)
}
