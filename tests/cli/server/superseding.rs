//! Whether a newer request cancels an older one is the client's choice.

use rdc_protocol::{Command, Failure, Reply};

use super::{
    client::{Client, Sidecar, failure, pixel},
    stress::measure_for_ever,
};

const RED: [u8; 3] = [255, 0, 0];
const BACKGROUND: [u8; 3] = [32, 32, 64];

/// The replies to looks at a clear and at the draw after it. Both wait behind a measurement, so that the first is
/// unfinished when the second arrives.
fn look_twice(client: &mut Client) -> [(Reply, Vec<u8>); 2] {
    let measurement = measure_for_ever(client);
    let looks = [5, 13].map(|eid| client.send(Command::Texture { eid, of: None }, &[]));
    client.send(Command::Cancel { request: measurement }, &[]);
    looks.map(|id| client.last_reply(id))
}

#[test]
fn a_look_at_another_event_cancels_the_last_unless_the_client_says_otherwise() {
    let sidecar = Sidecar::start(&[]);
    let mut client = sidecar.connect();
    client.open("gl-quads");
    let [(older, _), newer] = look_twice(&mut client);
    failure(older, Failure::Cancelled);
    assert_eq!(pixel(newer, 10, 10), RED);

    let off = serde_json::from_str(r#"{"set_superseding": {"enabled": false}}"#).unwrap();
    assert_eq!(client.ask(off), Reply::Done);
    assert_eq!(look_twice(&mut client).map(|answer| pixel(answer, 10, 10)), [BACKGROUND, RED]);

    assert_eq!(client.ask(Command::SetSuperseding { enabled: true }), Reply::Done);
    let [(older, _), _] = look_twice(&mut client);
    failure(older, Failure::Cancelled);
}

#[test]
fn without_superseding_an_open_waits_its_turn_and_cancel_still_works() {
    let sidecar = Sidecar::start(&[&crate::support::fixture("gl-quads")]);
    let mut client = sidecar.connect();
    let Reply::Welcome { served: Some(served), .. } = client.ask(Command::Hello { version: rdc_protocol::VERSION })
    else {
        panic!("the sidecar serves no capture")
    };
    let open = Command::Open { capture: served.capture, member: None, device: None };
    client.ask(Command::SetSuperseding { enabled: false });
    client.ask(open.clone());

    let measurement = measure_for_ever(&mut client);
    let [kept, withdrawn] = [13, 21].map(|eid| client.send(Command::Texture { eid, of: None }, &[]));
    let reopened = client.send(open, &[]);
    client.send(Command::Cancel { request: withdrawn }, &[]);
    client.send(Command::Cancel { request: measurement }, &[]);
    assert_eq!(pixel(client.last_reply(kept), 10, 10), RED);
    failure(client.last_reply(withdrawn).0, Failure::Cancelled);
    assert!(matches!(client.last_reply(reopened).0, Reply::Opened(_)));
}
