//! A wireframe that can be turned.

use rdc_session::queries::mesh::Model;
use web_sys::{Element, KeyboardEvent, PointerEvent, WheelEvent};

use super::{camera::Camera, shape::Shape};
use crate::prelude::*;

/// While it moves, an even sample of the edges is drawn.
const EDGES_IN_MOTION: usize = 12_000;
const EDGES_AT_REST: usize = 400_000;
const REST_MILLISECONDS: i32 = 150;

/// `marked` is the index of a vertex to point out.
pub fn view(session: Session, model: &Model, marked: ReadSignal<Option<u64>>) -> View {
    if let Some(lack) = &model.lack {
        return empty(printable(&lack.to_string()));
    }
    let shape = Rc::new(Shape::new(model));
    let (stage, canvas, first) = (create_node_ref(), create_node_ref(), shape.first_camera());
    let size = watch_size(stage);
    let chosen = session.setting("mesh.camera", None::<Camera>);
    let camera = create_selector(move || chosen.get().map_or(first, Camera::within_limits));
    let extent = match (model.is_cut, shape.edge_count() > EDGES_AT_REST) {
        (true, _) => "Part of the draw: its first 1,000,000 vertices".into(),
        (_, true) => format!("A sample of its {} edges", text::count(shape.edge_count() as u64)),
        _ => shape.extent(),
    };
    create_effect(move || {
        let (shape, size, camera, marked) = (shape.clone(), size.get(), camera.get(), marked.get());
        let is_large = shape.edge_count() > EDGES_IN_MOTION;
        let draw = move |most| canvas.try_get().map(|it| shape.draw(it.unchecked_ref(), size, camera, most, marked));
        draw(EDGES_IN_MOTION);
        if is_large {
            spawn_local_scoped(async move {
                sleep(REST_MILLISECONDS).await;
                draw(EDGES_AT_REST);
            });
        }
    });

    let element = move || stage.get().unchecked_into::<Element>();
    let drag = move |event: PointerEvent| {
        if element().has_pointer_capture(event.pointer_id()) {
            let by = (event.movement_x().into(), event.movement_y().into());
            chosen.set(Some(camera.get().dragged(by, event.shift_key())));
        }
    };
    let wheel = move |event: WheelEvent| {
        event.prevent_default();
        chosen.set(Some(camera.get().zoomed((-event.delta_y().clamp(-100.0, 100.0) / 300.0).exp2())));
    };
    let key = move |event: KeyboardEvent| {
        let nudged = |by| Some(camera.get().dragged(by, event.shift_key()));
        chosen.set(match event.key().as_str() {
            _ if is_chord(&event) => return,
            "ArrowLeft" => nudged((-30.0, 0.0)),
            "ArrowRight" => nudged((30.0, 0.0)),
            "ArrowUp" => nudged((0.0, -30.0)),
            "ArrowDown" => nudged((0.0, 30.0)),
            "+" | "=" => Some(camera.get().zoomed(1.25)),
            "-" => Some(camera.get().zoomed(0.8)),
            "f" => None,
            _ => return,
        });
        event.prevent_default();
    };
    let stage = el("stage")
        .r#ref(stage)
        .attr("role", "img")
        .attr("aria-label", "Wireframe")
        .attr("tabindex", "0")
        .title("Drag or use the arrow keys to turn, with Shift to move. The wheel, + and - zoom, and F fits.")
        .on(on::pointerdown, move |event: PointerEvent| drop(element().set_pointer_capture(event.pointer_id())))
        .on(on::pointermove, drag)
        .on(on::wheel, wheel)
        .on(on::keydown, key)
        .children(tags::canvas().r#ref(canvas));
    let corner = el("extent").children((txt("", extent), button("Fit", move || chosen.set(None))));
    el("wireframe").children((stage, corner)).into()
}
