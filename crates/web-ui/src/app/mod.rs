//! The page as a whole: which screen is up, and what leads from one to the next.

mod export;
mod intake;
mod keys;
mod opening;
mod top_bar;
mod welcome;
mod workspace;

use web_sys::File;

pub use self::{export::ExportFile, intake::file_button};
use crate::{panels::share, prelude::*, sidecar::Sidecar, worker::Remote};

#[derive(Clone, Copy)]
pub struct App {
    pub sidecar: Sidecar,
    /// The open capture.
    pub session: Signal<Option<Session>>,
    screen: Signal<Option<Rc<dyn Fn() -> View>>>,
    /// Started ahead of need, so that a dropped file does not wait for it.
    spare_worker: Signal<Option<Remote>>,
    /// `light`, `dark`, or empty for the system's.
    theme: Signal<String>,
    shows_keys: Signal<bool>,
    scope: NodeHandle,
}

pub fn start() {
    sycamore::render(|| {
        let app = App {
            sidecar: Sidecar::start(),
            session: create_signal(None),
            screen: create_signal(None),
            spare_worker: create_signal(Some(Remote::start("page"))),
            theme: remembered("theme", String::new()),
            shows_keys: create_signal(false),
            scope: use_current_scope(),
        };
        create_effect(move || {
            document().document_element().inspect(|root| _ = root.set_attribute("data-theme", &app.theme.get_clone()));
        });
        let overlays = (intake::attach(app), keys::attach(app));
        let screen = move || {
            let screen = app.screen.get_clone();
            untrack(|| screen.map_or_else(|| welcome::view(app, None), |screen| screen()))
        };
        (el("app").children(screen), overlays).into()
    });
}

impl App {
    /// Replaces all that the page shows, and closes any capture.
    pub fn show(self, screen: impl Fn() -> View + 'static) {
        self.session.set(None);
        self.screen.set(Some(Rc::new(screen)));
    }

    /// Opens a capture, an archive of captures, or a file with a report or a link.
    pub fn open(self, file: File) {
        self.spawn(async move {
            if !share::offer_file(self, &file).await {
                self.show(move || opening::view(self, file.clone(), None));
            }
        });
    }

    /// Runs a task that outlives the screen.
    pub fn spawn(self, task: impl Future<Output = ()> + 'static) {
        self.scope.run_in(|| spawn_local_scoped(task));
    }

    /// Returns to the first screen.
    pub fn close(self) {
        self.show(move || welcome::view(self, None));
    }

    pub fn fail(self, cause: Failure) {
        self.show(move || welcome::view(self, Some(cause.clone())));
    }

    fn take_worker(self) -> Remote {
        self.spare_worker.take_silent().unwrap_or_else(|| Remote::start("page"))
    }
}
