//! CSV in which text from a capture stays text.

use crate::text::printable;

const INFALLIBLE: &str = "memory takes rows of any length";

/// Text that a spreadsheet will not take for a formula.
pub(crate) fn text(text: &str) -> String {
    let text = printable(text).to_string();
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// CSV in memory.
pub(crate) struct Sheet(csv::Writer<Vec<u8>>);

impl Default for Sheet {
    fn default() -> Self {
        Self(csv::WriterBuilder::new().flexible(true).from_writer(Vec::new()))
    }
}

impl Sheet {
    pub fn add_row(&mut self, cells: impl IntoIterator<Item = impl AsRef<[u8]>>) {
        self.0.write_record(cells).expect(INFALLIBLE);
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0.into_inner().expect(INFALLIBLE)
    }
}
