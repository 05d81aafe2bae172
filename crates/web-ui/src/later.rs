//! The part of the page that opening a capture does not wait for. With the `split` feature, its code is a
//! file of its own, `split_panels.wasm`.
//!
//! Code is in that file if nothing reaches it but [`Later::linked`].

use std::{cell::Cell, pin::Pin};

use crate::{
    app::{self, App},
    finding,
    navigator::filter::{self, Search},
    panels::{self, diff, edits, notes, share, state},
    prelude::*,
    worker::{self, FileHandle, Found},
};

#[derive(Clone, Copy)]
pub struct Later {
    pub view: fn(Panel, Session) -> View,
    /// The lines under the top bar.
    pub banners: fn(Session) -> View,
    /// A small picture of a target, as an event leaves it.
    pub pass_thumbnail: fn(Session, Eid, rdc_protocol::Subresource) -> View,
    /// The viewer of an event's targets.
    pub targets: fn(Session, Panel, ReadSignal<Option<Eid>>) -> View,
    /// The line under the tabs that steps through a resource's uses.
    pub following: fn(Session) -> View,
    /// In the top bar, which side of a diff is on show.
    pub diff_sides: fn(Session) -> View,
    /// The marks of problems and API errors among some events, and of those that replay leaves out.
    pub problem_marks: fn(Session, std::ops::Range<Eid>) -> View,
    /// In the top bar, how many errors the frame has.
    pub problem_badge: fn(Session) -> View,
    /// The problems with which the overview begins.
    pub problem_summary: fn(Session) -> View,
    /// The marks of skipped and edited work among some events.
    pub edit_marks: fn(Session, std::ops::Range<Eid>) -> View,
    /// The menu that skips or isolates the selected events.
    pub edit_actions: fn(Session, ReadSignal<Option<std::ops::Range<Eid>>>) -> View,
    /// The lines that say what is wrong with a filter in the event tree's search.
    pub filter_report: fn(Session, Search) -> View,
    /// The button that lists a filter's fields.
    pub filter_fields: fn(Search) -> View,
    register: fn(&mut Registry),
    /// Gives whether the offer holds a link, a report, notes or edits.
    pub receive: fn(App, share::Offer) -> bool,
    pub open_archive: fn(FileHandle, Option<u32>) -> Pending<Found>,
    pub opened: fn(Session),
    /// Starts a measurement of the frame.
    pub measure: fn(Session),
}

type Pending<T> = Pin<Box<dyn Future<Output = Result<T>>>>;
type Fetch = fn() -> Pending<Later>;

thread_local! {
    static FETCH: Cell<Option<Fetch>> = const { Cell::new(None) };
    static FETCHED: Cell<Option<Later>> = const { Cell::new(None) };
}

/// A view whose code comes later. Until then, its place says that it is loading.
pub fn part(view: impl Fn(Later) -> View + 'static) -> View {
    match Later::fetched() {
        Some(later) => view(later),
        None => load(Later::fetch).view(move |later| view(*later)),
    }
}

/// A view whose code comes later, and which nobody waits for. A panel tells of a failure to fetch that code.
pub fn extra(view: impl Fn(Later) -> View + 'static) -> View {
    if let Some(later) = Later::fetched() {
        return view(later);
    }
    let later = load(Later::fetch);
    View::from_dynamic(move || later.get().map(|later| untrack(|| view(*later))))
}

impl Later {
    pub fn linked() -> Self {
        let register = |registry: &mut Registry| {
            rdc_session::queries::register_detailed(registry);
            registry.job::<app::ExportFile>().job::<diff::Compare>();
            registry.job::<worker::NameResources>().job::<worker::LearnDescriptors>();
        };
        let opened = |session| {
            edits::opened(session);
            notes::opened(session);
            finding::opened(session);
            share::opened(session);
            state::prepare(session);
        };
        let open_archive = |file, member| -> Pending<Found> { Box::pin(worker::open_archive(file, member)) };
        Self {
            view: panels::view_any,
            following: panels::resources::following::strip,
            banners: |session| {
                (
                    edits::bar(session),
                    share::banner(session),
                    notes::attach(session),
                    finding::stage(session),
                    panels::debugger::key(session),
                )
                    .into()
            },
            pass_thumbnail: panels::textures::pass_thumbnail,
            targets: panels::event::target::view,
            diff_sides: diff::toolbar,
            problem_marks: |session, events| {
                (panels::problems::marks(session, events.clone()), crate::navigator::problems::marks(session, events))
                    .into()
            },
            problem_badge: panels::problems::badge,
            problem_summary: panels::problems::summary,
            edit_marks: edits::event_marks,
            edit_actions: edits::event_actions,
            filter_report: filter::report,
            filter_fields: filter::fields,
            register,
            // A note can quote a link, so notes are looked for first.
            receive: |app, offer| {
                edits::receive(app, &offer) || notes::receive(app, &offer) || share::receive(app, offer)
            },
            open_archive,
            opened,
            measure: panels::profiler::measure,
        }
    }

    pub fn comes_from(fetch: Fetch) {
        FETCH.set(Some(fetch));
    }

    pub fn fetched() -> Option<Self> {
        FETCHED.get()
    }

    pub async fn fetch() -> Result<Self> {
        let fetched = FETCH.get().expect("main says where it comes from")().await;
        FETCHED.set(fetched.as_ref().ok().copied());
        fetched.map_err(|_| "this part of the page could not be loaded. Check that its host still answers".into())
    }

    /// Fetches it ahead of need, while the page's host still answers.
    pub fn prefetch() {
        wasm_bindgen_futures::spawn_local(async { _ = Self::fetch().await });
    }

    /// Takes a request that the first part could not answer.
    pub async fn register(registry: &mut Registry<'_>) {
        if !registry.has_answered() {
            match Self::fetch().await {
                Ok(later) => (later.register)(registry),
                Err(cause) => registry.answer(Err(cause)),
            }
        }
    }
}
