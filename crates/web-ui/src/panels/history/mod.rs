//! All that touched one pixel, and the way from it back to the geometry that made it.

mod details;
mod moves;
mod names;
mod rows;
mod trail;
mod values;

use futures_util::future::OptionFuture;
use rdc_protocol::explain::{Command, History, Reply, Spot, Touch, TouchKind};

pub use self::moves::{follow_image, open, open_beside};
use self::names::Names;
use crate::{prelude::*, session::Beside};

const ADVICE: &str = "Right-click a pixel in the Textures or Event panel, or point at it and press H, to see all that \
                      touched it and the draw that it comes from.";

/// The panel's settings.
#[derive(Clone, Copy)]
struct Choices {
    spot: Signal<Option<Spot>>,
    /// An index of the touches. With none, it is the one that is seen in the pixel.
    touch: Signal<Option<u32>>,
    scroll: Signal<u32>,
    hides_rejected: Signal<bool>,
}

impl Choices {
    fn of(session: Session) -> Self {
        Self {
            spot: session.setting("history.spot", None),
            touch: session.setting("history.touch", None),
            scroll: session.setting("history.scroll", 0),
            hides_rejected: session.setting("history.hide_rejected", false),
        }
    }

    fn start_at(self, spot: Spot) {
        self.spot.set(Some(spot));
        self.touch.set(None);
        self.scroll.set(0);
    }
}

struct Listed {
    history: History,
    names: Names,
    /// The index of the touch that is seen in the pixel.
    visible: Option<u32>,
}

impl Listed {
    fn touch(&self, index: u32) -> Option<&Touch> {
        self.history.touches.get(index as usize)
    }
}

pub fn view(session: Session) -> View {
    let choices = Choices::of(session);
    let absence = create_selector(move || match session.replay.absence() {
        Some(absence) => Some(format!("A pixel's history comes from replay. {absence}")),
        None => choices.spot.get().is_none().then(|| ADVICE.to_owned()),
    });
    View::from_dynamic(move || absence.get_clone().map_or_else(|| untrack(|| panel(session, choices)), empty))
}

fn panel(session: Session, choices: Choices) -> View {
    let spot = create_selector(move || choices.spot.get());
    let listed = load(move || {
        let asking = OptionFuture::from(spot.get().map(|spot| list(session, spot)));
        async move { asking.await.unwrap_or_else(|| Err(ADVICE.into())) }
    });
    // The device answers in turn, and the trail takes longer.
    let answered = create_selector(move || Some(listed.get().filter(|_| !listed.is_busy.get())?.history.spot));
    let has_failed = create_selector(move || listed.outcome.with(|outcome| matches!(outcome, Some(Err(_)))));
    let trail = move || (!has_failed.get()).then(|| untrack(|| trail::view(session, answered)));
    let body = listed.view(move |listed| body(session, choices, listed));
    (toolbar(session, choices, listed), trail, body).into()
}

fn list(session: Session, Spot { eid, image, pixel }: Spot) -> impl Future<Output = Result<Listed>> + 'static {
    let reply = session.replay.explain(Command::History { eid, image: Some(image), pixel });
    async move {
        let (Reply::History(history), _) = reply.await? else { return Err("replay gave no history".into()) };
        let sources = history.touches.iter().filter_map(|touch| touch.source);
        let names = Names::fetch(session, &history.touches, sources.chain([history.spot])).await?;
        let visible = history.visible().and_then(|seen| history.touches.iter().position(|it| std::ptr::eq(it, seen)));
        Ok(Listed { visible: visible.map(|index| index as u32), history, names })
    }
}

fn toolbar(session: Session, choices: Choices, listed: Loaded<Listed>) -> View {
    let title = move || {
        let listed = listed.get()?;
        let spot = listed.history.spot;
        let words = (tags::strong().children(listed.names.place(spot)), format!(" up to event {}", spot.eid));
        Some(View::from(words))
    };
    let visible = move || {
        let listed = listed.get().filter(|_| !listed.is_busy.get())?;
        let touch = listed.touch(listed.visible?)?;
        Some((Spot { eid: touch.eid, ..listed.history.spot }, touch.kind))
    };
    let go = move || {
        if let Some((spot, _)) = visible() {
            session.go(|place| {
                choices.touch.set(None);
                moves::visit(session, spot, place);
            });
        }
    };
    let label = move || match visible() {
        Some((_, kind)) if kind != TouchKind::Fragment => "Go to the event",
        _ => "Go to the draw",
    };
    let go = button(label, go).title("Select the event whose work is seen in this pixel");
    let close = move || {
        let usual = Some(Beside::remembered()).filter(|&usual| usual != Beside::Panel(Panel::History));
        session.go(|place| place.beside = usual.unwrap_or_default());
    };
    let close = dismiss_button(close).bool_attr("hidden", move || session.beside.get() != Some(Panel::History));
    let actions = (checkbox("Hide rejected", choices.hides_rejected), go.disabled(move || visible().is_none()), close);
    el("toolbar").children((el("spot").children(title), actions)).into()
}

fn body(session: Session, choices: Choices, listed: Rc<Listed>) -> View {
    let notes: Vec<_> = listed.history.notes.iter().map(|note| notice(values::sentence(note))).collect();
    if listed.history.touches.is_empty() {
        let eid = listed.history.spot.eid;
        return (notes, empty(format!("Nothing touches this pixel up to event {eid}. It is as the frame began.")))
            .into();
    }
    let visible = listed.visible;
    let selected = create_selector(move || choices.touch.get().or(visible));
    let rows = rows::view(session, choices, listed.clone(), selected);
    let details = move || Some(details::view(session, &listed, listed.touch(selected.get()?)?));
    (notes, rows, el("touch").children(details)).into()
}
