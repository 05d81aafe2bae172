//! A profile as JSON: its rows alone, or with all that is needed to interpret them.

use std::io::{self, Write};

use rdc_protocol::counters::{Counter, Row, Summary, Value, ValueType};
use serde::{Serialize, Serializer};

use super::Profile;

/// A row of a profile, with its values by their counters' keys.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct JsonRow<'a> {
    #[serde(flatten)]
    row: &'a Row,
    #[serde(skip_serializing_if = "Option::is_none")]
    shader: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mesh: Option<&'a str>,
    #[cfg_attr(feature = "schema", schemars(with = "std::collections::BTreeMap<String, Value>"))]
    counters: Entries<'a, Value>,
    #[serde(skip_serializing_if = "Entries::is_empty")]
    #[cfg_attr(feature = "schema", schemars(with = "std::collections::BTreeMap<String, Statistics>"))]
    statistics: Entries<'a, Statistics>,
    #[serde(skip_serializing_if = "Entries::is_empty")]
    #[cfg_attr(feature = "schema", schemars(with = "std::collections::BTreeMap<String, String>"))]
    absent: Entries<'a, &'a str>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Statistics {
    median: Value,
    min: Value,
    max: Value,
    spread: Value,
    samples: u32,
}

/// An object that keeps the order of the plan's counters.
pub(super) struct Entries<'a, T>(Vec<(&'a str, T)>);

impl<T> Entries<'_, T> {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T: Serialize> Serialize for Entries<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

pub(super) fn typed(counter: &Counter, number: f64) -> Value {
    match counter.value_type {
        ValueType::Integer if number.abs() < i64::MAX as f64 => Value::Integer(number as i64),
        _ => Value::Float(number),
    }
}

fn entries<'a, T>(
    profile: &'a Profile,
    row: usize,
    entry: impl Fn(&Counter, Result<Summary, &'a str>) -> Option<T>,
) -> Entries<'a, T> {
    let counters = profile.plan.counters.iter().enumerate();
    Entries(counters.filter_map(|(column, c)| Some((c.key.as_str(), entry(c, profile.cell(row, column))?))).collect())
}

pub(super) fn medians(profile: &Profile, row: usize) -> Entries<'_, Value> {
    entries(profile, row, |counter, cell| Some(typed(counter, cell.ok()?.median)))
}

/// Each row with its medians in `counters`, and beside them `statistics` and the reasons for what is `absent`.
pub fn json_rows(profile: &Profile) -> impl Iterator<Item = JsonRow<'_>> {
    profile.rows.iter().enumerate().map(move |(index, row)| JsonRow {
        row,
        shader: profile.draw_names(index).and_then(|names| names.shader.as_deref()),
        mesh: profile.draw_names(index).and_then(|names| names.mesh.as_deref()),
        counters: medians(profile, index),
        statistics: entries(profile, index, |counter, cell| {
            let cell = cell.ok().filter(|_| profile.plan.settings.repeats > 1)?;
            let [median, min, max, spread] = [cell.median, cell.min, cell.max, cell.spread].map(|n| typed(counter, n));
            Some(Statistics { median, min, max, spread, samples: cell.samples })
        }),
        absent: entries(profile, index, |_, cell| cell.err()),
    })
}

pub(super) fn write(profile: &Profile, mut out: impl Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Document<'a> {
        #[serde(flatten)]
        plan: &'a rdc_protocol::counters::Plan,
        partial: bool,
        caveats: Vec<String>,
        #[serde(serialize_with = "rows")]
        rows: &'a Profile,
    }
    fn rows<S: Serializer>(profile: &&Profile, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(json_rows(profile))
    }
    let document =
        Document { plan: &profile.plan, partial: profile.is_partial(), caveats: profile.caveats(), rows: profile };
    serde_json::to_writer(&mut out, &document)?;
    writeln!(out)
}
