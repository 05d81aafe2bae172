//! The values of a shader's variables: bits as numbers, and a block of them as a tree under the shader's names.

mod decode;
mod locations;
mod non_finite;
mod number;

use std::ops::Range;

use rdc_core::frame::Eid;
use serde::{Deserialize, Serialize};

pub use self::{
    decode::{Lookup, Variable, decode, decode_bytes},
    locations::uniform_locations,
    non_finite::NonFinite,
    number::{Number, float, little_endian, spell},
};
use crate::Numeric;

/// A value, or a structure or array of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Constant {
    /// A member's name, or an element's index, such as `[2]`.
    pub name: String,
    pub type_name: String,
    /// The offset in the block, if the block is in memory.
    pub offset: Option<u64>,
    /// The exact value, with `; ` between the rows of a matrix, or else the reason that `values` is empty.
    pub text: String,
    /// The numbers, row by row.
    pub values: Vec<f64>,
    pub members: Vec<Constant>,
    #[serde(default)]
    pub content: Content,
    /// It, or one of its members, differs from what the action that it is compared with had.
    #[serde(default)]
    pub changed: bool,
    /// The `text` that a changed value had. `None` if it was not there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
    /// The last event that set any of it, where that is known. 0 stands for a call before the frame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_at: Option<Eid>,
    /// The `values` that go with `was`.
    #[serde(skip)]
    pub previous_values: Vec<f64>,
    /// The type of a scalar, vector or matrix.
    #[serde(skip)]
    pub numeric: Option<Numeric>,
    /// Where it lies in a block that is in memory.
    #[serde(skip)]
    pub bytes: Range<u64>,
    /// What is among the values that it stands for, if those are [unlisted](Content::Unlisted) and in memory.
    #[serde(skip)]
    pub unlisted_non_finite: NonFinite,
}

/// What a [`Constant`] holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Content {
    /// Numbers, or members.
    #[default]
    Value,
    /// A pointer into the GPU's memory, which differs from one run to the next.
    Address,
    /// The numbers by the rules of std140, where the driver chooses the layout and std430 would give others.
    Assumed,
    /// Nothing: it is past the end of what is bound, or the driver removed it, or the capture lacks it.
    Absent,
    /// Nothing: the capture does not settle its layout.
    Unsettled,
    /// Nothing: it stands for the members or elements that are over a limit.
    Unlisted,
}

impl Constant {
    /// A scalar, vector or matrix, whose `numbers` are in rows of `columns`.
    pub fn new(name: &str, type_name: &str, columns: u8, numbers: &[Number]) -> Self {
        Self {
            name: name.into(),
            type_name: type_name.into(),
            text: spell(numbers, columns),
            values: numbers.iter().map(|number| number.value).collect(),
            ..Self::default()
        }
    }

    /// Each value in `constants` that has no members, under its whole name, such as `lights[2].colour`.
    pub fn leaves(constants: &[Self]) -> Vec<(String, &Self)> {
        let mut leaves = Vec::new();
        gather_leaves("", constants, &mut leaves);
        leaves
    }

    /// Its whole name, given that of its parent.
    pub fn path_in(&self, parent: &str) -> String {
        join_path(parent, &self.name)
    }
}

/// Marks each of a block's values that is another `if_std430`, and gives both in its text.
pub fn mark_assumed(if_std140: &mut [Constant], if_std430: &[Constant]) {
    for (own, other) in if_std140.iter_mut().zip(if_std430) {
        mark_assumed(&mut own.members, &other.members);
        if own.members.is_empty() && other.members.is_empty() && own.text != other.text {
            own.text = format!("{} if std140, or {} if std430", own.text, other.text);
            own.content = Content::Assumed;
        }
    }
}

fn gather_leaves<'a>(parent: &str, constants: &'a [Constant], leaves: &mut Vec<(String, &'a Constant)>) {
    for constant in constants {
        let path = join_path(parent, &constant.name);
        if constant.members.is_empty() {
            leaves.push((path, constant));
        } else {
            gather_leaves(&path, &constant.members, leaves);
        }
    }
}

fn join_path(parent: &str, name: &str) -> String {
    let separator = if parent.is_empty() || name.starts_with('[') { "" } else { "." };
    [parent, separator, name].concat()
}
