//! The choice of stage and view, and what can be done with the selected vertex.

use rdc_protocol::explain::{Invocation, MeshStage};

use super::Outputs;
use crate::{panels::debugger, prelude::*};

impl Outputs {
    /// It is there while replay can run the draw on show.
    pub fn toolbar(self) -> View {
        let picked = move || {
            let id = self.choices.picked.get().filter(|_| !self.picked_corners().is_empty())?.id;
            Some(View::from(txt("picked", format!("Primitive {id}"))))
        };
        let is_hidden = move || self.shown.session.replay.absence().is_some() || self.shown.instances() == 0;
        let controls = (self.stages(), self.views(), el("grow"), picked, self.debug_button());
        el("toolbar outputs").bool_attr("hidden", is_hidden).children(controls).into()
    }

    /// `None` stands for the inputs.
    fn stages(self) -> View {
        let choices = self.choices;
        let stages =
            create_selector(move || self.latest().map_or(vec![MeshStage::Last], |made| made.mesh().stages.clone()));
        let last = move || stages.with(|stages| stages.last().copied());
        let chosen = move || match choices.stage.get() {
            _ if self.shows_inputs.get() => None,
            stage if stages.with(|stages| stages.contains(&stage)) => Some(stage),
            _ => last(),
        };
        let choose = move |stage: Option<MeshStage>| {
            batch(|| {
                choices.wants_inputs.set(stage.is_none());
                choices.stage.set(stage.filter(|_| stage != last()).unwrap_or(MeshStage::Last));
            });
        };
        View::from_dynamic(move || {
            let options = [None].into_iter().chain(stages.get_clone().into_iter().map(Some));
            tabs_of(options.map(|stage| (stage, title(stage).into())).collect(), chosen, choose)
        })
    }

    fn views(self) -> View {
        let views = create_selector(move || self.latest().map(|made| made.mesh().views.clone()).unwrap_or_default());
        View::from_dynamic(move || {
            let options =
                Vec::from_iter(views.get_clone().into_iter().map(|view| (Some(view), format!("View {view}"))));
            let chosen = move || self.latest()?.view;
            (options.len() > 1).then(|| choice_of("View", options, chosen, move |view| self.choices.view.set(view)))
        })
    }

    fn debug_button(self) -> View {
        let subject = create_selector(move || {
            let (made, vertex) = self.current().zip(self.choices.row.get())?;
            let is_vertex = made.mesh().stage == MeshStage::Vertex && vertex < made.mesh().rows;
            made.vertices.index(vertex).filter(|_| is_vertex)?;
            Some((made.eid, Invocation::Vertex { vertex, instance: made.instance, view: made.view }))
        });
        let session = self.shown.session;
        button("Debug the vertex", move || _ = subject.get().map(|(eid, it)| debugger::open(session, eid, it)))
            .title("Show the values of each line of the vertex shader, for the selected row of Input or Vertex")
            .disabled(move || subject.get().is_none())
            .into()
    }
}

fn title(stage: Option<MeshStage>) -> &'static str {
    match stage {
        None => "Input",
        Some(MeshStage::Vertex) => "Vertex",
        Some(MeshStage::TessControl) => "Tess control",
        Some(MeshStage::TessEvaluation) => "Tess evaluation",
        Some(MeshStage::Geometry) => "Geometry",
        Some(_) => "Output",
    }
}
