//! The pipeline's state and its constants as lines of text, short enough to read.

mod constants;

use rdc_core::{Api, frame::Eid};
use rdc_session::Session;
use rdc_views::{
    pipeline::{Report, Row},
    text::printable,
};

use super::columns::align;

#[derive(Clone)]
pub struct Style {
    pub api: Api,
    /// Later event IDs are marked with `?`.
    pub provisional_after: Option<Eid>,
    /// Also lists what has no effect: settings that are switched off, and blocks that the shader never reads.
    pub lists_unused: bool,
    /// Lists every element of every array, and each block for each stage that has it.
    pub is_unfolded: bool,
    /// Lists only the constants whose path holds this in any case, and those whole. A path begins with its block's name.
    pub search: String,
}

/// The lines of some constants, and what they leave out.
#[derive(Default)]
pub struct Folded {
    pub lines: Vec<String>,
    /// Those of long arrays.
    pub hidden_values: usize,
    pub unused_blocks: usize,
}

impl Style {
    pub fn of(session: &Session) -> Self {
        Self {
            api: session.capture().api(),
            provisional_after: session.provisional_after(),
            lists_unused: false,
            is_unfolded: false,
            search: String::new(),
        }
    }

    /// The report's sections, each after an empty line. It says nothing of [`Report::arrays`].
    pub fn report(&self, report: &Report) -> Vec<String> {
        let legend = report.compared_with.map(|eid| format!("  (* changed since event {})", self.id(eid)));
        let title = format!("Event {}: {}{}", self.id(report.eid), report.name, legend.unwrap_or_default());
        let mut lines = Vec::from(heading(&title));
        for section in &report.sections {
            let shown = section.rows.iter().filter(|row| self.lists_unused || !row.unused).map(|row| self.cells(row));
            let rows = align(&[], shown.chain(section.removed.iter().map(removed_cells)));
            if !rows.is_empty() {
                lines.extend(heading(&section.title));
                lines.extend(rows);
            }
        }
        lines.extend(report.notes.iter().flat_map(|note| heading(note)));
        lines
    }

    fn cells(&self, row: &Row) -> Vec<String> {
        let name = row.shader_names().map_or(row.name.clone(), |names| format!("{}  {names}", row.name));
        let value = if row.unused { row.text() + " (unused)" } else { row.text() };
        let value = row.problem.as_ref().map_or(value.clone(), |problem| format!("{value}  ! {problem}"));
        let set_by = row.set_by.eid.map(|eid| format!("set at {}", self.id(eid))).unwrap_or_default();
        vec![format!("{} {name}", if row.changed { '*' } else { ' ' }), value, set_by]
    }

    fn id(&self, eid: Eid) -> String {
        format!("{eid}{}", if self.provisional_after.is_some_and(|call| eid > call) { "?" } else { "" })
    }
}

fn removed_cells(row: &Row) -> Vec<String> {
    vec![format!("* {}", row.name), format!("{}; was {}", row.value, row.was.as_deref().unwrap_or_default())]
}

/// An empty line, and then `text`.
pub fn heading(text: &str) -> [String; 2] {
    [String::new(), printable(text).to_string()]
}
