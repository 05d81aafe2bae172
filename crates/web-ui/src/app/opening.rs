//! From a file to an open capture.

use rdc_core::Progress;
use web_sys::File;

use super::{App, workspace};
use crate::{
    prelude::*,
    worker::{FileHandle, Index},
};

pub fn view(app: App, file: File, member: Option<u32>) -> View {
    let (worker, progress, name) = (app.take_worker(), create_signal(None), file.name());
    spawn_local_scoped(async move {
        let index = Index { file: FileHandle(file.clone()), member };
        match worker.establish(index, move |at| progress.set(Some(at))).await {
            Ok(extent) => {
                app.show(move || workspace::view(Session::new(app, worker.clone(), file.clone(), member, extent)))
            }
            Err(Failure(cause)) => app.fail(Failure(format!("{}: {cause}", file.name()))),
        }
    });
    waiting(app, name, *progress, View::new())
}

pub fn waiting(app: App, name: String, progress: ReadSignal<Option<Progress>>, known: View) -> View {
    let bar = el("actions").children((progress_bar(progress), button("Cancel", move || app.close())));
    let title = tags::h2().children(format!("Opening {name}"));
    tags::main().class("welcome").attr("aria-busy", "true").children((title, bar, known)).into()
}
