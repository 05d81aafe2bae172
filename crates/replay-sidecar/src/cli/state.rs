//! `rdscope state`

use std::io::Write;

use anyhow::{Context, Result, ensure};
use rdc_core::{
    Api,
    contents::Contents,
    frame::{Eid, Frame, Kind},
    state::{Stage, States},
};
use rdc_views::{
    extras::named_resources,
    mesh::Buffers,
    pipeline::{Report, Row, Sources},
    shader::{Block, Constant, Library},
    text::printable,
};
use serde::Serialize;

use super::{Outcome, input::Input, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The event, as `rdscope events` numbers it
    #[arg(long, value_name = "EID", required_unless_present = "all")]
    event: Option<Eid>,
    /// Every draw and dispatch, without their constants
    #[arg(long, conflicts_with = "event")]
    all: bool,
    /// Also list what has no effect, such as blend factors with blending off. JSON always has it
    #[arg(long)]
    unused: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Answer {
    #[serde(flatten)]
    report: Report,
    constants: Vec<Constants>,
}

#[derive(Serialize)]
struct Constants {
    stage: Stage,
    blocks: Vec<Block>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let capture = &args.input.open()?;
    ensure!(capture.api().is_decoded(), "this capture's API is not decoded, so its state is not known");
    let frame = &Frame::build(capture);
    let (resources, contents) = (&named_resources(capture), &Contents::build(capture, frame));
    let sources = Sources { capture, frame, resources, contents, library: &Library::new(capture) };
    let mut states = States::new(capture);

    let Some(eid) = args.event else {
        let actions = frame.actions().iter().filter(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch));
        let mut reports = actions.filter_map(|action| sources.report(&mut states, action.eid));
        if args.json {
            output::json_rows(reports)?
        } else {
            reports.try_for_each(|it| print(&it, args.unused))?
        }
        return Ok(Outcome::Clean);
    };
    let missing = || format!("there is no event {eid}: the frame has events 1 to {}", frame.last_eid());
    let report = sources.report(&mut states, eid).with_context(missing)?;
    let state = states.at(capture, frame, eid).with_context(missing)?;
    let buffers = Buffers::for_event(capture, frame, contents, eid);
    let constants = state
        .shaders
        .iter()
        .map(|shader| Constants { stage: shader.stage, blocks: sources.library.constants(buffers, &state, shader) });
    let answer = Answer { report, constants: constants.collect() };
    if args.json {
        output::json(&answer)?;
    } else {
        print(&answer.report, args.unused)?;
        answer.constants.iter().try_for_each(|constants| print_constants(capture.api(), constants))?;
    }
    if let Some(first) = frame.provisional_after().filter(|&first| eid > first) {
        output::tell(format_args!(
            "note: only the GPU knows how many draws event {first} has, so this ID is provisional"
        ));
    }
    Ok(Outcome::Clean)
}

fn heading(text: std::fmt::Arguments) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "\n{}", printable(&text.to_string()))
}

fn print(report: &Report, with_unused: bool) -> Result<()> {
    let legend = report.compared_with.map(|eid| format!("  (* changed since event {eid})")).unwrap_or_default();
    heading(format_args!("Event {}: {}{legend}", report.eid, report.name))?;
    for section in &report.sections {
        let mut rows = section.rows.iter().filter(|row| with_unused || !row.unused).peekable();
        if rows.peek().is_some() {
            heading(format_args!("{}", section.title))?;
            output::table(&[], rows.map(cells))?;
        }
    }
    report.notes.iter().try_for_each(|note| heading(format_args!("{note}")))?;
    Ok(())
}

fn cells(row: &Row) -> Vec<String> {
    let name = row.shader_name.as_ref().map_or(row.name.clone(), |name| format!("{}  {name}", row.name));
    let value = if row.unused { row.text() + " (unused)" } else { row.text() };
    let set_by = row.set_by.eid.map(|eid| format!("set at {eid}")).unwrap_or_default();
    vec![format!("{} {name}", if row.changed { '*' } else { ' ' }), value, set_by]
}

fn print_constants(api: Api, Constants { stage, blocks }: &Constants) -> Result<()> {
    for block in blocks {
        let slot = if block.slot.is_empty() { String::new() } else { format!(" ({})", block.slot) };
        heading(format_args!("{} constants: {}{slot}", stage.name_in(api), block.name))?;
        let mut rows = Vec::new();
        flatten(&block.constants, 1, &mut rows);
        output::table(&[], rows)?;
        output::table(&[], block.caveats.iter().map(|caveat| vec![format!("  {caveat}")]))?;
    }
    Ok(())
}

fn flatten(constants: &[Constant], depth: usize, rows: &mut Vec<Vec<String>>) {
    for it in constants {
        rows.push(vec![format!("{}{}", "  ".repeat(depth), it.name), it.type_name.clone(), it.text.clone()]);
        flatten(&it.members, depth + 1, rows);
    }
}
