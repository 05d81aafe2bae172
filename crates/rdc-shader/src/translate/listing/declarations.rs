//! The names and layouts that a shader needs only to be shown.

use std::collections::HashMap;

use crate::{Language, Resource, disassembly, ir::Shader, reflect, translate::Source};

pub fn complete(shader: &mut Shader, source: Source) {
    match (source.language, source.code) {
        (Language::Spirv, [code]) => {
            add_layouts(shader, &reflect(source.language, code, source.entry).resources);
            name_by_location(shader);
        }
        (Language::Dxbc | Language::Dxil, [code]) => {
            disassembly::name_resources(shader, &reflect(source.language, code, source.entry));
        }
        _ => {}
    }
}

fn add_layouts(shader: &mut Shader, reflected: &[Resource]) {
    let key = |resource: &Resource| (resource.name.clone(), resource.set, resource.binding);
    let layouts: HashMap<_, _> = reflected.iter().map(|resource| (key(resource), &resource.contents)).collect();
    for resource in &mut shader.resources {
        resource.contents = layouts.get(&key(resource)).copied().cloned().flatten();
    }
}

/// SPIR-V that was stripped of its names has only the numbers of its IDs.
fn name_by_location(shader: &mut Shader) {
    for slot in shader.inputs.iter_mut().chain(&mut shader.outputs) {
        let is_number = slot.name.strip_prefix('_').is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
        if let Some(location) = slot.location.filter(|_| is_number) {
            slot.name = format!("location {location}");
        }
    }
}
