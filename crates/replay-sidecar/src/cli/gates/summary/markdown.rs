//! The verdicts as Markdown, for the page of a CI job. All text that is not rdscope's own is set as code.

use rdc_views::text::markdown_code;

use crate::cli::gates::verdict::{CheckedCapture, CheckedCaptures, Gate, Verdict};

/// GitHub drops a step's summary of more than 1 MiB.
const MOST_BYTES: usize = 1_000_000;
const LONGEST_TEXT: usize = 400;

/// The gravest comes first, so that it is on show and is never cut.
pub fn document(checked: &CheckedCaptures) -> String {
    let mut captures: Vec<_> = checked.captures.iter().collect();
    captures.sort_by_key(|capture| std::cmp::Reverse(capture.verdict));
    let mut markdown = format!("## rdscope check\n\n{}.\n", checked.tally());
    for line in captures.into_iter().flat_map(section) {
        if markdown.len() + line.len() > MOST_BYTES {
            return markdown + "\nThe rest is too long for a summary. `--json` and `--junit` have all of it.\n";
        }
        markdown += &line;
    }
    markdown
}

fn section(capture: &CheckedCapture) -> impl Iterator<Item = String> {
    let heading = format!("\n### {} {}\n\n", sign(capture.verdict), code(&capture.file));
    let mut gates: Vec<_> = capture.gates.iter().collect();
    gates.sort_by_key(|gate| std::cmp::Reverse(gate.verdict));
    let notes = capture.notes.iter().map(|note| format!("\nNot checked: {}\n", code(note)));
    [heading + "| Verdict | Gate | Result |\n|---|---|---|\n"]
        .into_iter()
        .chain(gates.into_iter().map(row))
        .chain(notes)
}

fn row(gate: &Gate) -> String {
    let found: Vec<_> = std::iter::once(gate.message.clone()).chain(gate.first_details()).map(|it| code(&it)).collect();
    format!("| {} {} | {} | {} |\n", sign(gate.verdict), gate.verdict.name(), code(&gate.name), found.join("<br>"))
}

fn sign(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Skipped => "➖",
        Verdict::Passed => "✅",
        Verdict::Failed => "❌",
        Verdict::Unchecked => "⚠️",
    }
}

fn code(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => markdown_code(&format!("{}…", &text[..end])),
        None => markdown_code(text),
    }
}
