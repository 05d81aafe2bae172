//! From an edit to the frame's new last picture, over the sidecar's socket.

use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use rdc_core::{ResourceId, state::Stage};
use rdc_protocol::{
    Command, Reply,
    edits::{self, Change, Cull, Source, StateChange},
};
use rdc_views::text::seconds;

use crate::{
    client::{Client, Sidecar},
    median, quantile, report,
    support::json,
};

const EDITS: u32 = 7;

/// Each edit is of the draw that shades the most fragments, of those that are more than a quad.
pub fn run(capture: &str) -> Result<()> {
    let (eid, shader) = subject(capture)?;
    let last = json(&["events", capture, "--all"]).as_array().and_then(|all| all.last()?["eid"].as_u64());
    let picture = Command::Texture { eid: last.context("the frame has no events")? as u32, of: None };
    report("edited", format_args!("event {eid}, shader {shader}"));
    let sidecar = Sidecar::start(&[]);
    let mut client = sidecar.connect();
    let key = client.open_file(capture.as_ref());
    for device in [None, Some("cpu".to_owned())] {
        let Reply::Opened(device) = client.ask(Command::Open { capture: key.clone(), member: None, device }) else {
            bail!("the capture does not open");
        };
        client.ask(picture.clone());
        let source = client.ask(Command::Edits(edits::Command::Source { shader, stage: Stage::Fragment }));
        let events = || edits::Events::from(eid..=eid);
        let mut measure = |what: &str, change: &dyn Fn(u32) -> Change| -> Result<()> {
            let times =
                (0..EDITS).map(|round| time(&mut client, change(round), &picture)).collect::<Result<Vec<_>>>()?;
            let [middle, most] = [median(times.clone()), quantile(times, 1.0)].map(seconds);
            report(&format!("{what}, on {:.8}", device.name), format_args!("median {middle}; at most {most}"));
            Ok(())
        };
        measure("skip", &|_| Change::Skip { events: events() })?;
        let set = StateChange { cull: Some(Cull::Front), ..StateChange::default() };
        measure("cull", &|_| Change::State { events: events(), set })?;
        if let Reply::Edits(edits::Reply::Source(Source::Glsl(text))) = source {
            measure("shader", &|round| Change::Shader { shader, stage: None, source: varied(&text, round) })?;
        }
    }
    Ok(())
}

fn subject(capture: &str) -> Result<(u32, ResourceId)> {
    let rows = json(&["counters", capture, "--select", "input_vertices,ps_invocations", "--repeats", "1"]);
    let count = |row: &&serde_json::Value, key: &str| row["counters"][key].as_u64().unwrap_or(0);
    let geometry = rows.as_array().into_iter().flatten().filter(|row| count(row, "input_vertices") > 6);
    let heaviest = geometry.max_by_key(|row| count(row, "ps_invocations")).context("the frame draws no mesh")?;
    let state = json(&["state", capture, "--event", &heaviest["eid"].to_string()]);
    let mut shaders = state["sections"][0]["rows"].as_array().into_iter().flatten();
    let shader = shaders.find(|row| row["stage"] == "fragment").and_then(|row| row["resource"]["id"].as_u64());
    Ok((heaviest["eid"].as_u64().unwrap_or(0) as u32, ResourceId(shader.context("it has no fragment shader")?)))
}

/// Code that no cache of a driver has seen.
fn varied(text: &str, round: u32) -> Source {
    let column = format!("{}.{round}", std::process::id());
    let main = format!("void main() {{ if (gl_FragCoord.x == {column}) discard; captured_main(); }}");
    Source::Glsl(format!("{}\n{main}\n", text.replace("void main", "void captured_main")))
}

/// It starts from the captured frame's picture.
fn time(client: &mut Client, change: Change, picture: &Command) -> Result<f64> {
    client.ask(Command::Edits(edits::Command::Set(Vec::new())));
    client.ask(picture.clone());
    let start = Instant::now();
    let reply = client.ask(Command::Edits(edits::Command::Set(vec![change.into()])));
    ensure!(matches!(reply, Reply::Edits(edits::Reply::Applied(_))), "{reply:?}");
    ensure!(matches!(client.ask(picture.clone()), Reply::Texels(_)), "the edited frame has no picture");
    Ok(start.elapsed().as_secs_f64())
}
