//! Reflection and embedded source from SPIR-V.

mod module;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use self::{
    module::{Module, Target, is_opaque, is_storage_image},
    words::{Instruction, Instructions, class, decoration, op},
};
use super::{Entry, Kind, Member, Parameter, Reflection, Resource, SourceFile, Stage, Type, limits, types::terminated};

pub fn is_module(code: &[u8]) -> bool {
    code.starts_with(&words::MAGIC)
}

/// The stage of all its entry points, if they agree.
pub fn stage(code: &[u8]) -> Option<Stage> {
    let mut stages = Instructions::of(code).filter(|it| it.op == op::ENTRY_POINT).map(stage_of);
    stages.next()?.filter(|&first| stages.all(|stage| stage == Some(first)))
}

fn stage_of(entry_point: Instruction) -> Option<Stage> {
    Some(match entry_point.word(0) {
        0 => Stage::Vertex,
        1 => Stage::TessControl,
        2 => Stage::TessEvaluation,
        3 => Stage::Geometry,
        4 => Stage::Fragment,
        5 => Stage::Compute,
        5267 | 5364 => Stage::Task,
        5268 | 5365 => Stage::Mesh,
        _ => return None,
    })
}

pub fn sources(code: &[u8]) -> Vec<SourceFile> {
    const DEBUG_SOURCE: u32 = 35;
    const DEBUG_SOURCE_CONTINUED: u32 = 102;
    let (mut strings, mut debug_sets) = (BTreeMap::<u32, &[u8]>::new(), BTreeSet::new());
    let mut files: Vec<(String, Vec<u8>)> = Vec::new();
    for it in Instructions::of(code) {
        let is_debug = |kind| debug_sets.contains(&it.word(2)) && it.word(3) == kind;
        // A string of text is taken out, so that a module cannot repeat it without end.
        let (file, text) = match it.op {
            op::STRING => {
                strings.insert(it.word(0), it.text(1));
                continue;
            }
            op::EXT_INST_IMPORT if it.name(1).contains("DebugInfo.100") => {
                debug_sets.insert(it.word(0));
                continue;
            }
            op::SOURCE => (Some(it.word(2)), it.text(3)),
            op::SOURCE_CONTINUED => (None, it.text(0)),
            op::EXT_INST if is_debug(DEBUG_SOURCE) => {
                (Some(it.word(4)), strings.remove(&it.word(5)).unwrap_or_default())
            }
            op::EXT_INST if is_debug(DEBUG_SOURCE_CONTINUED) => (None, strings.remove(&it.word(4)).unwrap_or_default()),
            _ => continue,
        };
        match (file, files.last_mut()) {
            _ if text.is_empty() => {}
            (Some(file), _) => files.push((terminated(strings.get(&file).copied().unwrap_or_default()), text.to_vec())),
            (None, Some((_, start))) => start.extend_from_slice(text),
            (None, None) => {}
        }
    }
    files.into_iter().take(limits::DECLARATIONS).map(|(name, text)| SourceFile::new(name, &text)).collect()
}

pub fn reflect(code: &[u8], entry: &Entry) -> Reflection {
    let mut module = Module::read(code, entry);
    let mut reflection = Reflection { specialisation: module.specialisation.clone(), ..Reflection::default() };
    if let Some(&[_, minor, major, _]) = code.get(4..8) {
        reflection.facts.push(("Version", format!("SPIR-V {major}.{minor}")));
    }
    let is_wanted = |it: &Instruction| {
        entry.stage.is_none_or(|stage| stage_of(*it) == Some(stage))
            && entry.name.as_ref().is_none_or(|name| it.text(2) == name.as_bytes())
    };
    match module.entry_points.iter().copied().find(is_wanted) {
        Some(entry_point) => describe(&mut module, entry_point, &mut reflection),
        None => reflection.note("The module has no such entry point."),
    }
    if module.is_damaged {
        reflection.note("The module is damaged, and was read only up to the damage.");
    }
    if module.is_over_limit() {
        reflection.note(limits::TOO_MANY_DECLARATIONS);
    }
    reflection
}

fn describe(module: &mut Module, entry_point: Instruction, reflection: &mut Reflection) {
    const LOCAL_SIZE: u32 = 17;
    let function = entry_point.word(1);
    reflection.facts.push(("Entry point", entry_point.name(2)));
    if let Some(size) = module.modes.iter().find(|mode| (mode.word(0), mode.word(1)) == (function, LOCAL_SIZE)) {
        reflection.facts.push(("Group size", format!("{} × {} × {}", size.word(2), size.word(3), size.word(4))));
    }

    let interface: BTreeSet<_> = entry_point.words(3 + entry_point.text(2).len() / 4).collect();
    let reached = module.reached_from(function);
    let mut loose = Vec::new();
    for variable in module.variables.clone() {
        let (id, class) = (variable.word(1), variable.word(2));
        let Some(pointee) = module.types.get(&variable.word(0)).map(|pointer| pointer.word(2)) else { continue };
        let of = module.resolve(pointee);
        match class {
            class::INPUT if interface.contains(&id) => parameters(module, id, pointee, &of, &mut reflection.inputs),
            class::OUTPUT if interface.contains(&id) => parameters(module, id, pointee, &of, &mut reflection.outputs),
            // GL allows values outside any block.
            class::UNIFORM_CONSTANT if !is_opaque(&of) => loose.push(Member { name: name(module, id), offset: 0, of }),
            _ => {
                let resource = resource(module, id, class, pointee, &of);
                reflection.resources.extend(resource.map(|found| Resource { is_used: reached.contains(&id), ..found }));
            }
        }
    }
    for parameters in [&mut reflection.inputs, &mut reflection.outputs] {
        parameters.sort_by_key(|parameter| (parameter.is_built_in, parameter.location));
    }
    reflection.resources.sort_by_key(|resource| (resource.set, resource.binding));
    reflection.resources.extend(Resource::uniforms(loose));
}

fn name(module: &Module, id: u32) -> String {
    module.name((id, None)).unwrap_or_else(|| format!("_{id}"))
}

/// A block of built-ins gives one for each member.
fn parameters(module: &Module, id: u32, pointee: u32, of: &Type, out: &mut Vec<Parameter>) {
    let parameter = |target: Target, of: &Type| {
        let built_in = module.decoration(target, decoration::BUILT_IN);
        Parameter {
            name: module.name(target).or(built_in.map(built_in_name)).unwrap_or_else(|| format!("_{id}")),
            type_name: of.name.to_string(),
            location: module.decoration(target, decoration::LOCATION),
            is_built_in: built_in.is_some(),
        }
    };
    let block = module.innermost(pointee).map_or(0, |block| block.word(0));
    if module.decoration((block, Some(0)), decoration::BUILT_IN).is_some() {
        let members = (0..).zip(of.innermost().0.members()).take(limits::DECLARATIONS.saturating_sub(out.len()));
        out.extend(members.map(|(index, member)| parameter((block, Some(index)), &member.of)));
    } else {
        out.push(parameter((id, None), of));
    }
}

fn built_in_name(built_in: u32) -> String {
    let name = match built_in {
        0 => "Position",
        1 => "PointSize",
        3 => "ClipDistance",
        4 => "CullDistance",
        7 => "PrimitiveID",
        9 => "Layer",
        10 => "ViewportIndex",
        15 => "FragCoord",
        16 => "PointCoord",
        17 => "FrontFacing",
        22 => "FragDepth",
        26 => "WorkGroupID",
        27 => "LocalInvocationID",
        28 => "GlobalInvocationID",
        42 => "VertexIndex",
        43 => "InstanceIndex",
        _ => return format!("built-in {built_in}"),
    };
    format!("gl_{name}")
}

fn resource(module: &Module, id: u32, class: u32, pointee: u32, of: &Type) -> Option<Resource> {
    let (declaration, (element, count)) = (module.innermost(pointee)?, of.innermost());
    let is_buffer_block = module.decoration((declaration.word(0), None), decoration::BUFFER_BLOCK).is_some();
    let kind = match (class, declaration.op) {
        (class::UNIFORM, _) if !is_buffer_block => Kind::Constants,
        (class::UNIFORM | class::STORAGE_BUFFER, _) => Kind::Buffer,
        (class::PUSH_CONSTANT, _) => Kind::PushConstants,
        (class::UNIFORM_CONSTANT, op::TYPE_SAMPLER) => Kind::Sampler,
        (class::UNIFORM_CONSTANT, op::TYPE_ACCELERATION_STRUCTURE) => Kind::AccelerationStructure,
        (class::UNIFORM_CONSTANT, _) => Kind::Texture,
        _ => return None,
    };
    let own_name = module.name((id, None)).or_else(|| module.name((declaration.word(0), None)));
    Some(Resource {
        set: module.decoration((id, None), decoration::DESCRIPTOR_SET).unwrap_or(0),
        binding: module.decoration((id, None), decoration::BINDING),
        count,
        is_storage: kind == Kind::Buffer || is_storage_image(declaration),
        contents: (!is_opaque(element)).then(|| element.clone()),
        ..Resource::new(own_name.unwrap_or_else(|| format!("_{id}")), kind, &element.name)
    })
}
