//! A session as its clients use it, on the scenes that `tests/scenes/README.md` describes.

use rdc_core::Capture;
use rdc_session::{
    At, Error, Fetch, Session,
    queries::{self, events, identity, overview, state},
};
use serde_json::{Value, json};

fn open(scene: &str) -> Session {
    let path = format!("{}/../../tests/fixtures/{scene}.rdc", env!("CARGO_MANIFEST_DIR"));
    Session::new(Capture::open(std::fs::read(path).unwrap()).unwrap())
}

fn ask_json(session: &Session, name: &str, input: Value) -> Result<Value, Error> {
    session.ask_by_name(name, input, serde_json::value::Serializer)
}

/// Every query, with an input in which each event ID, row and offset is `number`. Clients send these names and keys, so
/// a line may be added here, and none changed.
fn requests(number: u32) -> Vec<(&'static str, Value)> {
    let subject = json!({"event": number});
    let rows = json!({"start": 0, "end": number});
    let at = json!({"eid": number});
    let listing = json!({"show": "actions"});
    let moves = json!([{"rows": number.cast_signed()}, "close", "open", "next_action", "previous_action"]);
    let resources = json!({"filter": "", "kind": null, "order": {"by": "size", "is_descending": true}});
    let records = json!({"at": at, "buffer": 1, "offset": number, "layout": "", "rows": rows});
    let uses = json!({"id": 1, "writes_only": false});
    let summary = json!({"destination": null, "omit": {"names": false, "thumbnail": false}, "profile": null});
    let key = json!({"resource": 1, "stage": null});
    let format = rdc_core::format::Format::from_vulkan(37).unwrap();
    let pixels = json!({"format": format, "width": 1, "height": 1, "is_bottom_up": false, "bytes": [1, 2, 3, 4]});
    let texture = rdc_core::contents::Texture::default();
    let ycbcr = rdc_core::contents::Ycbcr::default();
    let conversion = json!({"matrix": "bt709", "is_full_range": true});
    let display = rdc_views::texture::Display::default();
    vec![
        ("buffers.bound", json!({"eid": number})),
        ("buffers.describe", json!({"eid": number, "buffer": null})),
        ("buffers.save", json!({"records": records, "format": "csv", "piece": number})),
        ("call.bytes", json!({"subject": subject, "range": {"start": number, "end": 30}})),
        ("call.describe", json!({"subject": subject})),
        ("call.fields", json!({"subject": subject, "rows": rows})),
        ("events.calls", json!({"events": rows})),
        ("events.captions", json!({"events": [number]})),
        ("events.count", json!({"listing": listing})),
        ("events.locate", json!({"listing": listing, "subject": subject})),
        ("events.problems", json!({"events": rows})),
        ("events.readbacks", Value::Null),
        ("events.rows", json!({"listing": listing, "rows": rows})),
        ("events.run", json!({"eid": number})),
        ("events.step", json!({"listing": listing, "from": {"subject": subject}, "moves": moves})),
        ("events.tally", json!({"listing": {"show": "actions", "search": "checker"}})),
        ("export.chunks", json!({"format": "json", "filter": {"events": rows, "names": []}})),
        ("filter.fields", Value::Null),
        ("filter.find", json!({"filter": format!("eid < {number}"), "columns": ["shader", "uses"], "rows": rows})),
        ("filter.needs", json!({"filter": "samples_passed == 0"})),
        ("filter.supply", json!({"filter": "samples_passed == 0", "counters": {"samples_passed": [[number, 0.0]]}})),
        ("identity.find", json!({"identity": format!("{number}.0.{number}")})),
        ("identity.of", json!({"eid": number})),
        ("identity.renumber", json!({"provisional": [number]})),
        ("invocations.classify", json!({"eid": number})),
        ("invocations.indexes_arrays", json!({"eid": number})),
        ("mesh.buffers", Value::Null),
        ("mesh.describe", json!({"eid": number})),
        ("mesh.edges", json!({"at": at, "instance": number, "position": number})),
        ("mesh.numbers", json!({"at": at, "instance": number, "rows": rows})),
        ("mesh.records", records),
        ("mesh.save", json!({"at": at, "format": "glb", "position": null, "instance": number})),
        ("mesh.vertices", json!({"at": at, "instance": number, "rows": rows})),
        ("notes.locate", json!({"subjects": [{"event": format!("{number}.0.{number}")}, {"resource": number}]})),
        ("overview.check", json!({"is_demanded": true})),
        ("overview.describe", Value::Null),
        ("overview.extras", Value::Null),
        ("profile.subjects", Value::Null),
        ("resources.describe", json!({"id": 1})),
        ("resources.locate", json!({"listing": resources, "id": 1})),
        ("resources.locate_use", json!({"listing": uses, "eid": number})),
        ("resources.names", json!({"ids": [1]})),
        ("resources.next_use", json!({"listing": uses, "eid": number, "is_later": true})),
        ("resources.rows", json!({"listing": resources, "rows": rows})),
        ("resources.totals", json!({"filter": ""})),
        ("resources.uses", json!({"listing": uses, "rows": rows})),
        ("saving.texture", json!({"id": 1, "aspect": "colour", "eid": number, "can_replay": false})),
        ("shaders.bound", json!({"eid": number})),
        ("shaders.code", json!({"key": key})),
        ("shaders.constants", json!({"stage": "fragment", "at": at})),
        ("shaders.entry", json!({"key": key, "eid": number})),
        ("shaders.list", Value::Null),
        ("shaders.reflect", json!({"key": key, "eid": number})),
        ("share.fingerprint", Value::Null),
        (
            "share.link",
            json!({"summary": summary, "base": "https://example.org/", "form": rdc_views::share::Form::Short}),
        ),
        ("share.report", json!({"summary": summary})),
        ("share.summary", summary),
        ("state.constants", json!({"at": at})),
        ("state.elements", json!({"eid": number, "array": number, "first": number})),
        ("state.events_of", json!({"chunk": number.min(100), "eid": number})),
        ("state.pipeline", json!({"eid": number})),
        ("state.prepare", json!({"eid": number})),
        ("statistics.count_regions", json!({"filter": "quads"})),
        ("statistics.regions", json!({"order": {"by": "draws", "is_descending": false}, "rows": rows})),
        ("statistics.totals", Value::Null),
        ("textures.convert", json!({"pixels": pixels, "ycbcr": ycbcr, "conversion": conversion})),
        ("textures.describe", json!({"id": 1})),
        (
            "textures.develop",
            json!({"pixels": pixels, "texture": texture, "aspect": "colour", "is_target": false, "look": {}, "fit": number}),
        ),
        ("textures.draw", json!({"pixels": pixels, "display": display})),
        ("textures.list", Value::Null),
        ("textures.stored", json!({"id": 1, "image": {"mip": number, "layer": 0, "sample": 0}, "eid": number})),
        ("textures.targets", json!({"targets": {"colour": [{"resource": 1, "mip": number}]}})),
        ("textures.used", json!({"eid": number})),
        ("textures.writes", json!({"id": 1, "eid": number})),
    ]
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
