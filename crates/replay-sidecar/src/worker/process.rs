//! One replay process, from the outside. Dropping it ends it.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, Read},
    path::Path,
    process::{ChildStdin, Command},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use rdc_protocol::Request;
use rdc_views::text::printable;

use super::{SUBCOMMAND, pipe, system::Spawned};

const LAST_WORDS: usize = 4;
const LONGEST_LINE: u64 = 4096;
/// How long a process that has closed its pipe gets to report its own end.
const GRACE: Duration = Duration::from_secs(1);

pub struct Process {
    spawned: Spawned,
    requests: ChildStdin,
    responses: Receiver<io::Result<Vec<u8>>>,
    stderr: Option<JoinHandle<VecDeque<String>>>,
}

impl Process {
    pub fn start(capture: Option<&Path>) -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args([SUBCOMMAND, "--"]).args(capture);
        let (stderr, printed) = io::pipe()?;
        let (mut spawned, mut from_child) = Spawned::new(command, printed)?;
        let requests = spawned.child.stdin.take().expect("its input is piped");
        // It holds one message, so that a slow reader slows the process down and nothing piles up.
        let (sender, responses) = mpsc::sync_channel(1);
        thread::spawn(move || {
            std::iter::from_fn(|| pipe::receive(&mut from_child)).try_for_each(|message| sender.send(message))
        });
        Ok(Self { spawned, requests, responses, stderr: Some(thread::spawn(|| relay(stderr))) })
    }

    /// If the process has gone, [`receive`](Self::receive) says so.
    pub fn send(&mut self, request: &Request) {
        _ = pipe::send(&mut self.requests, request, &[]);
    }

    pub fn receive(&self, patience: Duration) -> Result<io::Result<Vec<u8>>, RecvTimeoutError> {
        self.responses.recv_timeout(patience)
    }

    /// How it ended, with the last that it printed.
    pub fn post_mortem(mut self) -> String {
        let start = Instant::now();
        while matches!(self.spawned.child.try_wait(), Ok(None)) && start.elapsed() < GRACE {
            thread::sleep(GRACE / 100);
        }
        self.spawned.kill();
        let status = self.spawned.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        let last_words = self.stderr.take().and_then(|relay| relay.join().ok()).unwrap_or_default();
        if last_words.is_empty() {
            status
        } else {
            format!("{status}; it last said: {}", Vec::from(last_words).join(" / "))
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.spawned.kill();
        _ = self.spawned.child.wait();
        // What the driver said last is passed on before we exit.
        _ = self.stderr.take().map(JoinHandle::join);
    }
}

/// Passes on what drivers print, which can quote the capture, as plain text. Gives the last lines.
fn relay(stderr: impl Read) -> VecDeque<String> {
    let (mut stderr, mut last, mut line) = (BufReader::new(stderr), VecDeque::new(), Vec::new());
    while stderr.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        let text = printable(String::from_utf8_lossy(&line).trim_end()).to_string();
        crate::tell(&text);
        last.extend(Some(text).filter(|text| !text.is_empty()));
        last.drain(..last.len().saturating_sub(LAST_WORDS));
        line.clear();
    }
    last
}
