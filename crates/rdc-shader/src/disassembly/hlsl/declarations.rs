//! What comes before the code: resources, signatures, tables and variables, and the names of them all.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{
    facts::{self, Facts},
    text::{Kind, LETTERS, Text},
};
use crate::{
    Member, Parameter, Reflection, Resource, Shape, Type,
    disassembly::decompile::statement::{self, Statement},
    ir::{self, Array, BuiltIn, Expression, Shader, Slot, Variable},
};

/// The numbers or the names that are listed in one line.
const LINE_ITEMS: usize = 8;

/// A shader's structures, resources and signatures.
pub fn declarations(reflection: &Reflection) -> String {
    let mut statements = Vec::new();
    let mut declared = HashSet::new();
    for contents in reflection.resources.iter().filter_map(|resource| resource.contents.as_ref()) {
        structures(contents, &mut declared, &mut statements);
    }
    statements.extend(reflection.resources.iter().map(resource));
    for (name, parameters) in [("in", &reflection.inputs), ("out", &reflection.outputs)] {
        if !parameters.is_empty() {
            statements.push(Statement::braced(name.into(), parameters.iter().map(parameter).collect()));
        }
    }
    let text = statement::print(&statements);
    if text.is_empty() { text } else { text + "\n" }
}

/// Declares the structures that are inside a type, each once.
fn structures<'a>(outer: &'a Type, declared: &mut HashSet<&'a str>, statements: &mut Vec<Statement>) {
    for inner in outer.members().iter().map(|member| member.of.innermost()) {
        if matches!(inner.shape, Shape::Struct(_)) && declared.insert(&inner.name) {
            structures(inner, declared, statements);
            let body = inner.members().iter().map(member).collect();
            statements.push(Statement::Braced { head: format!("struct {}", inner.name), body, end: "};" });
        }
    }
}

fn member(member: &Member) -> Statement {
    let (element, lengths) = member.of.name.split_at(member.of.name.find('[').unwrap_or(member.of.name.len()));
    Statement::Line(format!("{element} {}{lengths}; // {}", member.name, member.place()))
}

fn resource(resource: &Resource) -> Statement {
    let length = match resource.count {
        Some(1) => String::new(),
        count => format!("[{}]", count.map(|count| count.to_string()).unwrap_or_default()),
    };
    let space = if resource.set == 0 { String::new() } else { format!(", space{}", resource.set) };
    let register = format!("register({}{}{space})", resource.register_class(), resource.binding.unwrap_or(0));
    let declarator = format!("{}{length} : {register}", resource.name);
    let members = resource.contents.as_ref().map_or(&[][..], Type::members);
    match members.first() {
        Some(elements) if resource.type_name.ends_with("StructuredBuffer") => {
            Statement::Line(format!("{}<{}> {declarator};", resource.type_name, elements.of.innermost().name))
        }
        Some(_) => {
            Statement::braced(format!("{} {declarator}", resource.type_name), members.iter().map(member).collect())
        }
        None => Statement::Line(format!("{} {declarator};", resource.type_name)),
    }
}

fn parameter(parameter: &Parameter) -> Statement {
    let register = parameter.location.map(|register| format!(" // register {register}")).unwrap_or_default();
    Statement::Line(format!("{} {};{register}", parameter.type_name, parameter.name))
}

/// A program knows its resources by their registers, and reflection knows the rest.
pub fn name_resources(shader: &mut Shader, reflection: &Reflection) {
    let register = |resource: &Resource| (resource.register_class(), resource.set, resource.binding);
    let named: HashMap<_, _> = reflection.resources.iter().map(|resource| (register(resource), resource)).collect();
    for resource in &mut shader.resources {
        if let Some(named) = named.get(&register(resource)) {
            resource.name.clone_from(&named.name);
            resource.contents.clone_from(&named.contents);
        }
    }
}

/// What only the program declares.
pub fn of_shader(facts: &Facts) -> String {
    let Shader { shared_bytes, modes, .. } = facts.shader;
    let mut text = String::new();
    if *shared_bytes > 0 {
        text += &format!("groupshared uint shared[{}];\n\n", shared_bytes / 4);
    }
    if let [x @ (1..), y, z] = modes.group_size {
        text += &format!("[numthreads({x}, {y}, {z})]\n");
    }
    text
}

/// The arrays and the variables that `body` uses.
pub fn locals(facts: &Facts, body: &[ir::Statement]) -> Vec<Statement> {
    let mut arrays = BTreeSet::new();
    facts::walk(body, &mut |_, expression| {
        if let Expression::Element { array, .. } | Expression::SetElement { array, .. } = expression {
            arrays.insert(*array);
        }
    });
    let mut statements: Vec<Statement> = arrays.into_iter().map(|it| array(facts, it)).collect();
    let mut by_kind: BTreeMap<String, Vec<String>> = BTreeMap::new();
    let mut registers: BTreeMap<String, Kind> = BTreeMap::new();
    for &variable in facts.variables.keys() {
        let (name, kind) = (variable_name(facts, variable), facts.variable_kind(variable));
        if let Some((register, _)) = name.split_once('.') {
            let common = registers.entry(register.into()).or_insert(kind);
            *common = if *common == kind { kind } else { Kind::Any };
        } else {
            by_kind.entry(kind.name().into()).or_default().push(name);
        }
    }
    for (register, kind) in registers {
        by_kind.entry(format!("{}4", kind.name())).or_default().push(register);
    }
    for (kind, names) in by_kind {
        statements.extend(names.chunks(LINE_ITEMS).map(|line| Statement::Line(format!("{kind} {};", line.join(", ")))));
    }
    statements
}

fn array(facts: &Facts, array: Array) -> Statement {
    let declared = &facts.shader.arrays[array.0 as usize];
    let declarator = format!("auto {}[{}]", array_name(facts, array), declared.words);
    let Some(table) = &declared.constant else { return Statement::Line(declarator + ";") };
    let row = |words: &[u32]| words.iter().map(|&bits| Text::constant(bits, Kind::Any).text + ",").collect::<Vec<_>>();
    let body = table.chunks(LINE_ITEMS).map(|words| Statement::Line(row(words).join(" "))).collect();
    Statement::Braced { head: format!("const {declarator} ="), body, end: "};" }
}

pub fn variable_name(facts: &Facts, variable: Variable) -> String {
    match facts.shader.variables[variable.0 as usize].as_str() {
        "" => format!("v{}", variable.0),
        // A component of a register.
        name if name.split_once('.').is_some_and(|(_, letter)| LETTERS.contains(&letter)) => name.into(),
        // SPIR-V and GLSL give one name to all the words of a variable.
        name => format!("{}_{}", name.replace('.', "_"), variable.0),
    }
}

pub fn array_name(facts: &Facts, array: Array) -> String {
    match facts.shader.arrays[array.0 as usize].name.as_str() {
        "" => format!("array{}", array.0),
        name => name.replace('.', "_"),
    }
}

/// Such as `TEXCOORD1.y`. The letter is the semantic's own, wherever that lies in its register.
pub fn slot_name(slots: &[Slot], index: usize) -> String {
    let slot = &slots[index];
    if let Some((name, is_vector)) = slot.built_in.filter(|it| slot.name == format!("{it:?}")).map(system_value) {
        return if is_vector { format!("{name}.{}", LETTERS[slot.component as usize % 4]) } else { name.into() };
    }
    let is_sibling =
        |other: &&Slot| (&other.name, other.stream, other.is_patch) == (&slot.name, slot.stream, slot.is_patch);
    let siblings: Vec<u32> = slots.iter().filter(is_sibling).map(|other| other.component).collect();
    let without_zero = slot.name.strip_suffix('0').filter(|it| !it.ends_with(|last: char| last.is_ascii_digit()));
    let name = without_zero.unwrap_or(&slot.name);
    let place = siblings.iter().filter(|&&component| component < slot.component).count();
    if siblings.len() == 1 { name.into() } else { format!("{name}.{}", LETTERS[place % 4]) }
}

/// The name of a built-in that is in no signature, and whether it is a vector.
pub fn system_value(built_in: BuiltIn) -> (&'static str, bool) {
    match built_in {
        BuiltIn::GlobalId => ("SV_DispatchThreadID", true),
        BuiltIn::GroupId => ("SV_GroupID", true),
        BuiltIn::LocalId => ("SV_GroupThreadID", true),
        BuiltIn::TessCoordinate => ("SV_DomainLocation", true),
        BuiltIn::LocalIndex => ("SV_GroupIndex", false),
        BuiltIn::PrimitiveId => ("SV_PrimitiveID", false),
        BuiltIn::SampleId => ("SV_SampleIndex", false),
        BuiltIn::SampleMask => ("SV_Coverage", false),
        BuiltIn::ViewIndex => ("SV_ViewID", false),
        BuiltIn::BaseVertex => ("SV_StartVertexLocation", false),
        BuiltIn::BaseInstance => ("SV_StartInstanceLocation", false),
        BuiltIn::SampleCount => ("RenderTargetSampleCount", false),
        BuiltIn::SubgroupInvocation => ("WaveLaneIndex", false),
        // This is a hull shader's control point, or a geometry shader's instance.
        _ => ("InvocationID", false),
    }
}
