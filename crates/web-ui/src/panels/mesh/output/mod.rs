//! What a draw's stages make of its vertices, from replay.

mod controls;
mod marks;
mod painting;
mod projection;
mod raster;
mod scene;
mod space;
mod table;

use rdc_protocol::explain::{Command, Mesh, MeshStage, Reply, Vertices};

use self::{marks::Census, space::Space};
use super::Shown;
use crate::prelude::*;

/// A row that is picked has this many above it in the table.
const ROWS_ABOVE: u32 = 2;

/// The user's choices, and the mesh that they lead to.
#[derive(Clone, Copy)]
pub struct Outputs {
    shown: Shown,
    choices: Choices,
    /// Whether the shape is that of the inputs, by choice or for want of a replay.
    pub shows_inputs: ReadSignal<bool>,
    made: Loaded<Option<Rc<Made>>>,
}

#[derive(Clone, Copy)]
struct Choices {
    wants_inputs: Signal<bool>,
    stage: Signal<MeshStage>,
    view: Signal<Option<u32>>,
    picked: Signal<Option<Picked>>,
    row: Signal<Option<u32>>,
    scroll: Signal<u32>,
}

/// A primitive, by the ID that a history gives it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Picked {
    eid: Eid,
    id: u32,
}

/// One instance of a draw, after one stage.
struct Made {
    eid: Eid,
    instance: u32,
    view: Option<u32>,
    vertices: Vertices,
    /// For each primitive, its ID and the rows of its corners.
    primitives: Vec<u32>,
    census: Census,
    /// `None` if the stage writes no position.
    space: Option<Space>,
}

impl Choices {
    fn of(session: Session) -> Self {
        Self {
            wants_inputs: session.setting("mesh.inputs", false),
            stage: session.setting("mesh.stage", MeshStage::Last),
            view: session.setting("mesh.view", None),
            picked: session.setting("mesh.primitive", None),
            row: session.setting("mesh.row", None),
            scroll: session.setting("mesh.scroll", 0),
        }
    }

    fn go_to_row(self, row: u32) {
        self.row.set(Some(row));
        self.scroll.set(row.saturating_sub(ROWS_ABOVE));
    }
}

/// Has the panel show a primitive as the rasteriser gets it, as part of a move.
pub fn pick_primitive(session: Session, eid: Eid, id: u32) {
    let choices = Choices::of(session);
    choices.wants_inputs.set(false);
    choices.stage.set(MeshStage::Last);
    choices.picked.set(Some(Picked { eid, id }));
    choices.row.set(None);
}

impl Outputs {
    pub fn new(shown: Shown) -> Self {
        let (session, choices) = (shown.session, Choices::of(shown.session));
        let has_replay = create_selector(move || session.replay.absence().is_none());
        let shows_inputs = create_selector(move || choices.wants_inputs.get() || !has_replay.get());
        let request = create_selector(move || {
            let stage = if shows_inputs.get() { MeshStage::Vertex } else { choices.stage.get() };
            let request = Request { eid: shown.eid.get(), stage, instance: shown.instance(), view: choices.view.get() };
            (shown.instances() > 0 && has_replay.get()).then_some(request)
        });
        let made = load(move || {
            session.replay.track();
            let request = request.get();
            async move {
                let Some(request) = request else { return Ok(None) };
                Ok(Some(Rc::new(request.make(session).await?)))
            }
        });
        let outputs = Self { shown, choices, shows_inputs, made };
        create_effect(move || {
            let first = outputs.picked_corners().first().copied();
            if let Some(row) = first.filter(|_| choices.row.get_untracked().is_none()) {
                spawn_local_scoped(async move { choices.go_to_row(row) });
            }
        });
        outputs
    }

    /// It can be that of the draw before. It is tracked, as are the other questions.
    fn latest(self) -> Option<Rc<Made>> {
        (*self.made.get()?).clone()
    }

    fn current(self) -> Option<Rc<Made>> {
        let (is_busy, eid) = (self.made.is_busy.get(), self.shown.eid.get());
        self.latest().filter(|made| !is_busy && made.eid == eid)
    }

    /// The rows of the picked primitive. Tessellation and geometry shaders make many with one ID, and of those it is the
    /// one with the selected row.
    fn picked_corners(self) -> Vec<u32> {
        let (made, picked, row) = (self.current(), self.choices.picked.get(), self.choices.row.get());
        let Some((made, picked)) = made.zip(picked).filter(|(made, picked)| made.eid == picked.eid) else {
            return Vec::new();
        };
        let mut namesakes = made.primitives().filter(|&(id, _)| id == picked.id).map(|(_, corners)| corners);
        let with_row = namesakes.clone().find(|corners| row.is_some_and(|row| corners.contains(&row)));
        with_row.or_else(|| namesakes.next()).unwrap_or_default().to_vec()
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Request {
    eid: Eid,
    stage: MeshStage,
    instance: u32,
    view: Option<u32>,
}

impl Request {
    /// The choices outlive the draw that they were made for, so the first question is one that any draw can answer.
    async fn make(self, session: Session) -> Result<Made> {
        let stage = if self.stage == MeshStage::Vertex { self.stage } else { MeshStage::Last };
        let first = Self { stage, view: None, ..self }.ask(session).await?;
        let Mesh { stage: last, stages, views, .. } = &first.0;
        let stage = if stages.contains(&self.stage) { self.stage } else { *last };
        let view = self.view.filter(|view| views.iter().skip(1).any(|other| other == view));
        let (mesh, data) = match stage == *last && view.is_none() {
            true => first,
            false => Self { stage, view, ..self }.ask(session).await?,
        };
        if (mesh.rows as usize).saturating_mul(mesh.row_words()) > data.len() / 4 {
            return Err("replay gave fewer vertices than it counted".into());
        }
        let view = view.or(mesh.views.first().copied());
        let vertices = Vertices::new(mesh, &data);
        let primitives =
            vertices.primitives().flat_map(|(id, rows)| [id].into_iter().chain(rows.iter().copied())).collect();
        // Each takes a pass over what can be millions of rows, so input is heard between them.
        sleep(0).await;
        let census = Census::of(&vertices);
        sleep(0).await;
        let space = Space::of(&vertices);
        Ok(Made { eid: self.eid, instance: self.instance, view, vertices, primitives, census, space })
    }

    async fn ask(self, session: Session) -> Result<(Mesh, Vec<u8>)> {
        let Self { eid, stage, instance, view } = self;
        match untrack(|| session.replay.explain(Command::Mesh { eid, stage, instance, view })).await? {
            (Reply::Mesh(mesh), data) => Ok((mesh, data)),
            _ => Err("replay gave no mesh".into()),
        }
    }
}

impl Made {
    fn mesh(&self) -> &Mesh {
        &self.vertices.mesh
    }

    /// Each with its ID and the rows of its corners. It can skip ahead at no cost.
    fn records(&self) -> std::slice::ChunksExact<'_, u32> {
        self.primitives.chunks_exact((self.mesh().corners as usize).saturating_add(1))
    }

    fn primitives(&self) -> impl Iterator<Item = (u32, &[u32])> + Clone {
        self.records().map(|record| (record[0], &record[1..]))
    }
}
