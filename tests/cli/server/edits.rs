//! Edits over the socket: one list in force, whatever becomes of the replay process.

use std::fs;

use rdc_core::{ResourceId, state::Stage};
use rdc_protocol::{
    Command, Failure, Reply, counters,
    edits::{self, Change, Source},
};

use super::client::{Client, Sidecar, eventually, failure, pixel, signal};
use crate::{
    replaying::{BACKGROUND, CYAN, GREEN, RED},
    support::local,
};

/// The flat fragment shader of `gl-quads`.
const FLAT: ResourceId = ResourceId(28);

fn set(changes: &[Change]) -> Command {
    Command::Edits(edits::Command::Set(changes.iter().cloned().map(Into::into).collect()))
}

fn skip(events: &str) -> Change {
    Change::Skip { events: events.parse().unwrap() }
}

fn flat_colour(expression: &str) -> Change {
    let text = format!("#version 330\nout vec4 result;\nvoid main() {{ result = {expression}; }}");
    Change::Shader { shader: FLAT, stage: None, source: Source::Glsl(text) }
}

#[track_caller]
fn apply(client: &mut Client, changes: &[Change]) -> Vec<String> {
    let reply = client.ask(set(changes));
    let Reply::Edits(edits::Reply::Applied(effects)) = reply else { panic!("{reply:?}") };
    effects.iter().map(|effect| effect.events.to_string()).collect()
}

fn quads(client: &mut Client) -> [[u8; 3]; 2] {
    [client.pixel(33, 10, 10), client.pixel(33, 10, 42)]
}

#[test]
fn each_list_replaces_the_last_unless_it_is_rejected() {
    let sidecar = Sidecar::start(&[]);
    let mut client = sidecar.connect();
    let capture = client.open("gl-quads");
    for device in [None, Some("cpu".to_owned())] {
        client.ask(Command::Open { capture: capture.clone(), member: None, device });
        assert_eq!(quads(&mut client), [RED, CYAN]);
        assert_eq!(apply(&mut client, &[skip("22-30"), flat_colour("vec4(0, 1, 0, 1)")]), ["28", "13,28"]);
        assert_eq!(quads(&mut client), [GREEN, BACKGROUND]);

        let reply = client.ask(set(&[skip("13"), flat_colour("missing")]));
        let Reply::Edits(edits::Reply::Rejected(rejection)) = reply else { panic!("{reply:?}") };
        assert_eq!((rejection.edit, rejection.diagnostics[0].line), (Some(1), Some(3)));
        assert_eq!(quads(&mut client), [GREEN, BACKGROUND]);

        let original = Command::Edits(edits::Command::Original { eid: 33, of: None });
        assert_eq!(pixel(client.exchange(original, &[]), 10, 10), RED);
        assert_eq!(quads(&mut client), [GREEN, BACKGROUND]);
        apply(&mut client, &[skip("13")]);
        assert_eq!(quads(&mut client), [BACKGROUND, CYAN]);
        apply(&mut client, &[]);
        assert_eq!(quads(&mut client), [RED, CYAN]);
        apply(&mut client, &[skip("13")]);
    }
}

#[test]
fn cancelled_experiments_leave_nothing_in_the_original() {
    let sidecar = Sidecar::start(&[]);
    let mut client = sidecar.connect();
    client.open("gl-quads");
    // Each round ends with another experiment.
    for rounds_before_cancelling in 1..=5 {
        let request =
            client.send(Command::Counters(counters::Command::Bounds { first: 13, last: 13, rounds: 500 }), &[]);
        let replies = std::iter::repeat_with(|| client.receive().0.reply);
        replies.filter(|reply| matches!(reply, Reply::Counters(_))).take(rounds_before_cancelling).for_each(drop);
        client.send(Command::Cancel { request }, &[]);
        failure(client.last_reply(request).0, Failure::Cancelled);
        let original = Command::Edits(edits::Command::Original { eid: 33, of: None });
        assert_eq!(pixel(client.exchange(original, &[]), 10, 10), RED);
    }
}

#[test]
fn the_list_outlives_the_replay_process() {
    let sidecar = Sidecar::start(&[]);
    let mut client = sidecar.connect();
    client.open("gl-quads");
    apply(&mut client, &[skip("13")]);
    signal(sidecar.workers()[0], "KILL");
    let message = failure(client.ask(Command::Texture { eid: 33, of: None }), Failure::Crashed);
    assert!(message.contains("An edit may be the cause"), "{message}");
    assert_eq!(quads(&mut client), [BACKGROUND, CYAN]);
}

#[test]
fn a_new_list_ends_a_process_that_hangs_under_the_last() {
    let sidecar = Sidecar::start(&["--deadline", "1000"]);
    let mut client = sidecar.connect();
    client.open("gl-quads");
    apply(&mut client, &[skip("13")]);
    signal(sidecar.workers()[0], "STOP");
    let stuck = [(); 2].map(|()| client.send(Command::Texture { eid: 33, of: None }, &[]));
    let undo = client.send(set(&[]), &[]);
    for id in stuck {
        failure(client.last_reply(id).0, Failure::Cancelled);
    }
    assert_eq!(client.last_reply(undo).0, Reply::Edits(edits::Reply::Applied(Vec::new())));
    assert_eq!(quads(&mut client), [RED, CYAN]);
}

/// The request's ID, and the file's path.
fn watch(client: &mut Client) -> (u32, String) {
    let source = Source::Glsl("// first".into());
    let id = client.send(Command::Edits(edits::Command::Watch { shader: FLAT, stage: Stage::Fragment, source }), &[]);
    let Reply::Edits(edits::Reply::Watching { path }) = client.receive().0.reply else { panic!() };
    (id, path)
}

fn saved(text: &str) -> Reply {
    Reply::Edits(edits::Reply::Saved(Source::Glsl(text.into())))
}

#[test]
fn a_watched_copy_reports_each_save_until_it_is_cancelled() {
    let sidecar = Sidecar::start(&[]);
    let mut client = sidecar.connect();
    let (id, path) = watch(&mut client);
    let path = local(&path);
    assert!(path.ends_with("shader-28.frag"), "{path}");
    assert_eq!(fs::read_to_string(&path).unwrap(), "// first");
    // Many editors save by replacing the file.
    fs::write(format!("{path}~"), "// second").unwrap();
    fs::rename(format!("{path}~"), &path).unwrap();
    assert_eq!(client.receive().0.reply, saved("// second"));
    client.send(Command::Cancel { request: id }, &[]);
    failure(client.last_reply(id).0, Failure::Cancelled);
    eventually(|| sidecar.temporary_files().is_empty());
}

#[test]
fn the_users_own_file_is_followed_and_never_written() {
    let own = tempfile::NamedTempFile::new().unwrap();
    fs::write(&own, "// mine").unwrap();
    let sidecar = Sidecar::start(&["--watch-shader", &format!("28={}", own.path().display())]);
    let mut client = sidecar.connect();
    assert_eq!(watch(&mut client).1, own.path().display().to_string());
    assert_eq!(client.receive().0.reply, saved("// mine"));
    client.close();
    assert_eq!(fs::read_to_string(&own).unwrap(), "// mine");
}
