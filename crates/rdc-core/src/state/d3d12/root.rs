//! The root signature that a list has bound for graphics or for compute, and its arguments.

use alloc::{collections::BTreeMap, vec::Vec};

use super::signatures::ROOT_WORDS;
use crate::{
    ResourceId,
    api::d3d12::Call,
    state::{Origin, Traced, View},
};

#[derive(Clone)]
pub enum Value {
    Table {
        heap: ResourceId,
        start: u32,
    },
    /// As far as the last that was set.
    Constants(Vec<Traced<u32>>),
    Buffer(View),
}

#[derive(Clone)]
pub struct Argument {
    pub value: Value,
    pub origin: Origin,
}

#[derive(Clone, Default)]
pub struct Root {
    pub signature: ResourceId,
    /// By parameter.
    pub arguments: BTreeMap<u32, Argument>,
}

impl Root {
    pub fn apply(&mut self, call: &Call, origin: Origin) {
        match call {
            // Arguments go stale with a new signature, and stay if the same one is set again.
            Call::SetRootSignature(c) if c.p_root_signature != self.signature => {
                *self = Self { signature: c.p_root_signature, arguments: BTreeMap::new() };
            }
            Call::SetRootDescriptorTable(c) => {
                let table = Value::Table { heap: c.base_descriptor.heap, start: c.base_descriptor.index };
                self.set(c.root_parameter_index, table, origin);
            }
            Call::SetRootView(c) => {
                let view = View::range(c.buffer_location.buffer, c.buffer_location.offset, 0);
                self.set(c.root_parameter_index, Value::Buffer(view), origin);
            }
            Call::SetRoot32BitConstant(c) => {
                self.set_constants(c.root_parameter_index, c.dest_offset_in32_bit_values, &[c.src_data], origin);
            }
            Call::SetRoot32BitConstants(c) => {
                self.set_constants(c.root_parameter_index, c.dest_offset_in32_bit_values, &c.p_src_data, origin);
            }
            _ => {}
        }
    }

    pub fn set(&mut self, parameter: u32, value: Value, origin: Origin) {
        if parameter < ROOT_WORDS {
            self.arguments.insert(parameter, Argument { value, origin });
        }
    }

    pub fn set_constants(&mut self, parameter: u32, first: u32, new: &[u32], origin: Origin) {
        let mut words = match self.arguments.remove(&parameter) {
            Some(Argument { value: Value::Constants(words), .. }) => words,
            _ => Vec::new(),
        };
        for (at, &word) in (first as usize..ROOT_WORDS as usize).zip(new) {
            words.resize(words.len().max(at + 1), Traced::implied(0));
            words[at] = origin.sets(word);
        }
        self.set(parameter, Value::Constants(words), origin);
    }

    /// A table is undefined once its heap is no longer bound.
    pub fn keep_tables_in(&mut self, heaps: &[ResourceId]) {
        self.arguments.retain(|_, it| !matches!(it.value, Value::Table { heap, .. } if !heaps.contains(&heap)));
    }
}
