//! The verdicts for a terminal or a log.

use std::io::{self, Write};

use rdc_views::text::printable;

use crate::cli::{
    check,
    gates::verdict::{CheckedCapture, GateKind},
    output,
};

/// One very long name must not widen every row.
const WIDEST_NAME: usize = 60;

pub fn line(text: &str) -> io::Result<()> {
    let mut out = output::stdout();
    writeln!(out, "{}", printable(text))?;
    out.flush()
}

/// Its problems, and then a line for each gate.
pub fn capture(capture: &CheckedCapture) -> io::Result<()> {
    if capture.gates.iter().any(|gate| gate.kind == GateKind::Rule) {
        check::print(&capture.problems)?;
    }
    let names: Vec<_> = capture.gates.iter().map(|gate| printable(&gate.name).to_string()).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
    let mut out = output::stdout();
    for (gate, name) in capture.gates.iter().zip(names) {
        writeln!(out, "{:9}  {name:width$}  {}", gate.verdict.name(), printable(&gate.message))?;
        // A rule's details are the problems above.
        for detail in gate.first_details().filter(|_| gate.kind != GateKind::Rule) {
            writeln!(out, "{:9}  {:width$}  {}", "", "", printable(&detail))?;
        }
    }
    writeln!(out)?;
    out.flush()
}
