//! The area in which a mesh is turned, moved and zoomed.

use web_sys::{Element, KeyboardEvent, PointerEvent, WheelEvent};

use super::camera::Camera;
use crate::prelude::*;

/// A press that moves further than this, in CSS pixels, is a drag.
const CLICK_SLACK: f64 = 3.0;
const HELP: &str = "Drag or use the arrow keys to turn, with Shift to move. The wheel, + and - zoom, and F goes back.";

#[derive(Clone, Copy)]
pub struct Orbit {
    /// `None` is the first view.
    pub chosen: Signal<Option<Camera>>,
    pub camera: ReadSignal<Camera>,
    /// In CSS pixels.
    pub size: ReadSignal<(f64, f64)>,
    stage: NodeRef,
}

impl Orbit {
    pub fn new(chosen: Signal<Option<Camera>>, first: Camera) -> Self {
        let stage = create_node_ref();
        let camera = create_selector(move || chosen.get().map_or(first, Camera::within_limits));
        Self { chosen, camera, size: watch_size(stage), stage }
    }

    /// `click` is told of a press that was no drag, in CSS pixels from the top left corner.
    pub fn view(self, label: &'static str, click: impl Fn([f64; 2]) + 'static) -> tags::HtmlDiv {
        let Self { chosen, camera, stage, .. } = self;
        let element = move || stage.get().unchecked_into::<Element>();
        let travelled = create_signal(0.0);
        let down = move |event: PointerEvent| {
            travelled.set(0.0);
            _ = element().set_pointer_capture(event.pointer_id());
        };
        let drag = move |event: PointerEvent| {
            if element().has_pointer_capture(event.pointer_id()) {
                let by = (event.movement_x().into(), event.movement_y().into());
                travelled.set(travelled.get() + f64::hypot(by.0, by.1));
                if travelled.get() > CLICK_SLACK {
                    chosen.set(Some(camera.get().dragged(by, event.shift_key())));
                }
            }
        };
        let up = move |event: PointerEvent| {
            let area = element().get_bounding_client_rect();
            if travelled.get() <= CLICK_SLACK && event.button() == 0 {
                click([f64::from(event.client_x()) - area.left(), f64::from(event.client_y()) - area.top()]);
            }
        };
        let wheel = move |event: WheelEvent| {
            event.prevent_default();
            chosen.set(Some(camera.get().zoomed((-event.delta_y().clamp(-100.0, 100.0) / 300.0).exp2())));
        };
        el("stage")
            .r#ref(stage)
            .attr("role", "img")
            .attr("aria-label", label)
            .attr("tabindex", "0")
            .title(HELP)
            .on(on::pointerdown, down)
            .on(on::pointermove, drag)
            .on(on::pointerup, up)
            .on(on::wheel, wheel)
            .on(on::keydown, move |event| self.key(&event))
    }

    fn key(self, event: &KeyboardEvent) {
        let camera = self.camera.get();
        let nudged = |by| Some(camera.dragged(by, event.shift_key()));
        self.chosen.set(match event.key().as_str() {
            _ if is_chord(event) => return,
            "ArrowLeft" => nudged((-30.0, 0.0)),
            "ArrowRight" => nudged((30.0, 0.0)),
            "ArrowUp" => nudged((0.0, -30.0)),
            "ArrowDown" => nudged((0.0, 30.0)),
            "+" | "=" => Some(camera.zoomed(1.25)),
            "-" => Some(camera.zoomed(0.8)),
            "f" => None,
            _ => return,
        });
        event.prevent_default();
    }
}
