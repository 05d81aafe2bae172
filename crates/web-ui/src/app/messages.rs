//! The lines under the top bar: what has just failed, and the way back to the capture that was open before.

use super::App;
use crate::prelude::*;

pub fn problem(app: App) -> View {
    View::from_dynamic(move || {
        let cause = app.problem.get_clone()?;
        Some(View::from(el("message").children((failure(&cause), dismiss_button(move || app.problem.set(None))))))
    })
}

/// A button that returns to the shelved captures, while there are any.
pub fn way_back(app: App) -> View {
    View::from_dynamic(move || {
        let session = app.shelved.get()?.front.get_untracked()?;
        let name = session.name.get_clone_untracked();
        let back = button(txt("", format!("Back to {name}")), move || app.bring_forward(session)).class("way-back");
        Some(View::from(back.title(format!("{name} is still open, with its view and its measurements"))))
    })
}
