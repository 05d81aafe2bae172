//! The lines under the top bar: what has just failed, and the way back to the capture that was open before.

use std::panic::Location;

use super::{App, Desk};
use crate::prelude::*;

#[derive(Clone)]
pub struct Problem {
    pub cause: Failure,
    /// The code whose task failed, if that can be tried again.
    pub caller: Option<&'static Location<'static>>,
    /// Replay's absence may be the cause.
    pub lacked_replay: bool,
}

impl App {
    /// Tells the user of a failure, until they dismiss it or open something.
    pub fn report(self, cause: Failure) {
        self.report_problem(Problem { cause, caller: None, lacked_replay: false });
    }

    pub fn report_problem(self, problem: Problem) {
        self.problem.set(Some(problem));
    }

    /// Takes the message away, if its cause has gone.
    pub fn withdraw(self, has_gone: impl FnOnce(&Problem) -> bool) {
        if self.problem.with_untracked(|problem| problem.as_ref().is_some_and(has_gone)) {
            self.problem.set(None);
        }
    }
}

pub fn problem(app: App) -> View {
    View::from_dynamic(move || {
        let cause = app.problem.get_clone()?.cause;
        Some(View::from(el("message").children((failure(&cause), dismiss_button(move || app.problem.set(None))))))
    })
}

/// A button that returns to a desk which is not on screen, while there is one.
pub fn way_back(app: App, desk: impl Fn() -> Option<Desk> + 'static) -> View {
    View::from_dynamic(move || {
        let session = desk()?.front.get_untracked()?;
        let name = session.name.get_clone_untracked();
        let back = button(txt("", format!("Back to {name}")), move || app.bring_forward(session)).class("way-back");
        Some(View::from(back.title(format!("{name} is still open, with its view and its measurements"))))
    })
}
