//! A stage's shape in its frustum, which can be turned and picked.

use std::f64::consts::TAU;

use rdc_protocol::explain::VertexMark;
use web_sys::HtmlCanvasElement;

use super::{
    Made, Outputs, Picked, marks,
    painting::{Hit, Painter, stroke},
    projection::Projection,
    raster::Raster,
};
use crate::{
    panels::mesh::{camera::Camera, orbit::Orbit, shape},
    prelude::*,
};

const FRUSTUM: &str = "#868d98";
/// A large mesh is shown as it grows, after every so many slices.
const SLICES_SHOWN: usize = 8;

impl Outputs {
    pub fn shape(self) -> View {
        self.made.view(move |made| {
            let Some(made) = (*made).clone() else { return empty("This draw has no instances, so no shader runs.") };
            let notes: Vec<_> = made.mesh().notes.iter().map(|note| notice(printable(note))).collect();
            let shape = match made.space {
                Some(_) => Scene::new(self, made).view(),
                None => empty("This stage writes no position. Choose a later one to see the draw's shape."),
            };
            (notes, shape).into()
        })
    }
}

#[derive(Clone, Copy)]
struct Scene {
    outputs: Outputs,
    made: ReadSignal<Rc<Made>>,
    orbit: Orbit,
    is_solid: Signal<bool>,
}

impl Scene {
    fn new(outputs: Outputs, made: Rc<Made>) -> Self {
        let session = outputs.shown.session;
        let orbit = Orbit::new(session.setting("mesh.orbit", None), Camera::facing(0.0, 0.0));
        Self { outputs, made: *create_signal(made), orbit, is_solid: session.setting("mesh.solid", true) }
    }

    /// In CSS pixels. It is tracked.
    fn painter(self, made: &Made) -> Option<Painter<'_>> {
        let space = made.space.as_ref()?;
        let projection = Projection::new(space, self.orbit.camera.get(), self.orbit.size.get());
        Some(Painter { made, space, projection, is_solid: self.is_solid.get() })
    }

    fn view(self) -> View {
        let (mesh, guides, is_painting) = (create_node_ref(), create_node_ref(), create_signal(true));
        let canvases = (tags::canvas().r#ref(mesh), tags::canvas().r#ref(guides));
        let stage = self.orbit.view("Shape", move |at| self.pick(at)).children(canvases);
        create_effect(on((self.orbit.camera, self.orbit.size, self.is_solid), move || {
            spawn_local_scoped(async move {
                is_painting.set(true);
                self.paint_mesh(mesh.get().unchecked_ref()).await;
                is_painting.set(false);
            });
        }));
        create_effect(move || _ = self.paint_guides(guides.get().unchecked_ref()));
        let counts = self.made.with(|made| made.census.counts.clone());
        let counts =
            el("counts").children(Vec::from_iter(counts.into_iter().map(|(mark, count)| self.count(mark, count))));
        el("wireframe").flag("aria-busy", move || is_painting.get()).children((stage, counts, self.buttons())).into()
    }

    async fn paint_mesh(self, canvas: &HtmlCanvasElement) {
        let (made, (width, height)) = (self.made.get_clone(), self.orbit.size.get());
        let Some(painter) = self.painter(&made) else { return };
        let density = window().device_pixel_ratio().min(2.0);
        let painter = Painter { projection: painter.projection.onto([0.0; 2], density), ..painter };
        let mut raster = Raster::new((width * density) as u32, (height * density) as u32);
        let mut order = painter.order();
        for slice in 0.. {
            let is_whole = painter.slice(&mut raster, &mut order);
            if is_whole || slice % SLICES_SHOWN == 0 {
                paint(canvas, &raster.picture);
            }
            if is_whole {
                return;
            }
            sleep(0).await;
        }
    }

    /// The frustum, and what is selected. It is tracked.
    fn paint_guides(self, canvas: &HtmlCanvasElement) -> Option<()> {
        let (made, corners, row) =
            (self.made.get_clone(), self.outputs.picked_corners(), self.outputs.choices.row.get());
        let painter = self.painter(&made)?;
        let (pen, projection) = (shape::pen_of(canvas, self.orbit.size.get())?, painter.projection);
        let frustum = painter.space.frustum().into_iter();
        stroke(
            &pen,
            FRUSTUM,
            frustum.filter_map(|[from, to]| projection.line(projection.turn(from), projection.turn(to))),
        );
        pen.set_line_width(2.0);
        stroke(&pen, shape::MARK, painter.edges(&corners));
        let at = painter.dot(row?)?;
        pen.set_fill_style_str(shape::MARK);
        pen.begin_path();
        _ = pen.arc(at.x, at.y, 4.0, 0.0, TAU);
        pen.fill();
        Some(())
    }

    fn pick(self, at: [f64; 2]) {
        let (made, choices) = (self.made.get_clone(), self.outputs.choices);
        let hit = self.painter(&made).and_then(|painter| painter.pick(at));
        batch(|| {
            choices.picked.set(hit.as_ref().and_then(|hit| Some(Picked { eid: made.eid, id: hit.primitive? })));
            match hit {
                Some(Hit { row, .. }) => choices.go_to_row(row),
                None => choices.row.set(None),
            }
        });
    }

    fn count(self, mark: VertexMark, count: u64) -> View {
        let choices = self.outputs.choices;
        let next =
            move || _ = self.made.get_clone().census.next(mark, choices.row.get()).map(|row| choices.go_to_row(row));
        button((marks::view(mark), text::count(count)), next).title("Select the next such vertex").into()
    }

    fn buttons(self) -> View {
        let Self { orbit, is_solid, .. } = self;
        let outside = move || orbit.chosen.set(self.made.get_clone().space.as_ref().map(Projection::overview));
        let own = button("Camera", move || orbit.chosen.set(None)).title("Look through the draw's own camera (f)");
        let own = own.flag("aria-pressed", move || orbit.chosen.get().is_none());
        let outside = button("Outside", outside).title("Show the whole mesh with the frustum");
        let solid = button("Flat shading", move || is_solid.set(!is_solid.get()));
        let solid = solid.flag("aria-pressed", move || is_solid.get());
        el("views").children((solid, el("segments").children((own, outside)))).into()
    }
}
