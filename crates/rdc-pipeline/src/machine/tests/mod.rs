//! Holds the machine against a plain reading of the IR, and against results that can be worked out by hand.

mod compute;
mod fragments;
mod random;
mod reference;

use std::sync::Arc;

use rdc_shader::{
    Kind, Resource, Scalar,
    ir::{Builder, Expression, Handle, Memory, Slot, Value},
};

use super::*;
use crate::{Backing, BufferView, Descriptor, LANES, Lanes, Mask, Storage, Table};

const EVERY_LANE: Active = Active { live: Mask::MAX, helpers: 0 };

fn input(builder: &mut Builder) -> Value {
    builder.shader.inputs.push(Slot::new("", Scalar::Uint(4), 0));
    builder.value(Expression::Input { slot: builder.shader.inputs.len() as u32 - 1, vertex: None })
}

fn output(builder: &mut Builder, value: Value) {
    builder.shader.outputs.push(Slot::new("", Scalar::Uint(4), 0));
    builder.effect(Expression::Output { slot: builder.shader.outputs.len() as u32 - 1, vertex: None, value });
}

fn buffer(builder: &mut Builder, kind: Kind, element: Value) -> Memory {
    builder.shader.resources.push(Resource::new(String::new(), kind, ""));
    Memory::Buffer(Handle { resource: builder.shader.resources.len() as u32 - 1, element })
}

fn bytes_of(words: impl IntoIterator<Item = u32>) -> Vec<u8> {
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn stored(index: usize, size: usize) -> BufferView {
    BufferView { backing: Backing::Stored(index), offset: 0, size }
}

/// One resource, with a buffer in each element.
fn resources(buffers: impl IntoIterator<Item = BufferView>) -> Resources {
    let descriptors = buffers.into_iter().map(|buffer| Descriptor { buffer: Some(buffer), ..Descriptor::default() });
    Resources { tables: vec![Arc::new(Table((0..).zip(descriptors).collect()))], ..Resources::default() }
}

fn compile(builder: Builder) -> Program {
    Program::compile(&builder.finish().unwrap(), &|_| true).unwrap()
}

fn loaded(bound: &Bound, inputs: &[Lanes], mut batch: Batch) -> Batch {
    batch.load(bound);
    for (slot, lanes) in inputs.iter().enumerate() {
        if let Some(input) = batch.input(bound, slot) {
            *input = *lanes;
        }
    }
    batch
}

fn lane_numbers() -> Lanes {
    Lanes::from_fn(|lane| lane as u32)
}
