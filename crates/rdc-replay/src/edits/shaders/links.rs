//! Whether each stage is still given what it reads. It is asked of a whole list, as two edits can add a varying together.

use std::{collections::BTreeMap, rc::Rc};

use rdc_compiler::Liveness;
use rdc_core::{Api, ResourceId, state::Stage};
use rdc_shader::{
    ir::{self, Slot},
    translate,
};

use super::Original;
use crate::{Result, edits::Code, fault};

type Edited = BTreeMap<(ResourceId, Stage), Rc<Code>>;

/// Checks the edited `original` against the stages on either side. What the capture lacks already is no edit's fault.
pub fn check_links(original: &Original, edited: &Edited) -> Result<()> {
    let own = original.shader.stage;
    let mut stages = original.state.shaders.iter().filter(|shader| !shader.only_records).map(|shader| shader.stage);
    let earlier = stages.clone().rfind(|&stage| stage < own);
    let later = stages.find(|&stage| stage > own);
    let links = [(earlier, Some(own)), (Some(own), later)];
    for (giver, reader) in links.into_iter().filter_map(|(giver, reader)| Some((giver, reader?))) {
        let mut missing = missing_inputs(original, edited, giver, reader);
        if !missing.is_empty() {
            let captured = missing_inputs(original, &Edited::new(), giver, reader);
            missing.retain(|slot| !captured.iter().any(|other| is_match(slot, other)));
        }
        let Some(slot) = missing.first() else { continue };
        let name = |stage: Stage| format!("the {} shader", stage.name_in(original.capture.api()).to_lowercase());
        let place = slot.location.map(|location| format!(" at location {location}")).unwrap_or_default();
        let (reader, giver) = (name(reader), giver.map_or("the vertex input".into(), name));
        let part = if slot.component == 0 { String::new() } else { format!("component {} of ", slot.component) };
        return Err(fault!(BadRequest, "{reader} reads {part}`{}`{place}, which {giver} does not give", slot.name));
    }
    Ok(())
}

/// Nothing is known to be missing where a stage cannot be translated.
fn missing_inputs(original: &Original, edited: &Edited, giver: Option<Stage>, reader: Stage) -> Vec<Slot> {
    let Some(reading) = translated(original, edited, reader) else { return Vec::new() };
    let read = Liveness::of(&reading).inputs.into_iter().filter_map(|index| reading.inputs.get(index as usize));
    let mut read: Vec<_> = read.filter(|slot| slot.built_in.is_none()).cloned().collect();
    let attributes = &original.state.attributes;
    match (giver.and_then(|stage| translated(original, edited, stage)), reader, original.capture.api()) {
        (Some(giving), ..) => read.retain(|slot| !giving.outputs.iter().any(|output| is_match(slot, output))),
        (_, Stage::Vertex, Api::Vulkan) => {
            read.retain(|slot| !attributes.iter().any(|it| Some(it.location) == slot.location))
        }
        (_, Stage::Vertex, Api::D3d11 | Api::D3d12) => read.retain(|slot| {
            !attributes.iter().filter_map(|it| it.name.as_deref()).any(|name| is_same_semantic(name, &slot.name))
        }),
        // A GL attribute with no array has a constant value.
        _ => read.clear(),
    }
    read
}

fn is_match(input: &Slot, output: &Slot) -> bool {
    let is_same = input.location.zip(output.location).map_or(input.name == output.name, |(own, other)| own == other);
    is_same && input.component == output.component
}

/// An index of 0 can be left out.
fn is_same_semantic(one: &str, other: &str) -> bool {
    let with_index = |name: &str| {
        let index = if name.ends_with(|last: char| last.is_ascii_digit()) { "" } else { "0" };
        name.to_ascii_uppercase() + index
    };
    with_index(one) == with_index(other)
}

fn translated(original: &Original, edited: &Edited, stage: Stage) -> Option<ir::Shader> {
    let parts = original.state.shaders.iter().filter(|shader| shader.stage == stage);
    let parts: Vec<_> = parts.map(|shader| Original { shader, ..*original }).collect();
    let code_of = |part: &Original| match edited.get(&(part.shader.resource, stage)) {
        Some(code) => Some(Code::clone(code)),
        None => part.code().ok(),
    };
    let codes: Vec<_> = parts.iter().map(code_of).collect::<Option<_>>()?;
    let (part, first) = parts.first().zip(codes.first())?;
    let (language, entry) = (first.language, part.entry(first.entry_point.as_deref()));
    let binaries: Vec<_> = codes.into_iter().map(|code| code.bytes).collect();
    let is_for_gl = original.capture.api() == Api::Gl;
    let active_names = part.shader.link.as_deref().map_or(&[][..], |link| &link.active_names);
    let source = translate::Source { is_for_gl, active_names, ..translate::Source::new(language, &binaries, &entry) };
    translate::translate(source).ok()
}
