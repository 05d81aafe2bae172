//! The rows of a profile that a table shows, in its order.

use rdc_protocol::counters::{Per, Row};
use serde::{Deserialize, Serialize};

use super::Profile;
use crate::text::Words;

/// A column of a table of rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// The rows of one kind that have `words` in their name, kind or markers. Rows with no value come last either way.
    pub fn listed(&self, per: Per, words: &Words, by: &Field, is_descending: bool) -> Vec<usize> {
        let mut rows: Vec<_> = self.range(per).filter(|&row| has_words(&self.rows[row], words)).collect();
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
}

fn has_words(row: &Row, words: &Words) -> bool {
    words.is_empty() || words.are_in(&[&row.name, row.kind.map_or("", |kind| kind.name()), &row.markers.join(" / ")])
}

fn sort_by_value(rows: &mut Vec<usize>, value: impl Fn(usize) -> Option<f64>) {
    let mut keyed: Vec<_> = rows.iter().map(|&row| (value(row).unwrap_or(f64::INFINITY), row)).collect();
    keyed.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    *rows = keyed.into_iter().map(|(_, row)| row).collect();
}
