//! Runs the instructions whose operands and results are the same in every lane.

use std::ops::Range;

use rdc_shader::ir::{Expression, Value};

use super::{
    arithmetic::blend,
    memory::{Memories, join_words, read, split_words},
};
use crate::machine::code::{ArrayLayout, Code, General, MOST_RESULTS, ScalarInstruction};

/// Gives the steps that they cost.
pub fn run(code: &Code, range: Range<u32>, scalars: &mut [u32], memories: Memories) -> u64 {
    let mut steps = range.len();
    for instruction in &code.scalar_instructions[range.start as usize..range.end as usize] {
        let word = |scalar| scalars[usize::from(scalar)];
        match *instruction {
            ScalarInstruction::Move { to, from } => scalars[usize::from(to)] = word(from),
            ScalarInstruction::Unary { operation, to, from } => {
                scalars[usize::from(to)] = operation.evaluate(word(from))
            }
            ScalarInstruction::Binary { operation, to, left, right } => {
                scalars[usize::from(to)] = operation.evaluate(word(left), word(right));
            }
            ScalarInstruction::Select { to, condition, then, otherwise } => {
                scalars[usize::from(to)] = blend(word(condition), word(then), word(otherwise));
            }
            ScalarInstruction::Loads(index) => {
                let loads = &code.loads[index as usize];
                let bytes = memories.bytes(&loads.memory, |value| scalars[value.0 as usize]);
                let base = word(loads.base);
                for part in &loads.parts {
                    scalars[usize::from(part.to)] = read(bytes, base.wrapping_add(part.displacement), loads.bytes);
                }
                steps += loads.parts.len();
            }
            ScalarInstruction::General(index) => {
                let General { expression, results } = &code.general[index as usize];
                let words = evaluate(code, expression, scalars, memories);
                for (to, word) in results.iter().zip(words) {
                    if let Some(to) = *to {
                        scalars[usize::from(to)] = word;
                    }
                }
                steps += MOST_RESULTS;
            }
        }
    }
    steps as u64
}

fn evaluate(code: &Code, expression: &Expression, scalars: &[u32], memories: Memories) -> [u32; MOST_RESULTS] {
    match *expression {
        Expression::Element { array, index } => {
            let ArrayLayout::Constant(table) = &code.arrays[array.0 as usize] else { return Default::default() };
            [table.get(scalars[index.0 as usize] as usize).copied().unwrap_or(0); MOST_RESULTS]
        }
        _ => evaluate_alone(expression, &|value| scalars[value.0 as usize], memories),
    }
}

/// The results of an expression that needs nothing of other lanes, and is too rare to vectorise.
pub fn evaluate_alone(expression: &Expression, word: &dyn Fn(Value) -> u32, memories: Memories) -> [u32; MOST_RESULTS] {
    let mut results = [0; MOST_RESULTS];
    match *expression {
        Expression::Wide(operation, left, right) => {
            let bits = operation.evaluate(join_words(left.map(word)), join_words(right.map(word)));
            results[..2].copy_from_slice(&split_words(bits));
        }
        Expression::BufferSize(buffer) => {
            let descriptor = memories.descriptor(buffer.resource, word(buffer.element));
            let size = descriptor.buffer.as_ref().map_or(0, |buffer| buffer.size);
            results[0] = size.try_into().unwrap_or(u32::MAX);
        }
        Expression::TextureSize { texture, mip } => {
            results = memories.descriptor(texture.resource, word(texture.element)).size(word(mip), memories.storage);
        }
        _ => {}
    }
    results
}
