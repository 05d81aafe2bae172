//! What the driver's compiler made of a pipeline's shaders. Every name and description is the driver's own.

use std::fmt;

use rdc_core::{ResourceId, frame::Eid, state::Stage};
use serde::{Deserialize, Serialize};

use crate::counters::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct MachineCode {
    pub eid: Eid,
    pub pipeline: ResourceId,
    pub executables: Vec<Executable>,
}

/// One program that the GPU runs. A driver can merge several stages into one, or make several of one stage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Executable {
    pub name: String,
    pub description: String,
    pub stages: Vec<Stage>,
    /// `None` where that means nothing for it.
    pub subgroup_size: Option<u32>,
    /// Registers, spills, code size and the like.
    pub statistics: Vec<Statistic>,
    /// The compiler's forms of it, such as its assembly. Some drivers give none.
    pub listings: Vec<Listing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Statistic {
    pub name: String,
    pub description: String,
    pub value: StatisticValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum StatisticValue {
    Boolean(bool),
    Number(Value),
    /// It is no finite number, or is of a type that rdscope does not know.
    Unknown,
}

impl fmt::Display for StatisticValue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Boolean(is_so) => out.write_str(if is_so { "yes" } else { "no" }),
            Self::Number(Value::Integer(integer)) => write!(out, "{integer}"),
            Self::Number(Value::Float(float)) => write!(out, "{float:.2}"),
            Self::Unknown => out.write_str("unknown"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Listing {
    pub name: String,
    pub description: String,
    /// `None` if the driver gives it only in a binary form of its own.
    pub text: Option<String>,
}
