//! What subcommands print: tables for people, JSON for programs, and progress at a terminal.

use std::{
    fmt::Display,
    io::{self, BufWriter, StdoutLock, Write},
    ops::ControlFlow,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use rdc_core::Progress;
use rdc_session::Session;
use rdc_views::text::PrintableJson;
use serde::Serialize;

use super::{opened, selection};
use crate::answers::columns::align;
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

/// Like the functions for rows, it prints only what `--fields` and `--limit` keep.
pub fn json(value: &impl Serialize) -> io::Result<()> {
    match selection::chosen() {
        Some(selection) => whole_json(&selection.of_value(value)?),
        None => whole_json(value),
    }
}

pub fn whole_json(value: &impl Serialize) -> io::Result<()> {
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
    match selection::chosen() {
        Some(selection) => whole_rows(selection.of_rows(rows)?.into_iter().map(Ok)),
        None => whole_rows(rows),
    }
}

fn whole_rows<E: From<io::Error>>(rows: impl IntoIterator<Item = Result<impl Serialize, E>>) -> Result<(), E> {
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
    printed.or_else(|error| if has_no_reader(&error) { Ok(()) } else { Err(error) })
}

/// Prints columns, as [`align`] sets them.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    lines(align(headings, rows))
}

/// Any text from a capture must be [`printable`](rdc_views::text::printable) already.
pub fn lines(lines: impl IntoIterator<Item = impl Display>) -> io::Result<()> {
    let mut out = stdout();
    lines.into_iter().try_for_each(|line| writeln!(out, "{line}"))?;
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

pub fn has_no_reader(error: &io::Error) -> bool {
    /// Windows' `ERROR_PIPE_NOT_CONNECTED`, which has no kind.
    const NOT_CONNECTED: i32 = 233;
    error.kind() == io::ErrorKind::BrokenPipe || cfg!(windows) && error.raw_os_error() == Some(NOT_CONNECTED)
}
