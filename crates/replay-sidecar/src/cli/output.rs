//! What subcommands print: tables for people, JSON for programs, and progress at a terminal.

use std::{
    io::{self, BufWriter, StdoutLock, Write},
    ops::ControlFlow,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use rdc_core::Progress;
use rdc_session::Session;
use rdc_views::text::{PrintableJson, printable};
use serde::Serialize;

use super::opened;
use crate::caller;
pub(crate) use crate::tell;

/// Quicker work shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(300);

/// Unlike `println!`, it gives an error on a closed pipe. Flush it at the end.
pub fn stdout() -> BufWriter<Stdout> {
    BufWriter::with_capacity(64 << 10, Stdout(io::stdout().lock()))
}

/// Standard output, which takes nothing more once a capture could not be read.
pub struct Stdout(StdoutLock<'static>);

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        opened::check()?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn json(value: &impl Serialize) -> io::Result<()> {
    let mut out = stdout();
    serde_json::to_writer_pretty(PrintableJson(&mut out), value)?;
    writeln!(out)?;
    out.flush()
}

/// An array with a line for each row, written as the rows come.
pub fn json_rows(rows: impl IntoIterator<Item = impl Serialize>) -> io::Result<()> {
    try_json_rows(rows.into_iter().map(Ok))
}

/// As [`json_rows`], for rows that can fail to be made.
pub fn try_json_rows<E: From<io::Error>>(rows: impl IntoIterator<Item = Result<impl Serialize, E>>) -> Result<(), E> {
    let mut out = stdout();
    let mut separator = "";
    out.write_all(b"[")?;
    for row in rows {
        writeln!(out, "{separator}")?;
        serde_json::to_writer(PrintableJson(&mut out), &row?).map_err(io::Error::from)?;
        separator = ",";
    }
    out.write_all(b"\n]\n")?;
    Ok(out.flush()?)
}

/// For a command whose exit status is a verdict, which stands even if the reader has had enough.
pub fn even_if_unread(printed: io::Result<()>) -> io::Result<()> {
    printed.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Prints aligned columns. A heading that begins with `>` sets its column to the right; with no headings there is no
/// heading row. Cells can hold text from a capture.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    let heading_row = headings.iter().map(|heading| heading.trim_start_matches('>').to_owned()).collect();
    let rows = (!headings.is_empty()).then_some(heading_row).into_iter().chain(rows);
    let rows: Vec<Vec<_>> =
        rows.map(|row: Vec<_>| row.iter().map(|cell| printable(cell).to_string()).collect()).collect();
    let widest = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max();
    // One very long cell must not widen every row.
    let widths: Vec<_> = (0..).map_while(widest).map(|width| width.min(80)).collect();

    let mut out = stdout();
    for row in &rows {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            let is_right = headings.get(column).is_some_and(|heading| heading.starts_with('>'));
            if is_right { format!("{cell:>width$}  ") } else { format!("{cell:width$}  ") }
        });
        writeln!(out, "{}", cells.collect::<String>().trim_end())?;
    }
    out.flush()
}

/// Shows the progress of what `work` asks of the session.
pub fn with_bar<T>(session: &mut Session, doing: &'static str, work: impl FnOnce(&Session) -> T) -> T {
    let bar = Bar::new(doing);
    session.on_progress(move |progress| bar.report()(progress));
    let outcome = work(session);
    // Dropping the listener takes the bar away.
    session.on_progress(|_| ControlFlow::Continue(()));
    outcome
}

/// It is drawn on standard error if that is a terminal, and goes away when it is dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new(doing: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%").expect("the template is sound");
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
        Self(bar.with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, progress: Progress) {
        if let Some(caller) = caller::current() {
            caller.progress(&self.0.message(), progress);
        } else if self.0.elapsed() > BAR_DELAY {
            self.0.set_length(progress.total);
            self.0.set_position(progress.done);
        }
    }

    /// Runs something that prints, with the bar out of its way.
    pub fn above<T>(&self, print: impl FnOnce() -> T) -> T {
        if self.0.length().is_some() { self.0.suspend(print) } else { print() }
    }

    pub fn report(&self) -> impl FnMut(Progress) -> ControlFlow<()> {
        |progress| {
            self.show(progress);
            caller::cancelled_for().map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
        }
    }
}
