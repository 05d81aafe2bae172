//! A trace, as text and as JSON.

use std::io::{self, Write};

use rdc_core::ResourceId;
use rdc_protocol::explain::{Entry, Invocation, Number, Output, Step, Trace, WarningKind};
use rdc_views::text::printable;
use serde::Serialize;

use crate::cli::output::{self, tell};

/// A longer line of code is cut, so that its values stay in sight.
const CODE_CHARACTERS: usize = 72;

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Report<'a> {
    outputs: &'a [Output],
    warnings: Vec<PlacedWarning<'a>>,
    is_discarded: bool,
    invocation: Invocation,
    shader: ResourceId,
    notes: &'a [String],
    #[serde(flatten)]
    whole: Option<Whole<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct PlacedWarning<'a> {
    kind: WarningKind,
    text: &'a str,
    step: u32,
    file: u32,
    line: u32,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Whole<'a> {
    listing: &'a rdc_protocol::explain::Listing,
    functions: &'a [String],
    steps: &'a [Step],
    entries: &'a [Entry],
}

fn warnings(trace: &Trace) -> Vec<PlacedWarning<'_>> {
    let placed = trace.warnings.iter().map(|warning| {
        let (file, line) = trace.steps.get(warning.step as usize).map_or((0, 0), |step| (step.file, step.line));
        PlacedWarning { kind: warning.kind, text: &warning.text, step: warning.step, file, line }
    });
    placed.collect()
}

pub fn print_json(trace: &Trace, is_whole: bool) -> io::Result<()> {
    let Trace { outputs, notes, listing, functions, steps, entries, .. } = trace;
    let Trace { is_discarded, invocation, shader, .. } = *trace;
    let whole = is_whole.then_some(Whole { listing, functions, steps, entries });
    output::json(&Report { outputs, warnings: warnings(trace), is_discarded, invocation, shader, notes, whole })
}

pub fn print(trace: &Trace, is_whole: bool) -> io::Result<()> {
    trace.notes.iter().for_each(|note| tell(format_args!("note: {}", printable(note))));
    let fate = if trace.is_discarded { ", which is discarded" } else { "" };
    say(&format!("Shader {}, {}{fate}", trace.shader, describe(trace.invocation)))?;
    if is_whole {
        say("")?;
        output::table(&[">Line", "Code", "Values"], lines(trace))?;
    }
    if !trace.outputs.is_empty() {
        say("")?;
        output::table(&["Output", "Value"], outputs(trace))?;
    }
    if !trace.warnings.is_empty() {
        say("")?;
        output::table(&[">Line", "Warning"], warning_lines(trace))?;
    }
    Ok(())
}

pub fn outputs(trace: &Trace) -> impl Iterator<Item = Vec<String>> {
    trace.outputs.iter().map(|it| vec![it.name.clone(), list(&it.value, None)])
}

pub fn warning_lines(trace: &Trace) -> impl Iterator<Item = Vec<String>> {
    warnings(trace).into_iter().map(|warning| vec![place(trace, warning.file, warning.line), warning.text.into()])
}

fn say(text: &str) -> io::Result<()> {
    let mut out = output::stdout();
    writeln!(out, "{text}")?;
    out.flush()
}

pub fn describe(invocation: Invocation) -> String {
    let part = |noun: &str, number: Option<u32>| {
        number.filter(|&it| it > 0).map(|it| format!(", {noun} {it}")).unwrap_or_default()
    };
    match invocation {
        Invocation::Fragment { pixel: [x, y], layer, sample, primitive, instance } => {
            let rest = [part("instance", instance), part("layer", layer), part("sample", sample)].concat();
            format!("the fragment at {x},{y} of primitive {}{rest}", primitive.unwrap_or(0))
        }
        Invocation::Vertex { vertex, instance, view } => {
            format!("vertex {vertex}{}{}", part("instance", Some(instance)), part("view", view))
        }
        Invocation::Thread([x, y, z]) => format!("thread {x},{y},{z}"),
        _ => "one invocation".into(),
    }
}

/// A row for each step, indented by its calls.
pub fn lines(trace: &Trace) -> impl Iterator<Item = Vec<String>> {
    let files: Vec<Vec<_>> = trace.listing.files.iter().map(|file| file.text.lines().collect()).collect();
    let mut entries = trace.entries.iter().peekable();
    (0..).zip(&trace.steps).map(move |(index, step)| {
        let text = files.get(step.file as usize).and_then(|lines| lines.get(step.line.checked_sub(1)? as usize));
        let mut code = "  ".repeat(step.depth as usize) + &text.unwrap_or(&"").trim().replace('\t', " ");
        if let Some((end, _)) = code.char_indices().nth(CODE_CHARACTERS) {
            code.replace_range(end.., "…");
        }
        let values: Vec<_> = std::iter::from_fn(|| entries.next_if(|entry| entry.step == index)).map(value).collect();
        vec![place(trace, step.file, step.line), code, values.join("; ")]
    })
}

fn value(entry: &Entry) -> String {
    let place =
        entry.lookup.as_ref().map(|it| format!(" at {} in mip {:.4}", list(&it.coordinates, Some(4)), it.level));
    format!("{}{} = {}", entry.name, place.unwrap_or_default(), list(&entry.value, Some(4)))
}

/// With several files, a line follows its file's name.
fn place(trace: &Trace, file: u32, line: u32) -> String {
    let files = &trace.listing.files;
    let file = files.get(file as usize).filter(|_| files.len() > 1);
    file.map_or(line.to_string(), |file| format!("{}:{line}", file.name.rsplit(['/', '\\']).next().unwrap_or_default()))
}

fn list(numbers: &[Number], digits: Option<usize>) -> String {
    let text = |number: &Number| digits.map_or(number.to_string(), |digits| format!("{number:.digits$}"));
    let joined = numbers.iter().map(text).collect::<Vec<_>>().join(", ");
    if numbers.len() == 1 { joined } else { format!("({joined})") }
}
