//! What GL's linker and calls settle, and a shader's code leaves open.

use std::collections::BTreeMap;

use rdc_core::state::{Link, Program, Stage};
use rdc_shader::{
    Reflection,
    ir::{BuiltIn, Shader, Slot},
};

/// No attribute has it, so an input that the driver found unused reads the default.
const NO_LOCATION: u32 = u32::MAX;

/// Gives vertex inputs and fragment colours the locations that the capturing driver did.
pub fn assign(shader: &mut Shader, program: &Program, link: &Link) {
    match shader.stage {
        Stage::Vertex if !program.is_described => {
            let bound = link.bound_inputs.iter().map(|(name, &location)| (variable_of(name), location));
            let declared =
                bound.filter(|(name, _)| shader.inputs.iter().any(|slot| variable_of(&slot.name) == *name)).collect();
            place(&mut shader.inputs, &declared, false);
        }
        Stage::Vertex => {
            let known = program.inputs.iter().map(|(&location, name)| (variable_of(name), location));
            place(&mut shader.inputs, &known.rev().collect(), true);
        }
        Stage::Fragment => {
            let is_second =
                |slot: &Slot| link.second_colours.iter().any(|name| variable_of(name) == variable_of(&slot.name));
            for slot in shader.outputs.iter_mut().filter(|slot| slot.location.is_none() && is_second(slot)) {
                slot.built_in = Some(BuiltIn::SecondColour);
            }
            let known = program.outputs.iter().map(|(name, &location)| (variable_of(name), location));
            // An edit can rename an output, which frees its location.
            let declared = known.filter(|(name, _)| shader.outputs.iter().any(|slot| variable_of(&slot.name) == *name));
            let declared = declared.rev().collect();
            place(&mut shader.outputs, &declared, false);
        }
        _ => {}
    }
}

/// `known` has each variable's first location. Unless it `is_complete`, the others take the lowest that are free.
fn place(slots: &mut [Slot], known: &BTreeMap<&str, u32>, is_complete: bool) {
    let mut taken: Vec<u32> = slots.iter().filter_map(|slot| slot.location).chain(known.values().copied()).collect();
    let mut previous: Option<(String, u32)> = None;
    for slot in slots.iter_mut().filter(|slot| slot.built_in.is_none() && slot.location.is_none()) {
        let variable = variable_of(&slot.name);
        let location = match &previous {
            Some((name, location)) if *name == slot.name => *location,
            Some((name, location)) if variable_of(name) == variable => location.saturating_add(1),
            _ if is_complete => known.get(variable).copied().unwrap_or(NO_LOCATION),
            _ => known.get(variable).copied().or_else(|| (0..).find(|free| !taken.contains(free))).unwrap_or(0),
        };
        taken.push(location);
        slot.location = Some(location);
        previous = Some((slot.name.clone(), location));
    }
}

/// The variable that an element or a column is part of.
fn variable_of(name: &str) -> &str {
    name.split_once('[').map_or(name, |(variable, _)| variable)
}

/// Takes the units and bindings that calls have moved, from a reflection that has followed those.
pub fn rebind(shader: &mut Shader, reflection: &Reflection) {
    for resource in shader.resources.iter_mut().filter(|resource| !resource.name.is_empty()) {
        let mut reflected = reflection.resources.iter();
        if let Some(moved) = reflected.find(|it| it.kind == resource.kind && it.name == resource.name) {
            resource.clone_from(moved);
        }
    }
}
