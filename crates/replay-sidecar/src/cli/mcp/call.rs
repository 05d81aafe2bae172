//! One call of a tool, on its way between the protocol's thread and the desk's.

use std::{
    cell::{Cell, OnceCell, RefCell},
    time::{Duration, Instant},
};

use rdc_core::Progress;
use rmcp::model::{CallToolResult, JsonObject};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::tools::Entry;
use crate::caller::Caller;

const BETWEEN_REPORTS: Duration = Duration::from_millis(200);

pub struct Call {
    pub tool: &'static Entry,
    pub arguments: JsonObject,
    /// The lines that a subcommand would have put on standard error.
    notes: RefCell<Vec<String>>,
    news: UnboundedSender<News>,
    reported: Cell<Option<Instant>>,
    reports: Cell<u32>,
    cancelled: OnceCell<Instant>,
}

pub enum News {
    /// `amount` only counts reports: the protocol wants it to rise, and a call has several stages of unknown length.
    Progress {
        amount: f64,
        message: String,
    },
    Done(CallToolResult),
}

/// Dropping it cancels its call.
pub struct Waiter(UnboundedReceiver<News>);

impl Waiter {
    pub async fn next(&mut self) -> Option<News> {
        self.0.recv().await
    }
}

impl Call {
    pub fn new(tool: &'static Entry, arguments: JsonObject) -> (Self, Waiter) {
        let (news, receiver) = unbounded_channel();
        let call = Self {
            tool,
            arguments,
            notes: RefCell::default(),
            news,
            reported: Cell::new(None),
            reports: Cell::new(0),
            cancelled: OnceCell::new(),
        };
        (call, Waiter(receiver))
    }

    pub fn take_notes(&self) -> Vec<String> {
        self.notes.take()
    }

    pub fn finish(&self, result: CallToolResult) {
        self.send(News::Done(result));
    }

    fn send(&self, news: News) {
        // It fails only for a call that has been cancelled.
        _ = self.news.send(news);
    }
}

impl Caller for Call {
    fn note(&self, line: String) {
        self.notes.borrow_mut().push(line);
    }

    fn progress(&self, doing: &str, Progress { done, total }: Progress) {
        if self.reported.get().is_some_and(|last| last.elapsed() < BETWEEN_REPORTS) {
            return;
        }
        self.reported.set(Some(Instant::now()));
        self.reports.update(|reports| reports + 1);
        let percent = 100.0 * done as f64 / total.max(1) as f64;
        self.send(News::Progress { amount: self.reports.get().into(), message: format!("{doing}: {percent:.0}%") });
    }

    fn cancelled_for(&self) -> Option<Duration> {
        self.news.is_closed().then(|| self.cancelled.get_or_init(Instant::now).elapsed())
    }
}
