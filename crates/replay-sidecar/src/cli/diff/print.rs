//! A comparison as text. What matters most comes first, and fits a screen.

use std::io::{self, Write};

use rdc_views::{
    diff::{Change, Place, Problem, Total},
    text::{count, printable},
};

use super::Findings;
use crate::cli::{output, provisional::Marks};

const CHANGES: usize = 12;
const PROBLEMS: usize = 5;
const DETAILS: usize = 5;
const LINES: usize = 10;

/// The marks of both captures.
#[derive(Clone, Copy)]
pub struct Sides {
    pub a: Marks,
    pub b: Marks,
}

impl Sides {
    fn place(self, place: Place) -> String {
        match (place.a.map(|eid| self.a.id(eid)), place.b.map(|eid| self.b.id(eid))) {
            (Some(a), Some(b)) if a == b => format!("event {a}"),
            (Some(a), Some(b)) => format!("event {a} in A, {b} in B"),
            (Some(a), None) => format!("event {a} in A"),
            (None, b) => format!("event {} in B", b.unwrap_or_default()),
        }
    }

    pub fn covers(self, total: &Total) -> bool {
        self.a.covers_total(&total.key) || self.b.covers_total(&total.key)
    }

    fn cells(self, total: &Total) -> [String; 4] {
        let [name, a, b, change] = total.cells();
        let mark = if self.covers(total) && !change.is_empty() { "?" } else { "" };
        [name, self.a.total(&total.key, a), self.b.total(&total.key, b), change + mark]
    }
}

pub fn findings(findings: &Findings, marks: Sides, is_whole: bool) -> io::Result<()> {
    let Findings { diff, replay, exceeded, from_report, .. } = findings;
    let mut out = output::stdout();
    let most = |usual| if is_whole { usize::MAX } else { usual };
    if diff.same {
        writeln!(out, "The frames are the same{}.\n", if *from_report { " in all that a report holds" } else { "" })?;
    }
    for listed in diff.problems.iter().take(most(PROBLEMS)) {
        problem(&mut out, listed, marks.b)?;
    }
    more(&mut out, "", diff.problems.len(), most(PROBLEMS), "problems")?;
    for listed in diff.changes.iter().take(most(CHANGES)) {
        change(&mut out, listed, marks, most(DETAILS), most(LINES))?;
    }
    more(&mut out, "", diff.changes.len(), most(CHANGES), "changes")?;
    if let Some(replay) = replay {
        writeln!(out, "{} Replayed on {}.\n", replay.pictures.verdict(), printable(&replay.device.name))?;
    }
    out.flush()?;

    let totals =
        diff.totals.iter().filter(|total| is_whole || total.a != total.b || total.key == "draws" || total.is_memory());
    let counters =
        replay.iter().flat_map(|replay| &replay.counters).filter(|it| is_whole || it.a.median != it.b.median);
    let rows = totals.map(|total| marks.cells(total)).chain(counters.map(|counter| counter.cells()));
    output::table(&["Total", ">A", ">B", ">Change"], rows.map(Vec::from))?;

    diff.notes.iter().try_for_each(|note| writeln!(out, "note: {}", printable(note)))?;
    exceeded.iter().try_for_each(|limit| writeln!(out, "failed: {limit}"))?;
    out.flush()
}

fn problem(out: &mut impl Write, problem: &Problem, marks: Marks) -> io::Result<()> {
    let first = if problem.b > 1 { ", first" } else { "" };
    let place = problem.events.first().map(|&eid| format!("{first} at event {}", marks.id(eid))).unwrap_or_default();
    let counts =
        if problem.a > 0 { format!(" ({} in A, {} in B)", count(problem.a), count(problem.b)) } else { "".into() };
    writeln!(out, "{} in B{place}{counts}\n  {}\n", problem.summary, printable(&problem.text))
}

fn change(out: &mut impl Write, change: &Change, marks: Sides, details: usize, lines: usize) -> io::Result<()> {
    let first = if change.events.len() > 1 { ", first" } else { "" };
    writeln!(out, "{}{first} at {}: {}", change.summary, marks.place(change.events[0]), printable(&change.location()))?;
    for detail in change.details.iter().take(details) {
        writeln!(out, "  {}: {}", printable(&detail.name), printable(&detail.values()))?;
        for line in detail.lines.iter().take(lines) {
            writeln!(out, "    {} {:>4}  {}", if line.added { '+' } else { '-' }, line.number, printable(&line.text))?;
        }
        more(out, "    ", detail.lines.len(), lines, "lines")?;
    }
    more(out, "  ", change.details.len(), details, "values")?;
    writeln!(out)
}

fn more(out: &mut impl Write, indent: &str, all: usize, listed: usize, what: &str) -> io::Result<()> {
    if all > listed { writeln!(out, "{indent}… --all lists all {} {what}", count(all as u64)) } else { Ok(()) }
}
