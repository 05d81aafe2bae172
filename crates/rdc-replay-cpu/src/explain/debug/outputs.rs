//! What an invocation has written to its outputs.

use rdc_protocol::explain::Output;
use rdc_shader::ir::Slot;

use super::members::{Part, numbers, parts_of};

pub struct Outputs {
    /// By slot.
    parts: Vec<Part>,
    written: Vec<Option<Written>>,
}

#[derive(Clone, Copy)]
struct Written {
    bits: u32,
    entry: Option<u32>,
}

impl Outputs {
    pub fn new(slots: &[Slot]) -> Self {
        Self { parts: parts_of(slots), written: vec![None; slots.len()] }
    }

    pub fn part(&self, slot: u32) -> &Part {
        &self.parts[slot as usize]
    }

    pub fn write(&mut self, slot: u32, bits: u32, entry: Option<u32>) {
        self.written[slot as usize] = Some(Written { bits, entry });
    }

    /// Those of which any word was written, in the shader's order. Their other words are zeros.
    pub fn finish(&self) -> Vec<Output> {
        let mut groups: Vec<Vec<(&Part, _)>> = Vec::new();
        for (part, written) in self.parts.iter().zip(&self.written) {
            match groups.iter_mut().rfind(|group| group[0].0.member == part.member) {
                Some(group) => group.push((part, written)),
                None => groups.push(vec![(part, written)]),
            }
        }
        let output = |mut group: Vec<(&Part, &Option<Written>)>| {
            group.sort_by_key(|(part, _)| part.index);
            let entry = group.iter().filter_map(|&(_, written)| *written).map(|written| written.entry).max()?;
            let words: Vec<_> = group.iter().map(|(_, written)| written.map_or(0, |it| it.bits)).collect();
            let member = &group[0].0.member;
            Some(Output { name: member.name.clone(), value: numbers(member.scalar, &words), entry })
        };
        groups.into_iter().filter_map(output).collect()
    }
}
