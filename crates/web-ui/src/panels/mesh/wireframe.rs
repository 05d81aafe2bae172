//! A wireframe of a draw's inputs that can be turned.

use rdc_session::queries::mesh::Model;

use super::{orbit::Orbit, shape::Shape};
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
    let canvas = create_node_ref();
    let orbit @ Orbit { chosen, camera, size, .. } =
        Orbit::new(session.setting("mesh.camera", None), shape.first_camera());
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

    let stage = orbit.view("Wireframe", |_| ()).children(tags::canvas().r#ref(canvas));
    let corner = el("extent").children((txt("", extent), button("Fit", move || chosen.set(None))));
    el("wireframe").children((stage, corner)).into()
}
