//! The profiler panel.

use crate::prelude::*;

pub fn register(_registry: &mut Registry) {}

pub fn view(_session: Session) -> View {
    View::new()
}

/// What the profiler puts in the page's top bar: the Measure button.
pub fn toolbar(_session: Session) -> View {
    View::new()
}

/// The event tree's counter columns. The tree follows the signals that this and each cell read.
pub fn columns(_session: Session) -> Vec<crate::navigator::CounterColumn> {
    Vec::new()
}
