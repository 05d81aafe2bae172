//! A program that waits for the work of this thread, in the place of a person at a terminal.
//!
//! While there is one, it gets the notes and the progress that a terminal would, and it can cancel. So a subcommand and
//! a tool of the MCP server share their code, with no parameter to thread through it.

use std::{cell::RefCell, rc::Rc, time::Duration};

use rdc_core::Progress;

pub trait Caller {
    fn note(&self, line: String);
    fn progress(&self, doing: &str, progress: Progress);
    /// How long ago it cancelled, if it has.
    fn cancelled_for(&self) -> Option<Duration>;
}

thread_local! {
    static CURRENT: RefCell<Option<Rc<dyn Caller>>> = const { RefCell::new(None) };
}

/// `work` must not unwind.
pub fn working_for<T>(caller: Rc<dyn Caller>, work: impl FnOnce() -> T) -> T {
    let before = CURRENT.replace(Some(caller));
    let outcome = work();
    CURRENT.set(before);
    outcome
}

pub fn current() -> Option<Rc<dyn Caller>> {
    CURRENT.with_borrow(Clone::clone)
}

pub fn cancelled_for() -> Option<Duration> {
    current()?.cancelled_for()
}
