//! The calls that a tracker could not read, which every later state owns up to.

use alloc::{collections::BTreeMap, rc::Rc};

use super::Origin;
use crate::{Finding, frame::Eid};

/// A state names at most so many.
const MOST: usize = 16;

/// By event, then by chunk.
#[derive(Default)]
pub struct Faults(BTreeMap<(Eid, u32), Finding>);

impl Faults {
    /// The value, or `None` once its fault is noted.
    pub fn note<T>(&mut self, origin: Origin, outcome: Result<T, Finding>) -> Option<T> {
        let finding = match outcome {
            Ok(value) => return Some(value),
            Err(finding) => finding,
        };
        self.0.insert((origin.eid, origin.chunk), finding);
        if self.0.len() > MOST {
            self.0.pop_last();
        }
        None
    }

    pub fn until(&self, eid: Eid) -> Rc<[Finding]> {
        self.0.range(..=(eid, u32::MAX)).map(|(_, finding)| finding.clone()).collect()
    }
}
