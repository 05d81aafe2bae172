//! The resources panel.

use crate::prelude::*;

pub fn register(_registry: &mut Registry) {}

pub fn view(_session: Session) -> View {
    View::new()
}
