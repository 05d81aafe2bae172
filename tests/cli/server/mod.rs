//! The server and its socket, against a sidecar that each test starts.

pub mod client;
mod edits;
mod left_out;
mod stress;
mod superseding;

use std::fs;

use rdc_protocol::{CaptureKey, Command, Failure, Reply, VERSION};

use self::client::{Sidecar, eventually, failure};
use crate::support::{Ran, fixture, hide_drivers, rdscope, run};

#[test]
fn a_wrong_token_host_or_origin_is_refused_before_the_upgrade() {
    let sidecar = Sidecar::start(&[]);
    let (host, good) = (format!("127.0.0.1:{}", sidecar.port), format!("/ws?token={}", sidecar.token));
    let origin = format!("http://{host}");
    let status = |path: &str, host: &str, origin: &str| {
        let upgrade = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
        sidecar.head(&format!("GET {path} HTTP/1.1\r\nHost: {host}\r\nOrigin: {origin}\r\n{upgrade}"))[9..12].to_owned()
    };
    assert_eq!(status(&good, &host, &origin), "101");
    assert_eq!(status(&good, "localhost:9000", "http://localhost:9000"), "101");
    for path in ["/ws", "/ws?token=", "/ws?token=0", &format!("{good}0"), "/capture"] {
        assert_eq!(status(path, &host, &origin), "403", "{path}");
    }
    for host in ["elsewhere.invalid", "127.0.0.1.elsewhere.invalid", "user@127.0.0.1"] {
        assert_eq!(status(&good, host, &format!("http://{host}")), "403", "{host}");
        assert_eq!(status("/", host, &origin), "403", "{host}");
    }
    for origin in ["http://elsewhere.invalid", "null", "http://127.0.0.1:1"] {
        assert_eq!(status(&good, &host, origin), "403", "{origin}");
    }
}

#[test]
fn only_the_pages_files_are_served() {
    let sidecar = Sidecar::start(&[]);
    let get = |path| sidecar.head(&format!("GET {path} HTTP/1.1\r\nHost: localhost"));
    assert!(get("/").contains("content-security-policy: default-src 'none'"));
    assert!(get("/../../Cargo.toml").starts_with("HTTP/1.1 404"));
}

#[test]
fn a_capture_is_uploaded_in_pieces_and_replayed() {
    let sidecar = Sidecar::start(&[]);
    for (name, eid) in [("gl-quads", 13), ("vk-quads", 18)] {
        let mut client = sidecar.connect();
        client.open(name);
        // Listing the devices opens each, and must leave the replay's own in place.
        assert!(matches!(client.ask(Command::Devices), Reply::Devices { .. }));
        assert_eq!(client.pixel(eid, 10, 10), [255, 0, 0]);
    }
}

#[test]
fn an_upload_resumes_on_a_new_connection() {
    let (sidecar, file) = (Sidecar::start(&[]), fs::read(fixture("gl-quads")).unwrap());
    let (mut first, size) = (sidecar.connect(), file.len() as u64);
    let Reply::Stored { capture, size: 0 } = first.ask(Command::Upload { size, resume: None }) else { panic!() };
    first.exchange(Command::Piece { capture: capture.clone(), offset: 0 }, &file[..1000]);
    drop(first);

    let mut second = sidecar.connect();
    let resumed = second.ask(Command::Upload { size, resume: Some(capture.clone()) });
    assert_eq!(resumed, Reply::Stored { capture: capture.clone(), size: 1000 });
    let open = Command::Open { capture: capture.clone(), member: None, device: None };
    assert!(failure(second.ask(open.clone()), Failure::BadRequest).contains("only 1000"));
    let piece = |offset| Command::Piece { capture: capture.clone(), offset };
    assert!(failure(second.exchange(piece(0), &file).0, Failure::Refused).contains("got to byte 1000"));
    assert!(failure(second.exchange(piece(1000), &file).0, Failure::Refused).contains("goes past"));
    second.exchange(piece(1000), &file[1000..]);
    assert!(matches!(second.ask(open), Reply::Opened(_)));
}

#[test]
fn a_client_cannot_name_a_path() {
    let open = Command::Open { capture: CaptureKey(fixture("gl-quads")), member: None, device: None };
    failure(Sidecar::start(&[]).connect().ask(open), Failure::UnknownCapture);
}

#[test]
fn the_capture_on_the_command_line_is_served_and_needs_no_upload() {
    let sidecar = Sidecar::start(&[&fixture("gl-quads")]);
    let mut client = sidecar.connect();
    let Reply::Welcome { served: Some(served), .. } = client.ask(Command::Hello { version: VERSION }) else { panic!() };
    assert_eq!(served.name, "gl-quads.rdc");
    let head = sidecar.head(&format!("GET /capture?token={} HTTP/1.1\r\nHost: localhost", sidecar.token));
    assert!(head.contains(&format!("content-length: {}", served.size)), "{head}");
    assert!(matches!(
        client.ask(Command::Open { capture: served.capture, member: None, device: None }),
        Reply::Opened(_)
    ));
    assert!(run(&["--no-open", file!()]).expect(2).stderr.starts_with("rdscope: "));
}

#[test]
fn another_version_of_the_protocol_is_named() {
    let reply = Sidecar::start(&[]).connect().ask(Command::Hello { version: 99 });
    assert!(failure(reply, Failure::BadRequest).contains("protocol 1, not 99"));
}

#[test]
fn with_no_driver_the_cpu_device_replays_and_a_note_says_why() {
    let without_drivers = |args: &[&str]| Ran::of(hide_drivers(&mut rdscope(args)));
    assert_eq!(
        without_drivers(&["devices", "--json"]).expect(0).json(),
        serde_json::json!([rdc_protocol::Device::cpu()])
    );
    for name in ["gl-quads", "vk-quads"] {
        assert!(without_drivers(&["events", &fixture(name)]).expect(0).stdout.contains("Textured"));
        let counted = without_drivers(&["counters", &fixture(name)]).expect(0);
        assert!(
            counted.stderr.contains("the cpu device replays this frame, as there is no driver"),
            "{}",
            counted.stderr
        );
        assert!(counted.stdout.contains("Device: cpu"));
    }
}

#[test]
fn closing_a_replay_ends_its_process_and_keeps_its_upload() {
    let sidecar = Sidecar::start(&[]);
    // A tab can have two captures open and two shelved, each on a connection of its own.
    let mut clients = [(); 4].map(|()| sidecar.connect());
    let captures = clients.each_mut().map(|client| client.open("gl-quads"));
    assert_eq!(sidecar.workers().len(), 4);
    for client in &mut clients {
        assert_eq!(client.ask(Command::Close), Reply::Done);
    }
    eventually(|| sidecar.workers().is_empty());
    failure(clients[0].ask(Command::Targets { eid: 13 }), Failure::BadRequest);

    let reopened = clients[0].ask(Command::Open { capture: captures[0].clone(), member: None, device: None });
    assert!(matches!(reopened, Reply::Opened(_)), "{reopened:?}");
    assert_eq!(clients[0].pixel(13, 10, 10), [255, 0, 0]);
}
