//! The variables that lie in a row of a constant buffer.

use super::symbols::Index;
use crate::{Numeric, Shape, Type, d3d::registers::ROW_BYTES, limits::Budget};

const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];
const COMPONENT_BYTES: u64 = 4;

pub struct Block<'a> {
    /// What comes before each variable's name, in an array of buffers.
    pub path: Option<String>,
    pub contents: &'a Type,
}

/// One number of a variable.
struct Place {
    /// The scalar, the vector, or the row or column of a matrix.
    path: String,
    /// `None` for a scalar.
    letter: Option<char>,
}

/// A step from a type to a part of it.
enum Step<'a> {
    Member(&'a str),
    Element {
        index: u64,
        stride: u64,
    },
    /// A row of a row-major matrix, or a column of another.
    Line {
        index: u64,
        is_row: bool,
    },
}

impl Block<'_> {
    /// Such as `scale.xy`, or `{near, far}` for the numbers of several variables. `components` has those of the row
    /// that each lane reads. `None` if no variable holds one of them.
    pub fn name(&self, row: &Index, components: &[Option<u8>; 4], budget: &mut Budget) -> Option<String> {
        let mut lanes = Vec::new();
        for component in components {
            lanes.push(match component {
                Some(component) => Some(self.place(row, *component, budget)?),
                None => None,
            });
        }
        let used: Vec<_> = lanes.iter().flatten().collect();
        let first = used.first()?;
        if used.iter().any(|place| place.path != first.path) {
            let numbers: Vec<_> =
                used.iter().map(|place| swizzled(&place.path, Vec::from_iter(place.letter))).collect();
            return Some(format!("{{{}}}", numbers.join(", ")));
        }
        // Each letter stays in its lane, as in the instruction's other operands.
        let width = lanes.iter().rposition(Option::is_some)? + 1;
        let letters = lanes[..width].iter().filter_map(|lane| lane.as_ref().unwrap_or(first).letter);
        Some(swizzled(&first.path, letters.collect()))
    }

    fn place(&self, row: &Index, component: u8, budget: &mut Budget) -> Option<Place> {
        let mut offset = u64::from(row.fixed) * u64::from(ROW_BYTES) + u64::from(component) * COMPONENT_BYTES;
        let mut steps = Vec::new();
        let mut of = self.contents;
        let numeric = loop {
            match &of.shape {
                Shape::Numeric(numeric) => break *numeric,
                Shape::Struct(members) => {
                    budget.try_spend(members.len()).then_some(())?;
                    let member =
                        members.iter().find(|it| offset.checked_sub(it.offset).is_some_and(|at| at < it.of.size))?;
                    steps.push(Step::Member(&member.name));
                    offset -= member.offset;
                    of = &member.of;
                }
                Shape::Array { element, stride, .. } => {
                    steps.push(Step::Element { index: offset.checked_div(*stride)?, stride: *stride });
                    offset %= stride;
                    of = element;
                }
                Shape::Opaque => return None,
            }
        };
        if let Some(matrix) = numeric.matrix {
            steps.push(Step::Line { index: offset.checked_div(matrix.stride.into())?, is_row: matrix.is_row_major });
            offset %= u64::from(matrix.stride);
        }
        let number = offset / u64::from(numeric.scalar.size());
        let length = line_length(numeric);
        let letter = *LETTERS[..length.min(LETTERS.len())].get(usize::try_from(number).ok()?)?;
        Some(Place { path: self.path(&steps, row.added.as_deref())?, letter: (length > 1).then_some(letter) })
    }

    /// `added` is a register that counts further rows. Where several arrays could be the one that it indexes, it
    /// follows the whole path.
    fn path(&self, steps: &[Step], added: Option<&str>) -> Option<String> {
        let arrays = steps.iter().filter(|step| matches!(step, Step::Element { .. })).count();
        let subscript = |index: u64, added: Option<String>| Index { fixed: index as u32, added }.subscript();
        let mut added = added.map(String::from);
        let mut path = self.path.clone().unwrap_or_default();
        for step in steps {
            path += &match *step {
                Step::Member(name) if path.is_empty() => name.into(),
                Step::Member(name) => format!(".{name}"),
                Step::Element { index, stride } => {
                    let rows = stride / u64::from(ROW_BYTES);
                    let in_elements = |added: String| match added.strip_suffix(&format!(" * {rows}")) {
                        Some(elements) => elements.into(),
                        None if rows > 1 => format!("{added} / {rows}"),
                        None => added,
                    };
                    subscript(index, added.take_if(|_| arrays == 1).map(in_elements))
                }
                Step::Line { index, is_row } => {
                    format!("{}{}", if is_row { "" } else { ".col" }, subscript(index, added.take_if(|_| arrays == 0)))
                }
            };
        }
        match added {
            None => Some(path),
            Some(added) => (arrays > 1).then(|| format!("{path}[+{added}]")),
        }
    }
}

/// How many numbers lie side by side in memory.
fn line_length(numeric: Numeric) -> usize {
    let is_column_major = numeric.matrix.is_some_and(|matrix| !matrix.is_row_major);
    if is_column_major { numeric.rows } else { numeric.columns }.into()
}

/// A swizzle's last letter repeats to fill the lanes, so it is written once.
fn swizzled(path: &str, mut letters: Vec<char>) -> String {
    while matches!(letters[..], [.., before, last] if before == last) {
        letters.pop();
    }
    if letters.is_empty() { path.into() } else { format!("{path}.{}", String::from_iter(letters)) }
}
