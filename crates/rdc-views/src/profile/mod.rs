//! The results of measuring a frame, as they stream in from replay, and the forms in which people take them away.

mod bounds;
mod csv;
mod groups;
mod json;
mod listing;
mod live;
mod narrowing;
mod regions;
mod subjects;
mod timeline;
mod trace;
mod tracks;

use std::{io, ops::Range};

pub use bounds::{judge, spell_saving};
pub use groups::{Cost, Costs, Group, GroupBy};
pub use json::{JsonRow, json_rows};
pub use listing::{Field, SAMPLES_PASSED};
pub use live::FrameTimes;
use rdc_core::frame::{Eid, Kind};
use rdc_protocol::{
    Device, Note,
    counters::{Counter, GPU_DURATION, Per, Plan, Reply, Row, Summary, Unit},
};
pub use regions::{Sum, TIMING_METHOD, is_region};
use serde::{Deserialize, Serialize};
pub use subjects::{DrawNames, Subjects};
pub use timeline::{Clock, Lane, Slice, timeline};
pub use tracks::{Point, Track, tracks};

use crate::text;

const PARTIAL: &str = "these results are partial: the measurement has not reached every value";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Profile {
    pub plan: Plan,
    /// How the replay that was measured differs from the captured frame.
    pub notes: Vec<Note>,
    /// A client that has the capture gives them. Without, draws have no names and no groups.
    #[serde(default)]
    pub subjects: Subjects,
    rows: Vec<Row>,
    columns: Vec<Column>,
    #[serde(default)]
    tracks: Vec<rdc_protocol::counters::Tracks>,
    /// A filter has taken rows away.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_narrowed: bool,
}

/// One counter's results. Rows that are absent for one reason share a cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Column {
    /// The first stands for every row of which nothing has been heard.
    cells: Vec<Result<Summary, String>>,
    cell_of_row: Vec<u32>,
    /// How many rows have the first cell.
    #[serde(default)]
    unheard: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    Csv,
    Json,
    /// Chrome's trace events, which Perfetto opens.
    Trace,
}

impl Column {
    fn set(&mut self, rows: impl IntoIterator<Item = u32>, cell: Result<Summary, String>) {
        for row in rows {
            if let Some(slot) = self.cell_of_row.get_mut(row as usize) {
                self.unheard = self.unheard.saturating_sub(usize::from(*slot == 0));
                *slot = self.cells.len() as u32;
            }
        }
        self.cells.push(cell);
    }
}

impl Profile {
    pub fn new(plan: Plan) -> Self {
        let column = |counter: &Counter| {
            let reason = counter.unavailable.as_deref().unwrap_or("it has not been measured");
            Column { cells: vec![Err(reason.into())], cell_of_row: Vec::new(), unheard: 0 }
        };
        Self {
            columns: plan.counters.iter().map(column).collect(),
            plan,
            notes: Vec::new(),
            subjects: Subjects::default(),
            rows: Vec::new(),
            tracks: Vec::new(),
            is_narrowed: false,
        }
    }

    /// Takes in a reply that followed `Started`.
    pub fn apply(&mut self, reply: Reply) {
        match reply {
            Reply::Rows(rows) => {
                for column in &mut self.columns {
                    column.cell_of_row.resize(self.rows.len() + rows.len(), 0);
                    column.unheard += rows.len();
                }
                self.rows.extend(rows);
            }
            Reply::Values { counter, values } if let Some(column) = self.columns.get_mut(counter as usize) => {
                values.into_iter().for_each(|(row, summary)| column.set([row], Ok(summary)));
            }
            Reply::Absent { counter, reason, rows } if let Some(column) = self.columns.get_mut(counter as usize) => {
                column.set(rows, Err(reason));
            }
            Reply::Tracks(tracks) => self.tracks.push(tracks),
            _ => {}
        }
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Whether values are still to come, or the measurement ended before they did.
    pub fn is_partial(&self) -> bool {
        let lacks_rows = self.rows.is_empty() && self.plan.runs > 0 && !self.is_narrowed;
        let mut columns = self.plan.counters.iter().zip(&self.columns);
        lacks_rows || columns.any(|(counter, column)| counter.unavailable.is_none() && column.unheard > 0)
    }

    /// The indices of the rows of one kind.
    pub fn range(&self, per: Per) -> Range<usize> {
        self.within(per, 0, Eid::MAX)
    }

    /// The index of the row that begins at an event.
    pub fn find(&self, per: Per, eid: Eid) -> Option<usize> {
        self.rows.binary_search_by_key(&(per, eid), |row| (row.per, row.eid)).ok()
    }

    /// The rows of one kind that begin from one event to another.
    pub fn within(&self, per: Per, first: Eid, last: Eid) -> Range<usize> {
        let start = self.rows.partition_point(|row| (row.per, row.eid) < (per, first));
        start..self.rows.partition_point(|row| (row.per, row.eid) <= (per, last))
    }

    /// The innermost row of one kind that holds an event.
    pub fn around(&self, per: Per, eid: Eid) -> Option<usize> {
        self.within(per, 0, eid).rev().find(|&row| self.rows[row].last >= eid)
    }

    /// A counter's place in the plan.
    pub fn column(&self, key: &str) -> Option<usize> {
        self.plan.counters.iter().position(|counter| counter.key == key)
    }

    /// A row's value, or why it has none.
    pub fn cell(&self, row: usize, column: usize) -> Result<Summary, &str> {
        let cell = self.columns.get(column).and_then(|column| column.cells.get(*column.cell_of_row.get(row)? as usize));
        cell.ok_or("there is no such row")?.as_ref().copied().map_err(String::as_str)
    }

    /// The one figure that stands for a row's samples.
    pub fn median(&self, row: usize, column: usize) -> Option<f64> {
        Some(self.cell(row, column).ok()?.median)
    }

    pub fn get(&self, row: usize, key: &str) -> Result<Summary, &str> {
        self.cell(row, self.column(key).ok_or("it was not selected")?)
    }

    /// The rows of one kind that took the GPU longest, the longest first.
    pub fn most_expensive(&self, per: Per, most: usize) -> Vec<(usize, Summary)> {
        self.longest(self.range(per), most)
    }

    /// The same among the actions of one kind, such as draws.
    pub fn most_expensive_actions(&self, kind: Kind, most: usize) -> Vec<(usize, Summary)> {
        self.longest(self.range(Per::Action).filter(|&row| self.rows[row].kind == Some(kind)), most)
    }

    fn longest(&self, rows: impl Iterator<Item = usize>, most: usize) -> Vec<(usize, Summary)> {
        let column = self.column(GPU_DURATION);
        let mut timed: Vec<_> = rows.filter_map(|row| Some((row, self.cell(row, column?).ok()?))).collect();
        timed.sort_by(|a, b| b.1.median.total_cmp(&a.1.median));
        timed.truncate(most);
        timed
    }

    /// What a reader must know before trusting the times.
    pub fn caveats(&self) -> Vec<String> {
        let partial = self.is_partial().then(|| PARTIAL.to_owned());
        let notes = self.notes.iter().map(|note| note.text.clone());
        let device = software_caveat(&self.plan.device).or_else(|| tiler_caveat(&self.plan));
        partial.into_iter().chain(device).chain(notes).collect()
    }

    pub fn write(&self, format: Format, out: impl io::Write) -> io::Result<()> {
        match format {
            Format::Csv => csv::write(self, out),
            Format::Json => json::write(self, crate::text::PrintableJson(out)),
            Format::Trace => trace::write(self, crate::text::PrintableJson(out)),
        }
    }
}

pub fn software_caveat(device: &Device) -> Option<String> {
    if device.is_cpu() {
        return Some("the cpu device counts the pipeline's work, and gives no GPU times".into());
    }
    device.is_software.then(|| format!("{} is a software driver, so its times say little about any GPU", device.name))
}

/// For a plan that times parts of passes on a device that cannot.
pub fn tiler_caveat(plan: &Plan) -> Option<String> {
    let has_parts = plan.settings.per.iter().any(|per| !matches!(per, Per::Pass | Per::Frame));
    let has_times = plan.counters.iter().any(|counter| counter.category == "time");
    (plan.device.is_tiler() && has_parts && has_times).then(|| {
        format!("{} runs a render pass as a whole, so times inside one mean nothing: measure passes", plan.device.name)
    })
}

/// A value with its unit, such as `12.4 µs` or `-4.00 KiB`.
pub fn format(unit: Unit, value: f64) -> String {
    let (sign, size) = (if value < 0.0 { "-" } else { "" }, value.abs());
    match unit {
        Unit::Seconds => text::seconds(value),
        Unit::Percent => format!("{value:.1}%"),
        Unit::Bytes => format!("{sign}{}", text::bytes(size as u64)),
        Unit::Cycles | Unit::Count if size < 1000.0 && size.fract() != 0.0 => format!("{value:.2}"),
        Unit::Cycles | Unit::Count => format!("{sign}{}", text::count(size.round() as u64)),
    }
}

/// `12.4 µs ± 3%`. The spread is left out where the samples agree.
pub fn format_with_spread(unit: Unit, summary: Summary) -> String {
    let (median, share) = (format(unit, summary.median), 100.0 * summary.spread / summary.median.abs());
    match share {
        _ if summary.spread == 0.0 => median,
        ..0.95 => format!("{median} ± {share:.1}%"),
        ..1000.0 => format!("{median} ± {share:.0}%"),
        _ => format!("{median} ± {}", format(unit, summary.spread)),
    }
}

#[cfg(test)]
mod tests;
