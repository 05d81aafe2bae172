//! What only the shaders' code can say about their bindings.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use crate::{
    Capture,
    state::{Binding, DescriptorArray, State},
};

/// Says whether the shaders of a state use one of its bindings. That takes reflection, which this crate does not have.
/// The first element of a [`DescriptorArray`] answers for all of them. A [`Reflector`] can say more.
pub type IsUsed<'a> = &'a mut dyn FnMut(&State, &Binding) -> bool;

/// Knows what shaders declare. That takes reflection, which this crate does not have. By default, they use all that is bound.
pub trait Reflector {
    /// `None` if the shaders of `state` do not use the binding.
    fn declaration(&mut self, _state: &State, binding: &Binding) -> Option<Declaration> {
        Some(Declaration::unknown(binding))
    }

    /// The elements of an array that the shaders of `state` use.
    fn declared_elements(&mut self, _state: &State, array: &DescriptorArray) -> Vec<DeclaredElements> {
        vec![DeclaredElements::unknown(array)]
    }

    /// Whether the shaders of `state` can reach buffers by their addresses.
    fn has_pointers(&mut self, _state: &State) -> bool {
        true
    }
}

/// How shaders declare a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Declaration {
    /// No shader can write it, whatever its class.
    pub is_read_only: bool,
    /// Its index, where they declare an array.
    pub index: Option<u32>,
}

impl Declaration {
    #[allow(missing_docs, reason = "the fields say it")]
    pub fn new(is_read_only: bool, index: Option<u32>) -> Self {
        Self { is_read_only, index }
    }

    /// What must be assumed of a shader that has no reflection.
    pub fn unknown(binding: &Binding) -> Self {
        Self::new(false, Some(binding.element).filter(|&element| element > 0))
    }
}

/// The elements of a [`DescriptorArray`] that one declaration covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeclaredElements {
    pub(super) start: u32,
    pub(super) end: u32,
    /// That of the element at `start`.
    pub(super) declaration: Declaration,
}

impl DeclaredElements {
    /// `first` is the declaration of the first of them.
    pub fn new(elements: Range<u32>, first: Declaration) -> Self {
        Self { start: elements.start, end: elements.end, declaration: first }
    }

    /// What must be assumed of a shader that has no reflection, or that indexes a heap directly.
    pub fn unknown(array: &DescriptorArray) -> Self {
        Self::new(array.elements.clone(), Declaration::new(false, Some(array.elements.start)))
    }
}

/// Takes all that is bound to be used.
pub(crate) struct Unreflected;

impl Reflector for Unreflected {}

/// An [`IsUsed`] as a reflector.
pub(super) struct Filter<'a, 'b> {
    pub capture: &'a Capture,
    pub is_used: IsUsed<'b>,
}

impl Reflector for Filter<'_, '_> {
    fn declaration(&mut self, state: &State, binding: &Binding) -> Option<Declaration> {
        (self.is_used)(state, binding).then(|| Declaration::unknown(binding))
    }

    fn declared_elements(&mut self, state: &State, array: &DescriptorArray) -> Vec<DeclaredElements> {
        match array.read(self.capture, array.elements.clone()).next() {
            Some(Ok(first)) if !(self.is_used)(state, &first) => Vec::new(),
            // A fault comes up again when the elements are read.
            _ => vec![DeclaredElements::unknown(array)],
        }
    }
}
