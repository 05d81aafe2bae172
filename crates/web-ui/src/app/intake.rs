//! The ways in which a file or a link reaches the page: dropped, chosen, pasted, or from the sidecar.

use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Element, Event, File, HtmlInputElement};

use super::App;
use crate::{
    panels::{diff, share},
    prelude::*,
};

/// Gives the overlay that shows while a file is dragged over the page.
pub fn attach(app: App) -> View {
    listen(&window(), "paste", move |event: ClipboardEvent| {
        let Some(data) = event.clipboard_data().filter(|_| !is_typing(&event)) else { return };
        if !take_files(app, &data, move |file| app.open(file)) {
            share::offer_text(app, data.get_data("text/plain").unwrap_or_default());
        }
    });
    drop_zones(app)
}

/// Passes on the one file that was dropped or pasted, or asks which of several. Gives whether there was any.
fn take_files(app: App, data: &DataTransfer, take: impl Fn(File) + Copy + 'static) -> bool {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    let items = data.items();
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        match (item.webkit_get_as_entry(), item.get_as_file()) {
            (Ok(Some(entry)), _) if entry.is_directory() => folders.push(entry.name()),
            (_, Ok(Some(file))) => files.push(file),
            _ => (),
        }
    }
    match (&files[..], &folders[..]) {
        ([], []) => return false,
        ([], [folder, ..]) => app.report(format!("{folder} is a folder. Drop a capture from it, or an archive").into()),
        ([file], []) => take(file.clone()),
        _ => app.cover(move || file_chooser(app, &files, &folders, take)),
    }
    true
}

fn file_chooser(app: App, files: &[File], folders: &[String], take: impl Fn(File) + Copy + 'static) -> View {
    let option = |file: &File| -> View {
        let (own, size) = (file.clone(), text::bytes(file.size() as u64));
        let choose = move || {
            app.uncover();
            take(own.clone());
        };
        button((txt("grow", file.name()), txt("muted", size)), choose).into()
    };
    let title = tags::h2().children(format!("{} things were dropped. Choose a file", files.len() + folders.len()));
    let options = el("members").children(files.iter().map(option).collect::<Vec<_>>());
    let left_out = (!folders.is_empty()).then(|| notice(format!("Folders cannot be opened: {}", folders.join(", "))));
    let cancel = el("actions").children(button("Cancel", move || app.uncover()));
    tags::main().class("welcome").children((title, options, left_out, cancel)).into()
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
        self.cover(move || {
            if let Some(fetch) = fetch.take() {
                spawn_local_scoped(
                    async move { fetch.await.map_or_else(|cause| self.fail(cause), |file| self.open(file)) },
                );
            }
            super::opening::waiting(self, name.clone(), *create_signal(None), View::new())
        });
    }
}

/// Whether an event is meant for a text box, the shader editor or a drop-down list.
pub(super) fn is_typing(event: &Event) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let boxes = "input:not([type=checkbox], [type=file], [type=range]), textarea, select, .code-editor";
    target.is_some_and(|target| target.matches(boxes).unwrap_or(false))
}

fn drop_zones(app: App) -> View {
    let is_dragging = create_signal(false);
    let has_files =
        |event: &DragEvent| event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
    // A drop is refused unless the last of these was cancelled, and just after a move that is `dragenter`.
    for name in ["dragenter", "dragover"] {
        listen(&window(), name, move |event: DragEvent| {
            if has_files(&event) {
                event.prevent_default();
                is_dragging.set(true);
            }
        });
    }
    listen(&window(), "dragleave", move |event: DragEvent| {
        is_dragging.set(event.related_target().is_some() && is_dragging.get())
    });
    listen(&window(), "drop", move |event: DragEvent| {
        is_dragging.set(false);
        let Some(data) = event.data_transfer() else { return };
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let is_compared = target.is_some_and(|target| matches!(target.closest(".compare, .panel.diff"), Ok(Some(_))));
        let take = move |file| match app.session().filter(|_| is_compared) {
            Some(session) => {
                diff::compare_with(session, file);
                session.go_to(Panel::Diff, |_| ());
            }
            None => app.open(file),
        };
        if take_files(app, &data, take) {
            event.prevent_default();
        }
    });
    // A diff that began behind another screen would not be seen.
    let has_workspace = move || app.session().is_some() && app.cover.with(Option::is_none);
    let compare = el("zone compare").bool_attr("hidden", move || !has_workspace());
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
