//! When things go wrong, each ends in a clear message, and leaves no process or temporary file behind.

use std::{
    fs,
    io::{Read, Write},
    os::unix::fs::PermissionsExt,
    process::{self, Stdio},
};

use rdc_protocol::{Command, Failure, MAX_REQUEST_BYTES, Reply, VERSION};
use serde_json::json;
use tungstenite::{Message, protocol::frame::coding::CloseCode};

use super::client::{Client, Sidecar, children, eventually, failure, pixel, signal, status};
use crate::support::{fixture, is_under_wine, rdscope, run};

/// Starts a measurement that has no end of its own, and waits for its first results.
pub(super) fn measure_for_ever(client: &mut Client) -> u32 {
    let id = client.send(serde_json::from_value(json!({"counters": {"live": {}}})).unwrap(), &[]);
    while !matches!(client.receive().0.reply, Reply::Counters(_)) {}
    id
}

fn is_running(id: u32) -> bool {
    !status(id).is_empty() && !status(id).contains("zombie")
}

#[test]
fn a_replay_that_is_killed_or_hangs_is_a_message_and_the_next_request_works() {
    let crashed = if is_under_wine() { "crashed (exit code" } else { "crashed (signal: 9" };
    for (name, said) in [("KILL", crashed), ("STOP", "hung")] {
        let sidecar = Sidecar::start(&["--deadline", "8"]);
        let mut client = sidecar.connect();
        client.open("vk-quads");
        let (id, worker) = (measure_for_ever(&mut client), sidecar.workers()[0]);
        signal(worker, name);
        assert!(failure(client.last_reply(id).0, Failure::Crashed).contains(said));
        eventually(|| !is_running(worker));
        assert_eq!(client.pixel(18, 10, 10), [255, 0, 0]);
        client.close();
        sidecar.leaves_nothing_behind();
    }
}

#[test]
fn the_command_line_keeps_what_was_measured_before_its_replay_was_killed() {
    let mut command = rdscope(&["counters", &fixture("vk-quads"), "--loop", "--json"]);
    let mut running = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut printed = vec![0];
    running.stdout.as_mut().unwrap().read_exact(&mut printed).unwrap();
    signal(children(running.id())[0], "KILL");
    let ended = running.wait_with_output().unwrap();
    printed.extend(ended.stdout);
    assert!(String::from_utf8(printed).unwrap().contains("gpu_duration"));
    assert!(String::from_utf8(ended.stderr).unwrap().contains("crashed (signal: 9"));
    assert_eq!(ended.status.code(), Some(2));
}

#[test]
fn a_measurement_is_cancelled_without_losing_the_process() {
    let sidecar = Sidecar::start(&[]);
    let mut client = sidecar.connect();
    client.open("gl-quads");
    let (request, workers) = (measure_for_ever(&mut client), sidecar.workers());
    client.send(Command::Cancel { request }, &[]);
    client.last_reply(request);
    assert_eq!((client.pixel(13, 10, 10), sidecar.workers()), ([255, 0, 0], workers));
}

#[test]
fn a_tab_that_closes_during_an_upload_leaves_nothing() {
    let sidecar = Sidecar::start(&[]);
    let mut client = sidecar.connect();
    let Reply::Stored { capture, .. } = client.ask(Command::Upload { size: 1 << 30, resume: None }) else { panic!() };
    client.exchange(Command::Piece { capture, offset: 0 }, &[7; 1000]);
    let folder = sidecar.temporary_files()[0].metadata().unwrap();
    // Windows gives each user a temporary folder that is private already.
    assert!(is_under_wine() || folder.permissions().mode() & 0o777 == 0o700);
    client.close();
    sidecar.leaves_nothing_behind();
}

#[test]
fn a_sidecar_that_is_stopped_or_killed_takes_its_replay_process_along() {
    // Wine turns SIGINT into Ctrl+C.
    let stop = if is_under_wine() { "INT" } else { "TERM" };
    for name in [stop, "KILL"] {
        let mut sidecar = Sidecar::start(&[]);
        let mut client = sidecar.connect();
        client.open("gl-quads");
        measure_for_ever(&mut client);
        let worker = sidecar.workers()[0];
        assert_eq!(sidecar.neighbour().temporary_files().len(), 1);
        if is_under_wine() {
            // It cannot end itself now, so only the job object can.
            signal(worker, "STOP");
        }
        signal(sidecar.child.id(), name);
        assert_eq!(sidecar.child.wait().unwrap().success(), name == stop);
        eventually(|| !is_running(worker));
        assert_eq!(sidecar.temporary_files().is_empty(), name == stop);
        assert!(sidecar.neighbour().temporary_files().is_empty());
    }
}

#[test]
fn several_tabs_work_at_once_while_one_stops_reading() {
    let sidecar = Sidecar::start(&["--deadline", "8"]);
    let mut deaf = sidecar.connect();
    deaf.open("gl-quads");
    let deaf_worker = sidecar.workers()[0];
    for _ in 0..3000 {
        deaf.send(Command::Texture { eid: 13, of: None }, &[]);
    }
    std::thread::scope(|scope| {
        for (name, eid) in [("gl-quads", 28), ("vk-quads", 33), ("gles-quads", 28)] {
            let mut client = sidecar.connect();
            scope.spawn(move || {
                client.open(name);
                assert_eq!(client.pixel(eid, 10, 42), [0, 255, 255]);
            });
        }
    });
    eventually(|| !is_running(deaf_worker));
}

#[test]
fn malformed_and_oversized_messages_are_named() {
    let sidecar = Sidecar::start(&[]);
    let mut client = sidecar.connect();
    let cases = [
        (Message::text("hello"), 0, "binary"),
        (Message::binary(vec![9, 0, 0, 0, 1]), 0, "shorter"),
        (
            Message::binary(rdc_protocol::encode(&json!({"id": 77, "command": "dance"}), &[])),
            77,
            "unknown variant `dance`",
        ),
    ];
    for (message, id, said) in cases {
        client.socket.send(message).unwrap();
        assert!(failure(client.last_reply(id).0, Failure::BadRequest).contains(said));
    }
    assert!(failure(client.ask(Command::Settle), Failure::BadRequest).contains("no capture is open"));

    // Only the frame's header: it is refused before any of it arrives.
    let header = [&[0x82, 0xff][..], &(MAX_REQUEST_BYTES as u64 + 1).to_be_bytes(), &[0; 4]].concat();
    client.socket.get_mut().write_all(&header).unwrap();
    assert!(matches!(client.socket.read(), Ok(Message::Close(Some(close))) if close.code == CloseCode::Size));
    sidecar.connect();
}

#[test]
fn a_full_disk_and_the_upload_limit_are_named() {
    // Past this limit on a file's size a write fails, as it does on a full disk.
    let mut limited = process::Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 8; exec \"$0\" \"$@\"",
        env!("CARGO_BIN_EXE_rdscope"),
        "--upload-limit",
        "1",
    ]);
    let sidecar = Sidecar::of(limited);
    let mut client = sidecar.connect();
    assert!(
        failure(client.ask(Command::Upload { size: 2 << 20, resume: None }), Failure::Refused)
            .contains("--upload-limit")
    );
    let Reply::Stored { capture, .. } = client.ask(Command::Upload { size: 1 << 20, resume: None }) else { panic!() };
    let reply = client.exchange(Command::Piece { capture, offset: 0 }, &[0; 64 << 10]).0;
    assert!(failure(reply, Failure::Refused).contains("Free some space"));
    sidecar.leaves_nothing_behind();

    // Its share of the limit is free again, as is that of an upload which the client gives up.
    let Reply::Stored { capture, .. } = client.ask(Command::Upload { size: 1 << 20, resume: None }) else { panic!() };
    client.exchange(Command::Piece { capture: capture.clone(), offset: 0 }, &[0; 1000]);
    assert_eq!(client.ask(Command::Discard { capture }), Reply::Done);
    sidecar.leaves_nothing_behind();
}

#[test]
fn a_port_that_is_taken_is_named() {
    let sidecar = Sidecar::start(&[]);
    let refusal = run(&["--no-open", "--port", &sidecar.port.to_string()]).expect(2).stderr;
    assert!(refusal.contains(&format!("port {}", sidecar.port)) && refusal.contains("--port 0"), "{refusal}");
}

#[test]
fn a_capture_that_changes_on_disk_is_not_replayed_in_place_of_the_pages() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::copy(fixture("gl-quads"), &file).unwrap();
    let sidecar = Sidecar::start(&[file.path().to_str().unwrap()]);
    let mut client = sidecar.connect();
    let Reply::Welcome { served: Some(served), .. } = client.ask(Command::Hello { version: VERSION }) else { panic!() };
    let open = Command::Open { capture: served.capture, member: None, device: None };
    client.ask(open.clone());
    assert_eq!(client.pixel(13, 10, 10), [255, 0, 0]);

    fs::copy(fixture("gl-steps"), &file).unwrap();
    for command in [Command::Texture { eid: 13, of: None }, open] {
        assert!(failure(client.ask(command), Failure::Refused).contains("changed"));
    }
}

#[test]
fn of_a_thousand_selections_the_last_one_wins_and_memory_stays_flat() {
    let resident_kib =
        |id| status(id).split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse::<u64>().unwrap();
    for (name, events) in [("gl-quads", [5, 28, 21, 13]), ("vk-quads", [9, 33, 26, 18])] {
        let sidecar = Sidecar::start(&[]);
        let mut client = sidecar.connect();
        client.open(name);
        let select_and_wait = |client: &mut Client, times| {
            for &eid in events.iter().cycle().take(times) {
                assert!(matches!(client.ask(Command::Texture { eid, of: None }), Reply::Texels(_)));
            }
            resident_kib(sidecar.child.id()) + resident_kib(sidecar.workers()[0])
        };
        let (warm, later) = (select_and_wait(&mut client, 100), select_and_wait(&mut client, 1000));
        assert!(later < warm + 8192, "{name}: from {warm} KiB to {later} KiB");

        let ids: Vec<_> =
            events.iter().cycle().take(1000).map(|&eid| client.send(Command::Texture { eid, of: None }, &[])).collect();
        let answers: Vec<_> = ids.into_iter().map(|id| client.last_reply(id)).collect();
        assert!(answers.iter().any(|answer| matches!(answer.0, Reply::Failed { cause: Failure::Cancelled, .. })));
        let last = answers.into_iter().last().unwrap();
        assert_eq!([pixel(last.clone(), 10, 10), pixel(last, 10, 42)], [[255, 0, 0], [32, 32, 64]]);
    }
}
