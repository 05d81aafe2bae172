//! Edits, and what they did to the time, in words.

use rdc_protocol::edits::{Change, Events, Scissor, Source, StateChange, Substitute, TimeChange, Verdict};
use serde::Serialize;

use crate::{shader::float, text::seconds};

/// More numbers than these are not spelt out.
const SPELT_NUMBERS: usize = 4;

/// A line with no full stop. Names in it are the user's own text.
pub fn describe(change: &Change) -> String {
    match change {
        Change::Skip { events } => format!("Skip {}", name(events)),
        Change::Isolate { events } => format!("Isolate {}", name(events)),
        Change::Constant { shader, name: constant, values, events, .. } => {
            let numbers = match values.len() {
                ..=SPELT_NUMBERS => values.iter().map(float).collect::<Vec<_>>().join(", "),
                many => format!("{many} numbers"),
            };
            let place = events.as_ref().map(|events| format!(", at {}", name(events))).unwrap_or_default();
            format!("Set {constant} of shader {shader} to {numbers}{place}")
        }
        Change::State { events, set } => format!("At {}: {}", name(events), settings(set).join(", ")),
        Change::Texture { texture, with } => format!("Replace texture {texture} with {}", substitute(with)),
        Change::Shader { shader, source, .. } => format!("Replace shader {shader} with {}", language(source)),
        _ => "An edit of a newer kind".into(),
    }
}

fn name(events: &Events) -> String {
    format!("{} {events}", if events.count() == 1 { "event" } else { "events" })
}

fn settings(set: &StateChange) -> Vec<String> {
    let switch = |is_on: bool| if is_on { "on" } else { "off" }.to_owned();
    let scissor = |scissor| match scissor {
        Scissor::Off => "off".into(),
        Scissor::Rectangle([x, y, width, height]) => format!("{width} × {height} at {x}, {y}"),
    };
    let channels =
        |mask: u8| (0..).zip("RGBA".chars()).map(|(bit, it)| if mask >> bit & 1 == 1 { it } else { '-' }).collect();
    let values = [
        ("depth test", set.depth_test.map(switch)),
        ("depth write", set.depth_write.map(switch)),
        ("depth function", set.depth_function.map(term)),
        ("stencil test", set.stencil_test.map(switch)),
        ("stencil function", set.stencil_function.map(term)),
        ("stencil reference", set.stencil_reference.map(|reference| reference.to_string())),
        ("blend", set.blend.map(term)),
        ("cull", set.cull.map(term)),
        ("scissor", set.scissor.map(scissor)),
        ("write mask", set.write_mask.map(channels)),
    ];
    values.into_iter().filter_map(|(setting, value)| Some(format!("{setting} {}", value?))).collect()
}

/// A variant as the file spells it, with spaces.
fn term(variant: impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().replace('_', " ")
}

fn substitute(with: &Substitute) -> String {
    match with {
        Substitute::Checker => "a checker".into(),
        Substitute::MipColours => "a colour for each mip".into(),
        Substitute::Colour(rgba) => format!("the colour #{:08x}", u32::from_be_bytes(*rgba)),
        Substitute::File { name, .. } => name.clone(),
        _ => "another image".into(),
    }
}

fn language(source: &Source) -> &'static str {
    match source {
        Source::Glsl(_) => "edited GLSL",
        Source::Hlsl(_) => "edited HLSL",
        Source::Slang(_) => "edited Slang",
        Source::SpirvAssembly(_) => "edited SPIR-V",
        _ => "a binary",
    }
}

/// A difference of times with its sign, such as `+1.20 ms`.
pub fn time_change(difference: f64) -> String {
    format!("{}{}", if difference < 0.0 { '-' } else { '+' }, seconds(difference.abs()))
}

/// Whether the edits paid, with the evidence.
pub fn timing_sentence(timed: &TimeChange) -> String {
    let TimeChange { row, original, edited, change, interval, .. } = timed;
    let [least, most] = interval.map(time_change);
    let [before, after] = [original.median, edited.median].map(seconds);
    let evidence =
        format!("{before} to {after}; 95% interval of the change {least} to {most}; {} pairs", edited.samples);
    let share = if original.median > 0.0 {
        format!(" ({:.1}%)", 100.0 * change.abs() / original.median)
    } else {
        String::new()
    };
    let amount = seconds(change.abs());
    match timed.verdict() {
        Verdict::Faster => format!("{} takes {amount}{share} less: {evidence}.", row.name),
        Verdict::Slower => format!("{} takes {amount}{share} more: {evidence}.", row.name),
        Verdict::Unclear => format!("{} shows no clear change: {evidence}.", row.name),
    }
}
