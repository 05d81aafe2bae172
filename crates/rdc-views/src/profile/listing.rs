//! The rows of a profile that a table shows, in its order.

use rdc_protocol::counters::{GPU_DURATION, Per};
use serde::{Deserialize, Serialize};

use super::Profile;
use crate::text::Words;

pub const SAMPLES_PASSED: &str = "samples_passed";
/// The counters that tell most of a row.
const LEADING: [&str; 4] = [GPU_DURATION, SAMPLES_PASSED, "ps_invocations", "input_primitives"];
/// The categories that every device has. A user who chose another wants to see it before these.
const BUILT_IN: [&str; 5] = ["time", "pipeline", "cpu", "memory", "recorded"];

/// A column of a table of rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Field {
    Eid,
    Name,
    /// [`Profile::time_of_actions`]
    TimeOfActions,
    /// By its key.
    Counter(String),
}

impl Profile {
    /// The rows of one kind that have `words` in any of their names. Rows with no value come last either way.
    pub fn listed(&self, per: Per, words: &Words, by: &Field, is_descending: bool) -> Vec<usize> {
        let mut rows: Vec<_> = self.range(per).filter(|&row| self.has_words(row, words)).collect();
        let sign = if is_descending { -1.0 } else { 1.0 };
        match by {
            Field::Eid if is_descending => rows.reverse(),
            Field::Eid => {}
            Field::Name if is_descending => rows.sort_by_key(|&row| std::cmp::Reverse(&self.rows[row].name)),
            Field::Name => rows.sort_by_key(|&row| &self.rows[row].name),
            Field::TimeOfActions => sort_by_value(&mut rows, |row| Some(sign * self.time_of_actions(row)?.value)),
            Field::Counter(key) => {
                let column = self.column(key);
                sort_by_value(&mut rows, |row| Some(sign * self.median(row, column?)?));
            }
        }
        rows
    }

    /// The places in the plan of all its counters, with those that matter first.
    pub fn columns_by_interest(&self) -> Vec<usize> {
        let mut columns: Vec<_> = (0..self.plan.counters.len()).collect();
        columns.sort_by_cached_key(|&column| {
            let counter = &self.plan.counters[column];
            let lead = LEADING.iter().position(|&key| key == counter.key).unwrap_or(LEADING.len());
            (self.is_dull(column), lead, BUILT_IN.contains(&counter.category.as_str()))
        });
        columns
    }

    /// Whether a counter has only zeros, and those say nothing. That no sample passes is a clue.
    pub fn is_dull(&self, column: usize) -> bool {
        let is_clue = [GPU_DURATION, SAMPLES_PASSED].contains(&self.plan.counters[column].key.as_str());
        let mut values = (0..self.rows.len()).filter_map(|row| self.cell(row, column).ok());
        !is_clue && values.all(|value| value.min == 0.0 && value.max == 0.0)
    }

    fn has_words(&self, index: usize, words: &Words) -> bool {
        let row = &self.rows[index];
        let kind = row.kind.map_or("", |kind| kind.name());
        words.is_empty()
            || words.are_in(&[
                &row.name,
                kind,
                &row.markers.join(" / "),
                &self.describe_draw(index).unwrap_or_default(),
            ])
    }
}

fn sort_by_value(rows: &mut Vec<usize>, value: impl Fn(usize) -> Option<f64>) {
    let mut keyed: Vec<_> = rows.iter().map(|&row| (value(row).unwrap_or(f64::INFINITY), row)).collect();
    keyed.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    *rows = keyed.into_iter().map(|(_, row)| row).collect();
}
