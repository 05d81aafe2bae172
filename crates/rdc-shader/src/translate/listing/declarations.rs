//! The names and layouts that a shader needs only to be shown.

use std::collections::HashMap;

use crate::{
    Language, Resource, disassembly,
    ir::{BuiltIn, Shader},
    reflect,
    translate::Source,
};

pub fn complete(shader: &mut Shader, source: Source) {
    name_built_ins(shader, source);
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

/// A built-in that the code does not declare goes by the IR's name for it.
fn name_built_ins(shader: &mut Shader, source: Source) {
    for slot in &mut shader.inputs {
        let Some(built_in) = slot.built_in.filter(|built_in| slot.name == format!("{built_in:?}")) else { continue };
        let name = match source.language {
            Language::Dxbc | Language::Dxil => Some(disassembly::system_value(built_in).0),
            _ if built_in == BuiltIn::VertexIndex && (source.is_for_gl || source.language == Language::Glsl) => {
                Some("gl_VertexID")
            }
            _ => glsl_name(built_in),
        };
        if let Some(name) = name {
            slot.name = name.into();
        }
    }
}

fn glsl_name(built_in: BuiltIn) -> Option<&'static str> {
    Some(match built_in {
        BuiltIn::VertexIndex => "gl_VertexIndex",
        BuiltIn::InstanceIndex => "gl_InstanceIndex",
        BuiltIn::BaseVertex => "gl_BaseVertex",
        BuiltIn::BaseInstance => "gl_BaseInstance",
        BuiltIn::DrawIndex => "gl_DrawID",
        BuiltIn::ViewIndex => "gl_ViewIndex",
        BuiltIn::Layer => "gl_Layer",
        BuiltIn::PrimitiveId => "gl_PrimitiveID",
        BuiltIn::FragmentCoordinate => "gl_FragCoord",
        BuiltIn::IsFrontFacing => "gl_FrontFacing",
        BuiltIn::PointCoordinate => "gl_PointCoord",
        BuiltIn::SampleId => "gl_SampleID",
        BuiltIn::SamplePosition => "gl_SamplePosition",
        BuiltIn::SampleMask => "gl_SampleMaskIn",
        BuiltIn::GroupId => "gl_WorkGroupID",
        BuiltIn::GroupCount => "gl_NumWorkGroups",
        BuiltIn::LocalId => "gl_LocalInvocationID",
        BuiltIn::LocalIndex => "gl_LocalInvocationIndex",
        BuiltIn::GlobalId => "gl_GlobalInvocationID",
        BuiltIn::SubgroupInvocation => "gl_SubgroupInvocationID",
        _ => return None,
    })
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
        let is_number =
            slot.name.strip_prefix('_').is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
        if let Some(location) = slot.location.filter(|_| is_number) {
            slot.name = format!("location {location}");
        }
    }
}
