//! A browser's process, and the socket that commands it. Chromium's protocol and WebDriver BiDi frame commands alike.

use std::{
    cell::{Cell, RefCell},
    io::{self, BufRead, BufReader},
    net::TcpStream,
    path::Path,
    process::{Child, Command, Stdio},
    thread,
};

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::{WebSocket, stream::MaybeTlsStream};

use super::PATIENCE;

pub struct Process {
    child: Child,
    /// The socket's address, which the browser prints.
    pub address: String,
    _profile: TempDir,
}

impl Process {
    /// Starts the first of `programs` that is installed. `prepare` is given a new folder for the profile.
    pub fn start(programs: &[&str], prepare: impl Fn(&mut Command, &Path)) -> Self {
        let profile = TempDir::new().unwrap();
        let spawn = |program: &&str| {
            let mut command = Command::new(program);
            prepare(&mut command, profile.path());
            command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().ok()
        };
        let mut child = programs.iter().find_map(spawn).unwrap_or_else(|| panic!("the tests need one of {programs:?}"));
        let mut log = BufReader::new(child.stderr.take().unwrap());
        let address =
            (&mut log).lines().map(Result::unwrap).find_map(|line| Some(line[line.find("ws://")?..].to_owned()));
        thread::spawn(move || io::copy(&mut log, &mut io::sink()));
        Self { child, address: address.expect("the browser printed no address"), _profile: profile }
    }

    /// `farewell` asks the browser to end, with its helper processes.
    pub fn end(&mut self, farewell: Result<Value, String>) {
        if farewell.is_err() {
            _ = self.child.kill();
        }
        _ = self.child.wait();
    }
}

pub struct Socket {
    socket: RefCell<WebSocket<MaybeTlsStream<TcpStream>>>,
    last_id: Cell<u32>,
}

impl Socket {
    pub fn connect(address: &str) -> Self {
        let (socket, _) = tungstenite::connect(address).unwrap();
        if let MaybeTlsStream::Plain(stream) = socket.get_ref() {
            stream.set_read_timeout(Some(5 * PATIENCE)).unwrap();
        }
        Self { socket: RefCell::new(socket), last_id: Cell::new(0) }
    }

    /// The command's result. Events that come before it are passed over.
    pub fn send(&self, mut command: Value) -> Result<Value, String> {
        self.last_id.update(|id| id + 1);
        command["id"] = json!(self.last_id.get());
        let mut socket = self.socket.borrow_mut();
        socket.send(command.to_string().into()).map_err(|error| error.to_string())?;
        loop {
            let message = socket.read().map_err(|error| error.to_string())?;
            let mut answer: Value = serde_json::from_slice(&message.into_data()).map_err(|error| error.to_string())?;
            if answer["id"] == command["id"] {
                return if answer["error"].is_null() {
                    Ok(answer["result"].take())
                } else {
                    Err(format!("{command}: {answer}"))
                };
            }
        }
    }
}
