//! A second picture under the same camera, to the right of a bar that can be dragged.

use web_sys::{Element, KeyboardEvent, PointerEvent};

use super::Layer;
use crate::prelude::*;

const KEY_STEP: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct Wipe {
    pub second: Layer,
    /// Of the view's width, so that the bar is in reach at any zoom.
    pub share: Signal<f64>,
}

impl Wipe {
    pub fn clip(self, canvas: View) -> View {
        el("wiped").css(move || self.style()).children(canvas).into()
    }

    pub fn bar(self) -> View {
        let bar_of = |event: &PointerEvent| event.current_target().map(JsCast::unchecked_into::<Element>);
        let grab = move |event: PointerEvent| {
            bar_of(&event).inspect(|bar| _ = bar.set_pointer_capture(event.pointer_id()));
        };
        let drag = move |event: PointerEvent| {
            let held = bar_of(&event).filter(|bar| bar.has_pointer_capture(event.pointer_id()));
            if let Some(scene) = held.and_then(|bar| bar.parent_element()) {
                let area = scene.get_bounding_client_rect();
                self.set((f64::from(event.client_x()) - area.left()) / area.width().max(1.0));
            }
        };
        let nudge = move |event: KeyboardEvent| {
            match event.key().as_str() {
                "ArrowLeft" => self.set(self.share() - KEY_STEP),
                "ArrowRight" => self.set(self.share() + KEY_STEP),
                _ => return,
            }
            event.prevent_default();
        };
        el("wipe-bar")
            .attr("role", "slider")
            .attr("tabindex", "0")
            .attr("aria-label", "Wipe")
            .attr("aria-valuenow", move || (self.share() * 100.0).round().to_string())
            .bool_attr("hidden", move || self.second.with(Option::is_none))
            .css(move || self.style())
            .on(on::pointerdown, grab)
            .on(on::pointermove, drag)
            .on(on::keydown, nudge)
            .into()
    }

    fn share(self) -> f64 {
        self.share.get().clamp(0.0, 1.0)
    }

    fn set(self, share: f64) {
        self.share.set((share.clamp(0.0, 1.0) * 1e3).round() / 1e3);
    }

    fn style(self) -> String {
        format!("--wipe: {}%", self.share() * 100.0)
    }
}
