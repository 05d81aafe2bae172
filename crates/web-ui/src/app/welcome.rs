//! The screen that asks for a capture.

use super::{App, arrival::Awaited, file_button, messages};
use crate::{
    prelude::*,
    sidecar::{Link, fetch_file},
};

pub fn view(app: App) -> View {
    document().set_title("rdscope");
    let sample = move || app.open_fetched("sample.rdc".into(), fetch_file("sample.rdc", "sample.rdc"));
    let sidecar = move || -> View {
        match app.sidecar.link.get_clone() {
            Link::Absent => (
                "Frames are drawn in this tab, with no GPU. To replay and time one on your GPU, start the sidecar: run ",
                tags::code().children("rdscope"),
                " (in a checkout, ",
                tags::code().children("cargo xtask run"),
                ") and open the address that it prints.",
            )
                .into(),
            Link::Connecting => "Connecting to the sidecar…".into(),
            Link::Up(_) => {
                (txt("dot good", ""), "The sidecar is connected: it will replay frames on this machine.").into()
            }
            Link::Lost(Failure(cause)) => (txt("dot bad", ""), format!("Frames are drawn in this tab, as {cause}.")).into(),
        }
    };
    let target = el("target").children((
        tags::h2().children("Drop a RenderDoc capture here"),
        tags::p()
            .children("Vulkan, OpenGL, OpenGL ES, D3D11 or D3D12, as .rdc or in a zip, 7z, tar, gz or xz.\nIt stays on this machine."),
        el("actions").children((
            file_button("Choose a file…", move |file| app.open(file)).class("button primary").attr("data-key", "o"),
            served_button(app),
            messages::way_back(app, move || app.desk.get().or(app.shelved.get())),
            button("Open the sample", sample),
        )),
    ));
    let title = tags::h1().children((tags::img().src("icon.svg").alt(""), "rdscope"));
    let footer = tags::p().class("muted").children(sidecar);
    tags::main()
        .class("welcome")
        .children((title, messages::problem(app), move || app.awaited.get_clone().map(request), target, footer))
        .into()
}

/// Opens the file that the sidecar was started with, if there is one.
pub fn served_button(app: App) -> View {
    View::from_dynamic(move || {
        let name = app.sidecar.served.get_clone()?.name;
        Some(View::from(button(format!("Open {name}"), move || app.open_served(name.clone()))))
    })
}

/// Asks for the capture that the address names. A page may not keep a file across a reload.
fn request(Awaited { viewpoint, file_name }: Awaited) -> View {
    let file = file_name.map_or("the capture that this address names".into(), |name| format!("{name} again"));
    let event = viewpoint.eid.map(|eid| format!(" at event {eid}")).unwrap_or_default();
    tags::p().class("notice awaited").children(format!("Open {file}, to go on{event}.")).into()
}
