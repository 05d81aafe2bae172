//! What two readings of one source agree on. The rest is marked as in doubt.

use std::{collections::BTreeMap, ops::Range};

use crate::{Doubt, Kind, Member, Parameter, Reflection, Resource, Shape, Type};

/// Leaves in `agreed` what also holds for `other`. A block whose layouts differ gets `caveat`.
/// It returns whether their declarations differ.
pub fn agree(agreed: &mut Reflection, other: Reflection, caveat: &str) -> bool {
    let differs =
        agreed.resources != other.resources || agreed.inputs != other.inputs || agreed.outputs != other.outputs;
    agreed.facts.retain(|fact| other.facts.contains(fact));
    agreed.skipped_lines = in_both(&agreed.skipped_lines, &other.skipped_lines);
    agreed.uniform_locations.retain(|name, location| other.uniform_locations.get(name).is_none_or(|it| it == location));
    other.notes.iter().for_each(|note| agreed.note(note));

    let parameter_name = |parameter: &Parameter| parameter.name.clone();
    unite(&mut agreed.inputs, other.inputs, parameter_name, agree_on_parameter);
    unite(&mut agreed.outputs, other.outputs, parameter_name, agree_on_parameter);
    let resource_name = |resource: &Resource| (resource.kind as u8, resource.name.clone());
    unite(&mut agreed.resources, other.resources, resource_name, |own, other| agree_on_resource(own, other, caveat));
    differs
}

/// Adds the items that `own` lacks, and reconciles those that it has.
fn unite<T, K: Ord>(own: &mut Vec<T>, others: Vec<T>, key: impl Fn(&T) -> K, reconcile: impl Fn(&mut T, T)) {
    let places: BTreeMap<_, _> = own.iter().map(&key).zip(0..).collect();
    for other in others {
        match places.get(&key(&other)) {
            Some(&place) => reconcile(&mut own[place], other),
            None => own.push(other),
        }
    }
}

fn agree_on_parameter(own: &mut Parameter, other: Parameter) {
    own.location = own.location.filter(|_| own.location == other.location);
    own.type_name = either(&own.type_name, &other.type_name);
}

fn agree_on_resource(own: &mut Resource, other: Resource, caveat: &str) {
    own.type_name = either(&own.type_name, &other.type_name);
    own.binding = own.binding.filter(|_| own.binding == other.binding);
    own.count = own.count.filter(|_| own.count == other.count);
    own.texture = own.texture.filter(|_| own.texture == other.texture);
    own.is_used |= other.is_used;
    own.is_read_only &= other.is_read_only;
    if let Some((layout, other_layout)) = own.contents.as_ref().zip(other.contents.as_ref())
        && layout != other_layout
    {
        own.contents = Some(agree_on_type(layout, other_layout));
        // The driver lists the values of the default block by name, so they need no layout.
        if own.kind != Kind::Uniforms {
            own.add_caveat(caveat);
        }
    }
    let if_std430 = own.contents_if_std430.as_ref().zip(other.contents_if_std430.as_ref());
    own.contents_if_std430 = if_std430.map(|(layout, other_layout)| agree_on_type(layout, other_layout));
    if own.packing != other.packing {
        own.add_caveat(caveat);
    }
}

fn agree_on_type(own: &Type, other: &Type) -> Type {
    match (&own.shape, &other.shape) {
        _ if own == other => own.clone(),
        (Shape::Struct(members), Shape::Struct(others)) => {
            Type::structure(&own.name, agree_on_members(members, others))
        }
        (
            Shape::Array { element, length: Some(length), stride },
            Shape::Array { element: other_element, length: Some(other_length), stride: other_stride },
        ) if stride == other_stride => {
            let element = agree_on_type(element, other_element);
            if length == other_length && own.doubt().is_none() {
                return Type::array(element, Some(*length), *stride);
            }
            Type::array_of_at_least(element, *length.min(other_length), *stride)
        }
        _ => Type::in_doubt(&either(&own.name, &other.name), Doubt::Extension),
    }
}

fn agree_on_members(own: &[Member], others: &[Member]) -> Vec<Member> {
    let in_doubt = |member: &Member| Member { of: Type::in_doubt(&member.of.name, Doubt::Extension), ..member.clone() };
    let mut unmatched: BTreeMap<_, _> = others.iter().map(|other| (&other.name, other)).collect();
    let mut members = Vec::new();
    for member in own {
        members.push(match unmatched.remove(&member.name) {
            Some(other) if other.offset == member.offset => {
                Member { of: agree_on_type(&member.of, &other.of), ..member.clone() }
            }
            _ => in_doubt(member),
        });
    }
    members.extend(others.iter().filter(|other| unmatched.contains_key(&other.name)).map(in_doubt));
    members
}

/// Such as `vec4 or ivec4`.
fn either(names: &str, other: &str) -> String {
    if names.split(" or ").any(|name| name == other) { names.into() } else { format!("{names} or {other}") }
}

/// Both lists are in order.
fn in_both(mut own: &[Range<u32>], mut others: &[Range<u32>]) -> Vec<Range<u32>> {
    let mut shared = Vec::new();
    while let ([first, own_rest @ ..], [second, other_rest @ ..]) = (own, others) {
        shared.push(first.start.max(second.start)..first.end.min(second.end));
        if first.end <= second.end {
            own = own_rest;
        } else {
            others = other_rest;
        }
    }
    shared.retain(|lines| !lines.is_empty());
    shared
}
