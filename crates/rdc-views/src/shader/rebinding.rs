//! Finds the declarations that GL's calls have moved to other units and bindings, where the capture does not name them.

use std::{cell::LazyCell, collections::BTreeSet, rc::Rc};

use rdc_core::{
    Api,
    state::{BlockBinding, Rebindings},
};

use super::{Kind, Reflection, Resource};

/// What calls did to one of a reflection's resources, which is given by its place among them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Move {
    /// An element reads another slot.
    To { resource: usize, element: u32, slot: u32 },
    /// A block was moved, and it may be this one.
    Perhaps { resource: usize, block_index: u32, slot: u32 },
}

/// `whole_program` gives the reflection of each shader that is linked with this one, and of this one.
pub fn moves(
    reflection: &Reflection,
    rebindings: &Rebindings,
    whole_program: impl FnOnce() -> Vec<Rc<Reflection>>,
) -> Vec<Move> {
    let whole_program = LazyCell::new(whole_program);
    let mut moves = Vec::new();
    for (place, resource) in reflection.resources.iter().enumerate() {
        if resource.kind == Kind::Texture
            && let Some(&location) = reflection.uniform_locations.get(&resource.name)
        {
            let units = rebindings.units.range(location.cast_signed()..);
            let by_element = units.map(|(&at, &unit)| (at.cast_unsigned().wrapping_sub(location), unit));
            let own = by_element.take_while(|&(element, _)| element < resource.count.unwrap_or(1));
            moves.extend(own.map(|(element, slot)| Move::To { resource: place, element, slot }));
        }
        for block in rebindings.blocks.iter().filter(|block| resource.class(Api::Gl) == Some(block.class)) {
            let slot = block.binding;
            moves.extend(match &block.name {
                Some(name) => resource.element_named(name).map(|element| Move::To { resource: place, element, slot }),
                None if is_only_block(&whole_program, block) => Some(Move::To { resource: place, element: 0, slot }),
                None => Some(Move::Perhaps { resource: place, block_index: block.index, slot }),
            });
        }
    }
    moves
}

/// The driver numbers blocks as it likes, so an index identifies one only if the program has no other of its class.
fn is_only_block(program: &[Rc<Reflection>], moved: &BlockBinding) -> bool {
    let resources = program.iter().flat_map(|reflection| &reflection.resources);
    let blocks: Vec<&Resource> = resources.filter(|resource| resource.class(Api::Gl) == Some(moved.class)).collect();
    let distinct: BTreeSet<_> = blocks.iter().map(|block| (block.binding, &block.type_name)).collect();
    moved.index == 0 && distinct.len() == 1 && blocks.iter().all(|block| block.count == Some(1))
}

pub fn apply(reflection: &Reflection, moves: &[Move]) -> Reflection {
    let mut moved = reflection.clone();
    for change in moves {
        match *change {
            Move::To { resource, element, slot } => moved.resources[resource].rebind(element, slot),
            Move::Perhaps { resource, block_index, slot } => moved.resources[resource].add_caveat(&format!(
                "A call moved the driver's block {block_index} to binding {slot}. \
                 The capture does not say which block that is, so this one may not be at the binding shown."
            )),
        }
    }
    moved
}
