//! What one row shows of a constant.

use rdc_core::frame::Eid;
use serde::{Deserialize, Serialize};

use crate::shader::{Constant, Content, Number, Numeric, Stage, colour, float};

/// The members that are shown beside an array or structure while it is closed.
const PREVIEWED: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Value {
    pub type_name: String,
    /// The numbers, the first members, or the reason that there are none.
    pub text: String,
    pub has_numbers: bool,
    pub was: Option<String>,
    /// A matrix's numbers, and those that go with `was`.
    pub grid: Option<Grid>,
    pub previous_grid: Option<Grid>,
    /// A colour's red, green, blue and alpha from 0 to 1, and those that go with `was`.
    pub swatch: Option<[f64; 4]>,
    pub previous_swatch: Option<[f64; 4]>,
    /// 0 stands for a call before the frame.
    pub set_at: Option<Eid>,
    /// It is there for a scalar, a vector or a matrix that has numbers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settable: Option<Settable>,
}

/// A constant as an edit names it, with its captured numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Settable {
    /// The first that has its block.
    pub stage: Stage,
    /// The block's name, or its slot if it has none.
    pub block: String,
    pub name: String,
    /// Exact, and row by row.
    pub numbers: Vec<String>,
    /// How many of `numbers` make a row.
    pub columns: u8,
}

impl Settable {
    pub(super) fn of(stage: Stage, block: &str, path: &str, constant: &Constant) -> Option<Self> {
        let has_numbers = !constant.values.is_empty() && constant.content != Content::Address;
        let numeric = constant.numeric.filter(|_| has_numbers)?;
        let numbers = constant.values.iter().map(|&value| Number::from_value(numeric.scalar, value).text).collect();
        let columns = if numeric.matrix.is_some() { numeric.columns } else { numeric.rows * numeric.columns };
        Some(Self { stage, block: block.into(), name: path.into(), numbers, columns })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Grid {
    pub columns: u8,
    /// Row by row.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Cell {
    pub exact: String,
    /// In at most eight characters, for where there is no room.
    pub rounded: String,
    pub changed: bool,
    pub is_finite: bool,
}

impl Value {
    pub(super) fn of(path: &str, constant: &Constant) -> Self {
        let Constant { values, previous_values, .. } = constant;
        if !constant.members.is_empty() {
            return Self { type_name: constant.type_name.clone(), ..Self::of_range(&constant.members) };
        }
        // A value whose layout is assumed has two readings in its text.
        let matrix = constant.numeric.filter(|it| it.matrix.is_some() && constant.content == Content::Value);
        Self {
            type_name: constant.type_name.clone(),
            text: constant.text.clone(),
            has_numbers: !values.is_empty(),
            was: constant.was.clone(),
            grid: matrix.and_then(|matrix| Grid::of(matrix, values, previous_values)),
            previous_grid: matrix.and_then(|matrix| Grid::of(matrix, previous_values, values)),
            swatch: colour::swatch(path, constant, values),
            previous_swatch: colour::swatch(path, constant, previous_values),
            set_at: constant.set_at,
            settable: None,
        }
    }

    /// The row that stands for several members.
    pub(super) fn of_range(members: &[Constant]) -> Self {
        let preview = |member: &Constant| match member.values.len() {
            _ if !member.members.is_empty() => "{…}".into(),
            0 | 1 => member.text.clone(),
            _ => format!("({})", member.text),
        };
        let mut previews: Vec<_> = members.iter().take(PREVIEWED).map(preview).collect();
        previews.extend((members.len() > PREVIEWED).then(|| "…".into()));
        let set_at = members.iter().filter_map(|member| member.set_at).max();
        Self { text: previews.join(", "), set_at, ..Self::default() }
    }
}

impl Grid {
    /// `None` unless `values` fill the matrix. Those that differ from `others` are marked.
    fn of(matrix: Numeric, values: &[f64], others: &[f64]) -> Option<Self> {
        let cell = |(index, &value): (usize, &f64)| {
            let exact = Number::from_value(matrix.scalar, value).text;
            let changed = others.get(index).is_some_and(|other| other.to_bits() != value.to_bits());
            Cell { rounded: rounded(value, &exact), exact, changed, is_finite: value.is_finite() }
        };
        let is_whole = values.len() == usize::from(matrix.rows) * usize::from(matrix.columns);
        is_whole.then(|| Self { columns: matrix.columns, cells: values.iter().enumerate().map(cell).collect() })
    }
}

fn rounded(value: f64, exact: &str) -> String {
    let scale = |decimals: i32| float((value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals));
    match value.abs() {
        _ if exact.len() <= 7 => exact.into(),
        0.001..10.0 => scale(4),
        10.0..1000.0 => scale(2),
        1000.0..1e6 => scale(0),
        _ => format!("{value:.1e}"),
    }
}
