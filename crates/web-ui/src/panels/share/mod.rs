//! The share panel.

use crate::prelude::*;

pub fn register(_registry: &mut Registry) {}

pub fn view(_session: Session) -> View {
    View::new()
}

/// What sharing puts in the page's top bar.
pub fn toolbar(_session: Session) -> View {
    View::new()
}

/// Is offered the address bar's fragment (with its `#`), and any pasted text. Returns whether it was a link, which it
/// then shows with [`App::show`](crate::app::App::show).
pub fn open_link(_app: crate::app::App, _text: &str) -> bool {
    false
}

/// Is offered every dropped or chosen file, before it is taken for a capture. Returns whether it was a report.
pub async fn open_report(_app: crate::app::App, _file: &web_sys::File) -> bool {
    false
}

/// Called once for each capture, when it has opened.
pub fn opened(_session: Session) {}
