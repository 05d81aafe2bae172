//! A capture that can no longer be read once it is open.

use std::{
    cell::Cell,
    fs::{self, File},
    io::Read,
    ops::ControlFlow,
    process::Stdio,
    rc::Rc,
    time::SystemTime,
};

use rdc_core::{Capture, Source, SourceError};
use rdc_protocol::{Command, Reply, VERSION};
use rdc_replay::{Journal, Service};
use rdc_session::{
    Session,
    queries::{export::Export, overview::Describe, share::Fingerprint},
};
use rdc_views::export::{Filter, Format};

use crate::{
    edited::Edited,
    files::{bytes, saved},
    server::client::Sidecar,
    support::{fixture, rdscope},
};

/// A file of which one read fails, when it is told to.
struct Flaky {
    bytes: Vec<u8>,
    fails_next: Cell<bool>,
}

impl Source for Flaky {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), SourceError> {
        if self.fails_next.take() { Err(SourceError("unplugged".into())) } else { self.bytes.read_at(offset, buffer) }
    }
}

fn flaky(scene: &str) -> (Rc<Flaky>, Capture) {
    let file = Rc::new(Flaky { bytes: bytes(scene), fails_next: Cell::new(false) });
    (file.clone(), Capture::open(file).unwrap())
}

#[track_caller]
fn assert_unplugged<T>(outcome: Result<T, impl ToString>) {
    assert_eq!(outcome.err().expect("it succeeded").to_string(), "the file could not be read: unplugged");
}

#[test]
fn one_failed_read_is_the_answer_to_its_query_and_to_all_later_ones() {
    let (file, capture) = flaky("gl-quads");
    let session = Session::new(capture);
    let sound = Session::new(flaky("gl-quads").1);
    session.ask(Fingerprint).unwrap();

    // By itself, the overview would go without its thumbnail.
    file.fails_next.set(true);
    assert_unplugged(session.ask(Describe));
    assert_unplugged(session.ask(Fingerprint));
    assert_unplugged(session.verify());
    assert_unplugged(session.compare(&sound, &mut |_| ControlFlow::Continue(())));
    assert_unplugged(sound.compare(&session, &mut |_| ControlFlow::Continue(())));
    let mut written = Vec::new();
    assert_unplugged(Export { format: Format::Xml, filter: Filter::default() }.write(&session, &mut written));
    assert_eq!(written, b"");
}

#[test]
fn replay_gives_no_picture_after_a_failed_read() {
    let (file, capture) = flaky("vk-quads");
    let capture = Rc::new(capture);
    let journal = Rc::new(Journal::new(|_| {}, || false));
    let mut service = Service::open(capture.clone(), None, journal, rdc_replay_vulkan::open).unwrap();
    let mut picture = || service.answer(Command::Texture { eid: 18, of: None }, &mut |_| {});
    picture().unwrap();
    file.fails_next.set(true);
    assert_unplugged(capture.container().thumbnail());
    assert_unplugged(picture());
}

#[test]
fn a_command_ends_with_the_cause_if_its_capture_is_touched() {
    // More than is kept in memory, so that the file is read again as the events are printed.
    const DRAWS: usize = 300_000;
    let path = Edited::new("gl-quads").repeat("glDrawArrays", DRAWS).save();
    let mut command = rdscope(&["export", path.to_str().unwrap(), "--format", "json"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The command now waits for its pipe to be read.
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    File::options().write(true).open(&path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();

    let output = child.wait_with_output().unwrap();
    let [printed, message] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let cause = "the file could not be read: it changed on disk while it was open";
    assert_eq!((output.status.code(), message), (Some(2), format!("rdscope: {}: {cause}\n", path.display())));
    assert!(printed.lines().count() < DRAWS && !printed.contains("\"fault\""));
}

#[test]
fn a_served_file_that_was_replaced_opens_again() {
    let (_folder, path) = saved("frame.rdc", &bytes("gl-quads"));
    let sidecar = Sidecar::start(&[&path]);
    let mut keys = Vec::new();
    for (scene, eid) in [("gl-quads", 13), ("vk-quads", 18)] {
        fs::copy(fixture(scene), &path).unwrap();
        let head = sidecar.head(&format!("GET /capture?token={} HTTP/1.1\r\nHost: localhost", sidecar.token));
        assert!(head.contains(&format!("content-length: {}", bytes(scene).len())), "{head}");

        let mut client = sidecar.connect();
        let Reply::Welcome { served: Some(served), .. } = client.ask(Command::Hello { version: VERSION }) else {
            panic!("nothing is served")
        };
        keys.push(served.capture.clone());
        let opened = client.ask(Command::Open { capture: served.capture, member: None, device: None });
        assert!(matches!(opened, Reply::Opened(_)), "{opened:?}");
        assert_eq!(client.pixel(eid, 10, 10), [255, 0, 0]);
    }
    let stale = sidecar.connect().ask(Command::Open { capture: keys.remove(0), member: None, device: None });
    assert!(matches!(&stale, Reply::Failed { message, .. } if message.contains("changed")), "{stale:?}");
}
