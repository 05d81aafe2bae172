//! The values of a line, and the variables at a step.

use std::collections::BTreeSet;

use rdc_protocol::explain::{EntryKind, Number};

use super::{Execution, Line};
use crate::shader::colour::{as_colour, names_colour};

/// The latest entry of each name, the most recent first.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Variables {
    /// Those that the step's own call has assigned.
    pub locals: Vec<u32>,
    /// Those that have been read so far, in any function.
    pub inputs: Vec<u32>,
    pub constants: Vec<u32>,
}

/// The colour of a value that looks like one, by its name or because it `is_pixel`: a sample, or a fragment's output.
pub fn swatch(name: &str, value: &[Number], is_pixel: bool) -> Option<[f64; 4]> {
    let floats = value.iter().map(|number| matches!(number, Number::Float(_)).then(|| number.to_f64()));
    let colour = as_colour(&floats.collect::<Option<Vec<_>>>()?)?;
    let whole = name.strip_suffix(".rgb").or(name.strip_suffix(".xyz")).unwrap_or(name);
    (is_pixel || names_colour(name) || names_colour(whole)).then_some(colour)
}

impl Execution {
    /// The entries of one of a line's runs: what it wrote, then its samples, then what else it read.
    pub fn values(&self, line: Line, turn: usize) -> Vec<u32> {
        let steps = self.steps_of(line, turn);
        let mut entries: Vec<_> = steps.iter().flat_map(|&step| self.entries_at(step)).copied().collect();
        entries.sort_by_key(|&entry| match self.entry(entry).kind {
            EntryKind::Variable | EntryKind::Output | EntryKind::Store => 0,
            EntryKind::Texture => 1,
            _ => 2,
        });
        entries
    }

    /// As a step leaves them.
    pub fn variables(&self, step: u32) -> Variables {
        let mut variables = Variables::default();
        let call = self.calls.of_step.get(step as usize);
        let mut names = BTreeSet::new();
        for &index in self.entries_until(step).iter().rev() {
            let entry = self.entry(index);
            let group = match entry.kind {
                // Conditions and results are named after their keywords.
                EntryKind::Variable if matches!(&*entry.name, "if" | "return") => continue,
                EntryKind::Variable if self.calls.of_step.get(entry.step as usize) == call => &mut variables.locals,
                EntryKind::Input => &mut variables.inputs,
                EntryKind::Constant => &mut variables.constants,
                _ => continue,
            };
            if names.insert((entry.kind == EntryKind::Variable, &entry.name)) {
                group.push(index);
            }
        }
        variables
    }
}
