//! GL's viewports. Few programs use any but the first, so the others have no origin until a call names them, and are
//! left out while they are the same as the first.

use alloc::vec::Vec;

use super::Settings;
use crate::state::model::*;

/// As many as drivers have, and as RenderDoc saves.
const VIEWPORTS: usize = 16;

type Field<T> = fn(&mut Viewport) -> &mut Traced<T>;

impl Settings {
    /// As the calls with no index do.
    pub(super) fn set_every_viewport<T: Copy>(&mut self, field: Field<T>, value: Traced<T>) {
        let viewports = &mut self.edit().viewports;
        for (index, viewport) in viewports.iter_mut().enumerate() {
            *field(viewport) = if index == 0 { value } else { Traced::implied(value.value) };
        }
        trim(viewports);
    }

    /// One value for each viewport from `first`.
    pub(super) fn set_viewports<T>(
        &mut self,
        field: Field<T>,
        first: u32,
        values: impl IntoIterator<Item = T>,
        origin: Origin,
    ) {
        let viewports = &mut self.edit().viewports;
        viewports.resize(VIEWPORTS, implied(&viewports[0]));
        for (viewport, value) in viewports.iter_mut().skip(first as usize).zip(values) {
            *field(viewport) = origin.sets(value);
        }
        trim(viewports);
    }

    pub(super) fn restore_viewports(&mut self, saved: Vec<Viewport>) {
        let Some(&first) = saved.first() else { return };
        let is_own = |viewport: &Viewport| *viewport != first && viewport.area.value.width > 0.0;
        let others = saved[1..].iter().map(|viewport| if is_own(viewport) { *viewport } else { implied(viewport) });
        let viewports = &mut self.edit().viewports;
        *viewports = [first].into_iter().chain(others).collect();
        trim(viewports);
    }
}

fn implied(viewport: &Viewport) -> Viewport {
    Viewport {
        area: Traced::implied(viewport.area.value),
        depth_range: Traced::implied(viewport.depth_range.value),
        scissor_test: Traced::implied(viewport.scissor_test.value),
        scissor: Traced::implied(viewport.scissor.value),
    }
}

/// The first always stays.
fn trim(viewports: &mut Vec<Viewport>) {
    let like_first = implied(&viewports[0]);
    let last = viewports.iter().rposition(|viewport| *viewport != like_first).unwrap_or(0);
    viewports.truncate(last + 1);
}

pub fn scissor([x, y, width, height]: [i32; 4]) -> Rectangle {
    Rectangle { x, y, width: width.cast_unsigned(), height: height.cast_unsigned() }
}

pub fn area([x, y, width, height]: [f32; 4]) -> Area {
    Area { x, y, width, height }
}
