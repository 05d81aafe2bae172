//! One invocation of a shader, with the values of every line. `rdc_views::debugger` holds what needs no page.

mod code;
mod controls;
mod field;
mod inspector;
mod painting;
mod position;
mod side;
mod subject;
mod value;

use rdc_protocol::explain::{Command, Invocation, Reply};
use rdc_session::queries::resources::Names;
use rdc_views::debugger::Execution;

pub use self::subject::{key, open};
use self::{
    position::Position,
    subject::{Chosen, Subject, Wanted},
};
use super::{event::target, resources::reached::Reached};
use crate::prelude::*;

/// The device's answer about one invocation.
struct Traced {
    eid: Eid,
    execution: Rc<Execution>,
}

pub fn view(session: Session) -> View {
    let subject = Subject::of(session);
    let chosen = create_selector(move || subject.wanted.get().chosen());
    let traced = load(move || {
        let asking = chosen
            .get()
            .map(|Chosen { eid, invocation }| (eid, session.replay.explain(Command::Trace { eid, invocation })));
        async move {
            let Some((eid, asking)) = asking else { return Ok(None) };
            let (Reply::Trace(trace), _) = asking.await? else { return Err("replay gave no trace".into()) };
            Ok(Some(Traced { eid, execution: Rc::new(Execution::new(*trace)?) }))
        }
    });
    let reached = Reached::follow(session);
    let painted = painting::wanted(session);
    let is_painting = create_selector(move || painted.get().is_some());
    // Without a trace there is nothing else to see, so the draw's target is offered to pin a pixel in.
    let offers_picture = create_selector(move || match subject.wanted.get() {
        _ if is_painting.get() || session.replay.absence().is_some() || session.shows(Panel::Textures) => false,
        Wanted::Pixel => true,
        Wanted::Invocation(Chosen { invocation: Invocation::Fragment { .. }, .. }) => {
            traced.outcome.with(|outcome| matches!(outcome, Some(Err(_))))
        }
        _ => false,
    });
    let picture = move || {
        let eid = || create_selector(move || Some(session.eid.get()));
        offers_picture.get().then(|| untrack(|| target::view(session, Panel::Debugger, eid())))
    };
    let body = traced.view(move |traced| match &*traced {
        Some(traced) => debugger(session, traced, reached),
        None => View::from_dynamic(move || absence(session, subject.wanted.get(), offers_picture.get())),
    });
    let painting = move || is_painting.get().then(|| untrack(|| painting::view(session, painted)));
    let panes = fixed_split("debugger.painting", Axis::Column, 0.55, (body, picture), painting);
    let heading = traced.marking(move || Some(heading(session, (*traced.get()?).as_ref()?)));
    (
        el("toolbar subject").children((subject.controls(), heading)),
        subject.failure(),
        el("stack debugging").flag("data-single", move || !is_painting.get()).children(panes),
    )
        .into()
}

fn absence(session: Session, wanted: Wanted, offers_picture: bool) -> View {
    match (wanted, session.replay.absence()) {
        (_, Some(absence)) => empty(format!("The debugger runs shaders in a replay. {absence}")),
        (Wanted::Pixel, _) if offers_picture => {
            el("hint muted").children("Click a pixel to debug its fragment.").into()
        }
        (Wanted::Pixel, _) => empty("Click a pixel in the picture to debug its fragment, or type one above."),
        (Wanted::Launch, _) => empty("This event runs no shader. Select a draw or a dispatch."),
        _ => el("empty pending").into(),
    }
}

fn debugger(session: Session, traced: &Traced, reached: Reached) -> View {
    let position = Position::new(session, traced.eid, traced.execution.clone());
    let trace = traced.execution.trace();
    let notes: Vec<_> = trace.notes.iter().map(|note| notice(printable(note))).collect();
    let code = if trace.steps.is_empty() { empty("The shader ran no line.") } else { code::view(position) };
    (notes, split("debugger", Axis::Row, 0.68, code, side::view(position, reached))).into()
}

/// Names what is on show, with nothing left to a default.
fn heading(session: Session, traced: &Traced) -> View {
    let trace = traced.execution.trace();
    let shader = trace.shader;
    let names = untrack(|| session.query(move || Names { ids: vec![shader] }));
    let name = move || names.get().map(|names| names.concat()).unwrap_or_default();
    let show = link(name, move || session.select_resource(shader, Panel::Shaders)).title("Show in Shaders");
    let form = (!trace.listing.is_source).then(|| View::from(txt("badge", "decompiled")));
    tags::span().class("invocation").children((describe(trace.invocation), " in ", show, " ", form)).into()
}

fn describe(invocation: Invocation) -> String {
    let (mut words, details) = match invocation {
        Invocation::Fragment { pixel: [x, y], layer, sample, primitive, instance } => {
            let [instance, layer] = [instance, layer].map(|number| number.filter(|&number| number > 0));
            let details = vec![("primitive", primitive), ("instance", instance), ("layer", layer), ("sample", sample)];
            (format!("Fragment at {x}, {y}"), details)
        }
        Invocation::Vertex { vertex, instance, view } => {
            (format!("Vertex {vertex}"), vec![("instance", Some(instance)), ("view", view)])
        }
        Invocation::Thread([x, y, z]) => (format!("Thread {x}, {y}, {z}"), Vec::new()),
        _ => ("An invocation".into(), Vec::new()),
    };
    words.extend(details.into_iter().filter_map(|(name, number)| Some(format!(", {name} {}", number?))));
    words
}
