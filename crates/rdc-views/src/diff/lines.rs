//! The lines in which two shaders differ.

use serde::{Deserialize, Serialize};

use super::{Diff, Line, align::sequence_diff, programs::Code};
use crate::shader::sources;

const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 400;

/// Two shaders that differ, but in no source that they hold. A disassembler can say more.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Binaries {
    /// The index of their change.
    pub change: usize,
    pub code: [Vec<u8>; 2],
}

impl Diff {
    /// Takes in the disassembly of some [`Binaries`].
    pub fn add_disassembly(&mut self, change: usize, [a, b]: [&str; 2]) {
        if let Some(detail) = self.changes.get_mut(change).and_then(|change| change.details.first_mut()) {
            detail.name += ", disassembled";
            detail.lines = differing(a, b);
        }
    }
}

pub fn of_sources(shaders: [&Code; 2]) -> Vec<Line> {
    let text =
        |it: &Code| sources(it.language, &it.code).into_iter().map(|file| file.text).collect::<Vec<_>>().join("\n");
    let [a, b] = shaders.map(text);
    if a.is_empty() || b.is_empty() { Vec::new() } else { differing(&a, &b) }
}

fn differing(a: &str, b: &str) -> Vec<Line> {
    let sides = [a, b].map(|text| text.lines().collect::<Vec<_>>());
    let line = |added: bool, index: u32| {
        let text = sides[usize::from(added)][index as usize];
        Line { added, number: index + 1, text: text[..text.floor_char_boundary(LONGEST_LINE)].replace('\t', "    ") }
    };
    let diff = sequence_diff(sides[0].iter(), sides[1].iter());
    let lines =
        diff.hunks().flat_map(|it| it.before.map(|at| line(false, at)).chain(it.after.map(|at| line(true, at))));
    lines.take(MOST_LINES).collect()
}
