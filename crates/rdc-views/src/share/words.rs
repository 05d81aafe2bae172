//! A summary in words, for the page and as Markdown.

use std::fmt::Write;

use super::{Column, Row, Summary};
use crate::text::{bytes, count, printable, seconds};

/// `1 draw`, `1,200 draws`
pub(crate) fn counted(number: usize, one: &str, many: &str) -> String {
    crate::text::counted(number as u64, one, many)
}

impl Summary {
    /// Its single facts, each with its label.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let (counts, memory) = (self.counts, self.memory);
        let number = |number: u32| Some(count(number.into()));
        let sized = |number: u32, size| Some(format!("{} ({})", count(number.into()), bytes(size)));
        let selection = self.selection.as_ref().map(|it| format!("{} {}", it.eid, it.name).trim_end().to_owned());
        let facts = [
            ("API", Some(self.api.clone())),
            ("RenderDoc", Some(self.renderdoc.clone())),
            ("Program", self.program.clone()),
            ("GPU", self.gpu.clone()),
            ("Frame", self.frame.map(|frame| frame.to_string())),
            ("Back buffer", self.back_buffer.map(|[width, height]| format!("{width} × {height}"))),
            ("Events", number(counts.events)),
            ("Draws", number(counts.draws)),
            ("Dispatches", number(counts.dispatches)),
            ("Clears", number(counts.clears)),
            ("Copies", number(counts.copies)),
            ("Marker regions", number(counts.markers)),
            ("Textures", sized(counts.textures, memory.textures)),
            ("Buffers", sized(counts.buffers, memory.buffers)),
            ("Shaders", number(counts.shaders)),
            ("Capture data", Some(bytes(memory.capture))),
            ("Selected event", selection),
            ("View", self.selection.as_ref().map(|it| it.view.clone()).filter(|view| !view.is_empty())),
            ("Measured on", self.measured_on.clone()),
            ("Fingerprint", Some(self.fingerprint.clone())),
        ];
        facts.into_iter().filter_map(|(label, value)| Some((label, printable(&value?).to_string()))).collect()
    }

    /// A sentence on what it leaves out, if anything.
    pub fn omissions(&self) -> Option<String> {
        let left_out = self.left_out;
        let some = |number: u32, one, many| (number > 0).then(|| counted(number as usize, one, many));
        let parts = [
            left_out.names.then(|| "the names of the program and its markers".to_owned()),
            left_out.thumbnail.then(|| "the thumbnail".to_owned()),
            left_out.counters.then(|| "the counters".to_owned()),
            some(left_out.actions, "action", "actions"),
            some(left_out.markers, "marker region", "marker regions"),
            some(left_out.passes, "pass", "passes"),
            left_out.long_names.then(|| "the ends of long names".to_owned()),
            self.handover
                .as_ref()
                .and_then(|it| some(it.settings_left_out, "setting of the view", "settings of the view")),
            self.handover.as_ref().filter(|it| it.is_note_cut).map(|_| "the end of the note".to_owned()),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| format!("Left out: {}.", parts.join("; ")))
    }

    /// What has to be said beside it, if anything.
    pub fn caveat(&self) -> Option<String> {
        let eid = self.handover.as_ref()?.provisional_after?;
        Some(format!("Only the GPU knows how many draws event {eid} has, so later IDs and the counts are provisional."))
    }

    /// The text of each value of a row.
    pub fn cells(&self, row: &Row) -> Vec<String> {
        let cell = |(column, value): (&Column, &Option<f64>)| match (column.unit.as_str(), *value) {
            (_, None) => String::new(),
            ("seconds", Some(value)) => seconds(value),
            ("bytes", Some(value @ 0.0..)) => bytes(value as u64),
            ("percent", Some(value)) => format!("{value:.1}%"),
            (_, Some(value @ 0.0..)) if value.fract() == 0.0 => count(value as u64),
            (_, Some(value)) => (value as f32).to_string(),
        };
        self.columns.iter().zip(&row.values).map(cell).collect()
    }

    /// For a bug report. All text from the capture is set as code, so it cannot become a link, a picture or a mention.
    pub fn markdown(&self, link: Option<&str>) -> String {
        let mut out = String::from("### Capture summary\n");
        // A note that is passed on can be a stranger's too.
        for line in self.note().into_iter().flat_map(str::lines).filter(|line| !line.trim().is_empty()) {
            _ = writeln!(out, "\n> {}", code(line));
        }
        let facts = self.facts().into_iter().map(|(label, value)| vec![label.to_owned(), code(&value)]);
        table(&mut out, vec![String::new(); 2], facts);

        let pass = |pass: &super::Pass| vec![pass.eid.to_string(), code(&pass.name), seconds(pass.seconds.into())];
        let headings = ["Event", "Most expensive passes", "GPU time"].map(String::from);
        table(&mut out, headings.into(), self.passes.iter().map(pass));

        let row = |row: &Row| {
            let name = "&emsp;".repeat(row.depth.into()) + &code(row.label());
            let work = if row.is_marker { count(row.work.into()) } else { String::new() };
            [row.eid.to_string(), name, work].into_iter().chain(self.cells(row)).collect()
        };
        let headings = ["Event", "Name", "Draws and dispatches"].map(String::from).into_iter();
        let headings = headings.chain(self.columns.iter().map(|column| code(&column.name)));
        table(&mut out, headings.collect(), self.tree.iter().map(row));

        let link = link.map(|link| format!("[Open in rdscope](<{link}>)"));
        for paragraph in [self.omissions(), link, self.caveat()].into_iter().flatten() {
            _ = writeln!(out, "\n{paragraph}");
        }
        out
    }
}

impl Row {
    /// Its name, or what stands for one that is missing.
    pub fn label(&self) -> &str {
        if self.name.is_empty() { "(marker)" } else { &self.name }
    }
}

pub(crate) fn code(text: &str) -> String {
    match printable(text).to_string().replace('`', "'").replace('|', "¦") {
        text if text.is_empty() => text,
        text => format!("`{text}`"),
    }
}

/// Writes nothing if there are no rows.
fn table(out: &mut String, headings: Vec<String>, rows: impl Iterator<Item = Vec<String>>) {
    for (at, row) in rows.enumerate() {
        if at == 0 {
            _ = writeln!(out, "\n| {} |\n|{}", headings.join(" | "), "---|".repeat(headings.len()));
        }
        _ = writeln!(out, "| {} |", row.join(" | "));
    }
}
