//! Two panes with a bar between them, which can be dragged and is remembered.

use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    /// Side by side.
    Row,
    Column,
}

/// `share` is the first pane's part of the whole, until the user changes it.
pub fn split(name: &str, axis: Axis, share: f64, first: impl Into<View>, second: impl Into<View>) -> View {
    let (share, whole) = (remembered(&format!("split.{name}"), share), create_node_ref());
    let set = move |to: f64| share.set(to.clamp(0.08, 0.92));
    let bar_of = |event: &PointerEvent| event.current_target().map(JsCast::unchecked_into::<Element>);
    let grab = move |event: PointerEvent| {
        event.prevent_default();
        bar_of(&event).inspect(|bar| drop(bar.set_pointer_capture(event.pointer_id())));
    };
    let drag = move |event: PointerEvent| {
        if bar_of(&event).is_some_and(|bar| bar.has_pointer_capture(event.pointer_id())) {
            let area = whole.get().unchecked_into::<Element>().get_bounding_client_rect();
            set(match axis {
                Axis::Row => (f64::from(event.client_x()) - area.left()) / area.width(),
                Axis::Column => (f64::from(event.client_y()) - area.top()) / area.height(),
            });
        }
    };
    let nudge = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => set(share.get() - 0.02),
        "ArrowRight" | "ArrowDown" => set(share.get() + 0.02),
        _ => (),
    };
    let bar = el("bar")
        .attr("role", "separator")
        .attr("tabindex", "0")
        .attr("aria-label", "Resize the panes")
        .attr("aria-orientation", if axis == Axis::Row { "vertical" } else { "horizontal" })
        .attr("aria-valuenow", move || ((share.get() * 100.0) as u32).to_string())
        .on(on::pointerdown, grab)
        .on(on::pointermove, drag)
        .on(on::keydown, nudge);
    el(if axis == Axis::Row { "split across" } else { "split down" })
        .r#ref(whole)
        .css(move || format!("--share: {}%", share.get() * 100.0))
        .children((el("pane").children(first.into()), bar, el("pane").children(second.into())))
        .into()
}
