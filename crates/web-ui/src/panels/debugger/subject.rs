//! Which invocation is debugged: the one that the user chose, or else the selected draw's at the pinned pixel.

use rdc_protocol::explain::Invocation;
use rdc_session::queries::invocations::{Classify, Launch};

use super::field::Field;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Chosen {
    pub eid: Eid,
    pub invocation: Invocation,
}

/// What there is to debug, or what is lacking for that.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// The worker has yet to say what the event is.
    Unknown,
    Launch,
    Pixel,
    Invocation(Chosen),
}

impl Wanted {
    pub fn chosen(self) -> Option<Chosen> {
        if let Self::Invocation(chosen) = self { Some(chosen) } else { None }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Fragment,
    Vertex,
    Compute,
}

#[derive(Clone, Copy)]
pub struct Subject {
    session: Session,
    launch: Loaded<(Eid, Option<Launch>)>,
    pub wanted: ReadSignal<Wanted>,
}

fn chosen(session: Session) -> Signal<Option<Chosen>> {
    session.setting("debugger.of", None)
}

/// Selects an event, and debugs one of its invocations. A fragment's pixel is pinned.
pub fn open(session: Session, eid: Eid, invocation: Invocation) {
    session.go_to(Panel::Debugger, |place| {
        place.select(eid);
        choose(session, Chosen { eid, invocation });
    });
}

fn choose(session: Session, it: Chosen) {
    chosen(session).set(Some(it));
    if let Invocation::Fragment { pixel: [x, y], .. } = it.invocation {
        ImageView::pin_of(session).set(Some(Pixel { x, y }));
    }
}

/// Owns the key that debugs the pinned pixel, from any panel.
pub fn key(session: Session) -> View {
    let debug = move || session.go_to(Panel::Debugger, |_| chosen(session).set(None));
    button("", debug).attr("data-key", "d").bool_attr("hidden", true).into()
}

fn fragment(Pixel { x, y }: Pixel, layer: Option<u32>) -> Invocation {
    Invocation::Fragment { pixel: [x, y], layer, sample: None, primitive: None, instance: None }
}

/// A vertex or a thread stays chosen from one event to the next. A fragment gives way to the pin, and to another draw.
fn wanted(eid: Eid, launch: Option<Launch>, chosen: Option<Chosen>, pin: Option<Pixel>) -> Wanted {
    let of_event = chosen.is_some_and(|chosen| chosen.eid == eid);
    let invocation = match (launch, chosen.map(|chosen| chosen.invocation)) {
        (None, _) => return Wanted::Launch,
        (Some(Launch::Dispatch), Some(thread @ Invocation::Thread(_))) => Some(thread),
        (Some(Launch::Dispatch), _) => Some(Invocation::Thread([0; 3])),
        (_, Some(vertex @ Invocation::Vertex { .. })) => Some(vertex),
        (_, Some(own @ Invocation::Fragment { pixel: [x, y], layer, .. })) if of_event => {
            pin.map(|pin| if pin == (Pixel { x, y }) { own } else { fragment(pin, layer) })
        }
        _ => pin.map(|pin| fragment(pin, None)),
    };
    invocation.map_or(Wanted::Pixel, |invocation| Wanted::Invocation(Chosen { eid, invocation }))
}

impl Subject {
    pub fn of(session: Session) -> Self {
        let launch = load(move || {
            let eid = session.eid.get();
            let asking = session.ask(Classify { eid });
            async move { Ok((eid, asking.await?)) }
        });
        let (chosen, pin) = (chosen(session), ImageView::pin_of(session));
        // What is on show stays until the worker has said what the new event is.
        let mut latest = Wanted::Unknown;
        let wanted = create_selector(move || {
            let (eid, chosen, pin) = (session.eid.get(), chosen.get(), pin.get());
            if let Some(launch) = launch.get().filter(|launch| launch.0 == eid) {
                latest = wanted(eid, launch.1, chosen, pin);
            }
            latest
        });
        Self { session, launch, wanted }
    }

    pub fn failure(self) -> View {
        self.launch.marking(self.launch.failure())
    }

    /// The choice of a stage, and the boxes for an invocation's numbers.
    pub fn controls(self) -> View {
        let stage = create_selector(move || match self.wanted.get() {
            Wanted::Unknown | Wanted::Launch => None,
            Wanted::Invocation(Chosen { invocation: Invocation::Vertex { .. }, .. }) => Some(Stage::Vertex),
            Wanted::Invocation(Chosen { invocation: Invocation::Thread(_), .. }) => Some(Stage::Compute),
            _ => Some(Stage::Fragment),
        });
        let is_draw = create_selector(move || matches!(stage.get(), Some(Stage::Fragment | Stage::Vertex)));
        let switch = move |stage| match stage {
            Some(Stage::Vertex) => self.choose(Invocation::Vertex { vertex: 0, instance: 0, view: None }),
            _ => chosen(self.session).set(None),
        };
        let tabs = move || {
            let stages = vec![(Some(Stage::Vertex), "Vertex".into()), (Some(Stage::Fragment), "Fragment".into())];
            is_draw.get().then(|| untrack(|| tabs_of(stages, move || stage.get(), switch)))
        };
        let boxes = move || {
            let fields: &[_] = match stage.get() {
                Some(Stage::Fragment) => &[Field::X, Field::Y, Field::Primitive, Field::Sample],
                Some(Stage::Vertex) => &[Field::Vertex, Field::Instance],
                Some(Stage::Compute) => &[Field::X, Field::Y, Field::Z],
                None => &[],
            };
            untrack(|| fields.iter().map(|&field| self.number(field)).collect::<Vec<_>>())
        };
        (tabs, boxes).into()
    }

    fn number(self, field: Field) -> View {
        let invocation = move || self.wanted.get().chosen().map(|chosen| chosen.invocation);
        let set = move |typed| self.choose(field.set(invocation().unwrap_or(fragment(Pixel::default(), None)), typed));
        let input = number_box(field.label(), move || field.get(invocation()?), set);
        tags::label().children((txt("muted", field.label()), input)).into()
    }

    fn choose(self, invocation: Invocation) {
        batch(|| choose(self.session, Chosen { eid: self.session.eid.get(), invocation }));
    }
}
