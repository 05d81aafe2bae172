//! From a file to an open capture.

use rdc_core::Progress;
use rdc_session::queries::overview::Header;
use rdc_views::archive::Member;
use web_sys::File;

use super::{App, workspace};
use crate::{
    panels::overview::header_card,
    prelude::*,
    worker::{FileHandle, Index, Peek, Peeked},
};

/// `member` is a capture's number and name in an archive.
pub fn view(app: App, file: File, member: Option<(u32, String)>) -> View {
    let (progress, header) = (create_signal(None), create_signal(None::<Header>));
    let (member, name) = member.map_or((None, file.name()), |(number, name)| (Some(number), name));
    let screen = waiting(app, name.clone(), *progress, (move || header.get_clone().as_ref().map(header_card)).into());
    let (worker, report, culprit) = (app.take_worker(), move |at| progress.set(Some(at)), name.clone());
    let open = async move {
        let api = match worker.establish(Peek { file: FileHandle(file.clone()), member }, report).await? {
            Peeked::Several(members) => {
                app.show(move || chooser(app, &file, &members));
                return Ok(());
            }
            Peeked::Capture(found) => {
                header.set(Some(found.clone()));
                found.outside.api
            }
        };
        let extent = worker.establish(Index, report).await?;
        let session = move || Session::new(app, worker.clone(), file.clone(), member, extent);
        app.show(move || workspace::view(session(), name.clone(), api.clone()));
        Ok(())
    };
    spawn_local_scoped(async move {
        open.await.unwrap_or_else(|Failure(cause)| app.fail(Failure(format!("Could not open {culprit}: {cause}"))));
    });
    screen
}

fn chooser(app: App, file: &File, members: &[Member]) -> View {
    let option = |(number, member): (u32, &Member)| -> View {
        let (file, name) = (file.clone(), text::printable(member.label()).to_string());
        let size = if member.size > 0 { text::bytes(member.size) } else { String::new() };
        // Names can be equal, so each has its number.
        let label = (txt("muted", (number + 1).to_string()), txt("grow", name.clone()), txt("muted", size));
        let open = move || {
            let (file, name) = (file.clone(), name.clone());
            app.show(move || view(app, file.clone(), Some((number, name.clone()))));
        };
        button(label, open).into()
    };
    let title = tags::h2().children(format!("{} holds {} captures. Choose one", file.name(), members.len()));
    let options = el("members").children((0..).zip(members).map(option).collect::<Vec<_>>());
    let cancel = el("actions").children(button("Cancel", move || app.close()));
    tags::main().class("welcome").children((title, options, cancel)).into()
}

pub fn waiting(app: App, name: String, progress: ReadSignal<Option<Progress>>, known: View) -> View {
    let bar = el("actions").children((progress_bar(progress), button("Cancel", move || app.close())));
    let title = tags::h2().children(format!("Opening {name}"));
    tags::main().class("welcome").attr("aria-busy", "true").children((title, bar, known)).into()
}
