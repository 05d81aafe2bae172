//! The page as a whole: which screen is up, and what leads from one to the next.

mod arrival;
mod desk;
mod export;
mod intake;
mod keys;
mod messages;
mod opening;
mod panes;
mod top_bar;
mod welcome;
mod workspace;

use futures_channel::oneshot;
use web_sys::File;

use self::arrival::Awaited;
pub use self::{
    desk::Desk,
    export::ExportFile,
    intake::file_button,
    messages::Problem,
    opening::{Opened, Opening, member_chooser, open_capture},
    panes::frame as panel_frame,
    welcome::served_button,
};
use crate::{
    panels::share,
    prelude::*,
    session::{Store, push_address},
    sidecar::Sidecar,
    worker::Remote,
};

#[derive(Clone, Copy)]
pub struct App {
    pub sidecar: Sidecar,
    /// The open captures.
    desk: Signal<Option<Desk>>,
    /// Those that were open before, to which the user can go back.
    shelved: Signal<Option<Desk>>,
    /// A screen that stands in for the workspace for a while, such as that of a file being opened.
    cover: Signal<Option<Rc<dyn Fn() -> View>>>,
    /// The view that the address asks for, while its capture is not open.
    awaited: Signal<Option<Awaited>>,
    /// Dropped when the address changes again, which ends the way to the last one's view.
    arriving: Signal<Option<oneshot::Sender<()>>>,
    /// What went wrong with the user's last request of the page as a whole.
    problem: Signal<Option<Problem>>,
    /// Started ahead of need, so that a dropped file does not wait for it.
    spare_worker: Signal<Option<Remote>>,
    /// `light`, `dark`, or empty for the system's.
    theme: Signal<String>,
    shows_keys: Signal<bool>,
    pub store: Store,
}

pub fn start() {
    sycamore::render(|| {
        let app = App {
            sidecar: Sidecar::start(),
            desk: create_signal(None),
            shelved: create_signal(None),
            cover: create_signal(None),
            awaited: create_signal(None),
            arriving: create_signal(None),
            problem: create_signal(None),
            spare_worker: create_signal(Some(Remote::start("page"))),
            theme: remembered("theme", String::new()),
            shows_keys: create_signal(false),
            store: Store::here(),
        };
        create_effect(move || {
            document().document_element().inspect(|root| _ = root.set_attribute("data-theme", &app.theme.get_clone()));
        });
        arrival::attach(app);
        let overlays = (intake::attach(app), keys::attach(app));
        let session = create_selector(move || app.session());
        let screen = move || match app.cover.get_clone() {
            Some(cover) => untrack(|| cover()),
            None => {
                let session = session.get();
                untrack(|| session.map_or_else(|| welcome::view(app), workspace::view))
            }
        };
        (el("app").children(screen), overlays).into()
    });
}

impl App {
    /// The capture in front. It is tracked.
    pub fn session(self) -> Option<Session> {
        self.desk.get()?.front.get()
    }

    /// Shows a screen in place of the workspace. The open capture stays open behind it.
    pub fn cover(self, screen: impl Fn() -> View + 'static) {
        batch(|| {
            self.problem.set(None);
            self.cover.set(Some(Rc::new(screen)));
        });
    }

    /// Returns to the open capture, or to the first screen.
    pub fn uncover(self) {
        if self.cover.with_untracked(Option::is_some) {
            self.cover.set(None);
        }
    }

    /// Opens a capture, an archive of captures, or a file with a report, a link or notes.
    pub fn open(self, file: File) {
        self.spawn(async move {
            if !share::offer_file(self, &file).await {
                self.cover(move || opening::view(self, file.clone(), None));
            }
        });
    }

    /// Runs a task that outlives the screen.
    pub fn spawn(self, task: impl Future<Output = ()> + 'static) {
        self.store.spawn(task);
    }

    /// Returns to the first screen, which offers the way back.
    pub fn close(self) {
        self.replace_desk(None);
        push_address();
    }

    /// Gives up on the screen that covers the workspace, and says why.
    pub fn fail(self, cause: Failure) {
        batch(|| {
            self.uncover();
            self.report(cause);
        });
    }

    /// Shelves the open captures, and closes those that were shelved before.
    fn replace_desk(self, desk: Option<Desk>) {
        batch(|| {
            if let Some(open) = self.desk.replace(desk) {
                open.is_shelved.set(true);
                self.shelved.replace(Some(open)).filter(|&old| Some(old) != desk).inspect(|old| old.store.dispose());
            } else if self.shelved.get_untracked() == desk {
                self.shelved.set(None);
            }
            desk.inspect(|desk| desk.is_shelved.set(false));
            self.problem.set(None);
            self.uncover();
        });
    }

    fn take_worker(self) -> Remote {
        self.spare_worker.take_silent().unwrap_or_else(|| Remote::start("page"))
    }
}
