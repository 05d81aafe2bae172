//! Where a value came from.

use std::collections::BTreeSet;

use rdc_protocol::explain::EntryKind;

use super::{Execution, Line};

/// All that went into one entry.
pub struct Origins {
    /// The lines that made it, with its own.
    pub lines: BTreeSet<Line>,
    /// The constants, inputs, samples and loads among its origins, the latest first. A constant or an input is there
    /// once, however often it was read.
    pub roots: Vec<u32>,
    /// For each entry up to its own.
    is_origin: Vec<bool>,
}

impl Origins {
    /// An entry counts among its own origins.
    pub fn contains(&self, entry: u32) -> bool {
        self.is_origin.get(entry as usize) == Some(&true)
    }
}

impl Execution {
    /// # Panics
    /// If the trace has no such entry.
    pub fn origins(&self, of: u32) -> Origins {
        let mut is_origin = vec![false; of as usize];
        is_origin.push(true);
        let (mut lines, mut roots, mut names) = (BTreeSet::new(), Vec::new(), BTreeSet::new());
        // Origins are always earlier, so one pass backwards finds them all.
        for index in (0..=of).rev() {
            if !is_origin[index as usize] {
                continue;
            }
            let entry = self.entry(index);
            entry.from.iter().for_each(|&origin| is_origin[origin as usize] = true);
            lines.extend(self.line_of(entry.step));
            let is_root = match entry.kind {
                EntryKind::Constant | EntryKind::Input => names.insert(&entry.name),
                EntryKind::Texture | EntryKind::Load => true,
                _ => false,
            };
            if is_root && index != of {
                roots.push(index);
            }
        }
        Origins { lines, roots, is_origin }
    }
}
