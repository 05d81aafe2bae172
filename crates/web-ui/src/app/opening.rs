//! From a file to an open capture.

use rdc_core::Progress;
use rdc_session::{
    Extent,
    queries::{overview::Header, share::Fingerprint},
};
use rdc_views::archive::Member;
use web_sys::File;

use super::{App, Desk};
use crate::{
    panels::overview::header_card,
    prelude::*,
    worker::{FileHandle, Index, Peek, Peeked, Remote},
};

/// A capture that a worker has indexed.
pub struct Opened {
    pub worker: Remote,
    pub file: File,
    pub member: Option<u32>,
    pub name: String,
    pub api: String,
    pub extent: Extent,
    pub fingerprint: String,
}

pub enum Opening {
    Opened(Opened),
    /// An archive in which the user must choose.
    Several(Vec<Member>),
}

/// `member` is a capture's number and name in an archive. `header` is set as soon as it is known.
pub async fn open_capture(
    app: App,
    file: File,
    member: Option<(u32, String)>,
    progress: Signal<Option<Progress>>,
    header: Signal<Option<Header>>,
) -> Result<Opening> {
    let (member, name) = member.map_or((None, file.name()), |(number, name)| (Some(number), name));
    let (worker, report) = (app.take_worker(), move |at| progress.set(Some(at)));
    let culprit = name.clone();
    let open = async move {
        let found = match worker.establish(Peek { file: FileHandle(file.clone()), member }, report).await? {
            Peeked::Several(members) => return Ok(Opening::Several(members)),
            Peeked::Capture(found) => found,
        };
        let api = found.outside.api.clone();
        header.set(Some(found));
        let extent = worker.establish(Index, report).await?;
        let fingerprint = worker.ask(Fingerprint).await?;
        Ok(Opening::Opened(Opened { worker, file, member, name, api, extent, fingerprint }))
    };
    open.await.map_err(|Failure(cause)| format!("{culprit} could not be opened: {cause}").into())
}

pub fn view(app: App, file: File, member: Option<(u32, String)>) -> View {
    let (progress, header) = (create_signal(None), create_signal(None));
    let name = member.as_ref().map_or_else(|| file.name(), |(_, name)| name.clone());
    spawn_local_scoped(async move {
        match open_capture(app, file.clone(), member, progress, header).await {
            Ok(Opening::Opened(opened)) => app.enter(Desk::set_up(app, opened)),
            Ok(Opening::Several(members)) => app.cover(move || chooser(app, file.clone(), &members)),
            Err(cause) => app.fail(cause),
        }
    });
    waiting(app, name, *progress, (move || header.get_clone().as_ref().map(header_card)).into())
}

fn chooser(app: App, file: File, members: &[Member]) -> View {
    let name = file.name();
    let open = move |member: (u32, String)| {
        let file = file.clone();
        app.cover(move || view(app, file.clone(), Some(member.clone())));
    };
    let cancel = el("actions").children(button("Cancel", move || app.uncover()));
    tags::main().class("welcome").children((member_chooser(&name, members, open), cancel)).into()
}

/// Offers an archive's captures. `choose` is given the number and the name of one.
pub fn member_chooser(archive: &str, members: &[Member], choose: impl Fn((u32, String)) + Clone + 'static) -> View {
    let option = |(number, member): (u32, &Member)| -> View {
        let (choose, name) = (choose.clone(), printable(member.label()));
        let size = if member.size > 0 { text::bytes(member.size) } else { String::new() };
        // Names can be equal, so each has its number.
        let label = (txt("muted", (number + 1).to_string()), txt("grow", name.clone()), txt("muted", size));
        button(label, move || choose((number, name.clone()))).into()
    };
    let title = tags::h2().children(format!("{archive} holds {} captures. Choose one", members.len()));
    (title, el("members").children((0..).zip(members).map(option).collect::<Vec<_>>())).into()
}

pub fn waiting(app: App, name: String, progress: ReadSignal<Option<Progress>>, known: View) -> View {
    let bar = el("actions").children((progress_bar(progress), button("Cancel", move || app.uncover())));
    let title = tags::h2().children(format!("Opening {name}"));
    tags::main().class("welcome").attr("aria-busy", "true").children((title, bar, known)).into()
}
