//! `rdscope shader`

use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use clap::{
    ArgGroup,
    builder::{PossibleValue, PossibleValuesParser, TypedValueParser},
};
use rdc_core::{ResourceId, frame::Eid, state::Stage};
use rdc_views::text::printable;
use serde::{Deserialize, de::IntoDeserializer};

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    input::Input,
    output::{self, tell},
    provisional::Marks,
};
use crate::answers::shader_text::{self, Choice, ShaderText, View};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("which").required(true).multiple(true))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The shader, by its ID in `rdscope resources`
    #[arg(long, value_name = "ID", group = "which")]
    resource: Option<u64>,
    /// A shader that is bound at this event
    #[arg(long, value_name = "EID", group = "which")]
    event: Option<Eid>,
    /// [default: fragment, or else the first that there is]
    #[arg(long, value_parser = stages())]
    stage: Option<Stage>,
    /// [default: the first of these that the shader has]
    #[arg(long)]
    view: Option<View>,
    /// Which of several source files, from 0 [default: the one with the entry point]
    #[arg(long, value_name = "N")]
    source_file: Option<usize>,
    /// Only these lines, from 1: 40, 40-80, or 40- to the end
    #[arg(long, value_name = "FIRST[-LAST]", value_parser = line_range)]
    lines: Option<RangeInclusive<u32>>,
    #[command(flatten)]
    replay: ReplayChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The names that JSON has, and D3D's as aliases.
fn stages() -> impl TypedValueParser<Value = Stage> {
    let values = [
        PossibleValue::new("vertex"),
        PossibleValue::new("tess_control").aliases(["tess-control", "hull"]),
        PossibleValue::new("tess_evaluation").aliases(["tess-evaluation", "domain"]),
        PossibleValue::new("geometry"),
        PossibleValue::new("task").alias("amplification"),
        PossibleValue::new("mesh"),
        PossibleValue::new("fragment").alias("pixel"),
        PossibleValue::new("compute"),
    ];
    PossibleValuesParser::new(values.clone()).try_map(move |typed| -> Result<_, serde::de::value::Error> {
        let name = values.iter().find(|value| value.matches(&typed, false)).map_or("", PossibleValue::get_name);
        Stage::deserialize(name.into_deserializer())
    })
}

fn line_range(text: &str) -> Result<RangeInclusive<u32>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let number = |text: &str| text.trim().parse().ok().context("it needs a line's number, or two with `-` between");
    Ok(number(first)?..=if last.is_empty() { u32::MAX } else { number(last)? })
}

pub fn run(args: Args) -> Result<Outcome> {
    let client = Client::open(&args.input, &args.replay)?;
    args.event.map(|eid| client.require_event(eid)).transpose()?;
    let Args { event: eid, stage, view, source_file: file, .. } = args;
    let choice = Choice { shader: args.resource.map(ResourceId), eid, stage, view, file };
    let mut text = shader_text::read(&client.session, &choice)?;
    args.lines.map(|lines| text.keep_lines(lines)).transpose()?;
    if args.json {
        output::json(&text)?;
    } else {
        output::lines(about(&text).iter().map(|line| printable(line)))?;
        output::lines(text.numbered())?;
    }
    let marks = Marks::of(&client.session);
    if eid.is_some_and(|eid| marks.covers(eid)) {
        marks.explain();
    }
    if !text.linked.is_empty() {
        let others: Vec<_> = text.linked.iter().map(ToString::to_string).collect();
        tell(format_args!("note: the stage also has the shaders {}, which --resource chooses", others.join(", ")));
    }
    Ok(Outcome::Clean)
}

/// The lines above the text: what it is, and what else the shader has.
fn about(text: &ShaderText) -> Vec<String> {
    let stage = text.stage.map(|stage| format!(", {}", stage.name().to_lowercase())).unwrap_or_default();
    let entry = text.entry_line.map(|line| format!(", entry point at {line}")).unwrap_or_default();
    let ShaderText { name, shader, line_count, .. } = text;
    let (language, view) = (text.language.name(), text.view.name());
    let mut lines = vec![format!("{name} (ID {shader}{stage}, {language}): {view}, {line_count} lines{entry}")];
    let others: Vec<_> = text.views.iter().filter(|&&view| view != text.view).map(|view| view.name()).collect();
    lines.extend((!others.is_empty()).then(|| format!("  --view {}", others.join(" | "))));
    if text.files.len() > 1 && text.view == View::Source {
        let mark = |place| if text.file == Some(place) { "  (shown)" } else { "" };
        let files = text.files.iter().enumerate();
        lines.extend(files.map(|(place, path)| format!("  --source-file {place}  {path}{}", mark(place))));
    }
    lines.push(String::new());
    lines
}
