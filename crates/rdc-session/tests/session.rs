//! A session as its clients use it, on the scenes that `tests/scenes/README.md` describes.

mod requests;

use rdc_core::Capture;
use rdc_session::{
    At, Error, Fetch, Session,
    queries::{self, events, identity, overview, state},
};
use serde_json::{Value, json};

use self::requests::requests;

fn open(scene: &str) -> Session {
    let path = format!("{}/../../tests/fixtures/{scene}.rdc", env!("CARGO_MANIFEST_DIR"));
    Session::new(Capture::open(std::fs::read(path).unwrap()).unwrap())
}

fn ask_json(session: &Session, name: &str, input: Value) -> Result<Value, Error> {
    session.ask_by_name(name, input, serde_json::value::Serializer)
}

#[test]
fn the_names_of_the_queries_stay() {
    let mut names = queries::names();
    names.sort();
    assert_eq!(names, requests(0).into_iter().map(|(name, _)| name).collect::<Vec<_>>());
}

#[test]
fn every_query_is_answered_in_json_whatever_its_numbers() {
    let session = open("vk-quads");
    for (name, input) in [0, 26, u32::MAX].into_iter().flat_map(requests) {
        match ask_json(&session, name, input) {
            Ok(_) | Err(Error::NoEvent { .. } | Error::NoResource(_) | Error::NoTexture | Error::NoShaderCode) => {}
            Err(Error::NoBuffer(_)) => {}
            Err(error) => panic!("{name}: {error}"),
        }
    }
}

#[test]
fn a_query_by_name_has_the_typed_answer_or_a_clear_error() {
    let session = open("vk-quads");
    let typed = session.ask(state::Pipeline { eid: 26 }).unwrap().unwrap();
    assert_eq!(typed.name, "vkCmdDrawIndexed");
    assert_eq!(ask_json(&session, "state.pipeline", json!({"eid": 26})).unwrap(), json!(typed));

    let error = |name| ask_json(&session, name, json!({})).unwrap_err().to_string();
    assert_eq!(error("state.pipeline"), "state.pipeline: missing field `eid`");
    assert_eq!(error("state"), "there is no query called state");
}

#[test]
fn settling_numbers_the_events_again_and_drops_the_indexes() {
    let mut session = open("vk-indirect");
    let calls = events::Listing { show: events::Show::Calls, ..events::Listing::default() };
    let counts = |session: &Session| {
        let listed = session.ask(events::Count { listing: calls.clone() }).unwrap();
        [listed, session.ask(overview::Describe).unwrap().inside.counts.events]
    };
    assert_eq!(counts(&session), [90, 90]);
    assert!(!session.is_provisional(83) && session.is_provisional(84));
    assert!(matches!(session.require_event(93), Err(Error::UnsettledEvent { provisional_after: 83, .. })));

    // What the scene's compute shader writes: four sets of arguments, and a count.
    let words = [6_u32, 1, 0, 0, 12, 2, 0, 0, 18, 1, 0, 0, 24, 2, 0, 0, 3];
    let buffer = words.map(u32::to_le_bytes).concat();
    let wanted = session.frame().wanted().iter();
    let readbacks = wanted.map(|it| (it.key, buffer[it.offset as usize..][..it.size as usize].to_vec())).collect();
    session.settle(readbacks);
    assert_eq!(counts(&session), [93, 93]);
    assert_eq!(session.provisional_after(), None);
    assert_eq!(session.ask(identity::Renumber { provisional: vec![1, 83, 90] }).unwrap(), [1, 83, 93]);
    assert!(matches!(session.require_event(94), Err(Error::NoEvent { last: 93, .. })));
}

#[test]
fn a_fetch_asks_for_the_bytes_that_the_gpu_wrote_and_uses_them() {
    let session = open("gl-trials");
    let mut fetch = Fetch::new(state::Constants { at: At::event(227) });
    let stored = session.ask(fetch.query()).unwrap();
    assert_eq!(stored[1].blocks[0].constants[0].text, "0, 9");

    let [span] = fetch.wanted(&stored)[..] else { panic!("one buffer is out of date") };
    assert_eq!([u64::from(span.eid), span.offset, span.size], [226, 0, 16]);
    fetch.supply(span, [64_u32, 9, 9, 9].map(u32::to_le_bytes).concat());
    let current = session.ask(fetch.query()).unwrap();
    assert_eq!(current[1].blocks[0].constants[0].text, "64, 9");
    assert_eq!(fetch.wanted(&current), []);
}
