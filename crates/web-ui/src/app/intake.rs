//! The ways in which a capture or a link reaches the page: dropped, chosen, pasted, in the address, or from the sidecar.

use web_sys::{ClipboardEvent, DragEvent, Element, Event, File, HtmlInputElement};

use super::App;
use crate::{
    panels::{diff, share},
    prelude::*,
};

/// Gives the overlay that shows while a file is dragged over the page.
pub fn attach(app: App) -> View {
    let read_address = move || {
        app.sidecar.take_token();
        share::offer_address(app, window().location().hash().unwrap_or_default())
    };
    let has_link = read_address();
    listen(&window(), "hashchange", move |_: Event| _ = read_address());
    listen(&window(), "paste", move |event: ClipboardEvent| {
        let Some(data) = event.clipboard_data().filter(|_| !is_typing(&event)) else { return };
        match data.files().and_then(|files| files.get(0)) {
            Some(file) => app.open(file),
            None => share::offer_text(app, data.get_data("text/plain").unwrap_or_default()),
        }
    });
    create_effect(move || {
        if let Some(served) = app.sidecar.served.get_clone().filter(|_| !has_link) {
            // After a restart of the sidecar, what the user has open stays open.
            if app.session.with_untracked(Option::is_none) {
                app.open_fetched(served.name.clone(), async move { app.sidecar.fetch_served(&served).await });
            }
        }
    });
    drop_zones(app)
}

impl App {
    /// Opens the sidecar's file as it is now, which may not be as the page last saw it.
    pub(super) fn open_served(self, name: String) {
        self.open_fetched(name, async move {
            // The sidecar names the file's latest version to each new connection.
            self.sidecar.connect().await?;
            let served = self.sidecar.served.get_clone_untracked().ok_or("the sidecar no longer serves a file")?;
            self.sidecar.fetch_served(&served).await
        });
    }

    pub(super) fn open_fetched(self, name: String, fetch: impl Future<Output = Result<File>> + 'static) {
        let fetch = std::cell::Cell::new(Some(fetch));
        self.show(move || {
            if let Some(fetch) = fetch.take() {
                spawn_local_scoped(
                    async move { fetch.await.map_or_else(|cause| self.fail(cause), |file| self.open(file)) },
                );
            }
            super::opening::waiting(self, name.clone(), *create_signal(None), View::new())
        });
    }
}

/// Whether an event is meant for a text box or a drop-down list.
pub(super) fn is_typing(event: &Event) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let boxes = "input:not([type=checkbox], [type=file], [type=range]), textarea, select";
    target.is_some_and(|target| target.matches(boxes).unwrap_or(false))
}

fn drop_zones(app: App) -> View {
    let is_dragging = create_signal(false);
    let has_files =
        |event: &DragEvent| event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
    listen(&window(), "dragover", move |event: DragEvent| {
        if has_files(&event) {
            event.prevent_default();
            is_dragging.set(true);
        }
    });
    listen(&window(), "dragleave", move |event: DragEvent| {
        is_dragging.set(event.related_target().is_some() && is_dragging.get())
    });
    listen(&window(), "drop", move |event: DragEvent| {
        is_dragging.set(false);
        let Some(file) = event.data_transfer().and_then(|data| data.files()?.get(0)) else { return };
        event.prevent_default();
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let is_compared = target.is_some_and(|target| matches!(target.closest(".compare, .panel.diff"), Ok(Some(_))));
        match app.session.get().filter(|_| is_compared) {
            Some(session) => {
                diff::compare_with(session, file);
                session.go(|place| place.panel = Panel::Diff);
            }
            None => app.open(file),
        }
    });
    let compare = el("zone compare").bool_attr("hidden", move || app.session.with(Option::is_none));
    el("drop-zones")
        .bool_attr("hidden", move || !is_dragging.get())
        .children((el("zone").children("Drop to open"), compare.children("Drop to compare with the open capture")))
        .into()
}

/// A button that is a real file input.
pub fn file_button(label: &'static str, chosen: impl Fn(File) + 'static) -> sycamore::web::tags::HtmlLabel {
    let choose = move |event: Event| {
        let input: HtmlInputElement = event.target().expect("a change has a target").unchecked_into();
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            // Or choosing the same file again would change nothing.
            input.set_value("");
            chosen(file);
        }
    };
    tags::label().class("button").children((tags::input().r#type("file").on(on::change, choose), label))
}
