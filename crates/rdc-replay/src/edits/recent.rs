//! What a device has made for its last few sets of patches, so that going back to one of them is cheap.

use std::rc::Rc;

use super::{Culprit, Patches, Refusal};
use crate::Fault;

const MOST_KEPT: usize = 4;

pub struct Recent<T> {
    /// The oldest is first.
    kept: Vec<(Rc<Patches>, T)>,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self { kept: Vec::new() }
    }
}

impl<T> Recent<T> {
    pub fn take(&mut self, patches: &Rc<Patches>) -> Option<T> {
        let index = self.kept.iter().position(|(kept, _)| Rc::ptr_eq(kept, patches) || kept == patches)?;
        Some(self.kept.remove(index).1)
    }

    /// Gives back the oldest, if there is no more room for it.
    pub fn keep(&mut self, patches: Rc<Patches>, made: T) -> Option<T> {
        self.kept.push((patches, made));
        (self.kept.len() > MOST_KEPT).then(|| self.kept.remove(0).1)
    }

    pub fn patches(&self) -> impl Iterator<Item = &Rc<Patches>> {
        self.kept.iter().map(|(patches, _)| patches)
    }
}

impl Culprit {
    pub fn refusal(self, fault: Fault) -> Refusal {
        Refusal { culprit: Some(self), ..fault.into() }
    }
}
