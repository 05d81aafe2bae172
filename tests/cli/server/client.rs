//! A sidecar of the test's own, and a client of its socket.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    process::{self, Child, Stdio},
    sync::Arc,
    time::{Duration, Instant},
};

use rdc_protocol::{CaptureKey, Command, Failure, Reply, Request, Response, VERSION};
use tempfile::TempDir;
use tungstenite::{Message, WebSocket};

use crate::support::{fixture, is_under_wine, rdscope};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Sidecar {
    pub child: Child,
    pub port: u16,
    pub token: String,
    temporary: Arc<TempDir>,
}

impl Sidecar {
    pub fn start(args: &[&str]) -> Self {
        Self::of(rdscope(args))
    }

    pub fn of(command: process::Command) -> Self {
        Self::within(command, Arc::new(TempDir::new().unwrap()))
    }

    /// Another, with the same temporary folder.
    pub fn neighbour(&self) -> Self {
        Self::within(rdscope(&[]), self.temporary.clone())
    }

    fn within(mut command: process::Command, temporary: Arc<TempDir>) -> Self {
        command.args(["--port", "0", "--no-open"]).env("TMPDIR", temporary.path());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (port, token) = line.strip_prefix("http://127.0.0.1:").unwrap().split_once("/#token=").unwrap();
        Self { child, port: port.parse().unwrap(), token: token.into(), temporary }
    }

    fn stream(&self) -> TcpStream {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        stream
    }

    /// The status line and headers of the response.
    pub fn head(&self, request: &str) -> String {
        let mut stream = self.stream();
        write!(stream, "{request}\r\n\r\n").unwrap();
        let lines = BufReader::new(stream).lines().map(Result::unwrap);
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }

    pub fn connect(&self) -> Client {
        let address = format!("ws://127.0.0.1:{}/ws?token={}", self.port, self.token);
        let mut client = Client { socket: tungstenite::client(address, self.stream()).unwrap().0, last_id: 0 };
        assert!(matches!(client.ask(Command::Hello { version: VERSION }), Reply::Welcome { version: VERSION, .. }));
        client
    }

    /// The IDs of its replay processes.
    pub fn workers(&self) -> Vec<u32> {
        if !is_under_wine() {
            return children(self.child.id());
        }
        // Linux does not know who started a process of Wine's, but its environment tells.
        let has = |id, file, text: &str| {
            fs::read(format!("/proc/{id}/{file}")).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))
        };
        let folder = self.temporary.path().to_str().unwrap();
        processes().filter(|&id| has(id, "cmdline", "replay-worker") && has(id, "environ", folder)).collect()
    }

    pub fn temporary_files(&self) -> Vec<PathBuf> {
        fs::read_dir(self.temporary.path()).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    #[track_caller]
    pub fn leaves_nothing_behind(&self) {
        eventually(|| self.workers().is_empty() && self.temporary_files().is_empty());
    }
}

impl Drop for Sidecar {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub struct Client {
    pub socket: WebSocket<TcpStream>,
    last_id: u32,
}

impl Client {
    pub fn send(&mut self, command: Command, data: &[u8]) -> u32 {
        self.last_id += 1;
        self.socket.send(Message::binary(rdc_protocol::encode(&Request { id: self.last_id, command }, data))).unwrap();
        self.last_id
    }

    pub fn receive(&mut self) -> (Response, Vec<u8>) {
        let bytes = self.socket.read().unwrap().into_data();
        rdc_protocol::decode(&bytes).map(|(response, data)| (response, data.to_vec())).unwrap()
    }

    pub fn last_reply(&mut self, id: u32) -> (Reply, Vec<u8>) {
        let mut responses = std::iter::repeat_with(|| self.receive());
        responses.find(|(it, _)| it.id == id && it.reply.is_final()).map(|(it, data)| (it.reply, data)).unwrap()
    }

    pub fn exchange(&mut self, command: Command, data: &[u8]) -> (Reply, Vec<u8>) {
        let id = self.send(command, data);
        self.last_reply(id)
    }

    pub fn ask(&mut self, command: Command) -> Reply {
        self.exchange(command, &[]).0
    }

    pub fn open(&mut self, name: &str) -> CaptureKey {
        self.open_file(fixture(name).as_ref())
    }

    pub fn open_file(&mut self, path: &Path) -> CaptureKey {
        let file = fs::read(path).unwrap();
        let Reply::Stored { capture, .. } = self.ask(Command::Upload { size: file.len() as u64, resume: None }) else {
            panic!()
        };
        for (offset, piece) in (0..).step_by(4096).zip(file.chunks(4096)) {
            self.exchange(Command::Piece { capture: capture.clone(), offset }, piece);
        }
        let opened = self.ask(Command::Open { capture: capture.clone(), member: None, device: None });
        assert!(matches!(opened, Reply::Opened(_)), "{opened:?}");
        capture
    }

    pub fn pixel(&mut self, eid: u32, x: usize, y: usize) -> [u8; 3] {
        pixel(self.exchange(Command::Texture { eid, of: None }, &[]), x, y)
    }

    /// As a browser does when its tab closes.
    pub fn close(mut self) {
        self.socket.close(None).unwrap();
        while self.socket.read().is_ok() {}
    }
}

#[track_caller]
pub fn pixel((reply, bytes): (Reply, Vec<u8>), x: usize, y: usize) -> [u8; 3] {
    let Reply::Texels(rdc_protocol::Texels { format, width, height, is_bottom_up, .. }) = reply else {
        panic!("{reply:?}")
    };
    let format = rdc_core::format::Format::from_vulkan(format).unwrap();
    let png =
        rdc_views::texture::Surface { format, width, height, bytes: bytes.into(), is_bottom_up }.to_png().unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, png).unwrap();
    crate::support::Picture::read(file.path()).rgb(x as u32, y as u32)
}

#[track_caller]
pub fn failure(reply: Reply, expected: Failure) -> String {
    match reply {
        Reply::Failed { cause, message } if cause == expected => message,
        _ => panic!("{reply:?} is no {expected:?}"),
    }
}

/// What Linux says of a process; nothing once it has gone.
pub fn status(id: u32) -> String {
    fs::read_to_string(format!("/proc/{id}/status")).unwrap_or_default()
}

pub fn signal(id: u32, name: &str) {
    assert!(process::Command::new("sh").args(["-c", &format!("kill -{name} {id}")]).status().unwrap().success());
}

#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never came to hold");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn processes() -> impl Iterator<Item = u32> {
    fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

pub fn children(parent: u32) -> Vec<u32> {
    processes().filter(|&id| status(id).contains(&format!("PPid:\t{parent}\n"))).collect()
}
