//! An input for every query. The tests of the schemas use them too.

use serde_json::{Value, json};

/// Every query, with an input in which each event ID, row and offset is `number`. Clients send these names and keys, so
/// a line may be added here, and none changed.
pub fn requests(number: u32) -> Vec<(&'static str, Value)> {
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
