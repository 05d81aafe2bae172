//! Reads inputs and writes outputs. Slots cannot be indexed as a shader runs, so such an access tries each in turn.

use std::rc::Rc;

use super::{Translator, built_ins::unknown};
use crate::ir::{Binary, Builder, Expression, Result, SamplePlace, Value, Variable};

/// One word of an input or an output.
#[derive(Clone, Copy)]
pub enum Port {
    /// `shadow` holds what an output was last set to, as a shader can read that back.
    Slot { slot: u32, shadow: Option<Variable> },
    /// A built-in, by its number in SPIR-V, that is worked out where it is read.
    Derived { built_in: u32, component: u32 },
}

/// The outer index of an array with an element for each vertex.
#[derive(Clone, Copy)]
pub enum Vertex {
    None,
    Pending,
    Chosen(Value),
}

/// The words of one variable, and how a pointer has come to them.
#[derive(Clone)]
pub struct Ports {
    words: Rc<[Port]>,
    pub is_output: bool,
    pub vertex: Vertex,
    /// Each value that the pointer's offset can have.
    pub offsets: Rc<[u32]>,
    pub interpolated_at: Option<SamplePlace>,
}

impl Ports {
    pub fn new(words: Vec<Port>, is_output: bool, vertex: Vertex) -> Self {
        Self { words: words.into(), is_output, vertex, offsets: Rc::new([0]), interpolated_at: None }
    }

    /// Whether it is an output that is read back from variables.
    pub fn is_shadowed(&self) -> bool {
        matches!(self.words.first(), Some(Port::Slot { shadow: Some(_), .. }))
    }

    /// Allows for any index into a list.
    pub fn spread(&mut self, length: u32, stride: u32) {
        let spread = |&start: &u32| (0..length).map(move |index| start.wrapping_add(index.wrapping_mul(stride)));
        self.offsets = self.offsets.iter().flat_map(spread).collect();
    }

    /// Each port that a pointer can reach, with the offset that leads to it.
    fn candidates(&self, displacement: u32) -> impl Iterator<Item = (u32, Port)> {
        let port = move |offset: u32| self.words.get(offset.wrapping_add(displacement) as usize);
        self.offsets.iter().filter_map(move |&offset| Some((offset, *port(offset)?)))
    }

    fn vertex(&self) -> Option<Value> {
        match self.vertex {
            Vertex::Chosen(vertex) => Some(vertex),
            Vertex::None | Vertex::Pending => None,
        }
    }
}

impl Translator<'_> {
    pub fn read_ports(&mut self, ports: &Ports, offset: Value, displacement: u32) -> Result<Value> {
        self.spend(ports.offsets.len())?;
        let vertex = ports.vertex();
        let mut word = Builder::ZERO;
        for (candidate, port) in ports.candidates(displacement) {
            let value = match (port, ports.interpolated_at) {
                (Port::Derived { built_in, component }, _) => self.derive(built_in, component)?,
                (Port::Slot { shadow: Some(shadow), .. }, _) => self.builder.get(shadow),
                (Port::Slot { slot, .. }, _) if ports.is_output => {
                    self.builder.value(Expression::ReadOutput { slot, vertex })
                }
                (Port::Slot { slot, .. }, Some(at)) => self.builder.value(Expression::Interpolate { slot, at }),
                (Port::Slot { slot, .. }, None) => self.builder.value(Expression::Input { slot, vertex }),
            };
            let is_chosen = self.builder.binary_with(Binary::Equal, offset, candidate);
            word = self.builder.select(is_chosen, value, word);
        }
        Ok(word)
    }

    pub fn write_ports(&mut self, ports: &Ports, offset: Value, displacement: u32, value: Value) -> Result<()> {
        self.spend(ports.offsets.len())?;
        let is_indexed = offset != Builder::ZERO;
        for (candidate, port) in ports.candidates(displacement) {
            let (slot, shadow) = match port {
                Port::Slot { slot, shadow } => (slot, shadow),
                Port::Derived { built_in, .. } => return Err(unknown(built_in)),
            };
            if is_indexed {
                let is_chosen = self.builder.binary_with(Binary::Equal, offset, candidate);
                self.builder.begin_if(is_chosen);
            }
            self.builder.effect(Expression::Output { slot, vertex: ports.vertex(), value });
            if let Some(shadow) = shadow {
                self.builder.set(shadow, value);
            }
            if is_indexed {
                self.builder.end();
            }
        }
        Ok(())
    }
}
