//! Two panes with a bar between them, which can be dragged and is remembered.

use web_sys::{Element, KeyboardEvent, PointerEvent};

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    /// Side by side.
    Row,
    Column,
}

/// Below this width, in CSS pixels, two panes are of more use one above the other.
const NARROW: f64 = 600.0;

/// `share` is the first pane's part of the whole, until the user changes it. A row that is too narrow becomes a column.
pub fn split(name: &str, axis: Axis, share: f64, first: impl Into<View>, second: impl Into<View>) -> View {
    let whole = create_node_ref();
    let size = watch_size(whole);
    let axis = create_selector(move || if (1.0..NARROW).contains(&size.get().0) { Axis::Column } else { axis });
    panes(name, whole, axis, share, [first.into(), second.into()])
}

/// A [`split`] that keeps its axis at any width.
pub fn fixed_split(name: &str, axis: Axis, share: f64, first: impl Into<View>, second: impl Into<View>) -> View {
    panes(name, create_node_ref(), *create_signal(axis), share, [first.into(), second.into()])
}

fn panes(name: &str, whole: NodeRef, axis: ReadSignal<Axis>, share: f64, [first, second]: [View; 2]) -> View {
    let share = remembered(&format!("split.{name}"), share);
    let set = move |to: f64| share.set(to.clamp(0.08, 0.92));
    let bar_of = |event: &PointerEvent| event.current_target().map(JsCast::unchecked_into::<Element>);
    let grab = move |event: PointerEvent| {
        event.prevent_default();
        bar_of(&event).inspect(|bar| drop(bar.set_pointer_capture(event.pointer_id())));
    };
    let drag = move |event: PointerEvent| {
        if bar_of(&event).is_some_and(|bar| bar.has_pointer_capture(event.pointer_id())) {
            let area = whole.get().unchecked_into::<Element>().get_bounding_client_rect();
            set(match axis.get() {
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
        .attr("aria-orientation", move || if axis.get() == Axis::Row { "vertical" } else { "horizontal" })
        .attr("aria-valuenow", move || ((share.get() * 100.0) as u32).to_string())
        .on(on::pointerdown, grab)
        .on(on::pointermove, drag)
        .on(on::keydown, nudge);
    tags::div()
        .class(move || if axis.get() == Axis::Row { "split across" } else { "split down" })
        .r#ref(whole)
        .css(move || format!("--share: {}%", share.get() * 100.0))
        .children((el("pane").children(first), bar, el("pane").children(second)))
        .into()
}
