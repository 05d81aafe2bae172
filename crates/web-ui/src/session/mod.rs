//! One open capture, as the page sees it: what is on show, and whom to ask.

mod address;
mod place;
mod recent;
mod selection;
mod settings;
mod store;
mod viewpoint;

use std::panic::Location;

use rdc_session::{Extent, Fetch, ReadsBuffers};
use web_sys::File;

use self::{address::Address, selection::Anchor, settings::Settings};
pub use self::{
    address::{file_name_in_history, push_address},
    place::{Beside, Place},
    recent::Recent,
    store::Store,
};
use crate::{
    app::{App, Desk, Opened, Problem},
    prelude::*,
    sidecar::Replay,
    worker::Remote,
};

#[derive(Clone, Copy)]
pub struct Session {
    pub app: App,
    pub desk: Desk,
    pub place: ReadSignal<Place>,
    /// Parts of `place`, each of which notifies only of its own changes.
    pub eid: ReadSignal<Eid>,
    pub panel: ReadSignal<Panel>,
    /// The second panel that is on show.
    pub beside: ReadSignal<Option<Panel>>,
    /// Setting it has every query asked again. Settling the frame does, because IDs may have changed.
    pub extent: Signal<Extent>,
    pub replay: Replay,
    pub file: ReadSignal<File>,
    /// Which capture of an archive.
    pub member: Option<u32>,
    /// The file's name, or that of the archive's member.
    pub name: ReadSignal<String>,
    /// The API's name.
    pub api: ReadSignal<String>,
    pub fingerprint: ReadSignal<String>,
    current: Signal<Place>,
    anchor: Signal<Option<Anchor>>,
    settings: Settings,
    address: Address,
    worker: ReadSignal<Remote>,
    store: Store,
}

impl PartialEq for Session {
    fn eq(&self, other: &Self) -> bool {
        self.store == other.store
    }
}

impl Session {
    /// It lives until it or its desk is closed.
    pub fn new(desk: Desk, opened: Opened) -> Self {
        let store = desk.store.child();
        store.run(|| {
            let current = create_signal(Place::first(opened.extent));
            let replay = Replay::new();
            let session = Self {
                app: desk.app,
                desk,
                place: *current,
                eid: create_selector(move || current.get().eid),
                panel: create_selector(move || current.get().panel),
                beside: create_selector(move || current.get().second_panel(replay.absence().is_none())),
                extent: create_signal(opened.extent),
                replay,
                file: *create_signal(opened.file),
                member: opened.member,
                name: *create_signal(opened.name),
                api: *create_signal(opened.api),
                fingerprint: *create_signal(opened.fingerprint),
                current,
                anchor: create_signal(None),
                settings: Settings::new(),
                address: Address::new(),
                worker: *create_signal(opened.worker),
                store,
            };
            replay.attach(session);
            create_effect(move || {
                if replay.is_ready() {
                    session.app.withdraw(|problem| problem.lacked_replay);
                }
            });
            session
        })
    }

    pub(crate) fn close(self) {
        self.store.dispose();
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
        self.replay.track();
        let can_replay = self.replay.is_ready();
        let mut fetch = Fetch::new(query);
        let first = self.ask(fetch.query());
        async move {
            let mut answer = first.await?;
            let mut left_out = Vec::new();
            loop {
                let wanted = fetch.wanted(&answer);
                if wanted.is_empty() || !can_replay {
                    Q::mark(&mut answer, left_out);
                    return Ok(answer);
                }
                for span in wanted {
                    let reply = untrack(|| self.replay.ask(rdc_session::read_command(span)));
                    let Ok((_, bytes)) = reply.await else { return Ok(answer) };
                    let Ok(making) = self.replay.making(span.eid, span.buffer).await else { return Ok(answer) };
                    let new: Vec<_> = making.left_out.into_iter().filter(|work| !left_out.contains(work)).collect();
                    left_out.extend(new);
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

    /// The one value of type `T`, which lives as long as the capture is open, with the signals and effects it makes. A
    /// choice of the user's is a [`setting`](Self::setting) instead.
    pub fn shared<T: Clone + 'static>(self, make: impl FnOnce() -> T) -> T {
        self.store.shared(make)
    }

    /// Runs a task that goes on when its panel is left, and ends when the capture is closed.
    pub fn spawn(self, task: impl Future<Output = ()> + 'static) {
        self.store.spawn(task);
    }

    /// Runs a task as [`spawn`](Self::spawn) does, and tells the user if it fails. That message goes once the same
    /// caller's task succeeds, or once replay arrives if there was none.
    #[track_caller]
    pub fn attempt(self, task: impl Future<Output = Result<()>> + 'static) {
        let caller = Location::caller();
        self.spawn(async move { self.conclude(caller, task.await) });
    }

    fn conclude(self, caller: &'static Location<'static>, outcome: Result<()>) {
        match outcome {
            Ok(()) => self.app.withdraw(|problem| problem.caller == Some(caller)),
            Err(cause) => {
                let lacked_replay = untrack(|| self.replay.absence().is_some());
                self.app.report_problem(Problem { cause, caller: Some(caller), lacked_replay });
            }
        }
    }
}
