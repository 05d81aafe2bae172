//! One open capture, as the page sees it: what is selected, and whom to ask.

use std::any::Any;

use rdc_core::frame::Readbacks;
use rdc_session::{Extent, Fetch, ReadsBuffers, queries::events::Subject};
use wasm_bindgen::JsValue;
use web_sys::{File, PopStateEvent};

use crate::{
    app::App,
    prelude::*,
    sidecar::{Replay, Status},
    worker::{Remote, Settle, from_js, to_js},
};

/// Where the user is. Back and Forward move between these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub panel: Panel,
    /// At first the frame's last event. It is 0 only in a frame with no events.
    pub eid: Eid,
    /// A chunk that was chosen by itself, and not through an event.
    pub chunk: Option<u32>,
    pub resource: Option<ResourceId>,
}

#[derive(Clone, Copy)]
pub struct Session {
    pub app: App,
    pub place: ReadSignal<Place>,
    /// The parts of `place`, each of which notifies only of its own changes.
    pub eid: ReadSignal<Eid>,
    pub resource: ReadSignal<Option<ResourceId>>,
    pub panel: ReadSignal<Panel>,
    /// It is set again when replay settles the frame, and IDs may have changed.
    pub extent: Signal<Extent>,
    pub replay: Replay,
    pub file: ReadSignal<File>,
    /// Which capture of an archive.
    pub member: Option<u32>,
    current: Signal<Place>,
    /// Tells this capture's entries in the tab's history from those of earlier ones.
    stamp: f64,
    worker: ReadSignal<Remote>,
    shared: Signal<Vec<Rc<dyn Any>>>,
    scope: NodeHandle,
}

impl Session {
    pub fn new(app: App, worker: Remote, file: File, member: Option<u32>, extent: Extent) -> Self {
        let current =
            create_signal(Place { panel: Panel::Overview, eid: extent.last_eid, chunk: None, resource: None });
        let session = Self {
            app,
            place: *current,
            eid: create_selector(move || current.get().eid),
            resource: create_selector(move || current.get().resource),
            panel: create_selector(move || current.get().panel),
            extent: create_signal(extent),
            replay: Replay::new(),
            file: *create_signal(file),
            member,
            current,
            stamp: js_sys::Date::now(),
            worker: *create_signal(worker),
            shared: create_signal(Vec::new()),
            scope: use_current_scope(),
        };
        session.record(false);
        listen(&window(), "popstate", move |event: PopStateEvent| {
            if let Ok((stamp, place)) = from_js::<(f64, Place)>(event.state())
                && stamp == session.stamp
            {
                current.set(place);
            }
        });
        session.replay.attach(session);
        session
    }

    pub fn worker(self) -> Remote {
        self.worker.get_clone_untracked()
    }

    /// Asks the capture's worker. Under [`load`], it is asked again when the frame is settled.
    pub fn ask<Q: Query>(self, query: Q) -> impl Future<Output = Result<Q::Answer>> + 'static {
        self.extent.track();
        let worker = self.worker();
        async move { worker.ask(query).await }
    }

    /// Asks the worker, and asks again with replay's bytes if the answer wants any. If replay fails, the answer stands,
    /// and says itself that it may be out of date.
    pub fn ask_current<Q: ReadsBuffers>(self, query: Q) -> impl Future<Output = Result<Q::Answer>> + 'static {
        let can_replay = self.replay.status.with(|status| matches!(status, Status::Ready(_)));
        let mut fetch = Fetch::new(query);
        let first = self.ask(fetch.query());
        async move {
            let mut answer = first.await?;
            loop {
                let wanted = fetch.wanted(&answer);
                if wanted.is_empty() || !can_replay {
                    return Ok(answer);
                }
                for span in wanted {
                    let reply = untrack(|| self.replay.ask(rdc_session::read_command(span)));
                    let Ok((_, bytes)) = reply.await else { return Ok(answer) };
                    fetch.supply(span, bytes);
                }
                answer = self.worker().ask(fetch.query()).await?;
            }
        }
    }

    /// The answer to a query that follows the signals which `make` reads. Each new query cancels the one before; to have
    /// every one answered, await [`ask`](Self::ask).
    pub fn query<Q: Query>(self, mut make: impl FnMut() -> Q + 'static) -> Loaded<Q::Answer> {
        load(move || self.ask(make()))
    }

    /// The one value of type `T`, which lives as long as the capture is open, with the signals and effects it makes.
    pub fn shared<T: Clone + 'static>(self, make: impl FnOnce() -> T) -> T {
        let found = self.shared.with_untracked(|all| all.iter().find_map(|value| value.downcast_ref::<T>().cloned()));
        found.unwrap_or_else(|| {
            let value = self.scope.run_in(|| untrack(make));
            self.shared.update_silent(|all| all.push(Rc::new(value.clone())));
            value
        })
    }

    /// Runs a task that goes on when its panel is left, and ends when the capture is closed.
    pub fn spawn(self, task: impl Future<Output = ()> + 'static) {
        self.scope.run_in(|| spawn_local_scoped(task));
    }

    /// Moves, as a link does: Back returns.
    pub fn go(self, change: impl FnOnce(&mut Place)) {
        self.change(change, true);
    }

    /// Moves, as an arrow key does: Back passes over it.
    pub fn step(self, change: impl FnOnce(&mut Place)) {
        self.change(change, false);
    }

    pub fn select_event(self, eid: Eid) {
        self.go(|place| place.select(eid));
    }

    pub fn select_chunk(self, chunk: u32) {
        self.go(|place| (place.chunk, place.panel) = (Some(chunk), Panel::Event));
    }

    pub fn select_resource(self, resource: ResourceId, panel: Panel) {
        self.go(|place| (place.resource, place.panel) = (Some(resource), panel));
    }

    pub(crate) async fn settle(self, readbacks: Readbacks) -> Result<()> {
        let before = self.extent.get_untracked();
        let extent = self.worker().establish(Settle(readbacks), |_| ()).await?;
        batch(|| {
            self.extent.set(extent);
            self.step(|place| place.eid = if place.eid == before.last_eid { extent.last_eid } else { place.eid });
        });
        Ok(())
    }

    fn change(self, change: impl FnOnce(&mut Place), is_new_entry: bool) {
        let mut place = self.place.get_untracked();
        change(&mut place);
        let last = self.extent.get_untracked().last_eid;
        place.eid = place.eid.max(1).min(last);
        if place != self.place.get_untracked() {
            self.current.set(place);
            self.record(is_new_entry);
        }
    }

    fn record(self, is_new_entry: bool) {
        let state = to_js(&(self.stamp, self.place.get_untracked())).unwrap_or(JsValue::NULL);
        // Browsers refuse entries that come too fast, which costs only that entry.
        let _ = window().history().and_then(|history| {
            if is_new_entry { history.push_state(&state, "") } else { history.replace_state(&state, "") }
        });
    }
}

impl Place {
    pub fn subject(self) -> Subject {
        self.chunk.map_or(Subject::Event(self.eid), Subject::Chunk)
    }

    /// The overview says nothing of an event, so it gives way.
    pub fn select(&mut self, eid: Eid) {
        (self.eid, self.chunk) = (eid, None);
        if self.panel == Panel::Overview {
            self.panel = Panel::Event;
        }
    }
}
