//! One variable over the whole draw, as a picture under the code. A click in it debugs that pixel.

use rdc_protocol::explain::{Command, Invocation, Number, Reply};
use rdc_views::debugger::Painting;

use super::{position::Position, value};
use crate::prelude::*;

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Site {
    eid: Eid,
    site: u32,
    layer: u32,
}

fn chosen(session: Session) -> Signal<Option<Site>> {
    session.setting("debugger.paint", None)
}

/// What is to be painted at the selected event.
pub fn wanted(session: Session) -> ReadSignal<Option<Site>> {
    let chosen = chosen(session);
    create_selector(move || chosen.get().filter(|site| site.eid == session.eid.get()))
}

pub fn show(position: Position, site: u32) {
    let Invocation::Fragment { layer, .. } = position.execution().trace().invocation else { return };
    chosen(position.session).set(Some(Site { eid: position.eid, site, layer: layer.unwrap_or(0) }));
}

pub fn view(session: Session, wanted: ReadSignal<Option<Site>>) -> View {
    let painting = load(move || {
        let asking =
            wanted.get().map(|Site { eid, site, layer }| session.replay.explain(Command::Paint { eid, site, layer }));
        async move {
            let Some(asking) = asking else { return std::future::pending().await };
            let (Reply::Painted(painted), data) = asking.await? else { return Err("replay painted nothing".into()) };
            Ok(Painting::new(painted, data)?)
        }
    });
    let component = session.setting("debugger.component", None::<usize>);
    let fits = session.setting("debugger.fits", true);
    let range = create_selector(move || painting.get()?.range(component.get()));
    let picture = move || {
        let shown = range.get().filter(|_| fits.get()).unwrap_or([0.0, 1.0]);
        Some(Rc::new(painting.get()?.picture(component.get(), shown).into()))
    };
    let values = move |Pixel { x, y }| match painting.get().and_then(|painting| painting.at(x, y)) {
        Some(values) => {
            let line = |(name, value): (&&str, f32)| txt("mono", format!("{name} {}", Number::from(value))).into();
            COMPONENTS.iter().zip(values).map(line).collect::<Vec<View>>().into()
        }
        None => txt("muted", "No fragment has it here").into(),
    };
    let name = move || painting.get().map(|painting| printable(&painting.name)).unwrap_or_default();
    let components = move || {
        let count = painting.get().map(|painting| painting.components).filter(|&count| count > 1)?;
        let each = (0..count).map(|index| (Some(index), COMPONENTS[index].into()));
        Some(tabs([(None, COMPONENTS[..count.min(3)].concat())].into_iter().chain(each).collect(), component))
    };
    let extent = move || match range.get() {
        Some([least, most]) => {
            ("from ", value::rounded(&[least.into()], None), " to ", value::rounded(&[most.into()], None)).into()
        }
        None => View::new(),
    };
    let toolbar = el("toolbar").children((
        tags::b().class("mono").children(name),
        components,
        tags::span().class("range").children(extent),
        checkbox("Fit to this range", fits),
        txt("muted grow", "NaN and infinity are magenta"),
        dismiss_button(move || chosen(session).set(None)),
    ));
    let has_picture = create_selector(move || painting.get().is_some());
    let image = move || -> View {
        match has_picture.get() {
            true => untrack(|| ImageView::new(session, "debugger.painting", picture).view(values, ()).into()),
            false => el("empty").into(),
        }
    };
    let note = move || Some(notice(printable(painting.get()?.note.as_ref()?)));
    el("stack painting").children((toolbar, note, painting.failure(), painting.marking(image))).into()
}
