//! The diff panel.

use crate::prelude::*;

pub fn register(_registry: &mut Registry) {}

pub fn view(_session: Session) -> View {
    View::new()
}

/// A file was dropped to be compared with the open capture. The page then shows this panel.
pub fn compare_with(_session: Session, _file: web_sys::File) {}
